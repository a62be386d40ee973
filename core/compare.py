"""Wan and Wong's criteria for maps of the sphere, measured at an equal number of texels."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from math import pi, sqrt

import numpy as np

from .arrays import Array
from .projections import PROJECTIONS, Projection, texels
from .sphere_map import SphereMap

TEXELS = 6 * 128**2
"""How many texels each map has when its shape is measured."""
DISCREPANCY_TEXELS = 6 * 24**2
"""Fewer, as discrepancy takes every pair of them."""
PROBES = 2**17
ROUND_TRIP_SHARE = 1 / 3
"""Of the image's texels. Grids then do not line up, which would favour the image's own map."""
MAX_ROUND_TRIP_TEXELS = 6 * 256**2


@dataclass(frozen=True)
class Row:
    projection: str
    faces: int
    area_spread: float
    """The largest texel's solid angle over the smallest's."""
    discrepancy: float
    """The RMS difference between a random cap's share of the texels and of the sphere."""
    stretch: float
    """The RMS length of a texel's sides, over that of equal squares, averaged over the sphere."""
    stretch_variance: float
    lookups_per_second: float
    error: float | None
    """The RMS change to an image that is stored in this map, where 1 is black to white."""


def compare(environment: SphereMap | None = None) -> list[Row]:
    """A row for every map of the whole sphere. An image adds the round-trip error."""
    probes = _even_directions(PROBES)
    maps = [projection for projection in PROJECTIONS.values() if projection.is_full_sphere]
    errors = _round_trip_errors(environment, maps, probes) if environment else [None] * len(maps)
    return [
        Row(
            projection.name,
            projection.faces,
            area_spread(projection),
            discrepancy(texel_centres(projection, DISCREPANCY_TEXELS)),
            *stretch(projection, probes),
            _lookups_per_second(projection, probes),
            error,
        )
        for projection, error in zip(maps, errors, strict=True)
    ]


def table(rows: Sequence[Row]) -> str:
    """The rows as a Markdown table that also lines up in a terminal."""
    columns = {
        "Map": [row.projection for row in rows],
        "Faces": [str(row.faces) for row in rows],
        "Area spread": [f"{row.area_spread:.2f}" for row in rows],
        "Discrepancy": [f"{row.discrepancy:.4f}" for row in rows],
        "Stretch": [f"{row.stretch:.3f}" for row in rows],
        "Variance": [f"{row.stretch_variance:.4f}" for row in rows],
        "M look-ups/s": [f"{row.lookups_per_second / 1e6:.0f}" for row in rows],
    }
    if any(row.error is not None for row in rows):
        columns["Error"] = ["" if row.error is None else f"{row.error:.2%}" for row in rows]
    padded: list[list[str]] = []
    for title, cells in columns.items():
        width = max(map(len, [title, *cells]))
        pad, rule = (str.rjust, "-" * (width - 1) + ":") if padded else (str.ljust, "-" * width)
        padded.append([pad(cell, width) for cell in (title, rule, *cells)])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*padded, strict=True))


def size_for(projection: Projection, count: float) -> int:
    """The size at which a map has about this many texels in use."""
    return max(round(sqrt(count / _texels_per_square(projection))), 1)


def texel_centres(projection: Projection, count: int) -> Array:
    shape = texels.shape_of(projection, size_for(projection, count))
    is_used = projection.covers(texels.centres(shape[1]), texels.centres(shape[0])[:, None])
    return texels.directions(projection, shape)[:, is_used].reshape(-1, 3)


def area_spread(projection: Projection) -> float:
    shape = texels.shape_of(projection, size_for(projection, TEXELS))
    s, t = texels.centres(shape[1]), texels.centres(shape[0])[:, None]
    # Texels that a disc's rim cuts do not count.
    is_whole = projection.covers(s, t, margin=-sqrt(0.5) / shape[0])
    areas = texels.solid_angles(projection, shape)[is_whole]
    return float(areas.max() / areas.min())


def discrepancy(points: Array) -> float:
    """Over all spherical caps. By Stolarsky's principle it follows from the mean distance."""
    bands = (points[start : start + 16] @ points.T for start in range(0, len(points), 16))
    total = sum(np.sqrt(np.maximum(2 - 2 * cosines, 0)).sum() for cosines in bands)
    return sqrt((4 / 3 - total / len(points) ** 2) / 8)


def stretch(projection: Projection, directions: Array) -> tuple[float, float]:
    """The mean and variance of the L2 stretch, which is 1 only for squares of equal area."""
    across, down = texels.tangents(projection, *projection.locate(*directions.T))
    squares = ((across / projection.aspect) ** 2 + down**2).sum(axis=-1) / 2
    values = np.sqrt(squares * _texels_per_square(projection) / (4 * pi))
    return float(values.mean()), float(values.var())


def _texels_per_square(projection: Projection) -> float:
    """Texels in use, over the square of the map's size."""
    return projection.faces * projection.aspect * (pi / 4 if projection.is_disc else 1)


def _lookups_per_second(projection: Projection, directions: Array) -> float:
    x, y, z = np.ascontiguousarray(directions.T, np.float32)
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        projection.locate(x, y, z)
        seconds.append(time.perf_counter() - start)
    return len(x) / min(seconds)


def _round_trip_errors(
    environment: SphereMap, maps: Sequence[Projection], directions: Array
) -> Sequence[float | None]:
    own = environment.projection
    largest = size_for(own, MAX_ROUND_TRIP_TEXELS / ROUND_TRIP_SHARE)
    if environment.size > largest:
        environment = environment.convert(own, largest)
    # In floats, so that rounding adds no error of its own.
    environment = SphereMap(own, environment.linear())
    count = ROUND_TRIP_SHARE * _texels_per_square(own) * environment.size**2
    truth = np.maximum(environment.sample(directions), 0)
    grey = np.median(truth[truth > 0]) if truth.any() else 1

    def error(projection: Projection) -> float:
        stored = environment.convert(projection, size_for(projection, count))
        found = np.maximum(stored.sample(directions), 0)
        # Tone-mapped, or the sun's few texels would be all that counts.
        return float(np.sqrt(np.mean((found / (found + grey) - truth / (truth + grey)) ** 2)))

    return [error(projection) for projection in maps]


def _even_directions(count: int) -> Array:
    """A Fibonacci spiral: each direction stands for the same solid angle."""
    z, azimuth = 1 - 2 * texels.centres(count), (np.arange(count) + 0.5) * pi * (3 - sqrt(5))
    ring = np.sqrt(1 - z * z)
    return np.stack([ring * np.cos(azimuth), ring * np.sin(azimuth), z], axis=-1)
