"""Whether a square picture holds a disc."""

import numpy as np

from ..arrays import Array
from ..projections import texels
from .candidate import joining
from .seams import SeamScore
from .thumbnails import NOISE, ratio

ANGLES = texels.centres(192) * 2 * np.pi


def evidence(image: Array) -> tuple[float, str]:
    """The evidence, and what kind of disc it would be."""
    across = 2 * texels.centres(len(image)) - 1
    radius = np.hypot(across, across[:, None])
    corners = image[radius > 1.08]
    filler = np.median(corners, axis=0)
    if np.median(abs(corners - filler)) >= NOISE:
        return _outline_evidence(image), "a disc in front of a background"
    is_filled = abs(image - filler).max(axis=-1) > 2 * NOISE
    # An octahedral map with plain ground is filled too, but only as far as its diamond.
    is_past_diamond = abs(across) + abs(across[:, None]) > 1.15
    middle = max(is_filled[radius < 0.7].mean(), 0.3)
    inside = is_filled[is_past_diamond & (radius < 0.99)].mean() / middle
    outside = is_filled[(radius > 1.06) & (radius < 1.2)].mean()
    return float(np.clip(10 * (inside - 2 * outside) - 1.5, -3, 4)), "a disc with empty corners"


def _outline_evidence(image: Array) -> float:
    """A photograph of a ball has background in its corners, and an edge all round."""
    radii = np.arange(0.5, 1.12, 2 / len(image))
    rings = _diagonal_arcs(image, radii)
    changes = np.median(abs(rings[2:] - rings[:-2]).mean(axis=2), axis=1)
    at_rim = changes[abs(radii[1:-1] - 0.98) < 0.06].max()
    outside = changes[radii[1:-1] > 1.04].mean()
    edge = min(ratio(at_rim, np.median(changes)) + 0.3, ratio(at_rim, outside))
    return float(np.clip(4 * (edge - 0.6), -3, 3))


def overrun_evidence(image: Array) -> float:
    """Past an angular map's rim, its formula comes back to what lies across the disc."""
    depths = np.array([0.05, 0.1, 0.15])
    outer, inner, nearby = (
        _diagonal_arcs(image, radii) for radii in (1 + depths, 1 - depths, 0.97 - depths)
    )
    gaps = [
        abs(outer - np.roll(inner, inner.shape[1] * turn // 4, axis=1)).mean() for turn in range(4)
    ]
    gap = gaps.pop(2)
    cost = float(ratio(gap, abs(inner - nearby).mean())) + 0.3
    return 2 * joining(SeamScore(cost, float(ratio(min(gaps), gap)))) - 1.5


def ring(image: Array, radius: float) -> Array:
    """The colours round a circle, whose radius is 1 at the picture's sides."""
    rows, columns = (
        np.clip((1 + radius * wave(ANGLES)) / 2 * len(image), 0, len(image) - 1).astype(int)
        for wave in (np.sin, np.cos)
    )
    return image[rows, columns]


def _diagonal_arcs(image: Array, radii: Array) -> Array:
    """The parts of rings that stay in the picture past the rim."""
    return np.array([ring(image, radius)[abs(np.sin(2 * ANGLES)) > 0.8] for radius in radii])
