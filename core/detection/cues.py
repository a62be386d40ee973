"""What pictures of the world have in common, for the questions that seams cannot answer.

The weights were fitted on some seventy real and painted skies. See docs/importing.md for how
often they are right.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..projections import CUBE, OCTAHEDRAL_EQUAL_AREA, Projection, texels
from .thumbnails import NOISE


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


def plausibility(projection: Projection, faces: Array) -> float:
    """Higher for the right one of two maps that look alike. A difference of 2 is clear.

    Under the right map detail is not stretched, many edges are level or upright, and long ones
    are straight.
    """
    edges = _edges(projection, faces)
    unstretched = -2 * float((edges.weight * np.log(edges.stretch)).sum())
    upright, level = edges.along_meridians(2, 0.1).sum(), edges.along_parallels(2, 0.1).sum()
    return float(70 * unstretched + 85 * upright + 75 * level + 28 * _straightness(edges))


def upward(faces: Array) -> Array:
    """For each face of a cube, the evidence that it is the one overhead."""
    edges, cues = _edges(CUBE, faces), _cues(faces)
    _, glare, blue, rough = cues
    scores = []
    for axis, height in enumerate(edges.position):
        vertical = 4 * _layering(cues, height) + 15 * edges.along_parallels(axis, 0.15).sum()
        # Glare and upright lines gather just above the horizon, and a sky is blue and smooth.
        near_horizon = height * np.exp(-((height / 0.3) ** 2))
        above = 400 * (near_horizon * glare).mean()
        above += 500 * near_horizon @ edges.along_meridians(axis, 0.15)
        above += (np.tanh(5 * height) * (14 * glare + 1.2 * blue - rough)).mean()
        scores += [(vertical + above, vertical - above)]
    (front, back), (left, right), (up, down) = scores
    return np.array([right, left, up, down, front, back])


class Pattern(NamedTuple):
    """How much a square picture varies by each alone, within its disc."""

    rows: float
    rings: float
    diamonds: float
    outer_detail: float
    """The logarithm of how much busier it is near the rim than in the middle."""


def pattern(image: Array) -> Pattern:
    x, y = (
        part.ravel() for part in np.meshgrid(*[2 * texels.centres(len(image[0]))[1:-1] - 1] * 2)
    )
    radius, detail = np.hypot(x, y), np.hypot(*_gradients(image)).ravel()
    outer, middle = (
        detail[(radius > low) & (radius < high)].mean() + 3e-4
        for low, high in ((0.78, 0.93), (0.2, 0.55))
    )
    inside = radius < 0.95
    cues = _standardised(_cues(image)[:, inside])
    heights = (y, 2 * radius**2 - 1, (abs(x) + abs(y)) ** 2 - 1)
    rows, rings, diamonds = (_layering(cues, height[inside]) for height in heights)
    return Pattern(rows, rings, diamonds, float(np.log(outer / middle)))


def _cues(faces: Array) -> Array:
    """Brightness, glare, blueness and roughness of the inner texels, each against its spread."""
    inner = faces[:, 1:-1, 1:-1].reshape(-1, 3)
    grey = inner.mean(axis=-1)
    rough = np.log(np.hypot(*_gradients(faces)).ravel() / (grey + 0.05) + NOISE)
    return _standardised(
        np.array([grey, grey**8, (inner[:, 2] - inner[:, 0]) / (grey + 0.1), rough])
    )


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
    across, down = (part.ravel() for part in _gradients(faces))
    position, step_right, step_down, judged = _geometry(projection, faces.shape[1])
    strength = np.hypot(across, down)
    tangent = step_right * down - step_down * across
    length = np.sqrt((tangent**2).sum(axis=0)) + 1e-12
    weight = np.minimum(strength, 8 * NOISE) * judged
    return Edges(
        position, tangent / length, weight / (weight.sum() + 1e-12), length / (strength + 1e-12)
    )


def _gradients(faces: Array) -> tuple[Array, Array]:
    """Scharr's, as it favours no direction. The outermost texels have none."""
    grey = faces.mean(axis=-1)
    across, down = grey[:, :, 2:] - grey[:, :, :-2], grey[:, 2:] - grey[:, :-2]
    return (
        (3 * (across[:, 2:] + across[:, :-2]) + 10 * across[:, 1:-1]) / 32,
        (3 * (down[:, :, 2:] + down[:, :, :-2]) + 10 * down[:, :, 1:-1]) / 32,
    )


@cache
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
