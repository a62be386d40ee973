"""Works out how images wrap the sphere: from metadata and names, to shape, to content."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..formats.image import Image
from ..layouts import LAYOUTS, WHOLE, Arrangement, Layout, LayoutSpec, Placement, Region
from ..orientation import ORIENTATIONS
from ..projections import LENSES, PROJECTIONS
from ..projections.cube import FACES
from . import cubes, metadata, model, names, panoramas, shapes
from .candidate import EXACT, Candidate, Subject
from .result import Detection
from .seams import CubeSeams

__all__ = ["Detection", "is_stated_whole", "joins", "of_faces", "of_image", "of_layout"]

RUNNERS_UP = 4
# Log odds for what the corpus cannot teach, since its pictures have no names or formats.
NAMED_MAP, NAMED_SKY, NAMED_CUBE, HIGH_RANGE, LENS = 4, 1.5, 1.5, 3, 4
TURNED, STATED_ORDER = 1.5, 3
BY_NAME = 0.4
"""The confidence in a gradient of any shape, which may as well end at the horizon."""
AGAINST_NAMES = 0.45
"""The most confidence that the file named as the floor is the top."""


def of_image(path: Path, image: Image, crop: Region = WHOLE) -> Detection | None:
    """The likeliest layout of one file, or None if it does not look like a sky."""
    if stated := metadata.stated(image):
        return stated
    if image.is_cube:
        return _of_container(path, image)
    whole, plain = Subject([image], crop), LayoutSpec("latlong", projection="latlong", crop=crop)
    if whole.misfit(2) < EXACT and panoramas.is_plain(whole):
        return Detection(plain, reasons=("Its shape is 2:1, and each row is of one colour.",))
    found = _with_hints(shapes.candidates(image, crop), path, image)
    verdict = _verdict(found, path) if found else None
    if verdict and verdict.is_a_sky:
        return verdict
    if names.has(names.SKY_WORDS, path) and panoramas.is_plain(whole):
        return Detection(plain, BY_NAME, ("It is called a sky, and each row is of one colour.",))
    return None


def is_stated_whole(image: Image) -> bool:
    """Whether a file says that it holds a sky, and not a face of one."""
    stated = metadata.stated(image)
    return image.is_cube or (stated is not None and stated.spec.layout != "faces")


def joins(images: Sequence[Image], arrangement: Arrangement, cell: int) -> bool:
    """Whether one of six pictures, turned in some way, joins the others."""
    cells = Subject(images).thumbnails(LAYOUTS["faces"], 64, 2)
    turned = (
        tuple(Placement(cell, turn) if one.cell == cell else one for one in arrangement)
        for turn in ORIENTATIONS
    )
    return min(map(CubeSeams(cells).cost, turned)) < CubeSeams(cells, cell).cost(arrangement)


def of_faces(
    path: Path,
    images: Sequence[Image],
    convention: str,
    words: Sequence[str],
    missing: int | None = None,
) -> Detection:
    """The likeliest layout of six files. `words` name their faces, unless the names are vague.

    The image at `missing` only stands in for a file that is not there.
    """
    stated = metadata.stated(images[missing == 0])
    if stated and stated.spec.layout == "faces":
        return stated
    found = cubes.candidates(
        Subject(images), LAYOUTS["faces"], convention, is_named=bool(words), missing=missing
    )
    # TGA and BMP store rows from the bottom up, and much art was flipped for loaders that forget.
    is_bottom_up = images[missing == 0].metadata.get("format") in ("targa", "bmp")
    turned = TURNED if is_bottom_up else -TURNED
    found = [_lifted(one, turned * _has_turned_sides(one.spec)) for one in found]
    count = "Six" if missing is None else "Five"
    reason = f"named {', '.join(words)}" if words else "of one kind"
    verdict = _verdict([one.after(f"{count} files are {reason}.") for one in found], path)
    # Swapped poles and flipped faces have the same seams, and content tells up from down poorly.
    named_floor = found[0].spec.arrangement[FACES.index("D")].cell
    if words and verdict.spec.arrangement[FACES.index("U")].cell == named_floor:
        return replace(verdict, confidence=min(verdict.confidence, AGAINST_NAMES))
    return verdict


def of_layout(path: Path, image: Image, layout: Layout, crop: Region, convention: str) -> Detection:
    """The likeliest spec, when the user has named the layout."""
    stated = metadata.stated(image)
    if stated and stated.spec.layout == layout.name:
        return stated
    crop = shapes.crop_for(image, layout) if crop == WHOLE else crop
    reason = "The layout was chosen by hand."
    if found := shapes.of_layout(image, layout, crop, convention):
        # The user has ruled out that it is no sky, which leaves the candidates to share the odds.
        lift = max(9 - model.scores(found).max(), 0)
        found = [_lifted(one, lift).but(mirror=image.is_mirrored) for one in found]
        return _verdict([one.after(reason) for one in found], path)
    return Detection(LayoutSpec(layout.name, projection=layout.projection, crop=crop), 1, (reason,))


def _of_container(path: Path, image: Image) -> Detection:
    """Its format states the order of faces, so only strong evidence casts doubt on that."""
    usual, *others = cubes.candidates(Subject([image]), LAYOUTS["cubemap"], is_named=True)
    found = [_lifted(usual, STATED_ORDER), *(replace(one, oddness=0) for one in others)]
    if image.is_mirrored:
        found = [one.but(mirror=True).after("Its writer stores cubes mirrored.") for one in found]
    return _verdict([one.after("The file is a cubemap.") for one in found], path)


def _has_turned_sides(spec: LayoutSpec) -> bool:
    right, left, _, _, front, back = spec.arrangement
    return bool(spec.faces) and all(turn.quarters for _, turn in (right, left, front, back))


def _with_hints(found: list[Candidate], path: Path, image: Image) -> list[Candidate]:
    """Adds the odds that the file's name, range and lens give."""
    height, width = image.pixels.shape[:2]
    # A phone's gain map, which comes with a profile, gives high range to any snapshot.
    is_snapshot = image.is_finished or "ICCProfile" in image.metadata
    is_high_range = image.pixels.dtype.kind == "f" and not is_snapshot
    is_trade, is_sky = names.has(names.TRADE_WORDS, path), names.has(names.SKY_WORDS, path)
    # People call any tile or snapshot of clouds a sky, so that word counts only for wide pictures.
    other = NAMED_SKY * (is_trade or (is_sky and width > 1.7 * height))
    cube = NAMED_SKY * (is_trade or is_sky) + NAMED_CUBE * names.has(names.CUBE_WORDS, path)
    # Two eyes are squeezed into 2:1 only for video, so high range speaks against that.
    is_frame = 1.7 < width / height < 2.1
    is_lens = metadata.has_fisheye_lens(image)

    def hint(one: Candidate) -> float:
        return (
            (cube if one.network == "cube" else other)
            + HIGH_RANGE * (is_high_range and not (is_frame and one.part == "eye"))
            + LENS * (is_lens and one.spec.layout in LENSES and not one.spec.fov)
        )

    return [_lifted(one, hint(one)) for one in found]


