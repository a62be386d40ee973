"""All of a conversion that does not depend on pixels: its tiles, and where each one looks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..orientation import Orientation
from ..projections import texels
from . import symmetry
from .lookup import Lookup
from .source import Grid

TILE = 256
"""Samples along a tile's edge: its arrays then fit the cache."""
COARSE = 64
"""Below this size, solid angle varies enough inside a texel to weigh its samples by."""
SHARED_ROOM = 8
"""Bytes for each texel. It holds all look-ups even of a tilted sky, where two tiles share one."""
Rotation = tuple[tuple[float, ...], ...]


class Tile(NamedTuple):
    face: int
    row: int
    column: int
    """Indices into the plan's cuts."""


class Plan:
    """The target's tiles, in sets of mirror images that share one look-up."""

    def __init__(
        self, source: Grid, target: Grid, rotation: Rotation, samples: int, room: int = 2
    ) -> None:
        """Look-ups that will be needed again are kept, up to `room` bytes for each texel."""
        self.source, self.target, self.samples = source, target, samples
        self.rotation = np.array(rotation)
        self._lookups: dict[Tile, Lookup] = {}
        self._room = room * max(source.texels, target.texels)
        height, width = target.shape[0], target.shape[1] // target.sectors
        self.row_cuts = _cuts(height, samples)
        self.column_cuts = [
            slice(left + cut.start, left + cut.stop)
            for left in range(0, target.shape[1], width)
            for cut in _cuts(width, samples)
        ]
        self._find_symmetries()
        self.images = dict(self._mirror_images())
        """For one tile of each set, where each symmetry carries it: itself included."""

    def _find_symmetries(self) -> None:
        """Pair each of the target's symmetries with the one it is for the turned source."""
        source_moves = symmetry.moves(*self.source)
        self.moves, self.matrices, self.source_moves = {}, {}, {}
        for index, moves in symmetry.moves(*self.target).items():
            matrix = self.rotation.T @ symmetry.MATRICES[index] @ self.rotation
            errors = abs(symmetry.MATRICES - matrix).max(axis=(1, 2))
            match = int(errors.argmin())
            if errors[match] < 1e-9 and match in source_moves:
                self.moves[index], self.matrices[index] = moves, symmetry.MATRICES[match]
                self.source_moves[index] = source_moves[match]

    def _mirror_images(self) -> Iterator[tuple[Tile, dict[Tile, tuple[int, Orientation]]]]:
        shape = self.target.projection.faces, len(self.row_cuts), len(self.column_cuts)
        tiles = [Tile(*place) for place in np.ndindex(shape)]
        numbers = np.arange(len(tiles)).reshape(shape)
        views = [view for face in numbers for view in symmetry.split(face, self.target.sectors)]
        waiting = set(tiles)
        for view, own in enumerate(views):
            moves = {index: moves[view] for index, moves in self.moves.items()}
            landings = [turn.apply(views[other]).ravel() for other, turn in moves.values()]
            for number, *others in np.column_stack([own.ravel(), *landings]).tolist():
                if tiles[number] in waiting:
                    images: dict[Tile, tuple[int, Orientation]] = {}
                    for other, (index, move) in zip(others, moves.items(), strict=True):
                        images.setdefault(tiles[other], (index, move.orientation))
                    waiting.difference_update(images)
                    yield tiles[number], images

    def lookup(self, tile: Tile, is_last: bool) -> Lookup:
        """`is_last` says that this conversion has no more use for it."""
        if lookup := self._lookups.get(tile):
            return lookup
        lookup = self._look_up(tile)
        if lookup.nbytes <= self._room and (_shared or not is_last):
            self._lookups[tile], self._room = lookup, self._room - lookup.nbytes
        return lookup

    def samples_of(self, tile: Tile) -> tuple[Array, Array]:
        """A tile's rows and columns, on a grid with a texel for each sample."""
        cuts, n = (self.row_cuts[tile.row], self.column_cuts[tile.column]), self.samples
        rows, columns = (np.arange(cut.start * n, cut.stop * n) for cut in cuts)
        return rows[:, None], columns

    def weights(self, tile: Tile) -> Array | float:
        """Each sample's share of its texel."""
        (height, width), n = self.target.shape, self.samples
        if height >= COARSE:
            return 1 / n**2
        fine = height * n, width * n
        areas = texels.solid_angles_at(self.target.projection, fine, *self.samples_of(tile)) + 1e-15
        areas /= block_sums(areas, n).repeat(n, axis=0).repeat(n, axis=1)
        return np.stack([areas.astype(np.float32)] * 4, axis=-1)

    def _look_up(self, tile: Tile) -> Lookup:
        (projection, shape), n = self.target, self.samples
        t, s = (
            ((indices + 0.5) / (count * n)).astype(np.float32)
            for indices, count in zip(self.samples_of(tile), shape, strict=True)
        )
        x, y, z = (part.ravel() for part in projection.direction(tile.face, s, t))
        if self.rotation[2, 2] != 1:
            x, y, z = (a * x + b * y + c * z for a, b, c in self.rotation.T.tolist())
        elif self.rotation[0, 0] != 1:
            cosine, sine = self.rotation[:2, 0].tolist()
            x, y = cosine * x + sine * y, cosine * y - sine * x
        # A disc keeps a margin for blending.
        is_used = projection.covers(s, t, 2.5 / shape[0]).ravel() if projection.is_disc else None
        return Lookup(self.source, x, y, z, is_used)


_shared: Callable[[Grid, Grid, Rotation, int], Plan] | None = None


def plan_for(source: Grid, target: Grid, rotation: Array, samples: int) -> Plan:
    return (_shared or Plan)(source, target, tuple(map(tuple, rotation.tolist())), samples)


@contextmanager
def sharing_plans() -> Iterator[None]:
    """Conversions in here, on any thread, reuse the look-ups of recent ones that were alike."""
    global _shared
    _shared = lru_cache(2)(partial(Plan, room=SHARED_ROOM))
    try:
        yield
    finally:
        _shared = None


def bands(height: int, count: int) -> list[slice]:
    """At most `count` ranges of rows, each of which holds whole tiles of any plan."""
    cuts = _cuts(height, 1)
    step = ceil(len(cuts) / count)
    groups = (cuts[n : n + step] for n in range(0, len(cuts), step))
    return [slice(group[0].start, group[-1].stop) for group in groups]


def block_sums(values: Array, n: int) -> Array:
    rows = sum((values[start::n] for start in range(1, n)), values[::n])
    return sum((rows[:, start::n] for start in range(1, n)), rows[:, ::n])


def _cuts(length: int, samples: int) -> list[slice]:
    """Slices that read the same from both ends, as mirroring needs."""
    half, marks = length // 2, [0]
    if half and length * samples > TILE // 2:
        # More samples only subdivide the cuts that one sample has.
        count = ceil(half / TILE)
        count *= ceil(half * samples / (TILE * count))
        marks = [half * n // count for n in range(count + 1)]
    return [slice(*pair) for pair in pairwise(sorted({*marks, *(length - m for m in marks)}))]
