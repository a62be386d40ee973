"""The first three bands of a sky's real spherical harmonics."""

from collections.abc import Callable
from math import pi, sqrt
from typing import Any

import numpy as np

from ..arrays import Array
from ..sphere_map import SphereMap
from .points import point_lights

# Band, order, constant factor and polynomial, the last both in words and as a function.
BASIS: tuple[tuple[int, int, float, str, Callable[[Array, Array, Array], Array]], ...] = (
    (0, 0, sqrt(1 / (4 * pi)), "1", lambda x, y, z: np.ones_like(x)),
    (1, -1, sqrt(3 / (4 * pi)), "y", lambda x, y, z: y),
    (1, 0, sqrt(3 / (4 * pi)), "z", lambda x, y, z: z),
    (1, 1, sqrt(3 / (4 * pi)), "x", lambda x, y, z: x),
    (2, -2, sqrt(15 / (4 * pi)), "x*y", lambda x, y, z: x * y),
    (2, -1, sqrt(15 / (4 * pi)), "y*z", lambda x, y, z: y * z),
    (2, 0, sqrt(5 / (16 * pi)), "(3*z*z - 1)", lambda x, y, z: 3 * z * z - 1),
    (2, 1, sqrt(15 / (4 * pi)), "x*z", lambda x, y, z: x * z),
    (2, 2, sqrt(15 / (16 * pi)), "(x*x - y*y)", lambda x, y, z: x * x - y * y),
)
COSINE_FACTORS = (1, 2 / 3, 1 / 4)
"""What convolving with the cosine lobe, over pi, does to each band."""


def harmonics(environment: SphereMap) -> Array:
    """The RGB coefficients of radiance, as (9, 3) in the order of BASIS and in Blender's axes."""
    points = point_lights(environment, coarsest=16, finest=256)
    flux = points.radiance * points.solid_angles[:, None]
    x, y, z = points.directions.T
    return np.array([factor * polynomial(x, y, z) @ flux for _, _, factor, _, polynomial in BASIS])


def describe_harmonics(coefficients: Array) -> dict[str, Any]:
    """The coefficients and all that is needed to use them, ready for `json.dump`."""
    return {
        "basis": "real, orthonormal, without the Condon-Shortley sign",
        "axes": "right-handed: +X front, +Y left, +Z up",
        "colorspace": "linear Rec. 709",
        "usage": "Sum function * radiance for the sky, function * diffuse for irradiance over pi.",
        "coefficients": [
            {
                "l": band,
                "m": order,
                "function": f"{factor:.9f} * {words}",
                "radiance": color.tolist(),
                "diffuse": (color * COSINE_FACTORS[band]).tolist(),
            }
            for (band, order, factor, words, _), color in zip(BASIS, coefficients, strict=True)
        ],
    }
