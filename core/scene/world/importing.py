"""Making a sky the scene's world, and changing it afterwards."""

from collections.abc import Callable
from functools import partial
from math import degrees, isfinite, log2, radians
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import bpy

from ...environment import load
from ...errors import SkysmithError
from ...importing import discovery
from ...importing.discovery import Paths
from ...sphere_map import SphereMap
from .. import tags
from ..skybox import level_scene, sync_skybox
from . import building, images, preparing, sky_world, sun_lamp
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
    scene: Any = None,
    **overrides: Any,
) -> Any:
    """Give the scene a new world that shows this sky, and return it. The old world is kept.

    `rotation` is in degrees. The other keywords are those of `load`.
    """
    scene = level_scene(scene)
    for name, value in (("rotation", rotation), ("strength", strength)):
        if not (isinstance(value, Real) and isfinite(value)):
            raise SkysmithError(f"The sky's {name} is {value!r}. Set it to a number.")
    if isinstance(path, SphereMap):
        prepared = preparing.from_environment(path, "Sky", texture, size)
    else:
        prepared = preparing.from_files(absolute(path), texture, size, **overrides)
    return install(scene, prepared, radians(rotation), strength, pack)


def reimport_environment(scene: Any = None, **changes: Any) -> Any:
    """Make the scene's sky again from its files, with the controls kept, and return its world.

    `changes` are `texture`, `size`, another `path`, or keywords of `load`.
    """
    scene = level_scene(scene)
    return replace(scene, preparation(sky_world.editable(scene), **changes)())


def absolute(given: Any) -> list[str]:
    """Blender's paths may be relative to the .blend file."""
    paths = [given] if isinstance(given, str | PathLike) else given
    return [bpy.path.abspath(fspath(path)) for path in paths if fspath(path)]


def install(
    scene: Any, prepared: Prepared, rotation: float = 0, strength: float = 1, pack: bool = True
) -> Any:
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


def _retire(scene: Any, world: Any) -> None:
    if not world.library:
        world.use_fake_user = True
    # Its sun lamp would go on shining under the new sky.
    is_shared = any(
        other.world == world
        for other in bpy.data.scenes
        if other != scene and not tags.role_of(other)
    )
    if not is_shared and sky_world.of(scene) and not world.library:
        sun_lamp.put_back(SkyWorld(world))
    for lamp in SkyWorld(world).lamps(scene.collection.objects):
        scene.collection.objects.unlink(lamp)


def preparation(sky: SkyWorld, path: Paths | None = None, **changes: Any) -> Callable[[], Prepared]:
    """The work of reading a sky's files again, or other files in the same way."""
    origin = sky.require_origin() if path is None else sky.origin
    options = {key: origin[key] for key in ("texture", "size") if origin}
    if path is None:
        path = origin["paths"]
        options |= {"colorspace": origin["colorspace"]}
        # What was only detected is detected again, so that its reasons are still there to show.
        options |= origin["overrides"] if "layout" not in changes else {}
    return partial(preparing.from_files, absolute(path), **options | changes)


def replace(scene: Any, prepared: Prepared) -> Any:
    sky = sky_world.editable(scene)
    image = images.load(prepared, pack=sky.image is None or bool(sky.image.packed_file))
    if sky.world.name.startswith(sky.origin.get("name", "\0")):
        sky.world.name = prepared.name
    had_lamp = sun_lamp.put_back(sky)
    building.show(sky, prepared, image)
    if had_lamp and prepared.sun:
        sun_lamp.extract_sun(scene)
    sync_skybox(scene)
    return sky.world


def is_as_imported(sky: SkyWorld) -> bool:
    """Whether its files, turned about Z and brightened, are still all there is to a sky."""
    paths = sky.origin.get("paths", ())
    light = sky.node("light").inputs["Color"].links
    outputs = (node for node in sky.world.node_tree.nodes if node.type == "OUTPUT_WORLD")
    shown = {link.from_node for node in outputs for socket in node.inputs for link in socket.links}
    is_plain = (
        shown == {sky.node("light")}
        and light
        and tags.role_of(light[0].from_node)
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
    """The work of writing a sky's files as the world shows them, with `Environment.save`."""
    origin = sky.require_origin()
    rotation += degrees(sky.rotation.default_value[2])
    exposure += log2(sky.strength.default_value)

    def export() -> list[Path]:
        environment = load(
            origin["paths"], colorspace=origin["colorspace"], **origin["detected"]["options"]
        )
        return environment.save(
            path, rotation=round(rotation, 4), exposure=exposure, keep_warp=False, **options
        )

    return export


def neighbours(sky: SkyWorld, step: int) -> list[Path]:
    """The other skies in a sky's folder, starting with the next (1) or the previous (-1)."""
    own = [Path(path) for path in sky.origin.get("paths", ())]
    paths = [entry.path for entry in discovery.skies_among([own[0].parent])][::step] if own else []
    place = next((number for number, path in enumerate(paths) if path in own), -1)
    return [path for path in paths[place + 1 :] + paths[: max(place, 0)] if path not in own]
