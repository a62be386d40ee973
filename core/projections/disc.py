"""What the round maps share: a view along an axis, with the angle from it setting the radius."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array
from .projection import Triple

Curve = Callable[[Any], Any]


def locate(ahead: Any, right: Any, down: Any, radius_of: Curve) -> tuple[Any, Any]:
    """(s, t). `radius_of` an angle is 1 at the rim."""
    aside = np.sqrt(right * right + down * down)
    radius = radius_of(np.arctan2(aside, ahead))
    # Straight back is the whole rim, and rounding should not choose the point of it.
    bearing = np.where(aside < 1e-6, 0, np.arctan2(down, right))
    s, t = 0.5 + radius / 2 * np.cos(bearing), 0.5 + radius / 2 * np.sin(bearing)
    # What lies past the rim goes to a corner, so that it stays in the square and off the disc.
    return np.where(radius > 1 + 1e-6, 0, s), np.where(radius > 1 + 1e-6, 0, t)


def direction(s: Array, t: Array, angle_of: Curve) -> Triple:
    """(ahead, right, down). Points off the disc count as being on its rim."""
    right, down = 2 * s - 1, 2 * t - 1
    radius = np.sqrt(right * right + down * down)
    angle = angle_of(np.minimum(radius, 1))
    scale = np.sin(angle) / np.where(radius > 0, radius, 1).astype(radius.dtype)
    return np.cos(angle), right * scale, down * scale
