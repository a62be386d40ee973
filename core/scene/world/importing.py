"""Making a sky the scene's world, and changing it afterwards."""

from collections.abc import Callable
from functools import partial
from math import degrees, isfinite, log2, radians
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene, World

from ...errors import SkysmithError
from ...importing.discovery import Paths
from ...sphere_map import SphereMap
from ...worker import temporary_folder
from .. import schema
from ..skybox import level_scene, sync_skybox
from . import building, images, jobs, preparing, sky_world, sun_light
from .preparing import Prepared
from .sky_world import SkyWorld


def import_environment(
    path: Paths | SphereMap,
    texture: str = "auto",
    *,
    size: int | None = None,
    rotation: float = 0,
    strength: float = 1,
    pack: bool = True,
    scene: Scene | None = None,
    **overrides: Any,
) -> World:
    """Give the scene a new world that shows this sky, and return it. The old world is kept.

    `rotation` is in degrees. The other keywords are those of `load`.
    """
    scene = level_scene(scene)
    for name, value in (("rotation", rotation), ("strength", strength)):
        if not (isinstance(value, Real) and isfinite(value)):
            raise SkysmithError(f"The sky's {name} is {value!r}. Set it to a number.")
    with temporary_folder() as folder:
        if isinstance(path, SphereMap):
            prepared = preparing.from_environment(folder, path, "Sky", texture, size)
        else:
            prepared = preparing.from_files(folder, absolute(path), texture, size, **overrides)
        return install(scene, prepared, radians(rotation), strength, pack)


def reimport_environment(scene: Scene | None = None, **changes: Any) -> World:
    """Make the scene's sky again from its files, with the controls kept, and return its world.

    `changes` are `texture`, `size`, another `path`, or keywords of `load`.
    """
    scene = level_scene(scene)
    with temporary_folder() as folder:
        return replace(scene, preparation(sky_world.editable(scene), folder, **changes)())


def absolute(given: Any) -> list[str]:
    """Blender's paths may be relative to the .blend file."""
    paths = [given] if isinstance(given, str | PathLike) else given
    return [bpy.path.abspath(fspath(path)) for path in paths if fspath(path)]


def install(
    scene: Scene, prepared: Prepared, rotation: float = 0, strength: float = 1, pack: bool = True
) -> World:
    if scene.library:
        raise SkysmithError("The scene is linked from another file. Make it local first.")
    image = images.load(prepared, pack)
    sky = building.new_world(prepared.name)
    building.show(sky, prepared, image)
    sky.rotation.default_value[2], sky.strength.default_value = rotation, strength
    if earlier := scene.world:
        _retire(scene, earlier)
    scene.world = sky.world
    sync_skybox(scene)
    return sky.world


def _retire(scene: Scene, world: World) -> None:
    if not world.library:
        world.use_fake_user = True
    # Its Sun light would go on shining under the new sky.
    is_shared = any(
        other.world == world
        for other in bpy.data.scenes
        if other != scene and not schema.role_of(other)
    )
    if not is_shared and sky_world.of(scene) and not world.library:
        sun_light.put_back(SkyWorld(world))
    for sun in SkyWorld(world).sun_lights(scene.collection.objects):
        scene.collection.objects.unlink(sun)


def preparation(
    sky: SkyWorld, folder: Path, path: Paths | None = None, **changes: Any
) -> Callable[[], Prepared]:
    """The job of reading a sky's files again, or other files in the same way."""
    options = _texture_options(sky)
    if path is None:
        record = sky.require_record()
        path, options["colorspace"] = record["paths"], record["colorspace"]
        # What was only detected is detected again, so that its reasons are still there to show.
        options |= record["overrides"] if "layout" not in changes else {}
    return partial(preparing.from_files, folder, absolute(path), **options | changes)


def stepping(sky: SkyWorld, folder: Path, step: int) -> Callable[[], Prepared]:
    """The job of reading the next (1) or the previous (-1) sky in this one's folder."""
    paths = sky.require_record()["paths"]
    return partial(jobs.next_sky, folder, paths, step, **_texture_options(sky))


def _texture_options(sky: SkyWorld) -> dict[str, Any]:
    record = sky.record
    return {"texture": record["texture"], "size": record["size"]} if record else {}


def replace(scene: Scene, prepared: Prepared) -> World:
    sky = sky_world.editable(scene)
    image = images.load(prepared, pack=sky.image is None or bool(sky.image.packed_file))
    if sky.record and sky.world.name.startswith(sky.record["name"]):
        sky.world.name = prepared.name
    was_extracted = sun_light.put_back(sky)
    building.show(sky, prepared, image)
    if was_extracted and prepared.sun:
        sun_light.extract_sun(scene)
    sync_skybox(scene)
    return sky.world


def is_as_imported(sky: SkyWorld) -> bool:
    """Whether its files, turned about Z and brightened, are still all there is to a sky."""
    paths = sky.record["paths"] if sky.record else []
    light = sky.node("light").inputs["Color"].links
    outputs = (node for node in sky.tree.nodes if node.type == "OUTPUT_WORLD")
    shown = {link.from_node for node in outputs for socket in node.inputs for link in socket.links}
    is_plain = (
        shown == {sky.node("light")}
        and light
        and schema.role_of(light[0].from_node)
        and not any(sky.rotation.default_value[:2])
    )
    return bool(
        paths
        and is_plain
        and sky.strength.default_value > 0
        and all(Path(path).is_file() for path in paths)
    )


def exporting(
    sky: SkyWorld, path: Path, rotation: float = 0, exposure: float = 0, **options: Any
) -> Callable[[], list[Path]]:
    """The job of writing a sky's files as the world shows them, with `Environment.save`."""
    record = sky.require_record()
    overrides = record["detected"]["options"] | {"colorspace": record["colorspace"]}
    options["rotation"] = round(rotation + degrees(sky.rotation.default_value[2]), 4)
    options["exposure"] = exposure + log2(sky.strength.default_value)
    return partial(jobs.export, record["paths"], overrides, path, **options)
