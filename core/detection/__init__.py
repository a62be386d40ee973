"""Works out how images wrap the sphere: from metadata and names, to shape, to content."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp
from pathlib import Path

from ..formats.image import Image
from ..layouts import LAYOUTS, WHOLE, Layout, LayoutSpec, Region
from ..projections import PROJECTIONS
from . import cubes, metadata, names, shapes
from .candidate import Candidate, Subject
from .result import Detection

__all__ = ["Detection", "of_faces", "of_image", "of_layout"]

RUNNERS_UP = 4


def of_image(path: Path, image: Image, crop: Region = WHOLE) -> Detection | None:
    """The likeliest layout of one file, or None if it does not look like a sky."""
    if stated := metadata.stated(image):
        return stated
    if image.is_cube:
        found = cubes.candidates(Subject([image]), LAYOUTS["cubemap"])
        return _verdict([_first(c, "The file is a cubemap.", 9) for c in found], path)
    found = list(shapes.candidates(image, crop))
    return _verdict(found, path) if any(candidate.score > 0 for candidate in found) else None


def of_faces(
    path: Path, images: Sequence[Image], convention: str, words: Sequence[str]
) -> Detection:
    """The likeliest layout of six files. `words` name their faces, unless the names are vague."""
    stated = metadata.stated(images[0])
    if stated and stated.spec.layout == "faces":
        return stated
    found = cubes.candidates(Subject(list(images)), LAYOUTS["faces"], convention)
    if not words:
        found = [_first(candidate, "There are six files of one kind.", 0) for candidate in found]
    else:
        reason = f"Six files are named {', '.join(words)}."
        found = [_first(candidate, reason, 7) for candidate in found]
    return _verdict(found, path)


def of_layout(path: Path, image: Image, layout: Layout, crop: Region, convention: str) -> Detection:
    """The likeliest spec, when the user has named the layout."""
    stated = metadata.stated(image)
    if stated and stated.spec.layout == layout.name:
        return stated
    subject = Subject([image], shapes.crop_for(image, layout) if crop == WHOLE else crop)
    found = [Candidate(LayoutSpec(layout.name, projection=layout.projection))]
    if layout.is_cube and all(cell.size for cell in subject.cells(layout)):
        found = cubes.candidates(subject, layout, convention)
    reason = "The layout was chosen by hand."
    return _verdict(
        [_first(candidate, reason, 9).but(crop=subject.crop) for candidate in found], path
    )


def _first(candidate: Candidate, reason: str, score: float) -> Candidate:
    return replace(candidate.plus(score), reasons=(reason, *candidate.reasons))


def _verdict(found: list[Candidate], path: Path) -> Detection:
    best = max(found, key=lambda candidate: candidate.score)
    if LAYOUTS[best.spec.layout].is_cube:
        # These have the same seams as each other, so only a name or metadata can tell them apart.
        warps = [name for name, projection in PROJECTIONS.items() if projection.faces == 6]
        found = found + [
            best.plus(-4).but(projection=name) for name in warps if name != best.spec.projection
        ]
    named = names.maps_named(path)
    found = [
        candidate.plus(
            (5 if LAYOUTS[candidate.spec.layout].is_cube else 2.5)
            * (candidate.spec.projection in named),
            "The file's name says so.",
        )
        for candidate in found
    ]
    # Two lines of evidence may reach one spec; the stronger stands.
    found = list(
        {
            candidate.spec: candidate for candidate in sorted(found, key=lambda one: one.score)
        }.values()
    )
    found.sort(key=lambda candidate: -candidate.score)
    total = 1 + sum(exp(candidate.score) for candidate in found)
    first, *others = (
        Detection(candidate.spec, round(exp(candidate.score) / total, 3), candidate.reasons)
        for candidate in found
    )
    return replace(first, alternatives=tuple(others[:RUNNERS_UP]))
