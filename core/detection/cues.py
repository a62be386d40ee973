"""Measurements of what pictures of the world have in common, for the model to weigh."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..projections import CUBE, OCTAHEDRAL_EQUAL_AREA, Projection, texels
from .thumbnails import NOISE, grey, level, percentiles


class Edges(NamedTuple):
    """The picture's edge at each texel, carried onto the sphere. Vectors are (3, texels)."""

    position: Array
    tangent: Array
    weight: Array
    stretch: Array
    """How much the map lengthens this edge, against the average of all through the texel."""

    def along_parallels(self, axis: int, tolerance: float) -> Array:
        return self._shares(self.tangent[axis], axis, tolerance)

    def along_meridians(self, axis: int, tolerance: float) -> Array:
        return self._shares(self.circles()[axis], axis, tolerance)

    def circles(self) -> Array:
        """The pole of the great circle that each edge lies on."""
        return np.cross(self.position, self.tangent, axis=0)

    def _shares(self, slant: Array, axis: int, tolerance: float) -> Array:
        room = (1 - self.position[axis] ** 2) * tolerance**2 + 1e-9
        return self.weight * np.exp(-(slant**2) / room)


def fits(projections: Sequence[Projection], faces: Array) -> Array:
    """How a picture's edges look under the first map, and how each next map differs from the last.

    Under the right map detail is not stretched, many edges are level or upright, and long ones
    are straight.
    """
    rows = np.array(
        [
            (
                edges.weight @ np.log(edges.stretch + 1e-6),
                edges.along_meridians(2, 0.1).sum(),
                edges.along_parallels(2, 0.1).sum(),
                _straightness(edges),
            )
            for edges in (_edges(projection, faces) for projection in projections)
        ]
    )
    return np.diff(rows, axis=0, prepend=0)


def upward(faces: Array) -> Array:
    """For each face of a cube, a row of signs that it is the one overhead."""
    edges, cues = _edges(CUBE, faces), _cues(faces)
    layers = np.array(
        [
            (
                _layering(cues, height),
                edges.along_parallels(axis, 0.15).sum(),
                edges.along_meridians(axis, 0.15).sum(),
            )
            for axis, height in enumerate(edges.position)
        ]
    )
    rows = []
    for axis, height in enumerate(edges.position):
        # Glare and upright lines gather just above the horizon, and a sky is blue and smooth.
        horizon = np.exp(-((height / 0.3) ** 2))
        zones = np.array([height * horizon, np.tanh(5 * height), height**5, horizon, height**6])
        means = zones @ cues.T / len(height)
        lines = zones[[0, 1, 3]] @ edges.along_meridians(axis, 0.15)
        # Things are lit from above, so most edges face one way.
        shading = np.array([horizon, 1 - horizon]) @ (edges.weight * edges.circles()[axis])
        odd = np.r_[means[:3].ravel(), lines[:2], shading]
        even = np.r_[means[3:].ravel(), lines[2], layers[axis] - layers.mean(axis=0)]
        rows += [(np.r_[odd, even], np.r_[-odd, even])]
    (front, back), (left, right), (up, down) = rows
    return np.array([right, left, up, down, front, back])


def layering(image: Array) -> Array:
    """How much a square's disc varies by rows, rings and diamonds alone, and which way."""
    x, y = (
        part.ravel() for part in np.meshgrid(*[2 * texels.centres(len(image[0]))[1:-1] - 1] * 2)
    )
    radius = np.hypot(x, y)
    inside = radius < 0.95
    cues = _standardised(_cues(image)[:, inside])
    heights = (y, 2 * radius**2 - 1, (abs(x) + abs(y)) ** 2 - 1)
    slopes = np.array([heights[0], heights[1], np.cos(np.pi * heights[1])])[:, inside] @ cues.T
    return np.r_[
        [_layering(cues, height[inside]) for height in heights], slopes.ravel() / inside.sum()
    ]