def _lifted(one: Candidate, log_odds: float) -> Candidate:
    return replace(one, prior=one.prior + log_odds)


def _chances(found: Sequence[Candidate], path: Path) -> Array:
    scores = model.scores(found)
    layouts = np.array([one.spec.layout for one in found])
    networks, lifts = np.array([one.network for one in found]), np.zeros(len(found))
    for name in names.maps_named(path).intersection(layouts):
        # The pixels say whether it is such a map at all; among look-alikes, the name decides.
        own = layouts == name
        kin = networks == networks[own][0]
        lifts[own] = NAMED_MAP + max(scores[kin].max() - scores[own].max() - 1, 0)
    return model.chances(scores + lifts)


def _verdict(found: Sequence[Candidate], path: Path) -> Detection:
    chances, named = _chances(found, path), names.maps_named(path)
    ranked = [
        Detection(
            found[number].spec,
            round(confidence, 3),
            found[number].reasons
            + ("The file's name says so.",) * (found[number].spec.layout in named),
        )
        for number, confidence in model.ranking(found, chances)[: RUNNERS_UP + 1]
    ]
    if LAYOUTS[ranked[0].spec.layout].is_cube:
        ranked = _with_warps(ranked, named)
    others = tuple(ranked[1 : RUNNERS_UP + 1])
    return replace(ranked[0], alternatives=others, is_a_sky=bool(chances.sum() >= model.LEAST))


def _with_warps(ranked: list[Detection], named: set[str]) -> list[Detection]:
    """The maps of six faces have the same seams, so only a name or metadata tells them apart."""
    warps = [name for name, projection in PROJECTIONS.items() if projection.faces == 6]
    best, *others = ranked
    for name in named.intersection(warps):
        spec = replace(best.spec, projection=name)
        best = Detection(spec, best.confidence, (*best.reasons, "The file's name says so."))
    others += [
        Detection(replace(best.spec, projection=name), 0.01, best.reasons)
        for name in warps
        if name != best.spec.projection
    ]
    return [best, *sorted(others, key=lambda other: -other.confidence)]
