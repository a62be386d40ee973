"""Bilinear look-ups that are seamless across the edges of faces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..arrays import Array, quantize
from ..projections import Projection
from ..projections.texels import Shape
from . import symmetry

CHUNK = 2**15
TAPS = ((0, 0), (0, 1), (1, 0), (1, 1))


class StridedView:
    """Any view of RGB pixels, addressed as one flat list: that is what NumPy gathers fastest."""

    def __init__(self, view: Array) -> None:
        pixel = 3 * view.itemsize
        steps = [
            stride // pixel if count > 1 else 0
            for stride, count in zip(view.strides[:2], view.shape[:2], strict=True)
        ]
        reaches = [step * (count - 1) for step, count in zip(steps, view.shape[:2], strict=True)]
        lowest = view[:: -1 if steps[0] < 0 else 1, :: -1 if steps[1] < 0 else 1]
        flat = as_strided(lowest, (sum(map(abs, reaches)) + 1, 3), (pixel, view.itemsize))
        offsets = [down * steps[0] + right * steps[1] for down, right in TAPS]
        self.row_step, self.column_step = steps
        self.start = min(offsets) - sum(min(reach, 0) for reach in reaches)
        # With one list for each tap, a single array of indices serves all four.
        self.taps = [flat[offset - min(offsets) :] for offset in offsets]


@dataclass(frozen=True)
class Source:
    projection: Projection
    faces: Sequence[Array]
    """Each is (height, width, 3), with its pixels packed: see `addressable`."""
    decode: Callable[[Array], Array] = lambda pixels: pixels
    """Applied to texels before they are blended."""
    is_nearest: bool = False
    """Each look-up takes one texel."""

    @property
    def shape(self) -> Shape:
        return self.faces[0].shape[0], self.faces[0].shape[1]

    @property
    def sectors(self) -> int:
        return symmetry.sector_count(self.projection, self.shape)

    @cached_property
    def views(self) -> list[Array]:
        return [view for face in self.faces for view in symmetry.split(face, self.sectors)]

    def strided_views(self, moves: Sequence[symmetry.Move] | None = None) -> list[StridedView]:
        views = (
            [orientation.apply(self.views[view]) for view, orientation in moves]
            if moves
            else self.views
        )
        return [StridedView(view) for view in views]


def addressable(face: Array) -> Array:
    """The face itself if a StridedView can address it, or else a copy."""
    pixel = 3 * face.itemsize
    is_packed = face.strides[2] == face.itemsize and all(n % pixel == 0 for n in face.strides[:2])
    return face if is_packed and face.flags.aligned else np.ascontiguousarray(face)


class Lookup:
    """The taps and weights for some directions, kept so that mirror images can reuse them.

    Points are sorted into runs: one for each view, then those whose taps cross a view's edge,
    then those that a partial map does not see.
    """

    def __init__(self, source: Source, x: Array, y: Array, z: Array) -> None:
        self.source = source
        face, s, t = source.projection.locate(x, y, z)
        runs, rows, columns = self._assign(face, s, t)
        counts = np.bincount(runs, minlength=len(source.views) + 2)
        self.ends = np.cumsum(counts).tolist()
        self.unsort = None
        if counts.max() < len(runs):
            order = np.argsort(runs.astype(np.uint8), kind="stable")
            rows, columns, self.unsort = rows[order], columns[order], np.empty_like(order)
            self.unsort[order] = np.arange(len(order))
        on_edge = np.flatnonzero(runs == len(source.views)) if counts[-2] else slice(0)
        self.edge_directions = np.stack([x[on_edge], y[on_edge], z[on_edge]], axis=-1)
        self.rows, self.columns, weights = _taps(
            rows[: self.ends[-3]], columns[: self.ends[-3]], source.is_nearest
        )
        # NumPy multiplies arrays of one shape several times faster than it broadcasts.
        self.weights = [np.stack([weight] * 3, axis=-1) for weight in weights]

    def _assign(self, face: Array, s: Array, t: Array) -> tuple[Array, Array, Array]:
        source = self.source
        height, width = source.views[0].shape[:2]
        across = s * source.sectors
        sector = np.minimum(np.floor(across), source.sectors - 1)
        rows, columns = t * height - 0.5, (across - sector) * width - 0.5
        runs = face * source.sectors + sector.astype(np.intp)
        is_inside = (rows >= 0) & (rows < height - 1) & (columns >= 0) & (columns < width - 1)
        runs[~is_inside] = len(source.views)
        if not source.projection.is_full_sphere:
            runs[~source.projection.covers(s, t)] = len(source.views) + 1
        return runs, rows, columns

    def read(self, strided_views: Sequence[StridedView], edge_colors: Array) -> Array:
        """(points, 3) float32. `edge_colors` are `across_edges` of `edge_directions`."""
        colors = np.empty((self.ends[-1], 3), np.float32)
        for view, start, end in zip(strided_views, [0, *self.ends], self.ends, strict=False):
            if end > start:
                self._blend(view, slice(start, end), colors[start:end])
        colors[self.ends[-3] : self.ends[-2]] = edge_colors
        colors[self.ends[-2] :] = 0
        return colors if self.unsort is None else colors.take(self.unsort, axis=0, mode="clip")

    def _blend(self, view: StridedView, run: slice, total: Array) -> None:
        index = self.rows[run] * view.row_step
        index += self.columns[run] * view.column_step
        index += view.start
        for number, (flat, weight) in enumerate(zip(view.taps, self.weights, strict=True)):
            texels = self.source.decode(flat.take(index, axis=0, mode="clip"))
            texels = texels.astype(np.float32, copy=False)
            if number == 0:
                np.multiply(texels, weight[run], out=total)
            else:
                texels *= weight[run]
                total += texels


def sample(source: Source, directions: Array) -> Array:
    """The colours of (points, 3) directions."""
    colors, strided_views = np.empty((len(directions), 3), np.float32), source.strided_views()
    for start in range(0, len(directions), CHUNK):
        lookup = Lookup(source, *directions[start : start + CHUNK].T)
        edge_colors = across_edges(source, lookup.edge_directions)
        colors[start : start + CHUNK] = lookup.read(strided_views, edge_colors)
    return colors


def across_edges(source: Source, directions: Array) -> Array:
    """The slow look-up, for the few points that have a tap on a neighbouring face."""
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


def _taps(
    rows: Array, columns: Array, is_nearest: bool = False
) -> tuple[Array, Array, list[Array]]:
    top, left = np.floor(rows), np.floor(columns)
    down, right = (part.astype(np.float32, copy=False) for part in (rows - top, columns - left))
    if is_nearest:
        down, right = np.rint(down), np.rint(right)
    up, back = 1 - down, 1 - right
    weights = [up * back, up * right, down * back, down * right]
    return top.astype(np.intp), left.astype(np.intp), weights


def footprint(
    projection: Projection, shape: Shape, x: Array, y: Array, z: Array
) -> tuple[Array, Array, Array, Array]:
    """The face, row, column and weight of each direction's four taps, one tap after another."""
    face, s, t = projection.locate(x, y, z)
    top, left, weights = _taps(t * shape[0] - 0.5, s * shape[1] - 0.5)
    rows = np.concatenate([top + down for down, _ in TAPS])
    columns = np.concatenate([left + right for _, right in TAPS])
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
        colors[chosen] = source.decode(source.faces[number][rows[chosen], columns[chosen]])
    return colors
