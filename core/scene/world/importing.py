"""Making a sky the scene's world, and changing it afterwards."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from math import isfinite, radians
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Image, Object, Scene, World

from ...errors import SkysmithError
from ...importing.discovery import Paths
from ...importing.loading import warn
from ...sphere_map import SphereMap
from ...worker import temporary_folder
from .. import schema
from ..skybox import level_scene, sync_skybox
from . import (
    building,
    fingerprint,
    ground,
    images,
    jobs,
    preparing,
    refitting,
    sky_world,
    sources,
    sun_light,
)
from .preparing import Prepared
from .sky_world import SkyWorld
from .upgrading import upgraded

KEEPS_PIXELS = {"texture", "size", "filter", "mirror"}
"""The changes that can be made to an image without its files."""


def import_environment(
    path: Paths | SphereMap,
    texture: str = "auto",
    *,
    size: int | None = None,
    filter: str = "linear",
    rotation: float = 0,
    pitch: float = 0,
    roll: float = 0,
    strength: float = 1,
    pack: bool = True,
    scene: Scene | None = None,
    **overrides: Any,
) -> World:
    """Give the scene a new world that shows this sky, and return it.

    The angles are in degrees, as for `Environment.convert`. The other keywords are those of `load`.
    """
    scene = level_scene(scene)
    controls = {"rotation": rotation, "pitch": pitch, "roll": roll, "strength": strength}
    for name, value in controls.items():
        if not (isinstance(value, Real) and isfinite(value)):
            raise SkysmithError(f"The sky's {name} is {value!r}. Set it to a number.")
    with temporary_folder() as folder:
        if isinstance(path, SphereMap):
            prepared = preparing.from_environment(folder, path, "Sky", texture, size, filter)
        else:
            prepared = preparing.from_files(
                folder, absolute(path), texture, size, filter, **overrides
            )
            warn(prepared.name, prepared.warnings)
        return install(scene, prepared, [*map(radians, (rotation, pitch, roll))], strength, pack)


def reimport_environment(scene: Scene | None = None, **changes: Any) -> World:
    """Make the scene's sky again from its files, with the controls kept, and return its world.

    `changes` are `texture`, `size`, `filter`, another `path`, or keywords of `load`.
    """
    scene = level_scene(scene)
    with temporary_folder() as folder:
        prepared = preparation(sky_world.editable(scene), folder, **changes)()
        warn(prepared.name, prepared.warnings)
        return replace(scene, prepared)


def absolute(given: Any) -> list[str]:
    """Blender's paths may be relative to the .blend file."""
    paths = [given] if isinstance(given, str | PathLike) else given
    return [bpy.path.abspath(fspath(path)) for path in paths if fspath(path)]


def install(
    scene: Scene,
    prepared: Prepared,
    angles: Sequence[float] = (0, 0, 0),
    strength: float = 1,
    pack: bool = True,
) -> World:
    """`angles` are rotation, pitch and roll, in radians."""
    if scene.library:
        raise SkysmithError("The scene is linked from another file. Make it local first.")
    image = images.load(prepared, pack)
    sky = building.new_world(prepared.name)
    _show(sky, prepared, image)
    rotation, pitch, roll = angles
    sky.rotation.default_value, sky.strength.default_value = (roll, 0 - pitch, rotation), strength
    fingerprint.stamp(sky)
    floor = _retire(scene, scene.world) if scene.world else None
    scene.world = sky.world
    if floor:
        with fingerprint.carried_over(sky):
            ground.attach(sky, floor)
    sync_skybox(scene)
    return sky.world


def _retire(scene: Scene, world: World) -> Object | None:
    """Keep the old world unless importing again would give it back. Returns its ground."""
    sky, floor = sky_world.of_world(world), None
    is_shared = any(
        other.world == world
        for other in bpy.data.scenes
        if other != scene and not schema.role_of(other)
    )
    if sky and not (is_shared or world.library):
        with fingerprint.carried_over(upgraded(sky)):
            sun = sun_light.own_light(sky)
            if sun and sun_light.is_edited(sun):
                # It stays, and is dark until its world comes back.
                sun_light.release_copies(sky)
            else:
                sun_light.put_back(sky)
            floor = ground.detach(sky)
    if sky and sky.ground in scene.collection.objects.values():
        scene.collection.objects.unlink(sky.ground)
    if not world.library and not (sky and _is_expendable(sky)):
        world.use_fake_user = True
    return floor


