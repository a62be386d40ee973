"""From one map to another, a tile at a time, with each tile's plan shared by its mirror images."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from math import ceil
from typing import NamedTuple

import numpy as np

from .. import parallel
from ..arrays import Array, as_items, quantize
from ..formats.color import to_linear
from ..projections import Projection, texels
from . import highlights, symmetry
from .lookup import Lookup, Source, across_edges
from .resize import resize

TILE = 256
"""Samples along a tile's edge: its arrays then fit the cache."""
SHRINKING = 1.2
"""With this many source texels across a target texel, one sample a texel would alias."""
COARSE = 64
"""Below this size, solid angle varies enough inside a texel to weigh its samples by."""
OFF_ALL_SEAMS = np.array([0.53, 0.31, 0.79], np.float32)


class Tile(NamedTuple):
    view: int
    rows: slice
    columns: slice
    images: list[int]
    """The symmetries, as indices, that carry it to the tiles it stands for, itself included."""


class Conversion:
    """A source made ready for one target. `render` then makes any of the target's faces."""

    def __init__(
        self, source: Source, colorspace: str, target: Projection, size: int, rotation: Array
    ) -> None:
        """`rotation` is a matrix that takes the source's directions to the target's."""
        self.target, self.shape = target, texels.shape_of(target, size)
        self.sectors = symmetry.sector_count(target, self.shape)
        self.rotation = rotation
        detail = source.shape[0] / source.projection.relative_size
        ratio = detail / (size / target.relative_size)
        # Nearest texels keep pixel art's own colours, so nothing is averaged or spread.
        ratio = min(ratio, 1) if source.is_nearest else ratio
        bright = None if source.is_nearest else highlights.find(source, colorspace, ratio)
        self.extra = bright and highlights.splat(bright, source, self.rotation, target, self.shape)

        # At the same detail, texels are blended as they are stored, as graphics cards blend them.
        self.dtype, self.colorspace, self.samples = source.faces[0].dtype, colorspace, 1
        if bright or ratio > SHRINKING:
            self.dtype, self.colorspace = np.dtype(np.float32), "linear"
            ceiling = bright.ceiling if bright else None
            source = replace(source, decode=partial(_light, colorspace=colorspace, ceiling=ceiling))
        if ratio > SHRINKING:
            factor = max(min(round(ratio / 2), int(detail // COARSE)), 1)
            source = _reduced(source, factor) if factor > 1 else source
            self.samples = max(ceil(ratio / factor - 0.05), 2)
        self.source = source
        edge = max(TILE // self.samples, 1)
        self.row_cuts = _cuts(self.shape[0], edge)
        self.column_cuts = _cuts(self.shape[1] // self.sectors, edge)
        self._find_symmetries()

    def _find_symmetries(self) -> None:
        """Pair each of the target's symmetries with the one it is for the turned source."""
        source_moves = symmetry.moves(self.source.projection, self.source.shape)
        self.moves, self.matrices, self.strided_views = {}, {}, {}
        for index, moves in symmetry.moves(self.target, self.shape).items():
            matrix = self.rotation.T @ symmetry.MATRICES[index] @ self.rotation
            errors = abs(symmetry.MATRICES - matrix).max(axis=(1, 2))
            match = int(errors.argmin())
            if errors[match] < 1e-9 and match in source_moves:
                self.moves[index], self.matrices[index] = moves, symmetry.MATRICES[match]
                self.strided_views[index] = self.source.strided_views(source_moves[match])

    def bands(self, count: int) -> list[slice]:
        """About `count` ranges of rows that can each be rendered alone."""
        step = ceil(len(self.row_cuts) / count)
        groups = (self.row_cuts[n : n + step] for n in range(0, len(self.row_cuts), step))
        return [slice(group[0].start, group[-1].stop) for group in groups]

    def render(self, numbers: Iterable[int], band: slice) -> dict[int, Array]:
        """These rows of these faces."""
        # Rows outside the band are never touched, so they take no memory.
        faces = {number: np.empty((*self.shape, 3), self.dtype) for number in numbers}
        views = {
            number * self.sectors + sector: as_items(view)
            for number, face in faces.items()
            for sector, view in enumerate(symmetry.split(face, self.sectors))
        }
        parallel.parallel_map(
            "Resampling", partial(self._render_tile, views), list(self._tiles(views, band))
        )
        if self.extra:
            face, rows, columns, radiance = self.extra
            for number, pixels in faces.items():
                here = (face == number) & (rows >= band.start) & (rows < band.stop)
                pixels[rows[here], columns[here]] += radiance[here]
        return {number: pixels[band] for number, pixels in faces.items()}

    def _tiles(self, views: Iterable[int], band: slice) -> Iterator[Tile]:
        """One tile from each set of mirror images."""
        rows, columns = self.row_cuts, self.column_cuts
        numbers = np.arange(len(rows) * len(columns)).reshape(len(rows), len(columns))
        wanted = numbers[[band.start <= cut.start < band.stop for cut in rows]].ravel().tolist()
        waiting = {view: set(wanted) for view in views}
        for view in waiting:
            landings = {
                index: (
                    waiting[moves[view].view],
                    moves[view].orientation.apply(numbers).ravel().tolist(),
                )
                for index, moves in self.moves.items()
                if moves[view].view in waiting
            }
            for number, cuts in enumerate(product(rows, columns)):
                if number in waiting[view]:
                    images = []
                    for index, (others, landing) in landings.items():
                        if landing[number] in others:
                            others.remove(landing[number])
                            images.append(index)
                    yield Tile(view, *cuts, images)

    def _render_tile(self, views: dict[int, Array], tile: Tile) -> None:
        face, sector = divmod(tile.view, self.sectors)
        left, n = sector * self.shape[1] // self.sectors, self.samples
        rows = np.arange(tile.rows.start * n, tile.rows.stop * n)[:, None]
        columns = np.arange((left + tile.columns.start) * n, (left + tile.columns.stop) * n)
        s = ((columns + 0.5) / (self.shape[1] * n)).astype(np.float32)
        t = ((rows + 0.5) / (self.shape[0] * n)).astype(np.float32)
        x, y, z = (part.ravel() for part in self.target.direction(face, s, t))
        if self.rotation[2, 2] != 1:
            x, y, z = (a * x + b * y + c * z for a, b, c in self.rotation.T.tolist())
        elif self.rotation[0, 0] != 1:
            cosine, sine = self.rotation[:2, 0].tolist()
            x, y = cosine * x + sine * y, cosine * y - sine * x
        weights = self._weights(rows, columns, s, t)
        if weights is not None and self.target.is_disc:
            # A ball's corners all look at one point, which would be slow if it lay on a seam.
            is_used = weights[..., 0].ravel() > 0
            x, y, z = (
                np.where(is_used, *pair) for pair in zip((x, y, z), OFF_ALL_SEAMS, strict=True)
            )
        lookup = Lookup(self.source, x, y, z)
        mirrored = [lookup.edge_directions @ self.matrices[index].T for index in tile.images]
        edges = np.split(across_edges(self.source, np.concatenate(mirrored)), len(mirrored))

        for index, edge_colors in zip(tile.images, edges, strict=True):
            colors = lookup.read(self.strided_views[index], edge_colors).reshape(len(t), len(s), 3)
            if weights is not None:
                colors *= weights
            colors = _block_sums(colors, n)
            view, orientation = self.moves[index][tile.view]
            stored = as_items(quantize(colors, self.dtype))
            orientation.apply(views[view])[tile.rows, tile.columns] = stored

    def _weights(self, rows: Array, columns: Array, s: Array, t: Array) -> Array | None:
        """Each sample's share of its texel. It is 0 off a disc, past a margin for blending."""
        n = self.samples
        if n == 1 and not self.target.is_disc:
            return None
        weights = np.ones((len(t), len(s)))
        if n > 1 and self.shape[0] < COARSE:
            fine = (self.shape[0] * n, self.shape[1] * n)
            weights = texels.solid_angles_at(self.target, fine, rows, columns) + 1e-15
        weights /= _block_sums(weights, n).repeat(n, axis=0).repeat(n, axis=1)
        weights *= self.target.covers(s, t, margin=2.5 / self.shape[0])
        return np.stack([weights.astype(np.float32)] * 3, axis=-1)


def _light(pixels: Array, colorspace: str, ceiling: float | None) -> Array:
    if ceiling is not None:
        pixels = np.minimum(pixels.astype(np.float32, copy=False), np.float32(ceiling))
    return to_linear(pixels, colorspace)


def _reduced(source: Source, factor: int) -> Source:
    """The source in linear light with fewer texels, so that a few samples cover a target texel."""
    height, width = source.shape
    sectors = source.projection.sectors
    shape = ceil(height / factor), ceil(width / factor / sectors) * sectors
    shrink = partial(resize, shape=shape, decode=source.decode)
    return Source(source.projection, parallel.parallel_map("Shrinking", shrink, source.faces))


def _cuts(length: int, edge: int) -> list[slice]:
    """Slices of about `edge` that read the same from both ends, as mirroring needs."""
    half = length // 2
    marks = np.linspace(0, half, ceil(half / edge) + 1).astype(int).tolist()
    if length <= edge // 2:
        marks = [0]
    return [slice(*pair) for pair in pairwise(sorted({*marks, *(length - m for m in marks)}))]


def _block_sums(values: Array, n: int) -> Array:
    if n == 1:
        return values
    rows = values.reshape(-1, n, *values.shape[1:]).sum(axis=1)
    return sum((rows[:, start::n] for start in range(1, n)), rows[:, ::n])
