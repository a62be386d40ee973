"""The public functions."""

from collections.abc import Iterable
from typing import Any

import bpy

from ...errors import SkysmithError
from .. import compat
from . import build, cameras, compositing, handlers, layers, rig, scenery, upkeep
from .rig import Skybox
from .settings import is_triple

# Evaluating more objects than this would hold up the click. Every render and save does it anyway.
_MEASURED_AT_ONCE = 3000


def create_skybox(
    collection: Any,
    scale: float | None = None,
    *,
    origin: Any = None,
    full_size: bool | None = None,
    scene: Any = None,
    **settings: Any,
) -> Skybox:
    """Show a collection, given as itself or by name, or some objects, as distant scenery.

    `origin` is the point in the scenery at which the level's origin lies. With `full_size` the
    scenery counts as scaled down by `scale` already, and so keeps its size. `settings` are
    attributes of `Skybox`. A scene has one skybox: calling again with the same collection
    changes only what is given, and with other scenery replaces it.
    """
    scene = level_scene(scene)
    settings |= {} if scale is None else {"scale": scale}
    source, objects = _find_scenery(scene, collection)
    _check_settings(settings, origin)
    _check_scene(scene)
    _check_scenery(scene, source, objects)

    skybox = get_skybox(scene)
    if skybox and skybox.scenery == source:
        for name, value in settings.items():
            setattr(skybox, name, value)
        if origin is not None:
            skybox.origin.location = origin
    else:
        if skybox:
            upkeep.dismantle(skybox)
        scene[rig.RECORD] = {"scenery": source or scenery.gather(objects)}
        skybox = Skybox(scene)
        build.build(skybox, settings, (0, 0, 0) if origin is None else origin)
        scenery.take_from_level(skybox)
        compositing.start(skybox)
    if full_size is not None:
        skybox.shrunk_by = skybox.scale if full_size else 1
    handlers.install()
    handlers.refresh(scene, measure=len({*objects, *scene.objects}) <= _MEASURED_AT_ONCE)
    return skybox


def remove_skybox(scene: Any = None) -> None:
    """Put the scene back as it was before `create_skybox`."""
    scene = level_scene(scene)
    if rig.RECORD not in scene:
        raise SkysmithError(f'Scene "{scene.name}" has no 3D skybox to remove.')
    _check_editable(scene)
    upkeep.dismantle(Skybox(scene))


def get_skybox(scene: Any = None) -> Skybox | None:
    """The scene's skybox, through which its settings are changed."""
    scene = level_scene(scene)
    skybox = rig.skybox_of(scene)
    return skybox if skybox and (scene.library or upkeep.ensure_own_rig(skybox)) else None


def sync_skybox(scene: Any = None) -> None:
    """Bring the skybox, if there is one, up to date now. Renders and saves do so by themselves."""
    scene = level_scene(scene)
    if rig.RECORD in scene:
        # A script may use the package without enabling the add-on.
        handlers.install()
        handlers.refresh(scene)


def level_scene(scene: Any = None) -> Any:
    """The scene, or the current one. While the miniature is being edited, its level."""
    if not isinstance(scene, bpy.types.Scene | None):
        raise SkysmithError(f"{scene!r} is not a scene. Give one of bpy.data.scenes.")
    return rig.level_of(scene or bpy.context.scene)


def _find_scenery(scene: Any, given: Any) -> tuple[Any, list[Any]]:
    """The collection, or None if loose objects were given, and the objects."""
    if isinstance(given, str):
        if given not in bpy.data.collections:
            raise SkysmithError(
                f'There is no collection "{given}". Choose the one with the scenery.'
            )
        given = bpy.data.collections[given]
    if isinstance(given, bpy.types.Collection):
        return given, list(given.all_objects)
    objects = list(dict.fromkeys(given)) if isinstance(given, Iterable) else [given]
    if not all(isinstance(item, bpy.types.Object) for item in objects):
        raise SkysmithError("Give the scenery as a collection, its name, or a list of objects.")
    # A child that stayed behind would sit in the level at its miniature size.
    chosen = set(objects)
    objects += [
        item for item in scene.objects if item not in chosen and _has_ancestor(item, chosen)
    ]
    return None, [item for item in objects if item.type != "CAMERA" and not rig.is_ours(item)]


def _has_ancestor(item: Any, among: set[Any]) -> bool:
    return item.parent is not None and (item.parent in among or _has_ancestor(item.parent, among))


def _check_settings(settings: dict[str, Any], origin: Any) -> None:
    for name, value in settings.items():
        if name not in rig.SETTINGS:
            raise SkysmithError(f'A skybox has no "{name}". Use one of {", ".join(rig.SETTINGS)}.')
        rig.SETTINGS[name].encode(value)
    if origin is not None and not is_triple(origin):
        raise SkysmithError(f"The skybox's origin is {origin!r}. Set it to three numbers.")


def _check_scene(scene: Any) -> None:
    _check_editable(scene)
    _check_editable(compat.compositor_tree(scene))
    if not cameras.is_camera(scene.camera):
        raise SkysmithError("The scene has no active camera for the skybox to follow. Add one.")


def _check_scenery(scene: Any, collection: Any, objects: list[Any]) -> None:
    if collection and (collection.is_embedded_data or _holds_rig(collection)):
        raise SkysmithError(
            f'"{collection.name}" holds more than scenery. Put that in its own collection.'
        )
    if not any(item.type in layers.DRAWN or layers.instanced_by(item) for item in objects):
        subject = f'Collection "{collection.name}"' if collection else "The selection"
        raise SkysmithError(f"{subject} is empty, or has nothing to draw. Add the scenery to it.")
    _check_editable(collection)
    for item, home in scenery.other_homes(scene, objects, collection):
        _check_editable(item)
        _check_editable(home)


def _holds_rig(collection: Any) -> bool:
    return any(map(rig.is_ours, [collection, *collection.children_recursive]))


def _check_editable(data: Any) -> None:
    if data and (data.library or (data.override_library and data.id_type == "COLLECTION")):
        raise SkysmithError(
            f'"{data.name}" is linked from another file and cannot be edited. Make it local, '
            "or use a collection instance of linked scenery."
        )