def _is_expendable(sky: SkyWorld) -> bool:
    is_as_imported = fingerprint.is_untouched(sky) and images.is_shown_as_imported(sky)
    return is_as_imported and not sky.sun_light and sources.are_unchanged(sky)


def preparation(
    sky: SkyWorld, folder: Path, path: Paths | None = None, **changes: Any
) -> Callable[[], Prepared]:
    """The job of reading a sky's files again, or other files in the same way."""
    options = _texture_options(upgraded(sky))
    if path is None:
        record = sky.require_record() | {"paths": sources.paths(sky)}
        if changes and changes.keys() <= KEEPS_PIXELS and images.is_edited(sky):
            pixels = images.read(sky)
            return partial(preparing.from_edited, folder, pixels, record, **options | changes)
        path, options["colorspace"] = record["paths"], record["colorspace"]
        # What was only detected is detected again, so that its reasons are still there to show.
        options |= record["overrides"] if "layout" not in changes else {}
    return partial(preparing.from_files, folder, absolute(path), **options | changes)


def stepping(sky: SkyWorld, folder: Path, step: int) -> Callable[[], Prepared]:
    """The job of reading the next (1) or the previous (-1) sky in this one's folder."""
    return partial(jobs.next_sky, folder, sources.paths(sky), step, **_texture_options(sky))


def _texture_options(sky: SkyWorld) -> dict[str, Any]:
    record = sky.record
    if not record:
        return {}
    return {
        "texture": record["texture"],
        "size": record["size"],
        "filter": record.get("filter", "linear"),
    }


def replace(scene: Scene, prepared: Prepared) -> World:
    """Put another picture in the scene's sky. All that the user has done to the world stays."""
    sky = upgraded(sky_world.editable(scene))
    old, record = sky.image, sky.record
    paths = prepared.record["paths"] if prepared.record else []
    is_other = not record or paths != sources.paths(sky)
    is_edited, is_ours = images.is_edited(sky), schema.role_of(old) == images.ROLE
    kept = images.take_back(prepared.record) if is_other and prepared.record else None
    # Its files may have been deleted or overwritten since.
    if old and old.packed_file and is_other and not (is_edited or sources.are_unchanged(sky)):
        old.use_fake_user = True
    image = kept[0] if kept else images.load(prepared, pack=old is None or bool(old.packed_file))
    if old and prepared.is_edited and not old.is_float:
        image.colorspace_settings.name = old.colorspace_settings.name
    if old and is_edited:
        images.set_aside(old, sky, is_carried_over=prepared.is_edited and is_ours)

    with fingerprint.carried_over(sky):
        if record and re.fullmatch(re.escape(record["name"]) + r"(\.\d+)?", sky.world.name):
            sky.world.name = prepared.name
        if kept:
            building.set_image(sky, image, kept[2], images.face_size(image, kept[2]))
            building.set_record(sky, kept[1])
            refitting.read_image(sky)
        else:
            _show(sky, prepared, image)
    with fingerprint.carried_over(sky):
        refitting.follow_picture(scene, sky)
    if old and is_ours and not (is_edited or old.users):
        bpy.data.images.remove(old)
    sync_skybox(scene)
    return sky.world


def _show(sky: SkyWorld, prepared: Prepared, image: Image) -> None:
    building.set_image(sky, image, prepared.projection, prepared.size)
    # Any other interpolation is the user's own choice.
    if prepared.filter == "nearest":
        sky.texture.interpolation = "Closest"
    elif sky.record and sky.record.get("filter") == "nearest":
        sky.texture.interpolation = "Linear"
    building.set_sun(sky, prepared.sun)
    building.set_record(sky, prepared.record)
    schema.WorldRecord(sky.world).checksum = prepared.checksum
    images.set_preview(sky.world.preview_ensure(), prepared.preview)
