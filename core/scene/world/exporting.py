"""Whether a world may be exported from its files, which is faster and sharper than a render."""

from collections.abc import Callable
from functools import partial
from math import degrees, log2, radians
from pathlib import Path
from typing import Any, TypeVar

from mathutils import Euler

from ...arrays import Array
from ...export.target import CONTAINERS, TARGETS
from .. import compat
from . import fingerprint, images, jobs, sources
from .sky_world import NEUTRAL, SkyWorld

T = TypeVar("T")

ANGLES = {"roll": 1, "pitch": -1, "rotation": 1}
"""As Blender's X, Y and Z."""


def shows_its_files(sky: SkyWorld) -> bool:
    """Whether its files, turned and brightened, are provably all that the camera sees."""
    record = sky.record
    if not record or not fingerprint.has_stock_wiring(sky):
        return False
    unseen = (sky.socket("sun", "Extracted"), sky.socket("backdrop", "Center"))
    harmless = {socket.path_from_id("default_value") for socket in unseen}
    return (
        all(curve.data_path in harmless for curve in compat.animation_curves(sky.tree))
        and all(
            sky.socket(role, name).default_value == value
            for role, controls in NEUTRAL.items()
            for name, value in controls.items()
        )
        and sky.strength.default_value > 0
        and images.is_shown_as_imported(sky)
        and sources.are_unchanged(sky)
    )


def from_files(sky: SkyWorld, path: Path, **options: Any) -> Callable[[], list[Path]]:
    """The job of writing a sky's files as the world shows them, with `Environment.save`."""
    return _job(jobs.export, sky, path=path, **options)


def faces_from_files(sky: SkyWorld, size: int) -> Callable[[], list[Array]]:
    """The job of making what a bake of the world would."""
    return _job(jobs.cube, sky, size=size, filter=sky.require_record().get("filter", "linear"))


def _job(
    work: Callable[..., T], sky: SkyWorld, exposure: float = 0, **options: Any
) -> Callable[[], T]:
    record = sky.require_record()
    overrides = record["detected"]["options"] | {"colorspace": record["colorspace"]}
    asked = [radians(options.get(name, 0)) * sign for name, sign in ANGLES.items()]
    turn = Euler(asked).to_matrix() @ sky.rotation.default_value.to_matrix()
    for (name, sign), angle in zip(ANGLES.items(), turn.to_euler()[:], strict=True):
        options[name] = round(degrees(angle) * sign, 4)
    options["exposure"] = exposure + log2(sky.strength.default_value)
    return partial(work, sources.paths(sky), overrides, **options)


def like_its_files(sky: SkyWorld | None, path: Path, options: dict[str, Any]) -> dict[str, Any]:
    """A render is a cube, but editing a world must not change the map that it is exported as."""
    record = sky.record if sky else None
    is_open = not any(map(options.get, ("layout", "convention", "projection")))
    own = record["detected"]["options"]["projection"] if record else None
    is_usable = own in TARGETS and path.suffix.lower() not in CONTAINERS
    return options | {"layout": own} if is_open and is_usable else options
