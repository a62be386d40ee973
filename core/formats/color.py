"""Colour spaces: from stored numbers to linear Rec. 709 light, and back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array

Chromaticities = Sequence[float]
"""The x and y of red, green, blue and white."""

D65, D50, ACES_WHITE = (0.3127, 0.3290), (0.3457, 0.3585), (0.32168, 0.33767)
REC709 = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06, *D65)
P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, *D65)
REC2020 = (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *D65)
ADOBE = (0.64, 0.33, 0.21, 0.71, 0.15, 0.06, *D65)
PROPHOTO = (0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001, *D50)
AP0 = (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, *ACES_WHITE)
AP1 = (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, *ACES_WHITE)
# Without its lowest bits, a float is still right to a twentieth of an 8-bit step.
_UNSEEN_BITS = 13
BRADFORD = np.array(
    [(0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296)]
)


def _decode_srgb(values: Array) -> Array:
    return np.where(values <= 0.04045, values / 12.92, ((abs(values) + 0.055) / 1.055) ** 2.4)


def _encode_srgb(light: Array) -> Array:
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def _gamma(exponent: float) -> Callable[[Array], Array]:
    return lambda values: np.maximum(values, 0) ** exponent


@dataclass(frozen=True)
class ColorSpace:
    label: str
    decode: Callable[[Array], Array] | None = None
    chromaticities: Chromaticities = REC709


COLORSPACES = {
    "srgb": ColorSpace("sRGB", _decode_srgb),
    "linear": ColorSpace("Linear Rec.709"),
    "gamma22": ColorSpace("Gamma 2.2", _gamma(2.2)),
    "gamma18": ColorSpace("Gamma 1.8", _gamma(1.8)),
    "display_p3": ColorSpace("Display P3", _decode_srgb, P3),
    "adobe_rgb": ColorSpace("Adobe RGB", _gamma(563 / 256), ADOBE),
    "prophoto": ColorSpace("ProPhoto RGB", _gamma(1.8), PROPHOTO),
    "linear_p3": ColorSpace("Linear DCI-P3 D65", None, P3),
    "linear_rec2020": ColorSpace("Linear Rec.2020", None, REC2020),
    "acescg": ColorSpace("ACEScg", None, AP1),
    "aces2065": ColorSpace("ACES2065-1", None, AP0),
}


def white_level(dtype: DTypeLike) -> int:
    return 256 ** np.dtype(dtype).itemsize - 1 if np.dtype(dtype).kind == "u" else 1


def to_linear(pixels: Array, colorspace: str) -> Array:
    """Stored pixels as float32 light. The result may be the argument itself."""
    space = COLORSPACES[colorspace]
    if pixels.dtype.kind == "u":
        light = _decoding_table(colorspace, white_level(pixels.dtype)).take(pixels)
    else:
        light = pixels.astype(np.float32, copy=False)
        light = space.decode(light) if space.decode else light
    return light if space.chromaticities == REC709 else to_rec709(light, space.chromaticities)


def encode(pixels: Array, colorspace: str, dtype: DTypeLike) -> Array:
    """Pixels as a file of this type holds them: sRGB in integers, linear in floats."""
    is_integer = np.dtype(dtype).kind == "u"
    if pixels.dtype == dtype and colorspace == ("srgb" if is_integer else "linear"):
        return pixels
    light = to_linear(pixels, colorspace)
    if not is_integer:
        return light.astype(dtype, copy=False)
    if dtype == np.uint8:
        return _encoding_table().take(light.view(np.int32) >> _UNSEEN_BITS, mode="clip")
    return _to_integers(light, dtype)


def _to_integers(light: Array, dtype: DTypeLike) -> Array:
    return (_encode_srgb(np.clip(light, 0, 1)) * white_level(dtype) + 0.5).astype(dtype)


@cache
def _encoding_table() -> Array:
    """8-bit sRGB by the upper bits of a float, from 0 to 1. Negative floats come before 0."""
    steps = np.arange((int(np.float32(1).view(np.int32)) >> _UNSEEN_BITS) + 1, dtype=np.int32)
    middles = (steps << _UNSEEN_BITS) + (1 << _UNSEEN_BITS - 1)
    return _to_integers(middles.view(np.float32), np.uint8)


def to_rec709(light: Array, chromaticities: Chromaticities) -> Array:
    matrix = _rec709_matrix(tuple(chromaticities))
    return (light.reshape(-1, 3) @ matrix.T).reshape(light.shape)


@cache
def _decoding_table(colorspace: str, white: int) -> Array:
    values: Any = np.arange(white + 1) / white
    decode = COLORSPACES[colorspace].decode
    return (decode(values) if decode else values).astype(np.float32)


@cache
def _rec709_matrix(chromaticities: Chromaticities) -> Array:
    """White stays white, by Bradford's adaptation."""
    source, target = (BRADFORD @ _xyz_matrix(space) for space in (chromaticities, REC709))
    gains = target.sum(axis=1) / source.sum(axis=1)
    return np.linalg.solve(target, gains[:, None] * source).astype(np.float32)


def _xyz_matrix(chromaticities: Chromaticities) -> Array:
    x, y = np.reshape(chromaticities, (4, 2)).T
    xyz = np.array([x, y, 1 - x - y])
    return xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3] / y[3])
