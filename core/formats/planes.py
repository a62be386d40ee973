"""Gathers decoded bands into whole pictures, and spends no memory on what is blank."""

import mmap
import sys
from collections.abc import Sequence
from contextlib import suppress
from math import prod
from typing import Any

import numpy as np

from ..arrays import Array, as_bits, copy_channels
from .color import white_level

SPARSE_BYTES = 2**28
"""From this size on, it pays to leave out the black, which is half of a cross."""
BLOCKS = 12


class Color:
    """Three channels of each band."""

    def __init__(self, shape: tuple[int, int], dtype: Any, channels: Sequence[int]) -> None:
        self.pixels, self._channels = np.empty((*shape, 3), dtype), channels
        self._is_sparse = False

    def add(self, top: int, band: Array) -> None:
        if top == 0 and self.pixels.nbytes >= SPARSE_BYTES and len(_lit(band)) < BLOCKS:
            self.pixels, self._is_sparse = _zeros(self.pixels.shape, self.pixels.dtype), True
        rows = self.pixels[top : top + len(band)]
        for columns in _lit(band) if self._is_sparse else [slice(None)]:
            copy_channels(band[:, columns], self._channels, rows[:, columns])


class Alpha:
    """One channel of each band. While all is opaque, `pixels` is one number, broadcast."""

    def __init__(self, shape: tuple[int, int], dtype: Any, channel: int) -> None:
        self._opaque, self._channel = np.array([white_level(dtype)], dtype), channel
        self.pixels = np.broadcast_to(self._opaque, (*shape, 1))

    def add(self, top: int, band: Array) -> None:
        alpha = np.ascontiguousarray(band[..., self._channel])
        if not self.pixels.flags.writeable:
            if (as_bits(alpha) == as_bits(self._opaque)).all():
                return
            self.pixels = np.empty(self.pixels.shape, self.pixels.dtype)
            self.pixels[:top] = self._opaque
        self.pixels[top : top + len(band), :, 0] = alpha


def _lit(band: Array) -> list[slice]:
    """The blocks of columns that are not all zero."""
    width, bits = band.shape[1], as_bits(band)
    blocks = (slice(n * width // BLOCKS, (n + 1) * width // BLOCKS) for n in range(BLOCKS))
    return [one for one in blocks if bits[0, one].any() or np.count_nonzero(bits[:, one])]


def _zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """Zeros that take memory only where they are written over."""
    if sys.platform != "linux":
        return np.zeros(shape, dtype)
    # On Linux NumPy asks for huge pages, each of which spans several whole rows.
    memory = mmap.mmap(-1, prod(shape) * dtype.itemsize, mmap.MAP_PRIVATE)
    with suppress(OSError):  # A kernel may have no huge pages to refuse.
        memory.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(memory, dtype).reshape(shape)
