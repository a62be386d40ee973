"""A sky as a list of point lights."""

from math import ceil
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..formats.color import to_linear
from ..projections import Projection, texels
from ..sphere_map import SphereMap


class Points(NamedTuple):
    directions: Array
    radiance: Array
    solid_angles: Array


def point_lights(environment: SphereMap, coarsest: int, finest: int) -> Points:
    """Points all over the sphere. The limits on their detail are sizes of a cube.

    Within the limits the sky's own texels serve, as resampling would move a small sun.
    """
    projection = environment.projection
    detail = environment.size / projection.relative_size
    if detail < coarsest or not projection.is_full_sphere:
        size = min(2 * max(ceil(detail), coarsest), finest)
        environment = environment.convert("cube", size)
    elif detail > finest:
        environment = environment.convert(projection, round(finest * projection.relative_size))
    return _points(environment.projection, environment.linear())


def sparse_lights(environment: SphereMap) -> Points:
    """A few thousand texels that stand for the sky apart from its sun."""
    projection, (height, width) = environment.projection, environment.shape
    shape = texels.shape_of(projection, ceil(16 * projection.relative_size))
    rows, columns = texels.centres(shape[0]) * height, texels.centres(shape[1]) * width
    grid = np.ix_(rows.astype(int), columns.astype(int))
    light = to_linear(np.stack([face[grid] for face in environment.faces]), environment.colorspace)
    points = _points(projection, light)
    # Without the brightest few, in case the grid has hit the sun.
    ceiling = np.quantile(points.radiance, 0.995, axis=0)
    return points._replace(radiance=np.minimum(points.radiance, ceiling))


def _points(projection: Projection, light: Array) -> Points:
    shape = light.shape[1], light.shape[2]
    areas = np.broadcast_to(texels.solid_angles(projection, shape), light.shape[:3])
    is_used = areas > 0
    return Points(texels.directions(projection, shape)[is_used], light[is_used], areas[is_used])
