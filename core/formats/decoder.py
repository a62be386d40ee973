"""Decoding with OpenImageIO."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .. import parallel
from ..arrays import Array
from ..errors import SkysmithError
from . import channels, color_tags, diagnosis, metadata
from .image import Image, check_size
from .oiio import file_name, oiio
from .planes import Alpha, Color

BAND_PIXELS = 2**18
HEAD_BYTES = 2**17
SUFFIXES = {b"\xff\xd8": ".jpg", b"\x89P": ".png", b"RI": ".webp", b"#?": ".hdr"}


def read(path: Path, head: bytes, stand_in: Path | None = None) -> Image:
    """The pixels as they are stored, of the file or of a temporary one made from it."""
    settings = oiio.ImageSpec()
    settings["oiio:UnassociatedAlpha"] = 1  # Or the colour under zero alpha is lost.
    source = oiio.ImageInput.open(file_name(stand_in or path), settings)
    if source is None:
        raise diagnosis.unreadable(path, head, oiio.geterror())
    try:
        choice, spec = channels.choose(source), source.spec()
        check_size(path, spec.width, spec.height)
        if spec.deep or spec.depth > 1:
            raise SkysmithError(f"{path.name} is a deep or volume image. Export a flat one.")
        attributes = metadata.gather(spec, head) | {"format": source.format_name()}
        planes = _read_planes(path, head, source, choice)
    finally:
        source.close()
    is_whole = not has_display_window(spec, attributes["format"]) or spec.roi == spec.roi_full
    if not is_whole:
        check_size(path, spec.full_width, spec.full_height)
        planes = [_in_display_window(plane, spec) for plane in planes]
    is_first = (choice.part, choice.color[0]) == (0, 0) and spec.nchannels <= 4
    return Image(
        planes[0],
        metadata=attributes,
        is_as_stored=is_first and is_whole and not stand_in,
        alpha=planes[1] if len(planes) > 1 else None,
        tagged=color_tags.colorspace(attributes, head),
    )


def has_display_window(spec: Any, kind: str) -> bool:
    """Other formats' offsets place a layer on a page, and a cube's "window" is one face."""
    return kind == "openexr" and "CubeFace" not in spec.get_string_attribute("textureformat")


def read_bytes(path: Path, data: bytes, head: bytes = b"") -> Image:
    """An image that lies inside a file. OpenImageIO's Python module reads only from disk."""
    with tempfile.TemporaryDirectory() as folder:
        stand_in = Path(folder, "image" + SUFFIXES.get(data[:2], ""))
        stand_in.write_bytes(data)
        return read(path, head or data[:HEAD_BYTES], stand_in)


def read_radiance(path: Path, head: bytes) -> Image:
    """OpenImageIO opens only those whose header says RGBE, although XYZE is stored alike."""
    header = head.partition(b"\n\n")[0]
    if re.search(rb"(?m)^FORMAT=32-bit_rle_rgbe$", header) or header == head:
        return read(path, head)
    plain = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe"
    return read_bytes(path, plain + path.read_bytes()[len(header) :], head)


def _read_planes(path: Path, head: bytes, source: Any, choice: channels.Choice) -> list[Array]:
    """The colour and any alpha. Band by band, so that a damaged file is refused at its fault."""
    spec = source.spec()
    numbers = choice.color if choice.alpha is None else [*choice.color, choice.alpha]
    first, end = min(numbers), max(numbers) + 1
    types = {"uint8": np.uint8, "uint16": np.uint16, "half": np.float16}
    stored = str(spec.channelformat(choice.color[0]))
    if stored not in types:
        stored = "uint16" if "int" in stored else "float"
    shape, dtype = (spec.height, spec.width), types.get(stored, np.float32)
    planes: list[Color | Alpha] = [Color(shape, dtype, [one - first for one in choice.color])]
    if choice.alpha is not None:
        planes.append(Alpha(shape, dtype, choice.alpha - first))

    def bands() -> Iterator[tuple[int, Array]]:
        step = _band_height(spec, source.format_name())
        for top in range(0, spec.height, step):
            parallel.report("Reading", top / spec.height)
            rows = spec.y + top, spec.y + min(top + step, spec.height)
            if spec.tile_height:
                columns = spec.x, spec.x + spec.width
                band = source.read_tiles(choice.part, 0, *columns, *rows, 0, 1, first, end, stored)
            else:
                band = source.read_scanlines(choice.part, 0, *rows, 0, first, end, stored)
            # Several decoders hand back filler for what is missing, and only leave a message.
            if (problem := source.geterror()) or band is None:
                raise diagnosis.unreadable(path, head, problem)
            yield top, band.reshape(-1, spec.width, end - first)

    parallel.pipeline(lambda band: [plane.add(*band) for plane in planes], bands())
    return [plane.pixels for plane in planes]


def _band_height(spec: Any, kind: str) -> int:
    """Low enough to stay in the cache, but with a compressed block for each core to decode."""
    block = spec.tile_height or 16
    if kind in ("openexr", "tiff") and not spec.tile_height:
        is_tall = spec.get_string_attribute("compression").startswith(("dwab", "htj2k"))
        block = 512 if is_tall else 32 * parallel.thread_count()
    return block * max(BAND_PIXELS // (spec.width * block), 1)


def _in_display_window(plane: Array, spec: Any) -> Array:
    """OpenEXR stores only the data window, which may be a region or have overscan."""
    shown = np.zeros((spec.full_height, spec.full_width, plane.shape[2]), plane.dtype)
    down, right = spec.y - spec.full_y, spec.x - spec.full_x
    source, target = (
        plane[max(-down, 0) :, max(-right, 0) :],
        shown[max(down, 0) :, max(right, 0) :],
    )
    height, width = np.minimum(source.shape, target.shape)[:2]
    target[:height, :width] = source[:height, :width]
    return shown
