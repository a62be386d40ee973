"""Small, evenly exposed copies of cells. Their cost does not grow with the picture."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, as_items
from ..formats.color import to_linear
from ..projections import texels

SIZE = 64
NOISE = 0.004
"""A difference between thumbnails that is too small to mean anything."""


def thumbnails(
    cells: Sequence[Array], colorspaces: Sequence[str], size: int = SIZE, samples: int = 2
) -> Array:
    """(cells, size, size, 3), from 0 to 1 and roughly as the eye sees it."""
    positions = texels.centres(size * samples)
    picked = (_picked(cell, positions) for cell in cells)
    light = np.stack([to_linear(*pair) for pair in zip(picked, colorspaces, strict=True)])
    sparse = np.sort(light[:, ::4, ::4].mean(axis=-1), axis=None)
    # The middle of the upper half is moved neither by a sun nor by empty cells.
    level = 3 * max(float(sparse[len(sparse) * 3 // 4 : len(sparse) * 49 // 50].mean()), 1e-3)
    # The offset keeps the noise in black from looking like detail.
    light = np.maximum(light, 0) + np.float32(0.002 * level)
    seen = np.sqrt(light / (light + level))
    return halved(seen, samples)


def halved(cells: Array, factor: int = 2) -> Array:
    phases = [cells[:, i::factor, j::factor] for i in range(factor) for j in range(factor)]
    return sum(phases[1:], phases[0]) / len(phases)


def _picked(cell: Array, positions: Array) -> Array:
    rows, columns = ((positions * length).astype(np.intp) for length in cell.shape[:2])
    return as_items(cell)[rows[:, None], columns][..., None].view(cell.dtype)


def ratio(difference: Array | float, expected: Array | float) -> Array:
    """The logarithm of how much greater a difference is than expected."""
    return np.log((difference + NOISE) / (expected + NOISE))
