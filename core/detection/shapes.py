"""Which layouts a picture's proportions allow, and which parts of it could hold the map."""

from collections.abc import Iterator
from dataclasses import replace

from ..formats.image import Image
from ..layouts import LAYOUTS, WHOLE, Layout, Region
from . import cubes, maps, panoramas
from .candidate import EXACT, Candidate, Subject
from .thumbnails import NOISE, ratio


def candidates(image: Image, chosen_crop: Region) -> Iterator[Candidate]:
    whole = Subject([image], chosen_crop)
    yield from _of_any_layout(whole)
    for crop, score, reason in _parts(whole) if chosen_crop == WHOLE else ():
        for candidate in _of_any_layout(Subject([image], crop)):
            yield candidate.but(crop=crop).plus(score, reason)


def crop_for(image: Image, layout: Layout) -> Region:
    """The part of a picture that has a named layout's shape: one eye, or an unpadded strip."""
    crops = (crop for crop, _, _ in _parts(Subject([image])))
    fits = (crop for crop in crops if Subject([image], crop).misfit(layout.aspect) < EXACT)
    return next(fits, WHOLE)


def _of_any_layout(subject: Subject) -> Iterator[Candidate]:
    if 0.95 < subject.aspect < 4.2 and _has_room(subject, LAYOUTS["latlong"]):
        is_exact = subject.misfit(2) < EXACT
        prior = 4.7 if is_exact else max(0.3 - 3 * subject.misfit(2), -1)
        for candidate in panoramas.candidates(subject):
            yield _shaped(candidate, prior, is_exact, "2:1")
    for layout, judge in (
        (LAYOUTS["mirror_ball"], maps.square),
        (LAYOUTS["dual_paraboloid"], maps.dual_paraboloid),
        (LAYOUTS["healpix"], maps.twelve_faces),
    ):
        if subject.misfit(layout.aspect) < 0.06 and _has_room(subject, layout):
            yield from judge(subject)
    for layout in LAYOUTS.values():
        if layout.is_cube and layout.name not in ("faces", "cubemap"):
            yield from _of_cube(subject, layout)


def _of_cube(subject: Subject, layout: Layout) -> Iterator[Candidate]:
    misfit = subject.misfit(layout.aspect)
    # Video frames stretch a 3 x 2 grid to 16:9 or 2:1.
    is_video = layout.name == "grid_3x2" and 1.55 < subject.aspect < 2.05
    if (misfit < 0.08 or is_video) and _has_room(subject, layout):
        is_strip = 1 in (layout.columns, layout.rows)
        prior = (2.5 if is_strip else 0.7) if misfit < EXACT else -0.5
        for candidate in cubes.candidates(subject, layout, "youtube" if is_video else "gl"):
            yield _shaped(candidate, prior, misfit < EXACT, f"{layout.columns}:{layout.rows}")


def _shaped(candidate: Candidate, score: float, is_exact: bool, shape: str) -> Candidate:
    reasons = (f"Its shape is {shape}.",) * is_exact + candidate.reasons
    return replace(candidate.plus(score), reasons=reasons)


def _has_room(subject: Subject, layout: Layout) -> bool:
    return all(cell.size for cell in subject.cells(layout))


def _parts(subject: Subject) -> Iterator[tuple[Region, float, str]]:
    """Crops that leave out padding or a second eye, with the evidence for each."""
    is_tall = subject.aspect < 1
    length = round(max(subject.aspect, 1 / subject.aspect))
    if length in (8, 12, 16) and subject.misfit(1 / length if is_tall else length) < EXACT:
        crop = (0, 0, 1, 6 / length) if is_tall else (0, 0, 6 / length, 1)
        yield crop, 0.1, "Only its first six cells are used; the rest are padding or a second eye."
        return
    if subject.misfit(4) < EXACT:
        yield from _eye(subject, Layout("eyes", "", 2, 1), (0, 0, 0.5, 1))
    for aspect in (1, 3 / 4, 3):
        if subject.misfit(aspect) < EXACT:
            yield from _eye(subject, Layout("eyes", "", 1, 2), (0, 0, 1, 0.5))
    if subject.misfit(3) < EXACT:
        yield from _eye(subject, Layout("eyes", "", 2, 1), (0, 0, 0.5, 1))


def _eye(subject: Subject, halves: Layout, crop: Region) -> Iterator[tuple[Region, float, str]]:
    if not _has_room(subject, halves):
        return
    first, second = subject.thumbnails(halves, size=16, samples=6)
    variety = abs(first - first.mean(axis=(0, 1))).mean()
    if variety > 2 * NOISE and ratio(abs(first - second).mean(), variety) < -0.8:
        yield crop, 2, "Its halves are alike, so it is a stereo pair; the first eye is used."
