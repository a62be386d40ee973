"""The slow look-up, which follows a face's grid over its edges onto the neighbouring faces."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array, quantize
from ..projections import Projection
from ..projections.texels import Shape
from .source import Source

TAPS = ((0, 0), (0, 1), (1, 0), (1, 1))


def across_edges(source: Source, directions: Array) -> Array:
    """Float colours, for the few points that have a tap on a neighbouring face."""
    if not len(directions):
        return np.empty((0, 3), np.float32)
    if source.is_nearest:
        face, s, t = source.projection.locate(*directions.T)
        rows, columns = (t * source.shape[0]).astype(int), (s * source.shape[1]).astype(int)
        return _nearest_texels(source, face, rows, columns)
    return _blend_slowly(source, _texels_or_neighbours, *directions.astype(np.float64).T)


class Border(NamedTuple):
    """What lies past a face's edges. The top and the bottom include the corners."""

    top: Array
    right: Array
    bottom: Array
    left: Array


def border_of(source: Source, face: int, border: int) -> Border:
    """`border` texels all round a face, in its own type."""
    (height, width), dtype = source.shape, source.faces[face].dtype
    before, across, down = (
        np.arange(-border, 0),
        np.arange(-border, width + border),
        np.arange(height),
    )
    after = before + border
    grids = [
        np.meshgrid(rows, columns, indexing="ij")
        for rows, columns in (
            (before, across),
            (down, width + after),
            (height + after, across),
            (down, before),
        )
    ]
    rows, columns = (np.concatenate([grid[axis].ravel() for grid in grids]) for axis in (0, 1))
    colors = _texels_or_neighbours(source, np.full(len(rows), face), rows, columns)
    stored = quantize(colors, dtype)
    parts = np.split(stored, np.cumsum([grid[0].size for grid in grids[:3]]))
    return Border(
        *(part.reshape(*grid[0].shape, 3) for part, grid in zip(parts, grids, strict=True))
    )


def bilinear_weights(down: Array, right: Array) -> list[Array]:
    """For each of TAPS, from the fractions of a texel by which a point is past the first."""
    up, back = 1 - down, 1 - right
    return [up * back, up * right, down * back, down * right]


def footprint(
    projection: Projection, shape: Shape, x: Array, y: Array, z: Array
) -> tuple[Array, Array, Array, Array]:
    """The face, row, column and weight of each direction's four taps, one tap after another."""
    face, s, t = projection.locate(x, y, z)
    (top, down), (left, right) = np.divmod(t * shape[0] - 0.5, 1), np.divmod(s * shape[1] - 0.5, 1)
    weights = bilinear_weights(down.astype(np.float32), right.astype(np.float32))
    rows = np.concatenate([top + step for step, _ in TAPS]).astype(np.intp)
    columns = np.concatenate([left + step for _, step in TAPS]).astype(np.intp)
    return np.tile(face, 4), rows, columns, np.concatenate(weights)


def _blend_slowly(
    source: Source, fetch: Callable[[Source, Array, Array, Array], Array], *direction: Array
) -> Array:
    face, rows, columns, weights = footprint(source.projection, source.shape, *direction)
    return (fetch(source, face, rows, columns) * weights[:, None]).reshape(4, -1, 3).sum(axis=0)


def _texels_or_neighbours(source: Source, face: Array, rows: Array, columns: Array) -> Array:
    colors = _nearest_texels(source, face, rows, columns)
    height, width = source.shape
    outside = np.flatnonzero((rows < 0) | (rows >= height) | (columns < 0) | (columns >= width))
    if len(outside) and not source.projection.is_disc:
        s, t = (columns[outside] + 0.5) / width, (rows[outside] + 0.5) / height
        direction = source.projection.beyond(face[outside], s, t)
        colors[outside] = _blend_slowly(source, _nearest_texels, *direction)
    return colors


def _nearest_texels(source: Source, face: Array, rows: Array, columns: Array) -> Array:
    rows, columns = np.clip(rows, 0, source.shape[0] - 1), np.clip(columns, 0, source.shape[1] - 1)
    colors = np.empty((len(face), 3), np.float32)
    for number in np.flatnonzero(np.bincount(face)).tolist():
        chosen = np.flatnonzero(face == number)
        colors[chosen] = source.decoded(source.faces[number][rows[chosen], columns[chosen]])
    return colors
