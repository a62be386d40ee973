"""The ways of storing high range in fewer bytes than half floats take."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from . import bc6h

RGB9E5_MAX, RGBD_MAX = 65408, 255


def rgb9e5(face: Array) -> Array:
    """Three 9-bit fractions and the exponent that they share, as bytes."""
    light = face[..., :3].astype(np.float32).clip(0, RGB9E5_MAX)
    # Room for the largest channel to round up.
    _, exponent = np.frexp(np.maximum(light.max(axis=-1) * np.float32(1024 / 1023), 2.0**-16))
    fractions = np.rint(np.ldexp(light, 9 - exponent[..., None])).clip(0, 511).astype("<u4")
    words = (exponent + 15).astype("<u4") << 27
    for channel in range(3):
        words |= fractions[..., channel] << 9 * channel
    return words.view(np.uint8)


def rgbd(face: Array) -> Array:
    """Babylon's 8-bit colour with a gamma of 2.2, and its divisor in alpha."""
    light = face[..., :3].astype(np.float32).clip(0, RGBD_MAX)
    alpha = np.floor(RGBD_MAX / np.maximum(light.max(axis=-1, keepdims=True), 1))
    color = (light * alpha / 255) ** (1 / 2.2) * 255
    return np.rint(np.concatenate([color, alpha], axis=-1)).astype(np.uint8)


ENCODERS: dict[str, Callable[[Array], Array]] = {"rgb9e5": rgb9e5, "bc6h": bc6h.encode}
