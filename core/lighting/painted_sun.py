"""The sun of a picture whose light stops at white: a round, bright spot that fades all about."""

from math import pi, radians
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..projections import PROJECTIONS, texels
from ..sphere_map import SphereMap
from .tiles import angles

HEIGHT = 192
MIN_BRIGHTNESS = 0.55
EDGE = 0.85
"""A spot ends where it has faded to this share of its brightness."""
MAX_RADIUS = radians(28)
MIN_ROUNDNESS = 0.4
MAX_RIVAL = 0.1
"""With a second round spot of this size, both are taken to be lamps."""
SUN_TO_SKY = 2
"""The picture cannot say how strong its sun was. This gives the shadows of a hazy day."""


class PaintedSun(NamedTuple):
    direction: Array
    irradiance: Array
    """A guess, from the sky's brightness and the colour of the sun's glow."""


def find_painted_sun(environment: SphereMap) -> PaintedSun | None:
    directions = texels.directions(PROJECTIONS["latlong"], (HEIGHT, 2 * HEIGHT))[0, : HEIGHT // 2]
    directions = directions.reshape(-1, 3).astype(np.float32)
    areas = np.hypot(directions[:, 0], directions[:, 1])
    brightness = environment.sample(directions).mean(axis=1)
    peak = float(brightness.max())
    if peak < MIN_BRIGHTNESS:
        return None
    # Clouds may be as white as the sun, but what is whitest must lie mostly in one spot.
    whitest = np.flatnonzero(brightness > 0.96 * peak)
    whitest = whitest[:: len(whitest) // 400 + 1]
    centre, is_in_spot = _largest_spot(directions[whitest], areas[whitest])
    if np.average(is_in_spot, weights=areas[whitest]) < 0.6:
        return None
    if (glow := _glow(environment, centre, peak)) is None:
        return None
    if len(rest := whitest[~is_in_spot]):
        rival, is_in_rival = _largest_spot(directions[rest], areas[rest])
        is_large = areas[rest] @ is_in_rival > MAX_RIVAL * (areas[whitest] @ is_in_spot)
        if is_large and _glow(environment, rival, peak) is not None:
            return None
    strength = SUN_TO_SKY * pi * np.average(brightness, weights=areas)
    # Blue in the glow is the sky's: a sun is white, yellow or red.
    color = np.minimum.accumulate(glow) / glow[0]
    return PaintedSun(centre, strength * (1 + color) / 2)


def _largest_spot(directions: Array, areas: Array) -> tuple[Array, Array]:
    """Its centre, and which of the directions belong to it."""
    is_close = angles(directions[:, None], directions) < MAX_RADIUS
    is_member = is_close[np.argmax(is_close @ areas)]
    centre = (areas * is_member) @ directions
    return centre / np.linalg.norm(centre), is_member


def _glow(environment: SphereMap, centre: Array, peak: float) -> Array | None:
    """The colour at the edge of the spot, if that is small and round."""
    rays = _around(centre, np.linspace(0, MAX_RADIUS, 113), 16)
    # The ground may hide part of a low sun.
    rays = rays[:, rays[len(rays) // 6, :, 2] > min(centre[2] - 0.01, 0.02)]
    light = environment.sample(rays)
    is_outside = light.mean(axis=2) < EDGE * peak
    ends = is_outside.argmax(axis=0)
    narrow, wide = np.quantile(ends, (0.15, 0.85))
    if not ends.all() or narrow < MIN_ROUNDNESS * wide:
        return None
    return np.maximum(light[ends - 1, np.arange(len(ends))].mean(axis=0), 1e-6)


def _around(centre: Array, radii: Array, spokes: int) -> Array:
    """Directions on circles about a unit vector, in the shape (radii, spokes, 3)."""
    across, along = np.linalg.svd(centre[None])[2][1:]
    turns = np.linspace(0, 2 * pi, spokes, endpoint=False)[:, None]
    ring = np.cos(turns) * across + np.sin(turns) * along
    return np.cos(radii)[:, None, None] * centre + np.sin(radii)[:, None, None] * ring
