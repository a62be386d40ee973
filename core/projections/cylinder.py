"""A cylindrical panorama: longitude across, and the tangent of the latitude upwards.

It cannot reach the poles, so it is read as a part of a lat-long, whose t these functions use.
"""

from math import atan, pi

import numpy as np

from ..arrays import Array


def height(t: Array) -> Array:
    """Above the horizon, on a cylinder of radius 1."""
    return np.tan((0.5 - t) * pi)


def span(aspect: float, fov: float | None = None) -> tuple[float, float, float, float]:
    """What a whole turn covers, with its horizon in the middle. By default, texels are square."""
    half = min(fov, 170) / 360 if fov else atan(pi / aspect) / pi
    return 0, 0.5 - half, 1, 0.5 + half
