"""Bilinear look-ups that are seamless across the edges of faces.

NumPy gathers fastest from one flat list of items whose size is a power of two. So the texels that
some points need are first copied into such a list, with a fourth channel that means nothing:

    | a window on one view | a window on another | the colours of points on edges | black |
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .. import parallel
from ..arrays import Array, as_items, copy_channels, quantize
from .edges import across_edges, bilinear_weights
from .source import Grid, Source

CHUNK = 2**16
SCATTERED = 16
"""Where a rectangle would hold this many texels for each point, only their own taps are copied."""
_BYTE_WEIGHTS = np.arange(257, dtype=np.uint16)[:, None].repeat(4, axis=1)


class Mirror(NamedTuple):
    """A source as one of its symmetries shows it."""

    matrix: Array
    views: Sequence[Array]


class Window(NamedTuple):
    view: int
    shape: tuple[int, int]
    rows: Any
    columns: Any
    """Slices of the view, or indices that give two rows of two taps for each point."""


class Lookup:
    """Where some directions fall on a grid. It serves any pixels on it, and their mirror images."""

    def __init__(
        self, grid: Grid, x: Array, y: Array, z: Array, is_used: Array | None = None
    ) -> None:
        """Points that are not used, or that a partial map does not see, are black."""
        face, s, t = grid.projection.locate(x, y, z)
        is_seen = np.ones(len(s), bool) if is_used is None else is_used
        if not grid.projection.is_full_sphere:
            is_seen = is_seen & grid.projection.covers(s, t)
        height, width = grid.shape[0], grid.shape[1] // grid.sectors
        across = s * grid.sectors
        sector = np.minimum(np.floor(across), grid.sectors - 1)
        rows, columns = t * height - 0.5, (across - sector) * width - 0.5
        is_inside = (rows >= 0) & (rows < height - 1) & (columns >= 0) & (columns < width - 1)
        on_edge = np.flatnonzero(is_seen & ~is_inside)
        self.edge_directions = np.stack([x[on_edge], y[on_edge], z[on_edge]], axis=-1)
        is_inside &= is_seen

        top, left = np.floor(rows), np.floor(columns)
        self.down, self.right = (
            (part * is_inside).astype(np.float32, copy=False)
            for part in (rows - top, columns - left)
        )
        views = face.astype(np.int8) * grid.sectors + sector.astype(np.int8)
        self.windows: list[Window] = []
        self.length = 0
        self.upper, self.lower = np.empty((2, len(s)), np.int32)
        """The places in the list of each point's two left taps."""
        self._add_windows(views, is_inside, top.astype(np.int32), left.astype(np.int32))
        black = self.length + len(on_edge)
        if not is_seen.all():
            self.upper[~is_seen] = self.lower[~is_seen] = black
        self.upper[on_edge] = self.lower[on_edge] = np.arange(self.length, black)

    @property
    def nbytes(self) -> int:
        indices = (one.rows for one in self.windows if not isinstance(one.rows, slice))
        return 4 * self.upper.nbytes + 2 * sum(one.nbytes for one in indices)

    def _add_windows(self, views: Array, is_inside: Array, top: Array, left: Array) -> None:
        for view in range(views.min(), views.max() + 1):
            is_here = is_inside & (views == view)
            if not is_here.any():
                continue
            here = slice(None) if is_here.all() else is_here
            rows, columns = top[here], left[here]
            first, last = int(rows.min()), int(rows.max()) + 2
            start, end = int(columns.min()), int(columns.max()) + 2
            if (last - first) * (end - start) <= SCATTERED * len(rows):
                shape = last - first, end - start
                window = Window(view, shape, slice(first, last), slice(start, end))
                places = (rows - first) * shape[1] + (columns - start)
            else:
                taps = np.stack([rows, rows + 1], axis=-1).reshape(-1, 1)
                sides = np.stack([columns, columns + 1], axis=-1).repeat(2, axis=0)
                window = Window(view, (len(taps), 2), taps, sides)
                places = 4 * np.arange(len(rows), dtype=np.int32)
            self.upper[here] = places + self.length
            self.lower[here] = places + (self.length + window.shape[1])
            self.windows.append(window)
            self.length += window.shape[0] * window.shape[1]

    def read(self, source: Source, mirrors: Sequence[Mirror] = ()) -> Iterator[Array]:
        """The colours in each mirror, or in the source itself, as (points, 4) of its type."""
        mirrors = mirrors or [Mirror(np.eye(3), source.views)]
        mirrored = np.concatenate([self.edge_directions @ one.matrix.T for one in mirrors])
        edges = quantize(across_edges(source, mirrored), source.dtype)
        upper, lower = self.upper.astype(np.intp), self.lower.astype(np.intp)
        if source.is_nearest:
            blend = partial(_pick, np.where(self.down > 0.5, lower, upper) + (self.right > 0.5))
        elif source.dtype == np.uint8:
            blend = partial(_blend_bytes, upper, lower, _byte_weights(self.down, self.right))
        else:
            weights = map(_for_each_channel, bilinear_weights(self.down, self.right))
            blend = partial(_blend_floats, upper, lower, list(weights))

        texels = np.empty((self.length + len(self.edge_directions) + 2, 4), source.dtype)
        texels[self.length :] = 0
        for mirror, edge_colors in zip(mirrors, np.split(edges, len(mirrors)), strict=True):
            start = 0
            for view, (height, width), rows, columns in self.windows:
                padded = texels[start : start + height * width].reshape(height, width, 4)
                _copy_padded(source.decoded(_part(mirror.views[view], rows, columns)), padded)
                start += height * width
            texels[start:-2, :3] = edge_colors
            yield blend(texels)


