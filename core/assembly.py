"""From pictures and a reading of them to an Environment."""

from collections.abc import Sequence

import numpy as np

from . import projections, texels
from .arrays import Array
from .bleed import remove_bleed
from .colour import recode
from .conventions import CONVENTIONS
from .environment import Environment
from .errors import SkysmithError
from .formats.picture import MAX_PIXELS, Picture
from .layouts import LAYOUTS, Layout
from .reading import WHOLE, Reading, Region
from .resample import fit


def cropped(pixels: Array, region: Region) -> Array:
    left, top, right, bottom = np.rint(np.multiply(region, pixels.shape[1::-1] * 2)).astype(int)
    return pixels[top:bottom, left:right]


def cells_of(
    pictures: Sequence[Picture], layout: Layout, crop: Region, padding: int = 0
) -> list[Array]:
    """Views of every cell as it is stored. They are empty if the picture is too small."""
    if layout.name == "faces":
        return [_completed(picture.pixels) for picture in pictures]
    pixels = cropped(pictures[0].pixels, crop)
    count, (height, width) = layout.columns * layout.rows, pixels.shape[:2]
    boxes = (layout.box(cell, width, height, padding) for cell in range(count))
    return [pixels[top:bottom, left:right] for left, top, right, bottom in boxes]


def is_half_height(cell: Array) -> bool:
    """Source's side faces may end at the horizon."""
    return bool(cell.shape[1] == 2 * cell.shape[0])


def assemble(pictures: Sequence[Picture], reading: Reading) -> Environment:
    """The faces are views of the pictures wherever they can be."""
    layout = LAYOUTS[reading.layout]
    convention = CONVENTIONS[reading.convention].for_layout(layout.name)
    projection = projections.find(reading.projection, reading.fov)
    colorspace = _unify(pictures)
    cells = cells_of(pictures, layout, reading.crop, convention.padding)
    if not all(cell.size for cell in cells):
        raise SkysmithError(f"The picture is too small to read as: {reading.label}.")
    remove_bleed(cells, layout, [cell for cell, _ in reading.arrangement])
    faces = [turn.undo(cells[cell]) for cell, turn in reading.arrangement]

    edge = max(max(face.shape[:2]) for face in faces)
    shape = faces[0].shape[:2] if layout.name == "latlong" else (edge, edge)
    faces = [fit(face, shape, inset=0.5 * convention.is_edge_centred) for face in faces]
    if reading.span != WHOLE:
        faces = [_whole_panorama(faces[0], reading.span)]
    if projection.is_disc and "skysmith" not in pictures[0].metadata:
        faces = [_with_clean_rim(face) for face in faces]
    environment = Environment(projection, faces, colorspace)
    return environment.mirrored() if reading.mirror else environment


def _unify(pictures: Sequence[Picture]) -> str | None:
    """Bring six files to one type and colour space, and return that space."""
    if len({(picture.pixels.dtype, picture.colorspace) for picture in pictures}) > 1:
        for picture in pictures:
            picture.pixels = recode(picture.pixels, picture.colorspace or "linear", np.float32)
            picture.colorspace = "linear"
    return pictures[0].colorspace


def _completed(face: Array) -> Array:
    """Below the horizon, Source repeats a half-height side's last row."""
    return np.pad(face, ((0, len(face)), (0, 0), (0, 0)), "edge") if is_half_height(face) else face


def _whole_panorama(part: Array, span: Region) -> Array:
    """What was not photographed takes the average colour of the nearest row."""
    left, top, right, bottom = span
    height, width = round(part.shape[0] / (bottom - top)), round(part.shape[1] / (right - left))
    if height * width > MAX_PIXELS:
        raise SkysmithError(
            f"The whole panorama would be {width} x {height} pixels, past the limit of "
            f"{MAX_PIXELS:,}. Use a smaller image."
        )
    first = min(round(top * height), height - len(part))
    means = part.mean(axis=1, dtype=np.float32, keepdims=True).astype(part.dtype)
    rows = np.pad(means, ((first, height - first - len(part)), (0, 0), (0, 0)), "edge")
    whole = rows.repeat(width, axis=1)
    whole[first : first + len(part), (np.arange(part.shape[1]) + round(left * width)) % width] = (
        part
    )
    return whole


def _with_clean_rim(face: Array) -> Array:
    """Spread a disc's own colours over the background that would be blended into its rim."""
    size, face = len(face), face.copy()
    across = (texels.centres(size) - 0.5) * size
    inner = max(size / 2 - 0.7, 0)
    for first in range(0, size, 256):
        radius = np.hypot(across[first : first + 256, None], across)
        rows, columns = np.nonzero((radius > inner) & (radius < inner + 3))
        pull = max(inner - 0.5, 0) / radius[rows, columns]
        rows += first
        inside = (
            np.rint(across[index] * pull + (size - 1) / 2).astype(int) for index in (rows, columns)
        )
        face[rows, columns] = face[tuple(inside)]
    return face
