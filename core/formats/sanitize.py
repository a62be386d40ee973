"""Making decoded pixels fit to be a sky."""

from pathlib import Path

import numpy as np

from .. import parallel
from ..arrays import Array
from ..errors import SkysmithError
from . import color, packed, reader
from .color import COLORSPACES, ColorSpace, white_level
from .image import Image
from .packed import PACKINGS

HIGH_RANGE = {
    "pq": ColorSpace("Rec.2100 PQ", color.decode_pq, color.REC2020),
    "hlg": ColorSpace("Rec.2100 HLG", color.decode_hlg, color.REC2020),
}
ENCODINGS = {
    name: entry.label
    for table in (COLORSPACES, PACKINGS, HIGH_RANGE)
    for name, entry in table.items()
}


def read(path: Path, colorspace: str | None = None) -> Image:
    """Finite pixels in one of COLORSPACES. `colorspace`, from ENCODINGS, overrules the file."""
    image = reader.read(path)
    is_float = image.pixels.dtype.kind == "f"
    # Radiance's shared exponent has no way to say infinity.
    if is_float and image.metadata.get("format") != "hdr" and replace_non_finite(image.pixels):
        image.is_as_stored = False
    if not (colorspace or is_float or image.alpha is None):
        colorspace = packed.of(path, image.pixels, image.alpha)
    name = colorspace or image.colorspace
    if image.tagged and not name:
        name = color.name_of(image.tagged)
    space = HIGH_RANGE.get(name) if name else image.tagged
    has_high_curve = space and space.decode in (one.decode for one in HIGH_RANGE.values())
    image.is_finished = not (is_float or name in PACKINGS or has_high_curve)
    if name in PACKINGS:
        image.pixels, image.alpha = _unpacked(path, image, str(name)), None
    elif space:
        image.pixels = color.converted(image.pixels, space)
    else:
        image.colorspace = name or ("linear" if is_float else "srgb")
        return image
    replace_non_finite(image.pixels)
    image.colorspace, image.is_as_stored = "linear", False
    return image


def replace_non_finite(pixels: Array) -> bool:
    """Infinity becomes the brightest finite value, and NaN what is beside it. Say if any was."""
    is_bad = np.concatenate(parallel.map_rows("Checking", _non_finite_rows, pixels))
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


def _non_finite_rows(pixels: Array) -> Array:
    signed, unsigned = (pixels.view(f"{kind}{pixels.itemsize}") for kind in "iu")
    above, below = np.array([np.inf, -np.inf], pixels.dtype).view(unsigned.dtype)
    # Comparing bits needs no mask of the whole picture, and is fast for half floats too.
    return (signed.max(axis=(1, 2)) >= above) | (unsigned.max(axis=(1, 2)) >= below)


def _unpacked(path: Path, image: Image, packing: str) -> Array:
    if image.alpha is None:
        raise SkysmithError(
            f"{path.name} has no alpha, so it is not {packing[:4].upper()}. "
            "Choose another colour space."
        )
    stored = (one / np.float32(white_level(one.dtype)) for one in (image.pixels, image.alpha))
    return PACKINGS[packing].decode(*stored).astype(np.float32, copy=False)
