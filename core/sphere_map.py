"""A sky: pixels, and the projection that wraps them round the sphere."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from math import isfinite
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import projections, resample
from .arrays import Array
from .errors import SkysmithError, choose
from .formats.color import COLORSPACES, to_linear
from .formats.image import MAX_PIXELS
from .orientation import Orientation, rotation_matrix
from .projections import Projection
from .projections.texels import Shape
from .resample import symmetry
from .resample.source import addressable

STORED_TYPES = (np.uint8, np.uint16, np.float16, np.float32)
FILTERS = ("linear", "nearest")


class Cutout(NamedTuple):
    """A sky's alpha, which only conversion uses."""

    alpha: "SphereMap"
    """Grey and linear."""
    color: "SphereMap | None" = None
    """What goes with it, where the sky itself has been shown over a background."""


class SphereMap:
    """Faces stay in the type and colour space they came in, and are never written to."""

    projection: Projection
    colorspace: str
    shape: Shape
    dtype: np.dtype[Any]
    cutout: Cutout | None = None

    def __init__(
        self,
        projection: Projection | str,
        faces: Iterable[Array],
        colorspace: str | None = None,
    ) -> None:
        """Each face is (height, width, 3). By default integers are sRGB and floats linear."""
        self.projection = _projection(projection)
        arrays = _checked(self.projection, faces)
        self._faces: list[Array] | resample.Conversion = arrays
        self.shape, self.dtype = arrays[0].shape[:2], arrays[0].dtype
        usual = "srgb" if self.dtype.kind == "u" else "linear"
        self.colorspace = choose("colour space", colorspace or usual, COLORSPACES)
        self.native_dtype = self.dtype
        """The type of the pixels that this sky was first made from."""

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {self.projection.name}, size {self.size}, {self.colorspace}>"
        )

    @property
    def size(self) -> int:
        """A face's height."""
        return self.shape[0]

    @property
    def faces(self) -> list[Array]:
        if isinstance(self._faces, resample.Conversion):
            upright = dict.fromkeys(range(self.projection.faces), Orientation())
            self._faces = list(self.band(upright, slice(0, self.size)).values())
        return self._faces

    def band(self, faces: Mapping[int, Orientation], rows: slice) -> dict[int, Array]:
        """Rows of some faces, once each is turned. `rows` is one of `resample.bands`."""
        if isinstance(self._faces, resample.Conversion):
            return self._faces.render(faces, rows)
        return {face: turn.apply(self._faces[face])[rows] for face, turn in faces.items()}

    def linear(self) -> Array:
        """All texels as float32 linear Rec. 709, in the shape (faces, height, width, 3)."""
        return np.stack([to_linear(face, self.colorspace) for face in self.faces])

    def sample(self, directions: ArrayLike) -> Array:
        """Linear RGB for directions in Blender's axes. Both have the shape (..., 3)."""
        vectors = np.asarray(directions)
        if vectors.shape[-1:] != (3,) or not (np.isfinite(vectors).all() and vectors.any(-1).all()):
            raise SkysmithError("Directions must be finite, not zero, and of the shape (N, 3).")
        decode = partial(to_linear, colorspace=self.colorspace)
        source = resample.Source(self.projection, self.faces, decode)
        return resample.sample(source, vectors.reshape(-1, 3)).reshape(vectors.shape)

    def size_as(self, projection: Projection) -> int:
        """The size at which another map has the same detail."""
        return max(round(self.size * projection.relative_size / self.projection.relative_size), 1)

    def convert(
        self,
        projection: Projection | str,
        size: int | None = None,
        *,
        rotation: float = 0,
        pitch: float = 0,
        roll: float = 0,
        fov: float | None = None,
        filter: str = "linear",
    ) -> Self:
        """The same sky in another map, by default at the same detail.

        `rotation` turns it about Z, in degrees, anticlockwise as seen from above. Before that,
        `roll` lowers its right and then `pitch` raises its front.
        """
        target = _projection(projection, fov)
        is_nearest = choose("filter", filter, FILTERS) == "nearest"
        if size is None:
            size = self.size_as(target)
        if not 0 < size**2 * target.aspect * target.faces <= MAX_PIXELS or size < 1:
            raise SkysmithError(
                f"A size of {size} is out of range. A map has from 1 to {MAX_PIXELS:,} texels."
            )
        for angle in (rotation, pitch, roll):
            if not isfinite(angle):
                raise SkysmithError(f"A rotation is a number of degrees, not {angle}.")
        angles = rotation % 360, pitch % 360, roll % 360
        is_same = (target, (size, size * target.aspect)) == (self.projection, self.shape)
        if is_same and not any(angles):
            return self
        return self._converted(target, int(size), rotation_matrix(*angles), is_nearest)

    def with_cutout(self, is_kept: bool) -> "SphereMap":
        """For a file with alpha, the colours that go with it; for any other, the sky as shown."""
        if not self.cutout:
            return self
        result = copy((self.cutout.color or self) if is_kept else self)
        result.cutout = Cutout(self.cutout.alpha) if is_kept else None
        return result

    def mirrored(self) -> Self:
        """The sky with its left and right exchanged, texel for texel."""
        moves = symmetry.mirror_moves(self.projection, self.shape)
        faces = [orientation.apply(self.faces[face]) for face, orientation in moves]
        return type(self)(self.projection, faces, self.colorspace)

    def _converted(self, target: Projection, size: int, rotation: Array, is_nearest: bool) -> Self:
        """A map that makes its faces when asked, so that saving never has to hold them all."""
        if isinstance(before := self._faces, resample.Conversion) and before.folds_into(target):
            source, turn = before.source, rotation @ before.plan.rotation
        else:
            source, turn = resample.Source(self.projection, self.faces), rotation
        source = replace(source, is_nearest=is_nearest or source.is_nearest)
        conversion = resample.Conversion(source, self.colorspace, target, size, turn)
        result = copy(self)
        result._faces, result.projection, result.shape = conversion, target, conversion.shape
        result.colorspace, result.dtype = conversion.colorspace, conversion.dtype
        if self.cutout:
            alpha, color = self.cutout
            result.cutout = Cutout(
                alpha._converted(target, size, rotation, is_nearest),
                color and color._converted(target, size, rotation, is_nearest),
            )
        return result


AnyMap = TypeVar("AnyMap", bound=SphereMap)
"""For functions that give back the class they were given, so that an Environment stays one."""


def _projection(projection: Projection | str, fov: float | None = None) -> Projection:
    return projections.find(projection, fov) if isinstance(projection, str) else projection


def _checked(projection: Projection, faces: Iterable[Array]) -> list[Array]:
    arrays: Sequence[Array] = [np.asarray(face) for face in faces]
    kinds = {(face.shape, face.dtype) for face in arrays}
    is_rgb = all(face.ndim == 3 and face.shape[2] == 3 and face.size for face in arrays)
    if len(arrays) != projection.faces or len(kinds) != 1 or not is_rgb:
        raise SkysmithError(
            f"A {projection.name} map needs a list of {projection.faces} face(s), all of one type "
            "and one shape: (height, width, 3)."
        )
    dtype: DTypeLike = arrays[0].dtype if arrays[0].dtype in STORED_TYPES else np.float32
    return [addressable(face.astype(dtype, copy=False)) for face in arrays]
