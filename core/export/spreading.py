"""A sun that is too bright for a format, made wider and dimmer with the same energy."""

from math import pi

import numpy as np

from ..arrays import Array
from ..errors import SkysmithError
from ..lighting.tiles import Tiles
from ..projections import texels
from ..sphere_map import SphereMap


def spread(sky: SphereMap, limit: float) -> SphereMap:
    """What each bright spot has over the limit fills the texels around it, nearest first."""
    light, limit = np.ascontiguousarray(sky.linear()), float(np.float32(limit))
    hot = np.unique(np.flatnonzero(light > limit) // 3)
    if not len(hot):
        return sky
    tiles, flat = Tiles(sky), light.reshape(-1, 3)
    for index in hot[np.argsort(-flat[hot].max(axis=1))]:
        face, row, column = np.unravel_index(index, light.shape[:3])
        cone = 4 / sky.size
        while flat[index].max() > limit:
            s, t = (
                texels.centres(n)[[at]]
                for n, at in zip(sky.shape[::-1], (column, row), strict=True)
            )
            centre = np.concatenate(sky.projection.direction(face, s, t))
            if (
                not _level_off(light, tiles, centre / np.linalg.norm(centre), min(cone, pi), limit)
                and cone >= pi
            ):
                raise SkysmithError(
                    "Too much of the sky is brighter than this format can hold. Lower the "
                    "exposure, or write floats."
                )
            cone *= 2
    result = SphereMap(sky.projection, light)
    result.cutout = sky.cutout
    return result


def _level_off(light: Array, tiles: Tiles, centre: Array, cone: float, limit: float) -> bool:
    """Bring a cone within the limit, if it has room for its own light."""
    region = tiles.within(centre, cone)
    places, areas = (region.face, region.rows, region.columns), tiles.solid_angles(region)[:, None]
    old = light[places].astype(np.float64)
    kept = old * (limit / np.maximum(old.max(axis=1, keepdims=True), limit))
    lost = np.maximum(old - kept, 0) * areas
    excess = lost.sum(axis=0) + 1e-30
    # The share of the excess that each texel can take before one of its channels is full.
    room = ((limit - kept) * areas / excess).min(axis=1).clip(0)
    if room.sum() < 1:
        return False
    order = np.argsort(-region.directions @ (lost.sum(axis=1) @ region.directions))
    shares = np.empty_like(room)
    shares[order] = np.diff(np.minimum(room[order].cumsum(), 1), prepend=0)
    light[places] = np.minimum(kept + shares[:, None] * excess / np.maximum(areas, 1e-30), limit)
    return True
