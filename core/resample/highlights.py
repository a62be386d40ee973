"""Texels so bright that sampling them would gain or lose a share of the whole sky's light.

They are cut down to a ceiling for sampling, and what is cut off is moved by solid angle.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

from .. import parallel
from ..arrays import Array, row_peaks
from ..formats.color import to_linear
from ..projections import Projection, texels
from ..projections.texels import Shape
from .edges import footprint
from .source import Source

SHARE = 1e-4
"""A texel is a highlight if it alone gives more than this share of the light."""
MOST_POINTS = 300_000
FINEST = 32
"""A target that would need a finer grain than this samples each texel well enough by itself."""


class Highlights(NamedTuple):
    ceiling: float
    face: Array
    rows: Array
    columns: Array
    light: Array
    grain: int
    """Each texel is moved as `grain` by `grain` points, finer than the target's texels."""


def find(source: Source, colorspace: str, ratio: float) -> Highlights | None:
    """What lies above the ceiling. `ratio` is how many source texels span one of the target's."""
    grain = ceil(3 / ratio)
    if source.faces[0].dtype.kind != "f" or grain > FINEST:
        return None
    height, width = source.shape
    sparse = [face[:: max(height // 32, 1), :: max(width // 32, 1)] for face in source.faces]
    typical = np.abs(np.stack(sparse), dtype=np.float32)
    # Without the brightest few, in case the sparse grid has hit the sun.
    mean = np.minimum(typical, np.quantile(typical, 0.995)).mean(dtype=np.float64)
    ceiling = max(float(mean) * max(SHARE * height * width * len(source.faces), 30), 1)
    found = []
    for number, face in enumerate(source.faces):
        peaks = np.concatenate(parallel.map_rows("Resampling", row_peaks, face))
        for row in np.flatnonzero(peaks > ceiling):
            columns = np.flatnonzero(row_peaks(face[row, :, None]) > ceiling)
            found.append(
                (
                    np.full(len(columns), number),
                    np.full(len(columns), row),
                    columns,
                    face[row, columns],
                )
            )
    if not found:
        return None
    faces, rows, columns, values = (np.concatenate(part) for part in zip(*found, strict=True))
    brightness = values.max(axis=1)
    most = MOST_POINTS // max(grain, 4) ** 2
    if len(values) > most:
        ceiling = float(np.partition(brightness, -most)[-most])
    is_above = brightness > ceiling
    values = values[is_above].astype(np.float32)
    light = to_linear(values, colorspace) - to_linear(np.minimum(values, ceiling), colorspace)
    return (
        Highlights(ceiling, faces[is_above], rows[is_above], columns[is_above], light, grain)
        if is_above.any()
        else None
    )


def splat(
    highlights: Highlights, source: Source, rotation: Array, target: Projection, shape: Shape
) -> tuple[Array, Array, Array, Array]:
    """The face, row and column of target texels, and the radiance to add to each."""
    (height, width), grain = source.shape, highlights.grain
    area = texels.solid_angles_at(
        source.projection, source.shape, highlights.rows, highlights.columns
    )
    offset_s, offset_t = (grid.ravel() for grid in np.meshgrid(*[texels.centres(grain)] * 2))
    s, t = (
        (highlights.columns[:, None] + offset_s) / width,
        (highlights.rows[:, None] + offset_t) / height,
    )
    points = np.stack(source.projection.direction(highlights.face[:, None], s, t)).reshape(3, -1)
    x, y, z = rotation @ points
    flux = np.repeat(highlights.light * area[:, None] / grain**2, grain**2, axis=0)
    flux *= target.covers(*target.locate(x, y, z)[1:])[:, None]

    face, rows, columns, weights = footprint(target, shape, x, y, z)
    grid = (target.faces, *shape)
    cells, which = np.unique(
        np.ravel_multi_index((face, rows, columns), grid, mode="clip"), return_inverse=True
    )
    face, rows, columns = np.unravel_index(cells, grid)
    areas = texels.solid_angles_at(target, shape, rows, columns)
    # A point's taps all get the radiance that their weights ask, scaled to carry its flux.
    reach = (weights * areas[which]).reshape(4, -1).sum(axis=0)
    radiance = np.tile(flux / np.maximum(reach, 1e-30)[:, None], (4, 1)) * weights[:, None]
    added = np.stack([np.bincount(which, channel) for channel in radiance.T], axis=-1)
    return face, rows, columns, added