def sample(source: Source, directions: Array) -> Array:
    """The colours of (points, 3) directions."""
    colors = np.empty(directions.shape, source.dtype)

    def fill(start: int) -> None:
        (found,) = Lookup(source.grid, *directions[start : start + CHUNK].T).read(source)
        copy_channels(found[None], (0, 1, 2), colors[None, start : start + CHUNK])

    parallel.parallel_map("Sampling", fill, range(0, len(directions), CHUNK))
    return colors


def _part(view: Array, rows: Any, columns: Any) -> Array:
    if isinstance(rows, slice):
        return view[rows, columns]
    return as_items(view)[rows, columns][..., None].view(view.dtype)


def _copy_padded(block: Array, padded: Array) -> None:
    """Four channels move as one item, so each pixel takes along the number that follows it."""
    rows, columns = (slice(None, None, -1 if step < 0 else 1) for step in block.strides[:2])
    block, padded = block[rows, columns], padded[rows, columns]
    wide = as_items(as_strided(block, padded.shape, block.strides))
    # The last pixel in memory may have nothing after it.
    items = as_items(padded)
    items[:-1], items[-1, :-1] = wide[:-1], wide[-1, :-1]
    padded[-1, -1, :3], padded[-1, -1, 3] = block[-1, -1], 0


def _for_each_channel(weight: Array) -> Array:
    """NumPy multiplies arrays of one shape several times faster than it broadcasts."""
    return np.stack([weight] * 4, axis=-1)


def _byte_weights(down: Array, right: Array) -> list[Array]:
    """In 256ths, as a graphics card's are. Each point's add up to exactly 256."""
    lower, second = ((256 * part + 0.5).astype(np.int32) for part in (down, right))
    both = (lower * second + 128) >> 8
    weights = 256 - lower - second + both, second - both, lower - both, both
    return [_pick(weight, _BYTE_WEIGHTS) for weight in weights]


def _pick(places: Array, texels: Array) -> Array:
    return texels.take(places, axis=0, mode="clip")


def _weighted_sum(upper: Array, lower: Array, weights: Sequence[Array], texels: Array) -> Array:
    texels = texels.astype(weights[0].dtype, copy=False)
    total, tap = _pick(upper, texels), np.empty_like(weights[0])
    total *= weights[0]
    for places, right, weight in zip((upper, lower, lower), (1, 0, 1), weights[1:], strict=True):
        texels[right:].take(places, axis=0, out=tap, mode="clip")
        tap *= weight
        total += tap
    return total


def _blend_floats(upper: Array, lower: Array, weights: Sequence[Array], texels: Array) -> Array:
    return quantize(_weighted_sum(upper, lower, weights, texels), texels.dtype)


def _blend_bytes(upper: Array, lower: Array, weights: Sequence[Array], texels: Array) -> Array:
    total = _weighted_sum(upper, lower, weights, texels)
    total += 128
    return total.astype("<u2", copy=False).view(np.uint8)[:, 1::2]  # The upper bytes.
