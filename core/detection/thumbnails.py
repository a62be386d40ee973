"""Small, evenly exposed copies of cells. Their cost does not grow with the picture."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, as_items
from ..formats.color import to_linear
from ..projections import texels

NOISE = 0.004
"""A difference between thumbnails that is too small to mean anything."""


def thumbnails(
    cells: Sequence[Array], colorspaces: Sequence[str], size: int, samples: int
) -> Array:
    """(cells, size, size, 3), from 0 to 1 and roughly as the eye sees it."""
    positions = texels.centres(size * samples)
    stored = (picked(cell, positions, positions) for cell in cells)
    light = np.stack([to_linear(*pair) for pair in zip(stored, colorspaces, strict=True)])
    return halved(exposed(light), samples)


def exposed(light: Array) -> Array:
    """For (pictures, rows, columns, 3) of linear light."""
    sparse = np.sort(grey(light[:, ::4, ::4]), axis=None)
    # The middle of the upper half is moved neither by a sun nor by empty cells.
    level = 3 * max(float(sparse[len(sparse) * 3 // 4 : len(sparse) * 49 // 50].mean()), 1e-3)
    # The offset keeps the noise in black from looking like detail.
    light = np.maximum(light, 0) + np.float32(0.002 * level)
    return np.sqrt(light / (light + level))


def halved(cells: Array, factor: int = 2) -> Array:
    rows = sum((cells[:, n::factor] for n in range(1, factor)), cells[:, ::factor])
    return sum((rows[:, :, n::factor] for n in range(1, factor)), rows[:, :, ::factor]) / factor**2


def picked(cell: Array, t: Array, s: Array) -> Array:
    """The stored pixels of a grid of points."""
    rows, columns = (t * cell.shape[0]).astype(np.intp), (s * cell.shape[1]).astype(np.intp)
    return as_items(cell)[rows[:, None], columns][..., None].view(cell.dtype)


def grey(colors: Array) -> Array:
    """Several times faster than a mean over the last axis."""
    return (colors[..., 0] + colors[..., 1] + colors[..., 2]) / 3


def percentiles(values: Array, shares: Sequence[float]) -> Array:
    """Along the first axis. NumPy's own imports `numpy.ma`, which takes as long as detection."""
    return np.sort(values, axis=0)[np.rint(np.multiply(shares, len(values) - 1) / 100).astype(int)]


def median(values: Array) -> Array:
    ordered = np.sort(values, axis=0)
    return ordered[(len(values) - 1) // 2] / 2 + ordered[len(values) // 2] / 2


def ratio(difference: Array | float, expected: Array | float) -> Array:
    """The logarithm of how much greater a difference is than expected."""
    return np.log((difference + NOISE) / (expected + NOISE))


def level(difference: Array | float) -> Array:
    """A difference on a scale where none is 0 and each unit is a like factor."""
    return np.log1p(difference / (NOISE / 4))


def likeness(first: Array, second: Array) -> float:
    """1 for equal pictures, and 0 for those that share no more than the colours of their rows."""
    first, second = (image - image.mean(axis=1, keepdims=True) for image in (first, second))
    spread = (first**2).mean() + (second**2).mean() + NOISE**2
    return float(2 * (first * second).mean() / spread)
