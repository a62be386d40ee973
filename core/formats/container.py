"""A texture container on disk, whose header is never trusted."""

import struct
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import SkysmithError
from .image import check_size

FACE_NAMES = ("+X", "-X", "+Y", "-Y", "+Z", "-Z")


class Mip(NamedTuple):
    """One level of a cube that is being written. Its pixels are made as they are needed."""

    size: int
    dtype: np.dtype[Any]
    stripes: Callable[[int], Iterable[Array]]
    """A face from the top down, with 3 or 4 channels. All but the last are whole blocks high."""

    def face(self, number: int) -> Array:
        return np.concatenate(list(self.stripes(number)))


class Container:
    """Reads that check the file's length first, and the refusals that all containers share."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.length = path.stat().st_size

    def read(self, offset: int, count: int) -> Array:
        self.require(offset + count)
        return np.fromfile(self.path, np.uint8, count, offset=offset)

    def unpack(self, layout: str, offset: int) -> tuple[Any, ...]:
        return struct.unpack(layout, self.read(offset, struct.calcsize(layout)).tobytes())

    def require(self, length: int) -> None:
        if length > self.length:
            raise SkysmithError(
                f"{self.path.name} is truncated: it has {self.length:,} bytes and needs at least "
                f"{length:,}. Download or export it again."
            )

    def check_shape(self, width: int, height: int, depth: int, faces: int, mips: int) -> None:
        check_size(self.path, width, height * faces)
        if depth > 1:
            raise self.unsupported("a volume texture")
        if faces not in (1, 6):
            raise self.damaged(f"it claims {faces} faces")
        if faces == 6 and width != height:
            raise self.damaged(f"its cube faces are {width} x {height}, not square")
        if mips > max(width, height).bit_length() + 1:  # Some writers round sizes up.
            raise self.damaged(f"it claims {mips} mip levels")

    def check_faces(self, present: int) -> None:
        """Refuse a partial cube. `present` has a bit for each face, +X lowest."""
        missing = [name for bit, name in enumerate(FACE_NAMES) if not present >> bit & 1]
        if missing:
            raise SkysmithError(
                f"{self.path.name} is a cubemap that lacks {', '.join(missing)}. "
                "Export it again with all six faces."
            )

    def damaged(self, reason: str) -> SkysmithError:
        return SkysmithError(f"{self.path.name} is damaged: {reason}. Download or export it again.")

    def unsupported(self, what: str, advice: str = "") -> SkysmithError:
        advice = advice or "Export the sky uncompressed, as BC6H or BC7, or as EXR or PNG images."
        return SkysmithError(f"{self.path.name} holds {what}, which Skysmith cannot read. {advice}")


def may_be_faces(layers: int, width: int, height: int) -> bool:
    """Engines keep cubes as plain arrays too. Stacked as a column, their seams can tell."""
    return layers == 6 and width == height


def mip_sizes(width: int, height: int, mips: int) -> list[tuple[int, int]]:
    """Each level's width and height, largest first. A count of zero means one level."""
    return [(max(width >> level, 1), max(height >> level, 1)) for level in range(max(mips, 1))]


def with_alpha(face: Array, channels: Sequence[int] = (0, 1, 2)) -> Array:
    """A face with its alpha or an opaque one, as few graphics cards take three-channel textures."""
    stored = np.empty((*face.shape[:2], 4), face.dtype)
    for target, source in enumerate(channels):
        stored[..., target] = face[..., source]
    opaque = 255 if face.dtype == np.uint8 else 1
    stored[..., 3] = face[..., 3] if face.shape[2] == 4 else opaque
    return stored
