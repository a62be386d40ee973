"""Splitting a sky into a Sun lamp and the rest."""

from dataclasses import dataclass
from math import pi

import numpy as np

from ..arrays import Array
from ..sphere_map import AnyMap, SphereMap
from .light_source import LightSource, find_source
from .points import sparse_lights
from .tiles import Tiles, angles

MIN_CONTRAST = 20
"""A sun is this many times as bright as the sky, both on the whole and right beside it."""
MIN_SHARE = 0.01
"""A sun gives at least this share of all light."""

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Sun:
    """All that a sky has above `ceiling` within `cone` of `direction`. Colours are linear RGB."""

    direction: Triple
    """Towards the sun, in Blender's axes."""
    cone: float
    """The half-angle of the clamped region, in radians."""
    ceiling: Triple
    irradiance: Triple
    """On a surface that faces the sun: a Sun lamp's colour times its strength."""
    angle: float
    """The diameter, in radians, of an even disc that casts shadows as soft."""
    peak: float
    """The highest value of any channel within the cone."""


def find_sun(environment: SphereMap) -> Sun | None:
    """The sky's one small, strong source of light, if it has one."""
    if environment.dtype.kind != "f":
        return None
    tiles, sky = Tiles(environment), sparse_lights(environment)
    peaks, sky_flux = tiles.peaks(), sky.radiance.mean(axis=1, dtype=np.float64) @ sky.solid_angles
    # An image that stays within 1 has had its sun cut off, whatever its type.
    if peaks.max() <= max(1, MIN_CONTRAST * sky_flux / (4 * pi)):
        return None
    source = find_source(tiles, peaks)
    sun = _measure(tiles, source) if source else None
    strength = sum(sun.irradiance) / 3 if sun else 0
    return sun if strength >= MIN_SHARE * (strength + sky_flux) else None


def without_sun(environment: AnyMap, sun: Sun) -> AnyMap:
    """The sky in linear floats, with each channel held to the sun's ceiling within its cone."""
    inside = Tiles(environment).within(np.array(sun.direction), sun.cone)
    faces = environment.linear()
    faces[inside.face, inside.rows, inside.columns] = np.minimum(inside.light, sun.ceiling)
    return type(environment)(environment.projection, faces)


def _measure(tiles: Tiles, source: LightSource) -> Sun | None:
    direction, cone = source
    region = tiles.on_map(tiles.within(direction, 1.5 * cone))
    is_inside = angles(region.directions, direction) <= cone
    if is_inside.all() or not is_inside.any():
        return None
    inside = region.where(is_inside)
    # A high quantile leaves bright sky between leaves where it is.
    ceiling = np.maximum(np.quantile(region.light[~is_inside], 0.95, axis=0), 0)
    peak = float(inside.light.max())
    if peak <= MIN_CONTRAST * ceiling.max():
        return None
    areas = tiles.solid_angles(inside)
    excess = np.maximum(inside.light - ceiling, 0) * areas[:, None]
    # An even disc's mean radius is a third of its diameter.
    angle = 3 * float(np.average(inside.radii(direction, areas), weights=excess.sum(axis=1)))
    irradiance = excess.sum(axis=0)
    return Sun(_triple(direction), cone, _triple(ceiling), _triple(irradiance), angle, peak)


def _triple(values: Array) -> Triple:
    first, second, third = values.tolist()
    return first, second, third
