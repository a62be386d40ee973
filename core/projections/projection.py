"""What a map of the sphere is: directions to (face, s, t), and back.

Directions are in Blender's axes: the front is +X, the right -Y and up +Z. On a face, s runs right
and t down, each from 0 to 1.

A `locate` function may run on symbols in place of arrays, to become shader nodes (`shader.trace`).
So it has no branches, keeps both arms of each `where` finite, and uses plain Python constants,
which leave float32 as float32.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array

Triple = tuple[Any, Any, Any]
TINY = 1e-12


@dataclass(frozen=True)
class Projection:
    name: str
    label: str
    to_face: Callable[[Any, Any, Any], Triple]
    """From a unit direction to (face, s, t)."""
    to_sphere: Callable[[Array, Array, Array], Triple]
    """From (face, s, t) to a direction of any length."""
    faces: int = 1
    aspect: int = 1
    """A face's width over its height."""
    relative_size: float = 1
    """The size that holds as much detail as a cube of size 1."""
    sectors: int = 1
    """A face splits into this many upright slices that are copies of each other on the sphere."""
    is_disc: bool = False
    is_full_sphere: bool = True
    is_edge_centred: bool = False
    """The outer texels lie on the faces' edges, so neighbouring faces both hold them."""
    fov: float | None = None
    """A lens's field of view, in degrees."""

    def locate(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> tuple[Array, Array, Array]:
        """The face, s and t of directions. What a partial map does not see is off its disc."""
        face, s, t = np.broadcast_arrays(*self.to_face(*_unit(*_floats(x, y, z))))
        return face.astype(np.intp), np.clip(s, 0, 1), np.clip(t, 0, 1)

    def direction(self, face: ArrayLike, s: ArrayLike, t: ArrayLike) -> tuple[Array, Array, Array]:
        """The unit direction of points on faces."""
        unit = _unit(*self.to_sphere(np.asarray(face), *_floats(s, t)))
        x, y, z, _ = np.broadcast_arrays(*unit, face)
        return x, y, z

    def covers(self, s: Array, t: Array, margin: float = 0) -> Array:
        """Which points of a face are part of the map."""
        reach = 0.5 + margin + 1e-6 if self.is_disc else np.inf
        return (s - 0.5) ** 2 + (t - 0.5) ** 2 <= reach**2

    def beyond(self, face: ArrayLike, s: Array, t: Array) -> tuple[Array, Array, Array]:
        """Like `direction`, but a little past a face's edge too, where its grid would go on."""
        edge_s, edge_t = np.clip(s, 0, 1), np.clip(t, 0, 1)
        edge = self.direction(face, edge_s, edge_t)
        inside = self.direction(face, 2 * edge_s - s, 2 * edge_t - t)
        return _unit(*(2 * at - before for at, before in zip(edge, inside, strict=True)))


def signed(is_positive: Any, value: Any) -> Any:
    return np.where(is_positive, value, -value)


def _floats(*values: ArrayLike) -> list[Array]:
    arrays = [np.asarray(value) for value in values]
    is_single = all(array.dtype == np.float32 for array in arrays)
    return arrays if is_single else [array.astype(np.float64, copy=False) for array in arrays]


def _unit(x: Array, y: Array, z: Array) -> tuple[Array, Array, Array]:
    squared = x * x + y * y + z * z
    scale = 1 / np.sqrt(np.maximum(squared, np.finfo(squared.dtype).tiny))
    return x * scale, y * scale, z * scale
