"""Measures a square picture as each of the discs and octahedra."""

from functools import cache

import numpy as np

from ..arrays import Array
from ..layouts import LayoutSpec
from ..projections import PROJECTIONS, find, texels
from . import cues
from .candidate import Candidate, Subject, those, vector
from .seams import side_scores
from .thumbnails import NOISE, grey, halved, level, median, ratio

READINGS = (
    ("mirror_ball", None, "It is stretched as a ball stretches its surroundings."),
    ("angular", None, "Its lines are straightest as an angular map."),
    ("fisheye", None, "It is stretched as a lens stretches it."),
    ("dome", None, "Its horizon runs round the rim."),
    ("dome", 360, "Its horizon is a ring, with the ground outside it."),
    ("octahedral", None, "Its horizon is a diamond."),
    ("octahedral_equal_area", None, "Its lines are straightest with equal areas."),
)
"""Each map, its field of view where that is not the usual one, and what speaks for it."""
MAPS = {name for name, _, _ in READINGS}
ANGLES = texels.centres(192) * 2 * np.pi
RINGS = (0.3, 0.5, 0.65, 0.78, 0.88, 0.95, 1.02, 1.1)
"""The radii between the zones that are measured. The rim is at 1."""


def candidates(subject: Subject) -> list[Candidate]:
    image = subject.thumbnails()
    small = halved(image)
    costs, contrasts = side_scores(PROJECTIONS["octahedral"], small)
    disc = outline(image[0])
    features = vector(
        subject.context,
        level(subject.misfit(1)),
        disc,
        (costs.mean(), costs.max(), contrasts.mean(), contrasts.min()),
        _overrun(image[0]),
        _zones(image),
        _fourfold(image),
        cues.layering(small),
        cues.fits([find(name, fov) for name, fov, _ in READINGS], image),
        cues.texture(small),
        [level(abs(small - other).mean()) for other in (small[:, ::-1], small[:, :, ::-1])],
    )
    found = []
    for output, (name, fov, reason) in enumerate(READINGS):
        is_disc = PROJECTIONS[name].is_disc
        reasons = {
            "It is a disc with empty corners.": is_disc and disc[0] < level(NOISE),
            "Each edge mirrors about its middle.": not is_disc and costs.mean() < 0.5,
            reason: True,
        }
        spec = LayoutSpec(name, projection=name, fov=fov, crop=subject.crop)
        found.append(Candidate(spec, "square", features, output, those(reasons)))
    return found


def outline(image: Array) -> Array:
    """Signs of a disc: plain corners, what is filled, and an edge all round."""
    x, y, radius = _plane(len(image))
    corners = image[radius > 1.08]
    filler = median(corners)
    is_filled = grey(abs(image - filler)) > 1.5 * NOISE
    # An octahedral map with plain ground is filled too, but only as far as its diamond.
    zones = (radius < 0.7, (abs(x) + abs(y) > 1.15) & (radius < 0.99), abs(radius - 1.13) < 0.07)
    radii = np.arange(0.5, 1.12, 2 / len(image))
    rings = _diagonal_arcs(image, radii)
    changes = median(grey(abs(rings[2:] - rings[:-2])).T)
    at_rim = changes[abs(radii[1:-1] - 0.98) < 0.06].max()
    # A whole sphere's rim is all one direction; a lens's rim is a great circle.
    circles = ring(image, np.array([0.97, 0.9, 0.75]))
    return vector(
        level(median(abs(corners - filler).ravel())),
        grey(filler),
        [is_filled[zone].mean() for zone in zones],
        ratio(at_rim, np.array([median(changes), changes[radii[1:-1] > 1.04].mean()])),
        level(abs(circles - circles.mean(axis=1, keepdims=True)).mean(axis=(1, 2))),
    )


def ring(image: Array, radii: Array) -> Array:
    """The colours round circles, whose radius is 1 at the picture's sides."""
    rows, columns = (
        np.clip((1 + radii[:, None] * wave(ANGLES)) / 2 * len(image), 0, len(image) - 1).astype(int)
        for wave in (np.sin, np.cos)
    )
    return image[rows, columns]


def _zones(image: Array) -> Array:
    """Ring by ring: how busy the picture is, and how much more so outwards than round."""
    x, y, radius = (part[1:-1, 1:-1].ravel() for part in _plane(len(image[0])))
    across, down = (part.ravel() for part in cues.gradients(image))
    zone = np.searchsorted(RINGS, radius)
    outwards, around, bright = (
        np.bincount(zone, values) / np.bincount(zone)
        for values in (
            abs(across * x + down * y) / radius,
            abs(across * y - down * x) / radius,
            grey(image[0, 1:-1, 1:-1]).ravel(),
        )
    )
    return vector(level(around), level(outwards) - level(around), bright - bright[:6].mean())


def _fourfold(image: Array) -> Array:
    """Diamond by diamond: how detail differs between axes and diagonals, as octahedra warp it."""
    across, down = (part.ravel() for part in cues.gradients(image))
    x, y, _ = (part[1:-1, 1:-1].ravel() for part in _plane(len(image[0])))
    bearing = (x + 1j * y) / np.hypot(x, y)
    slope = (across + 1j * down) / bearing
    strength = abs(slope) + NOISE / 4
    grain, wave = (slope / strength) ** 2, (bearing**2) ** 2
    zone = np.searchsorted((0.45, 0.85, 1.15), abs(x) + abs(y))
    terms = (
        grain.real,
        grain.real * wave.real,
        grain.imag * wave.imag,
        level(strength) * wave.real,
    )
    return np.array([np.bincount(zone, term) for term in terms]) / np.bincount(zone)


def _overrun(image: Array) -> Array:
    """Past an angular map's rim, its formula comes back to what lies across the disc."""
    depths = np.array([0.05, 0.1, 0.15])
    outer, inner, nearby = (
        _diagonal_arcs(image, radii) for radii in (1 + depths, 1 - depths, 0.97 - depths)
    )
    gaps = [
        abs(outer - np.roll(inner, inner.shape[1] * turn // 4, axis=1)).mean() for turn in range(4)
    ]
    return ratio(gaps.pop(2), np.array([abs(inner - nearby).mean(), min(gaps)]))


def _diagonal_arcs(image: Array, radii: Array) -> Array:
    """The parts of rings that stay in the picture past the rim."""
    return ring(image, radii)[:, abs(np.sin(2 * ANGLES)) > 0.8]


@cache
def _plane(size: int) -> tuple[Array, Array, Array]:
    x, y = np.meshgrid(*[2 * texels.centres(size) - 1] * 2)
    return x, y, np.hypot(x, y)
