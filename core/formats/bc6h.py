"""An encoder of unsigned BC6H, in its four modes of one region.

A block is a line between two colours, with 16 steps, in the space of half floats' bit patterns.
That space is nearly logarithmic, so errors are relative, and no depth of shadow is lost.
"""

from typing import NamedTuple

import numpy as np

from .. import parallel
from ..arrays import Array

WEIGHTS = np.array([0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64], np.float32) / 64
# The decoder multiplies its 16-bit values by this to get a half float's bits.
TO_HALF = 31 / 64
STEPS_A_STOP = 1024 / TO_HALF
BATCH = 2**13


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
    padded = np.pad(face[..., :3], [*padding, (0, 0)], "edge")
    blocks = padded.reshape(len(padded) // 4, 4, -1, 4, 3).swapaxes(1, 2).reshape(-1, 16, 3)
    batches = [blocks[start : start + BATCH] for start in range(0, len(blocks), BATCH)]
    return np.concatenate(parallel.parallel_map("Compressing", _encode_blocks, batches))


def _encode_blocks(halves: Array) -> Array:
    # As a signed integer, a negative half is below zero too.
    values = (np.maximum(halves.view(np.int16), 0) + np.float32(0.5)) / np.float32(TO_HALF)
    # An error shows less in a block's darker channels.
    mean = values.mean(axis=1, keepdims=True)
    weights = np.exp2((mean - mean.max(axis=2, keepdims=True)) / np.float32(2 * STEPS_A_STOP))
    weights = np.maximum(weights, np.float32(0.25))
    ends = (_line(values * weights) / weights).clip(0, 65535)
    indices = _indices(values * weights, ends * weights)
    # Beside a sun a step is a whole stop, so the line moves to keep the block's light.
    ends += STEPS_A_STOP * np.log2(_light(values) / _light(_along(ends, indices)))[:, None]
    ends = ends.clip(0, 65535)

    words = np.zeros((len(values), 2), np.uint64)
    span = abs(ends[:, 1] - ends[:, 0]).max(axis=1)
    reaches = [(2 ** (mode.second_bits - 1) - 2) * 2 ** (16 - mode.precision) for mode in MODES[1:]]
    choices = sum(span < reach for reach in reaches)
    for number, mode in enumerate(MODES):
        chosen = choices == number
        words[chosen] = _pack(mode, ends[chosen], indices[chosen])
    return words.astype("<u8").view(np.uint8)


def _line(values: Array) -> Array:
    """The ends of each block's principal axis, as (blocks, 2, 3)."""
    mean = values.mean(axis=1, keepdims=True)
    offsets = values - mean
    covariance = offsets.swapaxes(1, 2) @ offsets
    widest = covariance.diagonal(axis1=1, axis2=2).argmax(axis=1)
    axis = np.eye(3, dtype=np.float32)[widest][..., None]
    for _ in range(3):
        axis = covariance @ axis
        axis /= np.linalg.norm(axis, axis=1, keepdims=True) + np.float32(1e-20)
    along = offsets @ axis
    limits = np.stack([along.min(axis=1), along.max(axis=1)], axis=1)
    return mean + limits * axis.swapaxes(1, 2)


def _indices(values: Array, ends: Array) -> Array:
    line = ends[:, 1] - ends[:, 0]
    along = ((values - ends[:, :1]) @ line[..., None])[..., 0]
    along /= (line * line).sum(axis=1, keepdims=True) + np.float32(1e-9)
    return np.searchsorted((WEIGHTS[1:] + WEIGHTS[:-1]) / 2, along)


def _along(ends: Array, indices: Array) -> Array:
    return ends[:, :1] + WEIGHTS[indices][..., None] * (ends[:, 1:] - ends[:, :1])


def _light(values: Array) -> Array:
    halves = np.minimum(values * np.float32(TO_HALF), 0x7BFF).astype(np.uint16).view(np.float16)
    return halves.sum(axis=1, dtype=np.float32) + np.float32(1e-4)


def _pack(mode: Mode, ends: Array, indices: Array) -> Array:
    # The first index has no top bit, so the line starts at the end that is nearer to it.
    is_reversed = indices[:, :1] > 7
    indices = np.where(is_reversed, 15 - indices, indices)
    ends = np.where(is_reversed[..., None], ends[:, ::-1], ends)
    first, second = (ends.astype(np.int64) >> 16 - mode.precision).swapaxes(0, 1)
    if mode.second_bits < mode.precision:
        second = (second - first) & (2**mode.second_bits - 1)
        # The first end's upper bits fill the rest of the second's field, highest first.
        for bit in range(10, mode.precision):
            second |= (first >> bit & 1) << 19 - bit
    fields = [
        (np.full(len(ends), mode.code), 5),
        *((channel, 10) for end in (first & 0x3FF, second) for channel in end.T),
        *((index, 4 if place else 3) for place, index in enumerate(indices.T)),
    ]
    words, start = np.zeros((len(ends), 2), np.uint64), 0
    for field, bits in fields:
        word, shift = divmod(start, 64)
        words[:, word] |= field.astype(np.uint64) << np.uint64(shift)
        if shift + bits > 64:
            words[:, 1] |= field.astype(np.uint64) >> np.uint64(64 - shift)
        start += bits
    return words
