"""A coarse grid over a sky, through which a small part of a huge image is reached cheaply."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..formats.color import to_linear
from ..projections import texels
from ..sphere_map import SphereMap

PER_QUARTER_TURN = 32


class Texels(NamedTuple):
    face: Array
    rows: Array
    columns: Array
    directions: Array
    light: Array

    def where(self, chosen: Array) -> "Texels":
        return Texels(*(field[chosen] for field in self))

    def radii(self, direction: Array, areas: Array) -> Array:
        """How far each texel's light is from a direction, its own extent included."""
        return np.sqrt(angles(self.directions, direction) ** 2 + areas / 6)


class Tiles:
    """Tiles are numbered face by face, then row by row."""

    def __init__(self, environment: SphereMap) -> None:
        self.environment, self.projection = environment, environment.projection
        edge = ceil(environment.size / self.projection.relative_size / PER_QUARTER_TURN)
        height, width = environment.shape
        self.rows, self.columns = (np.append(np.arange(0, n, edge), n) for n in (height, width))
        self.grid = (self.projection.faces, len(self.rows) - 1, len(self.columns) - 1)
        s, t = self.columns / width, self.rows[:, None] / height
        corners = self._directions(s, t)
        self.centres = self._directions((s[1:] + s[:-1]) / 2, (t[1:] + t[:-1]) / 2).reshape(-1, 3)
        self._is_used = self.projection.covers(
            np.clip(0.5, s[:-1], s[1:]), np.clip(0.5, t[:-1], t[1:])
        )
        ends = (slice(None, -1), slice(1, None))
        around = [corners[:, down, across].reshape(-1, 3) for down in ends for across in ends]
        self.radii = np.max([angles(corner, self.centres) for corner in around], axis=0)

    def near(self, direction: Array, radius: float) -> Array:
        """A mask of the tiles that may reach into a cone, or else of the nearest."""
        gaps = angles(self.centres, direction) - self.radii
        return gaps <= max(radius, gaps.min())

    def peaks(self) -> Array:
        """Each tile's highest stored value. Only this reads the whole image."""
        faces = self.environment.faces
        # Floats that are not negative sort as their bits do, and integers compare far faster.
        bits = [face.view(f"i{face.itemsize}") for face in faces]
        peaks = np.array([_block_peaks(face, self.rows, self.columns) for face in bits])
        return (peaks.view(faces[0].dtype) * self._is_used).astype(np.float32).ravel()

    def flux(self, tiles: Array) -> Array:
        """Roughly how much light each of some tiles gives."""
        _, row, column = np.unravel_index(tiles, self.grid)
        middles = (self.rows[row] + self.rows[row + 1]) // 2
        centres = (self.columns[column] + self.columns[column + 1]) // 2
        areas = texels.solid_angles_at(self.projection, self.environment.shape, middles, centres)
        return areas * [light.sum(dtype=np.float64) for *_, light in self._read(tiles)]

    def texels(self, tiles: Array, floor: float = -np.inf) -> Texels:
        """Those texels of some tiles that have a channel of `floor` or more."""
        found, (height, width) = [], self.environment.shape
        for face, top, left, light in self._read(tiles):
            rows, columns = np.nonzero((light >= floor).any(axis=-1))
            found.append(
                (np.full_like(rows, face), rows + top, columns + left, light[rows, columns])
            )
        faces, rows, columns, light = map(np.concatenate, zip(*found, strict=True))
        s, t = (columns + 0.5) / width, (rows + 0.5) / height
        directions = np.stack(self.projection.direction(faces, s, t), axis=-1)
        return Texels(faces, rows, columns, directions, light)

    def within(self, direction: Array, cone: float) -> Texels:
        nearby = self.texels(np.flatnonzero(self.near(direction, cone)))
        return nearby.where(angles(nearby.directions, direction) <= cone)

    def on_map(self, some: Texels) -> Texels:
        """Without those in the unused corners of a round map."""
        return some.where(self.solid_angles(some) > 0) if self.projection.is_disc else some

    def solid_angles(self, some: Texels) -> Array:
        return texels.solid_angles_at(
            self.projection, self.environment.shape, some.rows, some.columns
        )

    def spacing(self, some: Texels) -> float:
        """The longest side of any of these texels, in radians."""
        height, width = self.environment.shape
        s, t = (some.columns + 0.5) / width, (some.rows + 0.5) / height
        across, down = texels.tangents(self.projection, some.face, s, t)
        return float(np.linalg.norm([across / width, down / height], axis=-1).max())

    def _directions(self, s: Array, t: Array) -> Array:
        faces = (self.projection.direction(face, s, t) for face in range(self.projection.faces))
        return np.stack([np.stack(face, axis=-1) for face in faces])

    def _read(self, tiles: Array) -> Iterator[tuple[int, int, int, Array]]:
        """Each tile's face, top row, left column and linear pixels."""
        for face, row, column in zip(*np.unravel_index(tiles, self.grid), strict=True):
            (top, bottom), (left, right) = (
                self.rows[row : row + 2],
                self.columns[column : column + 2],
            )
            pixels = self.environment.faces[face][top:bottom, left:right]
            yield face, top, left, to_linear(pixels, self.environment.colorspace)


def angles(directions: Array, others: Array) -> Array:
    """The angles between unit vectors, in radians."""
    return np.arccos(np.clip(np.einsum("...i,...i->...", directions, others), -1, 1))


def _block_peaks(face: Array, rows: Array, columns: Array) -> Array:
    # A face is often a turned view. It is read in the order of its memory, and never copied.
    if abs(face.strides[0]) < abs(face.strides[1]):
        return _block_peaks(face.swapaxes(0, 1), columns, rows).T
    if face.strides[1] < 0:
        return _block_peaks(face[:, ::-1], rows, columns[-1] - columns[::-1])[:, ::-1]
    runs = np.maximum.reduceat(face.reshape(len(face), -1), 3 * columns[:-1], axis=1)
    return np.maximum.reduceat(runs, rows[:-1], axis=0)
