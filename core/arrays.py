"""The array type of the library's signatures, and fast ways through arrays of pixels."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


def as_items(pixels: Array) -> Array:
    """A view with one opaque item a pixel. Turned copies of it are several times faster."""
    return pixels.view(_opaque(pixels.shape[-1] * pixels.itemsize))[..., 0]


@cache
def _opaque(size: int) -> np.dtype[Any]:
    return np.dtype((np.void, size))


def as_bits(values: Array) -> Array:
    """A view as integers, which NumPy compares far faster than half floats.

    Floats that are not negative sort as their bits do, and all others come below them.
    """
    return values.view(f"i{values.itemsize}") if values.dtype.kind == "f" else values


def copy_channels(source: Array, numbers: Sequence[int], target: Array) -> None:
    """Some channels of (rows, columns, channels) into the first ones of another such array."""
    is_alike = source.strides[1] == target.strides[1] and source.shape == target.shape
    if is_alike and list(numbers) == list(range(source.shape[2])):
        target[:] = source
    else:
        # NumPy copies one channel at a time far faster than it copies short runs.
        for channel, number in enumerate(numbers):
            target[..., channel] = source[..., number]


def quantize(values: Array, dtype: npt.DTypeLike) -> Array:
    """Blended float values back in their stored type. The argument may be changed."""
    if np.dtype(dtype).kind == "u":
        values += 0.5
    return values.astype(dtype, copy=False)


def row_peaks(pixels: Array) -> Array:
    """The highest value in each row of (rows, columns, channels), if it is not negative."""
    return as_bits(pixels).max(axis=(1, 2)).view(pixels.dtype).astype(np.float32)


def peak(pixels: Array) -> float:
    return max(float(row_peaks(pixels).max()), 0)
