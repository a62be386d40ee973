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
XYZ = (1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3)
# Without its lowest bits, a float is still right to a twentieth of an 8-bit step.
_UNSEEN_BITS = 13
BRADFORD = np.array(
    [(0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296)]
)


def decode_srgb(values: Array) -> Array:
    return np.where(values <= 0.04045, values / 12.92, ((abs(values) + 0.055) / 1.055) ** 2.4)


def _encode_srgb(light: Array) -> Array:
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def decode_pq(values: Array) -> Array:
    """SMPTE ST 2084, with BT.2408's reference white of 203 nits at 1."""
    root = np.clip(values, 0, 1) ** (32 / 2523)
    share = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
    return share ** (8192 / 1305) * (10000 / 203)


def decode_hlg(values: Array) -> Array:
    """BT.2100's scene light, with reference white, a signal of 75%, at 1."""
    upper = (np.exp((np.minimum(values, 2) - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.where(values <= 0.5, values**2 / 3, upper) / 0.26496256


def gamma(exponent: float) -> Callable[[Array], Array]:
    return lambda values: np.maximum(values, 0) ** exponent


@dataclass(frozen=True)
class ColorSpace:
    label: str
    decode: Callable[[Array], Array] | None = None
    chromaticities: Chromaticities = REC709


COLORSPACES = {
    "srgb": ColorSpace("sRGB", decode_srgb),
    "linear": ColorSpace("Linear Rec.709"),
    "gamma22": ColorSpace("Gamma 2.2", gamma(2.2)),
    "gamma18": ColorSpace("Gamma 1.8", gamma(1.8)),
    "display_p3": ColorSpace("Display P3", decode_srgb, P3),
    "adobe_rgb": ColorSpace("Adobe RGB", gamma(563 / 256), ADOBE),
    "prophoto": ColorSpace("ProPhoto RGB", gamma(1.8), PROPHOTO),
    "linear_p3": ColorSpace("Linear DCI-P3 D65", None, P3),
    "linear_rec2020": ColorSpace("Linear Rec.2020", None, REC2020),
    "acescg": ColorSpace("ACEScg", None, AP1),
    "aces2065": ColorSpace("ACES2065-1", None, AP0),
}


# The code points of ITU-T H.273, which PNG, AVIF, JPEG XL and ICC profiles share.
CICP_PRIMARIES = {
    1: REC709,
    2: REC709,
    5: (0.64, 0.33, 0.29, 0.60, 0.15, 0.06, *D65),
    6: (0.63, 0.34, 0.31, 0.595, 0.155, 0.07, *D65),
    9: REC2020,
    10: XYZ,
    11: (*P3[:6], 0.314, 0.351),
    12: P3,
}
CICP_CURVES = {
    # Stills with a video camera's curve are shown as sRGB.
    **dict.fromkeys((1, 2, 6, 13, 14, 15), decode_srgb),
    4: gamma(2.2),
    5: gamma(2.8),
    8: None,
    16: decode_pq,
    18: decode_hlg,
}


def from_cicp(primaries: int, curve: int) -> ColorSpace | None:
    if primaries not in CICP_PRIMARIES or curve not in CICP_CURVES or primaries == curve == 2:
        return None
    return ColorSpace("CICP", CICP_CURVES[curve], CICP_PRIMARIES[primaries])


def spanning(numbers: Any) -> Chromaticities | None:
    """The chromaticities, unless they are no gamut: several programs write zeros."""
    if np.shape(numbers) != (8,) or not np.isfinite(numbers).all() or numbers[7] <= 0:
        return None
    red, green, blue, white = np.c_[np.reshape(numbers, (4, 2)), np.ones(4)]
    areas = np.linalg.det(
        [(red, green, blue), (white, green, blue), (red, white, blue), (red, green, white)]
    )
    return tuple(map(float, numbers)) if (areas * np.sign(areas[0]) > 1e-3).all() else None


def name_of(space: ColorSpace) -> str | None:
    """The key in COLORSPACES of a space that gives the same colours, to a step of 8 bits or so."""
    ramp = np.linspace(0, 1, 18)[:, None].repeat(3, axis=1)

    def steps(one: ColorSpace) -> Array:
        return _encode_srgb(np.maximum(one.decode(ramp) if one.decode else ramp, 0))

    for name, known in COLORSPACES.items():
        matrices = (_rec709_matrix(tuple(one.chromaticities)) for one in (space, known))
        if (
            abs(np.subtract(*matrices)).max() < 0.006
            and abs(steps(space) - steps(known)).max() < 0.004
        ):
            return name
    return None


def converted(pixels: Array, space: ColorSpace) -> Array:
    """Linear Rec. 709 from any space: half floats for 8 bits, and otherwise full ones."""
    decode = space.decode or np.asarray
    light = np.empty(pixels.shape, np.float16 if pixels.dtype == np.uint8 else np.float32)
    white, step = white_level(pixels.dtype), 2**18 // pixels.shape[1] + 1
    table = decode(np.linspace(0, 1, white + 1)[:, None].repeat(3, axis=1)).astype(np.float32)
    for top in range(0, len(pixels), step):
        band = pixels[top : top + step]
        if white > 1:
            band = np.stack([table[:, n].take(band[..., n]) for n in range(3)], axis=-1)
        else:
            band = decode(band.astype(np.float32))
        light[top : top + step] = to_rec709(band, space.chromaticities)
    return light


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
    return to_rec709(light, space.chromaticities)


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
    if chromaticities == REC709:
        return light
    matrix = _rec709_matrix(tuple(chromaticities))
    return (light.reshape(-1, 3) @ matrix.T).reshape(light.shape)


@cache
def _decoding_table(colorspace: str, white: int) -> Array:
    values: Any = np.arange(white + 1) / white
    decode = COLORSPACES[colorspace].decode
    return (decode(values) if decode else values).astype(np.float32)


@cache
def _rec709_matrix(chromaticities: Chromaticities) -> Array:
    """White stays white, by Bradford's adaptation. XYZ is absolute, and has no white."""
    if np.allclose(chromaticities, XYZ, atol=1e-3):
        return np.linalg.inv(_xyz_matrix(REC709)).astype(np.float32)
    source, target = (BRADFORD @ _xyz_matrix(space) for space in (chromaticities, REC709))
    gains = target.sum(axis=1) / source.sum(axis=1)
    return np.linalg.solve(target, gains[:, None] * source).astype(np.float32)


def _xyz_matrix(chromaticities: Chromaticities) -> Array:
    x, y = np.reshape(chromaticities, (4, 2)).T
    xyz = np.array([x, y, 1 - x - y])
    return xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3] / y[3])
