"""Works out how pictures wrap the sphere: from metadata and names, to shape, to content."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp
from pathlib import Path

from ..formats.picture import Picture
from ..layouts import LAYOUTS, Layout
from ..projections import PROJECTIONS
from ..reading import WHOLE, Reading, Region
from . import cubes, metadata, names, shapes
from .candidate import Candidate, Subject

RUNNERS_UP = 4


def of_picture(path: Path, picture: Picture, crop: Region = WHOLE) -> Reading | None:
    """The likeliest reading of one file, or None if it does not look like a sky."""
    if reading := metadata.stated(picture):
        return reading
    if picture.is_cube:
        found = cubes.candidates(Subject([picture]), LAYOUTS["cubemap"])
        return _verdict([_first(c, "The file is a cubemap.", 9) for c in found], path)
    found = list(shapes.candidates(picture, crop))
    return _verdict(found, path) if any(candidate.score > 0 for candidate in found) else None


def of_faces(face_set: names.FaceSet, pictures: Sequence[Picture]) -> Reading:
    """The likeliest reading of six files. Vague names give it no confidence."""
    reading = metadata.stated(pictures[0])
    if reading and reading.layout == "faces":
        return reading
    found = cubes.candidates(Subject(list(pictures)), LAYOUTS["faces"], face_set.convention)
    if face_set.is_vague:
        found = [_first(candidate, "There are six files of one kind.", 0) for candidate in found]
    else:
        reason = f"Six files are named {', '.join(face_set.words)}."
        found = [_first(candidate, reason, 7) for candidate in found]
    return _verdict(found, face_set.present[0])


def of_layout(
    path: Path, picture: Picture, layout: Layout, crop: Region, convention: str
) -> Reading:
    """The likeliest reading, when the user has named the layout."""
    reading = metadata.stated(picture)
    if reading and reading.layout == layout.name:
        return reading
    subject = Subject([picture], shapes.crop_for(picture, layout) if crop == WHOLE else crop)
    found = [Candidate(Reading(layout.name, projection=layout.projection))]
    if layout.is_cube and all(cell.size for cell in subject.cells(layout)):
        found = cubes.candidates(subject, layout, convention)
    reason = "The layout was chosen by hand."
    return _verdict(
        [_first(candidate, reason, 9).but(crop=subject.crop) for candidate in found], path
    )


def is_sure(reading: Reading) -> bool:
    return reading.confidence > 0.5


def _first(candidate: Candidate, reason: str, score: float) -> Candidate:
    return candidate.plus(score).but(reasons=(reason, *candidate.reading.reasons))


def _verdict(found: list[Candidate], path: Path) -> Reading:
    best = max(found, key=lambda candidate: candidate.score)
    if LAYOUTS[best.reading.layout].is_cube:
        # These have the same seams as each other, so only a name or metadata can tell them apart.
        warps = [name for name, projection in PROJECTIONS.items() if projection.faces == 6]
        found = found + [
            best.plus(-4).but(projection=name) for name in warps if name != best.reading.projection
        ]
    named = names.maps_named(path)
    found = [
        candidate.plus(
            (5 if LAYOUTS[candidate.reading.layout].is_cube else 2.5)
            * (candidate.reading.projection in named),
            "The file's name says so.",
        )
        for candidate in found
    ]
    # Two lines of evidence may reach one reading; the stronger stands.
    found = list(
        {
            candidate.reading: candidate for candidate in sorted(found, key=lambda one: one.score)
        }.values()
    )
    found.sort(key=lambda candidate: -candidate.score)
    total = 1 + sum(exp(candidate.score) for candidate in found)
    first, *others = (
        replace(candidate.reading, confidence=round(exp(candidate.score) / total, 3))
        for candidate in found
    )
    return replace(first, alternatives=tuple(others[:RUNNERS_UP]))
