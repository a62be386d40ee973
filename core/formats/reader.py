"""Reading any file into an Image. OpenImageIO decodes all but the texture containers."""

import os
from collections.abc import Callable
from pathlib import Path
from stat import S_ISREG
from typing import Any

import numpy as np

from ..arrays import copy_channels
from ..errors import SkysmithError
from ..orientation import Orientation
from . import babylon, dds, decoder, gain_map, ktx, metadata, vmt, vtf
from .image import Image
from .oiio import file_name, oiio
from .planes import Alpha

CONTAINERS = {
    b"DDS ": dds.read,
    b"\xabKTX": ktx.read,
    b"VTF\0": vtf.read,
    babylon.SIGNATURE[:4]: babylon.read,
}
CUBE_TESTS: dict[bytes, Callable[[bytes], bool]] = {
    b"DDS ": dds.is_cube,
    b"\xabKTX": ktx.is_cube,
    babylon.SIGNATURE[:4]: bool,
}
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


def read(path: Path) -> Image:
    """Upright pixels with three channels."""
    try:
        path = vmt.texture_of(path) if path.suffix.lower() == ".vmt" else path
        with path.open("rb") as file:
            head = file.read(decoder.HEAD_BYTES)
        if not head:
            raise SkysmithError(f"{path.name} is empty. Download or export it again.")
        container = CONTAINERS.get(head[:4])
        image = _split(container(path)) if container else _upright(_decode(path, head))
    except OSError as error:
        raise _unreachable(path, error) from None
    except MemoryError:
        raise SkysmithError(f"{path.name} does not fit in memory. Use a smaller image.") from None
    return image


def check_is_there(path: Path) -> None:
    try:
        is_file = S_ISREG(path.stat().st_mode)
    except OSError as error:
        raise _unreachable(path, error) from None
    if not is_file:
        raise SkysmithError(f"{path} is not a file. Choose an image.")


def _unreachable(path: Path, error: OSError) -> SkysmithError:
    if isinstance(error, FileNotFoundError):
        return SkysmithError(f"{path} does not exist. Check its name and folder.")
    return SkysmithError(f"{path} cannot be read: {error.strerror}.")


def decoded_bytes(path: Path) -> int:
    """Roughly the memory that a file's pixels take, from its header or else its length."""
    if header := _header(path):
        return header[0].width * header[0].height * 3 * header[0].format.size()
    return 4 * path.stat().st_size if os.path.isfile(path) else 0


def shape_of(path: Path) -> tuple[int, int] | None:
    """Height and width from the header alone, where OpenImageIO can read it."""
    if not (header := _header(path)):
        return None
    spec, is_windowed = header[0], decoder.has_display_window(*header)
    return (spec.full_height, spec.full_width) if is_windowed else (spec.height, spec.width)


def without_pixels(path: Path) -> Image | None:
    """What the header says, on a black picture. A container's says only whether it is a cube."""
    try:
        with path.open("rb") as file:
            head = file.read(decoder.HEAD_BYTES)
    except OSError:
        return None
    if is_cube := CUBE_TESTS.get(head[:4]):
        return Image(np.zeros((6, 1, 3), np.uint8), is_cube=is_cube(head))
    if not (header := _header(path)):
        return None
    spec, kind = header
    black = np.broadcast_to(np.uint8(0), (spec.height, spec.width, 3))
    return Image(black, metadata=metadata.gather(spec, head) | {"format": kind})


def _header(path: Path) -> tuple[Any, str] | None:
    """OpenImageIO's spec, and its name for the format."""
    try:
        source = oiio.ImageInput.open(file_name(path))
    except SkysmithError:
        return None
    if source is None:
        oiio.geterror()  # It prints any message that is left unread.
        return None
    header = source.spec(), source.format_name()
    source.close()
    return header


def _decode(path: Path, head: bytes) -> Image:
    if head[:2] == b"#?":
        return decoder.read_radiance(path, head)
    if len(head) < 128 and head.startswith((b"\xff\x0a", b"\0\0\0\x0cJXL ")):
        # OpenImageIO wants this many bytes of a JPEG XL file, and a plain colour takes fewer.
        return decoder.read_bytes(path, head.ljust(128, b"\0"))
    is_marked = head[:3] == gain_map.START and (b"MPF\0" in head or gain_map.XMP in head)
    if not (is_marked and (found := gain_map.find(data := path.read_bytes()))):
        return decoder.read(path, head)
    # Each is decoded alone, since some builds of OpenImageIO apply part of the gain themselves.
    base, gains = (
        decoder.read_bytes(path, one) for one in (data[: found.start], data[found.start :])
    )
    light = gain_map.applied(base.pixels, base.tagged, gains.pixels, found.parameters)
    return Image(light, "linear", metadata=base.metadata)


def _upright(image: Image) -> Image:
    if orientation := EXIF_ORIENTATIONS.get(image.metadata.get("Orientation", 1)):
        image.pixels, image.is_as_stored = orientation.apply(image.pixels), False
        image.alpha = None if image.alpha is None else orientation.apply(image.alpha)
    return image


def _split(image: Image) -> Image:
    """A container's one to four channels, as colour and alpha."""
    stored, count = image.pixels, image.pixels.shape[2]
    if count == 3:
        return image
    shape, step = stored.shape[:2], decoder.BAND_PIXELS // stored.shape[1] + 1
    if count == 4:
        # The colours close up within the same memory, which may be gigabytes.
        stored = np.require(stored, requirements=["C", "W"])
        image.pixels = stored.reshape(-1)[: stored.size // 4 * 3].reshape(*shape, 3)
    else:
        image.pixels = np.empty((*shape, 3), stored.dtype)
    alpha = Alpha(shape, stored.dtype, count - 1)
    for top in range(0, len(stored), step):
        band = stored[top : top + step].copy()
        copy_channels(band, [0, 1, 2] if count == 4 else [0, 0, 0], image.pixels[top : top + step])
        if count > 1:
            alpha.add(top, band)
    image.alpha = alpha.pixels if count > 1 else None
    return image
