"""The pixels that look-ups read, and the grid that they lie on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..projections import Projection
from ..projections.texels import Shape
from . import symmetry


class Grid(NamedTuple):
    projection: Projection
    shape: Shape

    @property
    def sectors(self) -> int:
        return symmetry.sector_count(self.projection, self.shape)

    @property
    def texels(self) -> int:
        return self.projection.faces * self.shape[0] * self.shape[1]


@dataclass(frozen=True)
class Source:
    projection: Projection
    faces: Sequence[Array]
    """Each is (height, width, 3), and `addressable`."""
    decode: Callable[[Array], Array] | None = None
    """From stored texels to float32, before they are blended."""
    is_nearest: bool = False
    """Each look-up takes one texel."""

    @property
    def shape(self) -> Shape:
        return self.faces[0].shape[0], self.faces[0].shape[1]

    @property
    def grid(self) -> Grid:
        return Grid(self.projection, self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of the colours that look-ups give."""
        return np.dtype(np.float32) if self.decode else self.faces[0].dtype

    @cached_property
    def views(self) -> list[Array]:
        return [view for face in self.faces for view in symmetry.split(face, self.grid.sectors)]

    def decoded(self, texels: Array) -> Array:
        if not self.decode:
            return texels
        # NumPy is several times slower on rows that run backwards.
        forwards = tuple(slice(None, None, -1 if step < 0 else 1) for step in texels.strides[:-1])
        return self.decode(texels[forwards])[forwards]


def addressable(face: Array) -> Array:
    """The face itself if each pixel has its channels side by side, or else a copy."""
    is_packed = face.strides[2] == face.itemsize and min(map(abs, face.strides[:2])) > face.itemsize
    return face if is_packed and face.flags.aligned else face.copy()
