"""Decoded pixels, before anything is known about how they wrap a sphere."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..arrays import Array
from ..errors import SkysmithError
from .color import ColorSpace

# Above a 32K x 16K panorama, and above the cross of the same detail.
MAX_PIXELS = 2**30
MAX_EDGE = 2**17


@dataclass
class Image:
    """One file's pixels, in the type the file stores them in."""

    pixels: Array
    """(height, width, 3), top row first: uint8, uint16, float16 or float32."""
    colorspace: str | None = None
    """A key of `sanitize.ENCODINGS` where the container fixes one."""
    is_cube: bool = False
    """The container says that these are six faces, stacked top to bottom in OpenGL order."""
    metadata: dict[str, Any] = field(default_factory=dict)
    """The file's attributes. The text under "skysmith" records how we laid the file out."""
    is_as_stored: bool = False
    """Any other reader of this image file gets the same pixels."""
    is_finished: bool = False
    """The file holds no light above white, even if its colours have been converted to floats."""
    is_mirrored: bool = False
    """The program that wrote this cube exchanges left and right."""
    alpha: Array | None = None
    """(height, width, 1) in the pixels' type, where the file has some that is not opaque."""
    tagged: ColorSpace | None = None
    """What the file's colour tags describe, which may have no name here."""
    under_alpha: Array | None = None
    """The file's own colours, where `pixels` show them over a background."""


def check_size(path: Path, width: int, height: int) -> None:
    """Refuse a header's claim before any memory is spent on it."""
    if width < 1 or height < 1:
        raise SkysmithError(f"{path.name} holds no pixels. Export it again.")
    if width * height > MAX_PIXELS or max(width, height) > MAX_EDGE:
        raise SkysmithError(
            f"{path.name} is {width} x {height} pixels, past the limit of {MAX_PIXELS:,} pixels "
            f"and {MAX_EDGE:,} a side. Use a smaller image."
        )
