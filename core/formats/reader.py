"""Reading any file into an Image. OpenImageIO decodes all but the texture containers."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from .. import parallel
from ..arrays import Array
from ..errors import SkysmithError
from ..orientation import Orientation
from . import dds, ktx, metadata, vtf
from .image import Image, check_size
from .oiio import file_name, oiio

CONTAINERS = {b"DDS ": dds.read, b"\xabKTX": ktx.read, b"VTF\0": vtf.read}
BAND_PIXELS = 2**21
HEAD_BYTES = 2**17
# What makes a picture upright, for each of EXIF's orientations.
EXIF_ORIENTATIONS = {
    2: Orientation(0, True),
    3: Orientation(2),
    4: Orientation(2, True),
    5: Orientation(1, True),
    6: Orientation(3),
    7: Orientation(3, True),
    8: Orientation(1),
}


def read(path: Path, keep_alpha: bool = False) -> Image:
    """Upright pixels with three channels, and alpha as a fourth if it is wanted and there."""
    try:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        if not head:
            raise SkysmithError(f"{path.name} is empty. Download or export it again.")
        container = CONTAINERS.get(head[:4])
        image = container(path) if container else _read_image(path, head, keep_alpha)
        image.pixels = _as_color(image.pixels, keep_alpha)
    except FileNotFoundError:
        raise SkysmithError(f"{path} does not exist. Check its name and folder.") from None
    except OSError as error:
        raise SkysmithError(f"{path} cannot be read: {error.strerror}.") from None
    except MemoryError:
        raise SkysmithError(f"{path.name} does not fit in memory. Use a smaller image.") from None
    return image


def shape_of(path: Path) -> tuple[int, int] | None:
    """Height and width from the header alone, where OpenImageIO can read it."""
    try:
        source = oiio.ImageInput.open(file_name(path))
    except SkysmithError:
        return None
    if source is None:
        oiio.geterror()  # It prints any message that is left unread.
        return None
    spec = source.spec()
    source.close()
    return spec.height, spec.width


def _read_image(path: Path, head: bytes, keep_alpha: bool) -> Image:
    settings = oiio.ImageSpec()
    settings["oiio:UnassociatedAlpha"] = 1  # Or the colour under zero alpha is lost.
    source = oiio.ImageInput.open(file_name(path), settings)
    if source is None:
        raise _unreadable(path, oiio.geterror())
    try:
        spec = source.spec()
        check_size(path, spec.width, spec.height)
        if spec.deep or spec.depth > 1:
            raise SkysmithError(f"{path.name} is a deep or volume image. Export a flat one.")
        pixels = _read_pixels(path, source, _channels(spec.channelnames, keep_alpha))
        is_plain = spec.nchannels <= 4 and spec.roi == spec.roi_full
        attributes = metadata.gather(spec, head) | {"format": source.format_name()}
    finally:
        source.close()
    if orientation := EXIF_ORIENTATIONS.get(attributes.get("Orientation", 1)):
        pixels = orientation.apply(pixels)
    return Image(
        pixels,
        metadata.colorspace(attributes),
        metadata=attributes,
        is_as_stored=is_plain and not orientation,
    )


def _channels(names: tuple[str, ...], keep_alpha: bool) -> range:
    """The beauty pass of an image with many layers, or else the first channels."""
    reds = (n for n, name in enumerate(names) if re.fullmatch(r"(.*\.Combined\.)?R", name))
    first = next(reds, 0)
    return range(first, min(first + (4 if keep_alpha else 3), len(names)))


def _read_pixels(path: Path, source: Any, channels: range) -> Array:
    """Band by band, so that a damaged file is refused at its first fault."""
    spec = source.spec()
    types = {"uint8": np.uint8, "uint16": np.uint16, "half": np.float16}
    stored = str(spec.format)
    if stored not in types:
        stored = "uint16" if "int" in stored else "float"
    pixels = np.empty((spec.height, spec.width, len(channels)), types.get(stored, np.float32))
    # EXR compresses up to 256 rows together, and decodes several such blocks at once.
    block = spec.tile_height or (512 if source.format_name() == "openexr" else 16)
    band = block * max(BAND_PIXELS // (spec.width * block), 1)
    for top in range(0, spec.height, band):
        parallel.report("Reading", top / spec.height)
        rows = spec.y + top, spec.y + min(top + band, spec.height)
        wanted = channels.start, channels.stop, stored
        if spec.tile_height:
            part = source.read_tiles(0, 0, spec.x, spec.x + spec.width, *rows, 0, 1, *wanted)
        else:
            part = source.read_scanlines(0, 0, *rows, 0, *wanted)
        # Several decoders hand back filler for what is missing, and only leave a message.
        if (problem := source.geterror()) or part is None:
            raise _unreadable(path, problem)
        pixels[top : top + band] = part.reshape(-1, *pixels.shape[1:])
    return pixels


def _as_color(pixels: Array, keep_alpha: bool) -> Array:
    count = pixels.shape[2]
    if count < 3:
        return pixels.take([0, 0, 0, 1] if keep_alpha and count == 2 else [0, 0, 0], axis=2)
    return pixels if keep_alpha or count == 3 else pixels.take([0, 1, 2], axis=2)


def _unreadable(path: Path, problem: str) -> SkysmithError:
    detail = problem.strip().partition("\n")[0][:160].rstrip(". ")
    return SkysmithError(
        f"{path.name} is truncated, damaged or not an image ({detail}). "
        "Download or export it again."
    )
