"""Making decoded pixels fit to be a sky."""

from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import SkysmithError
from . import reader
from .color import COLORSPACES, REC709, to_rec709, white_level
from .image import Image

# The multiplier's range, and the exponent that is applied afterwards.
RGBM = {"rgbm": (16, 1), "rgbm_unity": (5, 2.2)}
ENCODINGS = {name: space.label for name, space in COLORSPACES.items()} | {
    "rgbm": "RGBM, linear to 16",
    "rgbm_unity": "RGBM, Unity's",
}


def read(path: Path, colorspace: str | None = None) -> Image:
    """A picture of three finite channels in a known colour space: the user's, if one is named."""
    image = reader.read(path, keep_alpha=colorspace in RGBM)
    is_float = image.pixels.dtype.kind == "f"
    if is_float and replace_non_finite(image.pixels):
        image.is_as_stored = False
    primaries = np.array(image.metadata.get("chromaticities", REC709), float)
    if colorspace in RGBM:
        image.pixels, image.is_as_stored = _decode_rgbm(path, image.pixels, colorspace), False
        colorspace = "linear"
    elif is_float and not (colorspace or image.colorspace) and _are_odd(primaries):
        image.pixels = to_rec709(image.pixels.astype(np.float32), primaries.tolist())
        image.is_as_stored = False
    image.colorspace = colorspace or image.colorspace or ("linear" if is_float else "srgb")
    return image


def replace_non_finite(pixels: Array) -> bool:
    """Infinity becomes the brightest finite value, and NaN what is beside it. Say if any was."""
    signed, unsigned = (pixels.view(f"{kind}{pixels.itemsize}") for kind in "iu")
    above, below = np.array([np.inf, -np.inf], pixels.dtype).view(unsigned.dtype)
    # Comparing bits needs no mask of the whole picture, and is fast for half floats too.
    is_bad = (signed.max(axis=(1, 2)) >= above) | (unsigned.max(axis=(1, 2)) >= below)
    if not is_bad.any():
        return False
    brightest = max(row.max(where=np.isfinite(row), initial=1) for row in pixels)
    # A half float is infinite because it overflowed.
    brightest = np.finfo(np.float16).max if pixels.dtype == np.float16 else brightest
    for number in np.flatnonzero(is_bad):
        for line in pixels[number].T:
            line[np.isposinf(line)] = brightest
            good = np.flatnonzero(np.isfinite(line))
            bad = np.flatnonzero(~np.isfinite(line))
            line[bad] = np.interp(bad, good, line[good]) if len(good) else 0
    return True


def _are_odd(primaries: Array) -> bool:
    """Primaries that have no name here, and that do span a gamut."""
    if primaries.shape != (8,) or np.allclose(primaries, REC709):
        return False
    triangle = np.c_[primaries[:6].reshape(3, 2), np.ones(3)]
    return bool(abs(np.linalg.det(triangle)) > 1e-3 and primaries[7] > 0)


def _decode_rgbm(path: Path, pixels: Array, encoding: str) -> Array:
    if pixels.shape[2] < 4:
        raise SkysmithError(
            f"{path.name} has no alpha, so it is not RGBM. Choose another colour space."
        )
    scale, exponent = RGBM[encoding]
    light = pixels[..., :3] * (pixels[..., 3:] * np.float32(scale / white_level(pixels.dtype) ** 2))
    return light.astype(np.float32, copy=False) ** exponent
