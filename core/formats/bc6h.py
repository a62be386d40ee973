"""An encoder of unsigned BC6H, in its four modes of one region.

A block is a line between two colours, with 16 steps, in the space of half floats' bit patterns.
That space is nearly logarithmic, so errors are relative, and no depth of shadow is lost.
"""

from typing import NamedTuple

import numpy as np

from .. import parallel
from ..arrays import Array

WEIGHTS = np.array([0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64], np.float32) / 64
NEAREST = np.searchsorted(64 * (WEIGHTS[1:] + WEIGHTS[:-1]), np.arange(128) + 0.5).astype(np.uint8)
"""The index for each 128th of the way along a line."""
# The decoder multiplies its 16-bit values by this to get a half float's bits.
TO_HALF = 31 / 64
STEPS_A_STOP = 1024 / TO_HALF
BATCH = 2**12


class Mode(NamedTuple):
    code: int
    precision: int
    """Bits of each channel of an end. With fewer `second_bits`, the second is a difference."""
    second_bits: int


# From the widest line to the most precise.
MODES = (Mode(0b00011, 10, 10), Mode(0b00111, 11, 9), Mode(0b01011, 12, 8), Mode(0b01111, 16, 4))


def encode(face: Array) -> Array:
    """The 16-byte blocks, row by row, of an image of half floats."""
    padding = [(0, -length % 4) for length in face.shape[:2]]
    padded = np.pad(face, [*padding, (0, 0)], "edge") if np.any(padding) else face
    step = 4 * max(4 * BATCH // padded.shape[1], 1)
    bands = [padded[top : top + step] for top in range(0, len(padded), step)]
    return np.concatenate(parallel.parallel_map("Compressing", _encode_band, bands))


def _encode_band(band: Array) -> Array:
    """Arrays here are (channels, texels or ends, blocks), as NumPy is fast only along long rows."""
    blocks = band[..., :3].reshape(len(band) // 4, 4, -1, 4, 3).transpose(4, 1, 3, 0, 2)
    # As a signed integer, a negative half is below zero too.
    bits = np.maximum(np.ascontiguousarray(blocks).view(np.int16), 0).reshape(3, 16, -1)
    values = (bits + np.float32(0.5)) / np.float32(TO_HALF)
    # An error shows less in a block's darker channels.
    mean = values.mean(axis=1, keepdims=True)
    weights = np.exp2((mean - mean.max(axis=0)) / np.float32(2 * STEPS_A_STOP))
    weights = np.maximum(weights, np.float32(0.25))
    values *= weights
    ends = (_line(values) / weights).clip(0, 65535)
    indices = _indices(values, ends * weights)
    # Beside a sun a step is a whole stop, so the line moves to keep the block's light.
    decoded = ends[:, :1] + WEIGHTS.take(indices) * (ends[:, 1:] - ends[:, :1])
    decoded *= np.float32(TO_HALF)
    ends += STEPS_A_STOP * np.log2(_light(bits) / _light(decoded))
    return _pack(ends.clip(0, 65535), indices)


def _line(values: Array) -> Array:
    """The two ends of each block's principal axis."""
    mean = values.mean(axis=1, keepdims=True)
    offsets = values - mean
    covariance = np.einsum("itb,jtb->ijb", offsets, offsets)
    widest = np.einsum("iib->ib", covariance).argmax(axis=0)
    axis = (widest == np.arange(3)[:, None]).astype(np.float32)
    for _ in range(3):
        axis = (covariance * axis).sum(axis=1)
        axis /= np.linalg.norm(axis, axis=0) + np.float32(1e-20)
    along = np.einsum("itb,ib->tb", offsets, axis)
    return mean + np.stack([along.min(axis=0), along.max(axis=0)]) * axis[:, None]


def _indices(values: Array, ends: Array) -> Array:
    line = ends[:, 1] - ends[:, 0]
    line *= 128 / ((line * line).sum(axis=0) + np.float32(1e-9))
    along = np.einsum("itb,ib->tb", values - ends[:, :1], line)
    return NEAREST.take(along.astype(np.intp), mode="clip")


def _light(bits: Array) -> Array:
    """Each block's sum in each channel. A half's bits are those of a float 2^112 times as small."""
    floats = (np.minimum(bits.astype(np.int32), 0x7BFF) << 13).view(np.float32)
    return (floats * np.float32(2.0**112)).sum(axis=1, keepdims=True) + np.float32(1e-4)


def _pack(ends: Array, indices: Array) -> Array:
    span = abs(ends[:, 1] - ends[:, 0]).max(axis=0)
    reaches = [(2 ** (mode.second_bits - 1) - 2) * 2 ** (16 - mode.precision) for mode in MODES[1:]]
    code, precision, second_bits = np.array(MODES).T[:, sum(span < reach for reach in reaches)]
    # The first index has no top bit, so the line starts at the end that is nearer to it.
    is_reversed = indices[0] > 7
    indices = indices ^ is_reversed * np.uint8(15)
    ends = np.where(is_reversed, ends[:, ::-1], ends)
    first, second = (ends.astype(np.int64) >> 16 - precision).swapaxes(0, 1)
    second = (second - first * (second_bits < precision)) & (1 << second_bits) - 1
    # The first end's upper bits fill the rest of the second's field, highest first.
    for bit in range(10, 16):
        second |= (first >> bit & 1) << 19 - bit
    fields = [
        (code, 5),
        *((channel, 10) for end in (first & 0x3FF, second) for channel in end),
        *((index, 4 if place else 3) for place, index in enumerate(indices)),
    ]
    words, start = np.zeros((2, len(code)), np.uint64), 0
    for field, bits in fields:
        word, shift = divmod(start, 64)
        words[word] |= field.astype(np.uint64) << np.uint64(shift)
        if shift + bits > 64:
            words[1] |= field.astype(np.uint64) >> np.uint64(64 - shift)
        start += bits
    return np.ascontiguousarray(words.T, "<u8").view(np.uint8)