def texture(faces: Array) -> Array:
    """What tells photographs, stars and paintings from tiles, icons and lettering."""
    across, down = (abs(part).ravel() for part in gradients(faces))
    strength, colors = across + down, faces[:, ::2, ::2].reshape(-1, 3)
    bright = percentiles(grey(colors), (2, 25, 50, 75, 98))
    coarse = grey(faces[:, ::8, ::8])
    return np.r_[
        level(percentiles(strength[::3], (10, 50, 90, 99))),
        level(np.array([across.mean(), down.mean()])),
        level(np.array([abs(np.diff(coarse, axis=axis)).mean() for axis in (1, 2)])),
        strength @ (np.minimum(across, down) < 0.05 * strength) / (strength.sum() + NOISE),
        (strength < NOISE / 20).mean(),
        bright,
        level(abs(colors[:, 2] - colors[:, 0]).mean()),
        (colors[:, 2] - colors[:, 0]).mean(),
    ]


def _cues(faces: Array) -> Array:
    """Brightness, glare, blue, green and roughness of the inner texels, each against its spread."""
    inner = faces[:, 1:-1, 1:-1].reshape(-1, 3)
    bright = grey(inner)
    rough = np.log(np.hypot(*gradients(faces)).ravel() / (bright + 0.05) + NOISE)
    blue, glare = (inner[:, 2] - inner[:, 0]) / (bright + 0.1), np.square(np.square(bright**2))
    green = (inner[:, 1] - bright) / (bright + 0.1)
    return _standardised(np.array([bright, glare, blue, green, rough]))


def _standardised(cues: Array) -> Array:
    return (cues - cues.mean(axis=1, keepdims=True)) / (cues.std(axis=1, keepdims=True) + 0.02)


def _layering(cues: Array, height: Array) -> float:
    """How much of the cues' variety goes with height alone."""
    bands = ((height + 1) * 5.99).astype(int)
    counts = np.maximum(np.bincount(bands), 1)
    return float(sum((np.bincount(bands, cue) ** 2 / counts).sum() for cue in cues)) / len(bands)


def _straightness(edges: Edges) -> float:
    """How few great circles hold the edges, as negative entropy. The horizon is left out."""
    circles = edges.circles()
    _, s, t = OCTAHEDRAL_EQUAL_AREA.locate(*(circles * np.copysign(1, circles[2])))
    bins = (s * 63.9).astype(int) * 64 + (t * 63.9).astype(int)
    votes = np.bincount(bins, edges.weight * (abs(circles[2]) < 0.985))
    shares = votes[votes > 0] / (votes.sum() + 1e-12)
    return float((shares * np.log(shares)).sum())


def _edges(projection: Projection, faces: Array) -> Edges:
    across, down = (part.ravel() for part in gradients(faces))
    position, step_right, step_down, judged = _geometry(projection, faces.shape[1])
    strength = np.hypot(across, down)
    tangent = step_right * down - step_down * across
    length = np.sqrt((tangent**2).sum(axis=0)) + 1e-12
    weight = np.minimum(strength, 8 * NOISE) * judged
    return Edges(
        position, tangent / length, weight / (weight.sum() + 1e-12), length / (strength + 1e-12)
    )


def gradients(faces: Array) -> tuple[Array, Array]:
    """Scharr's, as it favours no direction. The outermost texels have none."""
    bright = grey(faces)
    across, down = bright[:, :, 2:] - bright[:, :, :-2], bright[:, 2:] - bright[:, :-2]
    return (
        (3 * (across[:, 2:] + across[:, :-2]) + 10 * across[:, 1:-1]) / 32,
        (3 * (down[:, :, 2:] + down[:, :, :-2]) + 10 * down[:, :, 1:-1]) / 32,
    )


@lru_cache(maxsize=64)
def _geometry(projection: Projection, size: int) -> tuple[Array, Array, Array, Array]:
    """Inner texels' directions, their steps scaled to span unit area, and which to judge by."""
    face, s = np.arange(projection.faces)[:, None, None], texels.centres(size)[1:-1]
    right, down = texels.tangents(projection, face, s, s[:, None])
    scale = np.sqrt(np.linalg.norm(np.cross(right, down), axis=-1, keepdims=True)) + 1e-6
    position = np.stack(projection.direction(face, s, s[:, None]), axis=-1)
    position, right, down = (
        np.ascontiguousarray(vectors.reshape(-1, 3).T, np.float32)
        for vectors in (position, right / scale, down / scale)
    )
    # Real balls and lenses are least true to their formula near the rim.
    judged = np.tile(projection.covers(s, s[:, None], margin=-0.04).ravel(), projection.faces)
    return position, right, down, judged
