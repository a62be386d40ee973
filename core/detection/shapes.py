"""Which layouts a picture's proportions allow."""

from collections.abc import Iterator
from dataclasses import replace

from ..formats.image import Image
from ..layouts import LAYOUTS, WHOLE, Layout, Region
from . import cubes, lenses, outlines, panoramas, parts, squares, twelve_faces
from .candidate import EXACT, PICTURE, Candidate, Subject, those

SHEETS = [one for one in LAYOUTS.values() if one.is_cube and one.name not in ("faces", "cubemap")]
HALVES = Layout("halves", "", 2, 2)


def candidates(image: Image, crop: Region = WHOLE) -> list[Candidate]:
    """Every reading worth judging. A crop is the user's, and is taken as it is."""
    whole = Subject([image], crop)
    if not whole.has_room(PICTURE):
        return []
    found = list(_of_any_layout(whole, is_outlined=crop == WHOLE))
    for part in parts.of(whole) if crop == WHOLE else ():
        found += _of_any_layout(part, is_outlined=False)
    return found


def of_layout(image: Image, layout: Layout, crop: Region, convention: str) -> list[Candidate]:
    """The readings of a layout that the user has named. Those with no choice have none."""
    subject = Subject([image], crop)
    if not (subject.has_room(layout) and subject.has_room(HALVES)):
        return []
    if layout.name == "dual_fisheye":
        found = lenses.candidates(subject, is_chosen=True)
        return [one for one in found if one.spec.layout == layout.name]
    if not layout.is_cube:
        return []
    outlined = layout.cells and crop == WHOLE and outlines.cross(subject, layout)
    return cubes.candidates(outlined or subject, layout, convention)


def crop_for(image: Image, layout: Layout) -> Region:
    """The part of a picture that has a named layout's shape."""
    whole = Subject([image])
    found = list(parts.of(whole))
    if layout.projection in squares.MAPS and (disc := outlines.disc(whole)):
        found.append(disc)
    return next((part.crop for part in found if part.misfit(layout.aspect) < 3 * EXACT), WHOLE)


def _of_any_layout(subject: Subject, is_outlined: bool) -> Iterator[Candidate]:
    aspect = subject.aspect
    if (0.85 if subject.part == "eye" else 0.95) < aspect < 12.5:
        yield from _explained(subject, panoramas.candidates(subject))
    disc = outlines.disc(subject) if is_outlined and 0.5 < aspect < 1.9 else None
    if (disc and disc.has_room(PICTURE)) or subject.misfit(1) < 0.06:
        square = disc if disc and disc.has_room(PICTURE) else subject
        yield from _explained(square, squares.candidates(square))
    if not subject.part:
        if (1.7 < aspect < 2.15 or subject.misfit(0.5) < 0.06) and subject.has_room(HALVES):
            yield from lenses.candidates(subject)
        if subject.misfit(4 / 3) < 0.06 and subject.has_room(LAYOUTS["healpix"]):
            yield from twelve_faces.candidates(subject)
    for layout in SHEETS:
        is_cross = is_outlined and layout.cells and 0.45 < aspect < 2.1
        outlined = outlines.cross(subject, layout) if is_cross else None
        # Video frames stretch a 3 x 2 grid to 16:9 or 2:1, and games a cross to a square.
        is_video = layout.name == "grid_3x2" and 1.55 < aspect < 2.05 and not subject.is_tiny
        is_stretched = is_cross and outlines.is_cross(subject, layout)
        if is_outlined and not is_stretched:
            outlined = outlines.between_bars(subject, layout)
        sheet, misfit = outlined or subject, subject.misfit(layout.aspect)
        is_stretched = is_stretched or (is_video and _has_two_rows(subject))
        if (misfit < 0.08 or is_stretched or outlined) and sheet.has_room(layout):
            found = cubes.candidates(sheet, layout, "youtube" if is_video else "gl")
            shape = those({f"Its shape is {layout.columns}:{layout.rows}.": misfit < EXACT})
            yield from _explained(sheet, [one.after(*shape) for one in found])


def _has_two_rows(subject: Subject) -> bool:
    """Most 2:1 pictures do not, which saves measuring them as cubes."""
    cuts = panoramas.cuts(subject.thumbnails()[0])
    return bool(cuts[len(cuts) // 2] > 0.15)


def _explained(subject: Subject, found: list[Candidate]) -> list[Candidate]:
    if not subject.part:
        return found
    return [replace(one, part=subject.part).after(parts.REASONS[subject.part]) for one in found]
