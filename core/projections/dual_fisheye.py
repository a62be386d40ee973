"""Two equidistant discs of 180 degrees seen from inside: the front half, then the back half."""

from math import pi
from typing import Any

import numpy as np

from ..arrays import Array
from . import disc
from .projection import Projection, Triple, signed


def locate(x: Any, y: Any, z: Any) -> Triple:
    return x < 0, *disc.locate(abs(x), signed(x < 0, y), -z, lambda angle: angle / (pi / 2))


def direction(face: Array, s: Array, t: Array) -> Triple:
    """Past its rim a disc goes on into the other half, so the two join without a seam."""
    right, down = 2 * s - 1, 2 * t - 1
    radius = np.sqrt(right * right + down * down)
    scale = np.sinc(radius / 2) * (pi / 2)
    ahead = np.cos(radius * (pi / 2))
    return signed(face == 0, ahead), signed(face != 0, right * scale), -down * scale


DUAL_FISHEYE = Projection(
    "dual_fisheye", "Dual fisheye", locate, direction, faces=2, relative_size=2, is_disc=True
)
