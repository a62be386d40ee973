"""The ways of storing high range in fewer bytes than half floats take."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from . import bc6h

RGB9E5_MAX, RGBD_MAX = 65408, 255


def rgb9e5(face: Array) -> Array:
    """Three 9-bit fractions and the exponent that they share, as bytes."""
    light = np.ascontiguousarray(np.moveaxis(face[..., :3], -1, 0)).astype(np.float32)
    light.clip(0, RGB9E5_MAX, out=light)
    # Room for the largest channel to round up.
    largest = np.maximum(light.max(axis=0) * np.float32(1024 / 1023), np.float32(2.0**-16))
    # A float's exponent starts at bit 23, and is biased by 127.
    exponent = (largest.view(np.int32) >> 23) - 126
    light *= ((127 + 9 - exponent) << 23).view(np.float32)
    red, green, blue = np.minimum(np.rint(light), 511).astype("<i4")
    return (red | green << 9 | blue << 18 | (exponent + 15) << 27).view(np.uint8)


def rgbd(face: Array) -> Array:
    """Babylon's 8-bit colour with a gamma of 2.2, and its divisor in alpha."""
    light = face[..., :3].astype(np.float32).clip(0, RGBD_MAX)
    alpha = np.floor(RGBD_MAX / np.maximum(light.max(axis=-1, keepdims=True), 1))
    color = (light * alpha / 255) ** (1 / 2.2) * 255
    return np.rint(np.concatenate([color, alpha], axis=-1)).astype(np.uint8)


ENCODERS: dict[str, Callable[[Array], Array]] = {"rgb9e5": rgb9e5, "bc6h": bc6h.encode}
