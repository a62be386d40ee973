"""The search for a sky's one small, strong source of light."""

from math import radians
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .tiles import Tiles, angles

CANDIDATES = 32
"""How many of the brightest tiles may hold it."""
REACH = radians(8)
"""Bright texels this close to each other are one source."""
CORE = 1 / 300
"""A source's core is what has at least this share of its peak brightness."""
MAX_RADIUS = radians(3)
"""Half of a small source's light comes from within this angle of its centre."""
MAX_RIVAL = 1 / 3
"""With a second source of this strength above the horizon, both are taken to be lamps."""


class LightSource(NamedTuple):
    direction: Array
    cone: float
    """The half-angle that holds it."""


def find_source(tiles: Tiles, peaks: Array) -> LightSource | None:
    tile = _lone_tile(tiles, peaks)
    return None if tile is None else _locate(tiles, peaks, tile)


def _lone_tile(tiles: Tiles, peaks: Array) -> int | None:
    """The main tile of the strongest source. Strength decides, as a glint may be brighter."""
    candidates = np.argsort(peaks)[-CANDIDATES:]
    centres, flux = tiles.centres[candidates], np.maximum(tiles.flux(candidates), 0)
    is_close = angles(centres[:, None], centres) < REACH
    is_member = is_close[np.argmax(is_close @ flux)]
    # Water can mirror most of a low sun's light, so what is below the horizon is no rival.
    rivals = is_close @ (flux * (~is_member & (centres[:, 2] > 0)))
    is_alone = rivals.max() < MAX_RIVAL * flux[is_member].sum()
    return int(candidates[np.argmax(flux * is_member)]) if is_alone else None


def _locate(tiles: Tiles, peaks: Array, tile: int) -> LightSource | None:
    top = tiles.on_map(tiles.texels(np.array([tile])))
    brightest = top.where(top.light.max(axis=1).argmax(keepdims=True))
    is_bright = tiles.near(brightest.directions[0], REACH) & (peaks >= CORE * peaks[tile])
    is_bright[tile] = True
    core = tiles.texels(np.flatnonzero(is_bright), floor=CORE * brightest.light.max())
    areas = tiles.solid_angles(core)
    flux = np.maximum(core.light, 0).sum(axis=1, dtype=np.float64) * areas
    if not flux.any():
        return None
    direction = flux @ core.directions
    direction /= np.linalg.norm(direction)
    radii = core.radii(direction, areas)
    order = np.argsort(radii)
    radius = radii[order[np.searchsorted(np.cumsum(flux[order]), flux.sum() / 2)]]
    # The margin lets a shader clamp all that interpolation spreads from the source's texels.
    cone = 3 * radius + 2 * tiles.spacing(brightest)
    return LightSource(direction, float(cone)) if radius <= MAX_RADIUS else None
