"""Cuts images into a layout's cells."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from .layout import Layout
from .spec import Region


def cropped(pixels: Array, region: Region) -> Array:
    left, top, right, bottom = np.rint(np.multiply(region, pixels.shape[1::-1] * 2)).astype(int)
    return pixels[top:bottom, left:right]


def cells_of(
    images: Sequence[Array],
    layout: Layout,
    crop: Region,
    padding: int = 0,
    grid: Sequence[float] | None = None,
) -> list[Array]:
    """Views of every cell as it is stored. They are empty if the image is too small."""
    if layout.name == "faces":
        return [_completed(image) for image in images]
    pixels = cropped(images[0], crop)
    count, (height, width) = layout.columns * layout.rows, pixels.shape[:2]
    boxes = (layout.box(cell, width, height, padding) for cell in range(count))
    if grid:
        across, down = np.split(np.array(grid), [layout.columns - 1])
        rows = np.split(pixels, np.rint(down * height).astype(int))
        return [
            cell for row in rows for cell in np.hsplit(row, np.rint(across * width).astype(int))
        ]
    return [pixels[top:bottom, left:right] for left, top, right, bottom in boxes]


def is_half_height(cell: Array) -> bool:
    """Source's side faces may end at the horizon."""
    return bool(cell.shape[1] == 2 * cell.shape[0])


def _completed(face: Array) -> Array:
    """Below the horizon, Source repeats a half-height side's last row."""
    return np.pad(face, ((0, len(face)), (0, 0), (0, 0)), "edge") if is_half_height(face) else face
