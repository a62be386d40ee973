"""Settings that a skybox needs changed, but only in renders and in the saved file.

The rest of the time they keep the user's values, so that Transparent and the camera's clip planes
mean what they say, and the viewport shows the world and the scenery.
"""

from collections.abc import Iterator
from typing import Any

from .. import compat
from . import build, cameras, rig
from .findings import MARGIN, REACH
from .properties import pointed_at, pointers
from .rig import Skybox

# On each overridden data-block: the user's values, by path.
_HELD = "skysmith_held"


def apply(skybox: Skybox) -> None:
    """Override the settings, and note the user's values in the file itself."""
    owners = dict.fromkeys(_overridden(skybox))
    for owner, path, value in _overrides(skybox) if skybox.enabled else ():
        if owner.path_resolve(path) != value:
            if _HELD not in owner:
                owner[_HELD] = {}
            if path not in owner[_HELD]:
                owner[_HELD][path] = owner.path_resolve(path)
            _write(owner, path, value)
            owners[owner] = None
    skybox.record["overridden"] = pointers(owner for owner in owners if owner != skybox.scene)


def release(skybox: Skybox) -> None:
    for owner in _overridden(skybox):
        for path, value in owner.get(_HELD, {}).items():
            _write(owner, path, value)
        owner.pop(_HELD, None)
    skybox.record.pop("overridden", None)


def _overridden(skybox: Skybox) -> list[Any]:
    return [skybox.scene, *pointed_at(skybox.record.get("overridden", ()))]


def _write(owner: Any, path: str, value: Any) -> None:
    parent, _, name = path.rpartition(".")
    setattr(owner.path_resolve(parent) if parent else owner, name, value)


def _overrides(skybox: Skybox) -> Iterator[tuple[Any, str, Any]]:
    scene = skybox.scene
    if skybox.is_layered or skybox.is_hazy:
        if scene.render.engine == "CYCLES" and not scene.render.film_transparent:
            yield scene, "cycles.film_transparent_glass", False
        yield scene, "render.film_transparent", True
    if skybox.is_hazy:
        yield from _mist(skybox)
    yield from _hide_scenery_copy(skybox) if skybox.is_layered else _extend_cameras(skybox)


def _mist(skybox: Skybox) -> Iterator[tuple[Any, str, Any]]:
    world, unit = skybox.scene.world, skybox.magnification if skybox.is_layered else 1
    yield world, "mist_settings.falloff", "LINEAR"
    yield world, "mist_settings.start", skybox.haze_start / unit
    yield world, "mist_settings.depth", max(skybox.haze_end - skybox.haze_start, 1e-3) / unit


def _hide_scenery_copy(skybox: Skybox) -> Iterator[tuple[Any, str, Any]]:
    copy, engine = skybox.part(rig.SCENERY_COPY), skybox.scene.render.engine
    if engine == "BLENDER_WORKBENCH" or not (skybox.shadows or skybox.reflections):
        yield copy, "hide_render", True
    yield copy, "visible_camera", False
    yield copy, build.ghost_modifier(copy).path_from_id("show_render"), engine == compat.EEVEE


def _extend_cameras(skybox: Skybox) -> Iterator[tuple[Any, str, Any]]:
    for camera, twin in cameras.pairs(skybox).items():
        reach = twin.get(REACH, 0) * skybox.magnification
        if camera and camera.data.clip_end < reach:
            yield camera.data, "clip_end", reach * MARGIN
