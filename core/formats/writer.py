"""Writing images a band at a time, so that the whole picture is never in memory twice."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ..arrays import Array
from ..errors import SkysmithError
from . import disk_space
from .metadata import NOTE_PREFIX
from .oiio import file_name, oiio

ENVMAPS = ("LatLong Environment", "CubeFace Environment")
PNG_FILTER_UP = 0x20
DEPTHS = {"8": np.uint8, "16": np.uint16, "half": np.float16, "float": np.float32}
# These are encoded from half floats.
DEPTHS |= dict.fromkeys(("rgb9e5", "bc6h", "rgbd"), np.float16)


class Format(NamedTuple):
    depths: tuple[str, ...]
    compression: str | None = None
    max_edge: int = 2**31
    exits_on_failure: bool = False
    has_alpha: bool = True


FORMATS = {
    ".exr": Format(("half", "float"), "zip:1"),
    ".hdr": Format(("float",), max_edge=32767, has_alpha=False),
    # Runs of differences from the row above: several times faster than ZIP, and about as small.
    ".png": Format(("8", "16"), "rle"),
    ".jpg": Format(("8",), "jpeg:95", 65500, exits_on_failure=True, has_alpha=False),
    ".jpeg": Format(("8",), "jpeg:95", 65500, exits_on_failure=True, has_alpha=False),
    # Several game engines read only uncompressed TGA.
    ".tga": Format(("8",), "none", 65535),
    ".tif": Format(("8", "16", "float"), "zip"),
    ".tiff": Format(("8", "16", "float"), "zip"),
    ".dds": Format(("8", "half", "float", "rgb9e5", "bc6h")),
    ".ktx2": Format(("8", "half", "float", "rgb9e5", "bc6h")),
}
WRITABLE = FORMATS | {
    ".env": Format(("rgbd",), has_alpha=False),
    ".vtf": Format(("8", "half"), has_alpha=False),
}
"""These two hold only one engine's cube."""


class ImageWriter:
    """An image being written from the top down. Integers are sRGB, and floats linear."""

    def __init__(
        self,
        path: Path,
        shape: tuple[int, int],
        dtype: Any,
        note: str = "",
        envmap: int | None = None,
        compression: str | None = None,
        channels: int = 3,
        is_panorama: bool = False,
    ) -> None:
        self.path, self.note, self.top = path, note and NOTE_PREFIX + note, 0
        rules, dtype = FORMATS[path.suffix.lower()], np.dtype(dtype)
        if max(shape) > rules.max_edge:
            raise SkysmithError(
                f"A {path.suffix} file is at most {rules.max_edge:,} pixels a side, and this one "
                f"would be {shape[1]} x {shape[0]}. Choose a smaller size or another file type."
            )
        stored = {"float16": "half", "float32": "float"}.get(dtype.name, dtype.name)
        spec = oiio.ImageSpec(shape[1], shape[0], channels, stored)
        # OpenImageIO ignores TIFF's ZIP level. On 8 bits LZW is five times as fast, and up to a
        # third larger.
        is_lzw = path.suffix.lower() in (".tif", ".tiff") and dtype == np.uint8
        attributes = {
            "compression": compression or ("lzw" if is_lzw else rules.compression),
            "png:filter": PNG_FILTER_UP if path.suffix.lower() == ".png" else None,
            "oiio:UnassociatedAlpha": 1 if channels == 4 else None,
            "ImageDescription": self.note or None,
            "oiio:ColorSpace": "sRGB" if dtype.kind == "u" else None,
            "textureformat": None if envmap is None else ENVMAPS[envmap],
            # Or OpenImageIO 2.5 takes an environment map to have mips.
            "openexr:levelmode": None if envmap is None else 0,
        }
        if is_panorama and path.suffix.lower() in (".jpg", ".jpeg"):
            attributes |= _gpano(*shape)
        for name, value in attributes.items():
            if value is not None:
                spec[name] = value
        self.output = oiio.ImageOutput.create(file_name(path))
        self._rules, self._row_bytes = rules, channels * shape[1] * dtype.itemsize
        # Encoders hold some rows back, and closing a JPEG early fills in the rest.
        self._closing_bytes = self._row_bytes * (min(shape[0], 32) + shape[0] // 64)
        try:
            # TGA's first row is stored last.
            self._claim(shape[0] if attributes["compression"] == "none" else 0)
            self._check(self.output.open(file_name(path), spec))
        except BaseException:
            disk_space.release(path)
            raise

    def write(self, stripes: Iterable[Array]) -> None:
        for stripe in stripes:
            self._claim(len(stripe))
            rows, self.top = (self.top, self.top + len(stripe)), self.top + len(stripe)
            self._check(self.output.write_scanlines(*rows, 0, np.ascontiguousarray(stripe)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        is_closed = self.output.close()
        disk_space.release(self.path)
        if failure:
            self.output.geterror()  # OpenImageIO prints any message that is left unread.
            return
        self._check(is_closed)
        disk_space.check_complete(self.path)
        if self.note and self.path.suffix.lower() == ".hdr":
            _add_comment(self.path, self.note)

    def _claim(self, rows: int) -> None:
        # Noise grows when it is compressed, in LZW by up to a half.
        disk_space.claim(self.path, rows * self._row_bytes * 3 // 2 + self._closing_bytes)
        if self._rules.exits_on_failure:
            disk_space.try_claim(self.path)

    def _check(self, succeeded: bool) -> None:
        if not succeeded:
            raise OSError(errno.EIO, self.output.geterror().strip().partition("\n")[0])


def _gpano(height: int, width: int) -> dict[str, Any]:
    """What makes photo viewers and sites show a picture as a sphere."""
    sizes = {"Width": width, "Height": height}
    return {
        "GPano:ProjectionType": "equirectangular",
        **{f"GPano:FullPano{name}Pixels": size for name, size in sizes.items()},
        **{f"GPano:CroppedAreaImage{name}Pixels": size for name, size in sizes.items()},
        **{f"GPano:CroppedArea{name}Pixels": 0 for name in ("Left", "Top")},
    }


def _add_comment(path: Path, text: str) -> None:
    """OpenImageIO writes no comments into a Radiance header."""
    comment, step = f"# {text}\n".encode(), 2**20
    with path.open("r+b") as file:
        start, end = len(file.readline()), file.seek(0, os.SEEK_END)
        # Moved in place, last part first, so that no second file needs room.
        for offset in reversed(range(start, end, step)):
            file.seek(offset)
            part = file.read(min(step, end - offset))
            file.seek(offset + len(comment))
            file.write(part)
        file.seek(start)
        file.write(comment)
