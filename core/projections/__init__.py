"""Every map of the sphere, each defined once. Menus, choices and tests derive from this table."""

from ..errors import SkysmithError, choose
from .cube import CUBE
from .dual_fisheye import DUAL_FISHEYE
from .dual_paraboloid import DUAL_PARABOLOID
from .eac import EAC
from .fisheye import ANGULAR, dome, fisheye
from .healpix import HEALPIX
from .isocube import ISOCUBE
from .latlong import LATLONG
from .mirror_ball import MIRROR_BALL
from .octahedral import OCTAHEDRAL, OCTAHEDRAL_EQUAL_AREA
from .projection import Projection
from .rhombic_dodecahedron import RHOMBIC_DODECAHEDRON

PROJECTIONS = {
    projection.name: projection
    for projection in (
        LATLONG,
        CUBE,
        ISOCUBE,
        HEALPIX,
        RHOMBIC_DODECAHEDRON,
        EAC,
        MIRROR_BALL,
        ANGULAR,
        fisheye(180),
        dome(180),
        OCTAHEDRAL,
        OCTAHEDRAL_EQUAL_AREA,
        DUAL_PARABOLOID,
        DUAL_FISHEYE,
    )
}
LENSES = {"fisheye": fisheye, "dome": dome}


def find(name: str, fov: float | None = None) -> Projection:
    """The projection of this name. `fov`, in degrees, applies to those that are lenses."""
    projection = PROJECTIONS[choose("projection", name, PROJECTIONS)]
    if fov is None or projection.name not in LENSES:
        return projection
    if not 0 < fov <= 360:
        raise SkysmithError(f"A field of view is above 0 and at most 360 degrees, not {fov:g}.")
    return LENSES[projection.name](fov)


__all__ = [
    "CUBE",
    "LATLONG",
    "LENSES",
    "OCTAHEDRAL_EQUAL_AREA",
    "PROJECTIONS",
    "Projection",
    "find",
]
