"""What a world's nodes need to know about the sun in its image. It needs no Blender."""

from dataclasses import dataclass
from math import radians

from ... import lighting
from ...arrays import peak
from ...lighting.painted_sun import find_painted_sun
from ...sphere_map import SphereMap

PAINTED_ANGLE = radians(3)
Triple = tuple[float, ...]


@dataclass(frozen=True)
class SunFit:
    """A `lighting.Sun`. A painted one has no cone, as there is nothing to cut out."""

    direction: Triple
    irradiance: Triple
    angle: float
    cone: float = 0
    ceiling: Triple = (0, 0, 0)


def fit_sun(environment: SphereMap) -> SunFit | None:
    if sun := lighting.find_sun(environment):
        return SunFit(sun.direction, sun.irradiance, sun.angle, sun.cone, sun.ceiling)
    is_clipped = environment.dtype.kind == "u" or max(map(peak, environment.faces)) <= 1
    if painted := is_clipped and find_painted_sun(environment):
        towards, irradiance = (tuple(part.tolist()) for part in painted)
        return SunFit(towards, irradiance, PAINTED_ANGLE)
    return None
