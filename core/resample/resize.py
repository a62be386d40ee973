"""Resizing one flat picture."""

from collections.abc import Callable
from math import ceil

import numpy as np

from ..arrays import Array, as_items, quantize
from ..projections.texels import Shape


def resize(image: Array, shape: Shape, decode: Callable[[Array], Array] = np.asarray) -> Array:
    """Float32 pixels: exact area averages where the picture shrinks, linear where it grows."""
    shorter = _resize_rows(image, shape[0], decode)
    return _transposed(_resize_rows(_transposed(shorter), shape[1], np.asarray))


def fit(image: Array, shape: Shape) -> Array:
    """A picture at this shape and in its own type: the picture itself, if nothing changes."""
    if image.shape[:2] == shape:
        return image
    return quantize(resize(image, shape), image.dtype)


def _transposed(image: Array) -> Array:
    """A few rows at a time, as a whole column of a wide picture does not fit the cache."""
    result = np.empty((image.shape[1], image.shape[0], image.shape[2]), image.dtype)
    for top in range(0, len(image), 16):
        as_items(result)[:, top : top + 16] = as_items(image[top : top + 16]).T
    return result


def _resize_rows(image: Array, count: int, decode: Callable[[Array], Array]) -> Array:
    result = np.empty((count, *image.shape[1:]), np.float32)
    step = len(image) / count
    # A box one old row tall, slid between two rows, is linear interpolation.
    half = min(max(step, 1), len(image)) / 2
    for row in range(count):
        centre = min(max((row + 0.5) * step, half), len(image) - half)
        first, end = int(centre - half + 1e-9), ceil(centre + half - 1e-9)
        edges = np.clip(np.arange(first, end + 1), centre - half, centre + half)
        weights = (np.diff(edges) / (2 * half)).astype(np.float32)
        rows = decode(image[first:end]).astype(np.float32, copy=False)
        np.einsum("i,i...->...", weights, rows, out=result[row])
    return result
