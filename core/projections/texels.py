"""Where a map's texels are on the sphere, and how much of it each one covers."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..arrays import Array
from . import Projection

Shape = tuple[int, int]
"""A face's height and width."""


def shape_of(projection: Projection, size: int) -> Shape:
    return size, size * projection.aspect


def centres(count: int, dtype: DTypeLike = np.float64) -> Array:
    """The s, or the t, of each texel in a line."""
    return ((np.arange(count) + 0.5) / count).astype(dtype)


def directions(projection: Projection, shape: Shape) -> Array:
    """The unit direction of every texel's centre, as (faces, height, width, 3)."""
    s, t = centres(shape[1]), centres(shape[0])[:, None]
    faces = (projection.direction(face, s, t) for face in range(projection.faces))
    return np.stack([np.stack(face, axis=-1) for face in faces])


def solid_angles(projection: Projection, shape: Shape) -> Array:
    """Every texel's solid angle, as (height, width): it is the same on all faces."""
    return solid_angles_at(projection, shape, np.arange(shape[0])[:, None], np.arange(shape[1]))


def solid_angles_at(projection: Projection, shape: Shape, rows: Array, columns: Array) -> Array:
    """The solid angles of some texels, by Gauss's rule, to about one part in 100,000."""
    nodes, weights = np.polynomial.legendre.leggauss(1 if shape[0] >= 256 else 2 + 8 // shape[0])
    total = np.zeros(np.broadcast_shapes(rows.shape, columns.shape))
    for node_t, weight_t in zip(nodes, weights, strict=True):
        for node_s, weight_s in zip(nodes, weights, strict=True):
            s, t = (columns + (1 + node_s) / 2) / shape[1], (rows + (1 + node_t) / 2) / shape[0]
            area = np.linalg.norm(np.cross(*tangents(projection, 0, s, t)), axis=-1)
            total += weight_s * weight_t * area * projection.covers(s, t)
    return total / (4 * shape[0] * shape[1])


def tangents(projection: Projection, face: ArrayLike, s: Array, t: Array) -> tuple[Array, Array]:
    """How the direction changes with s and with t, each as (..., 3)."""
    step = 1e-8
    # Several maps have creases on a face's diagonals and centre lines; this steps off them.
    s, t = s + 10 * step, t + 30 * step
    here, right, down = (
        np.stack(projection.direction(face, *point), axis=-1)
        for point in ((s, t), (s + step, t), (s, t + step))
    )
    return (right - here) / step, (down - here) / step
