"""The array type of the library's signatures, and fast ways through arrays of pixels."""

from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


def as_items(pixels: Array) -> Array:
    """A view with one opaque item a pixel. Turned copies of it are several times faster."""
    return pixels.view(f"V{pixels.shape[-1] * pixels.itemsize}")[..., 0]


def quantize(values: Array, dtype: npt.DTypeLike) -> Array:
    """Blended float values back in their stored type. The argument may be changed."""
    if np.dtype(dtype).kind == "u":
        values += 0.5
    return values.astype(dtype, copy=False)


def row_peaks(pixels: Array) -> Array:
    """The highest value in each row of (rows, columns, channels), if it is not negative."""
    # Floats sort as their bits do, and NumPy compares integers far faster than half floats.
    bits = pixels.view(f"i{pixels.itemsize}") if pixels.dtype.kind == "f" else pixels
    return bits.max(axis=(1, 2)).view(pixels.dtype).astype(np.float32)


def peak(pixels: Array) -> float:
    return max(float(row_peaks(pixels).max()), 0)
