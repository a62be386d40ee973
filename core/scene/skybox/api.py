"""The public functions. Whatever writes here expects an undo step to follow, as in an operator."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ...errors import SkysmithError
from .. import compat, schema
from . import shrinking, sync
from .proxies import derive
from .rig import build, cameras, layers, parts, scenery
from .rig.parts import Rig
from .runtime import handlers
from .settings import SETTINGS, is_triple

# Evaluating more objects than this would hold up the click. Every render and save does it anyway.
_MEASURED_AT_ONCE = 3000


class Skybox(Rig):
    """A scene's 3D skybox. Changed settings reach the next render by themselves."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in SETTINGS:
            super().__setattr__(name, value)
            return
        _check_version(self.scene)
        build.own_origin(self)
        is_switched_on = name in ("haze", "sky_pass") and value and not getattr(self, name)
        if is_switched_on:
            self.ensure_editable()
        super().__setattr__(name, value)
        if is_switched_on:
            sync.refresh(self)
        if is_switched_on and name == "haze":
            _fit_haze(self)

    @property
    def full_size_reason(self) -> str:
        """Why the scenery is drawn full size, as of the last check. Empty if it is a layer."""
        return self.record.full_size_reason

    @property
    def problems(self) -> list[str]:
        """What would break the picture, as of the last check, render or save."""
        return self.record.problems.splitlines()

    @property
    def clip_planes(self) -> tuple[float, ...]:
        """The sky camera's near and far planes in level units, as of the last check."""
        return tuple(self.record.clip_planes)

    @property
    def is_measured(self) -> bool:
        """Whether the mode and the clip planes have been chosen yet."""
        return self.record.is_measured

    @property
    def is_layered(self) -> bool:
        return self.enabled and not self.full_size_reason

    @property
    def is_shrunk(self) -> bool:
        return bool(self.record.shrink_origin)

    def ensure_editable(self) -> None:
        _check_scene(self.scene, compositor=False)

    def check(self, repair: bool = False) -> int:
        """Bring the rig and the findings up to date. Returns how many problems were repaired."""
        self.ensure_editable()
        sync.refresh(self)
        with sync.analysed(self) as (_, problems):
            repairs = [problem.repair for problem in problems if repair and problem.repair]
        for fix in repairs:
            fix()
        if repairs:
            self.check()
        return len(repairs)


def create_skybox(
    collection: Collection | str | Iterable[Object],
    scale: float | None = None,
    *,
    origin: Any = None,
    shrink: bool = False,
    full_size: bool | None = None,
    scene: Scene | None = None,
    **settings: Any,
) -> Skybox:
    """Show a collection, given as itself or by name, or some objects, as distant scenery.

    `origin` is the point in the scenery at which the level's origin lies. For scenery that was
    modelled at full size, `shrink` scales it down by `scale`. `full_size` only counts it as scaled,
    as does `shrink` where scaling would change its look. `settings` are attributes of `Skybox`.

    A scene has one skybox: calling again with the same collection changes only what is given, and
    with other scenery replaces it.
    """
    from .analysis import suggestion

    scene = level_scene(scene)
    compat.refresh_view_layers()
    source, objects = _find_scenery(scene, collection)
    skybox = get_skybox(scene)
    is_new = not (skybox and skybox.scenery == source)
    marker = suggestion.find_sky_camera(objects) if is_new else None
    if marker:
        scale = suggestion.SOURCE_SCALE if scale is None else scale
        origin = marker.matrix_world.translation if origin is None else origin
    settings |= {} if scale is None else {"scale": scale}
    _check_settings(settings, origin)
    _check_scene(scene)
    if not (marker or cameras.is_camera(scene.camera)):
        raise SkysmithError("The scene has no active camera for the skybox to follow. Add one.")
    if shrink and full_size:
        raise SkysmithError("Scenery is either shrunk or counted as shrunk. Leave out full_size.")
    _check_scenery(scene, source, objects, shrink)

    if is_new:
        rig = _start(scene, source, objects, settings, origin)
    else:
        rig = _change(Rig(scene), settings, origin)
    if shrink and not rig.record.shrink_origin:
        full_size = not shrinking.shrink(rig)
    if full_size is not None:
        rig.shrunk_by = rig.scale if full_size else 1
    return _finish(rig, fits_haze=bool(settings.get("haze")))


def new_skybox(
    scale: float | None = None, *, scene: Scene | None = None, **settings: Any
) -> Skybox:
    """A skybox with no scenery yet. Add that to its `scenery` collection."""
    scene = level_scene(scene)
    settings |= {} if scale is None else {"scale": scale}
    origin = settings.pop("origin", None)
    _check_settings(settings, origin)
    _check_scene(scene)
    if get_skybox(scene):
        raise SkysmithError(f'Scene "{scene.name}" has a 3D skybox. Edit or remove that one.')
    return _finish(_start(scene, None, [], settings, origin), fits_haze=bool(settings.get("haze")))


def remove_skybox(scene: Scene | None = None, *, scale_back: bool = True) -> None:
    """Put the scene back as it was. Without `scale_back`, shrunk scenery stays small."""
    scene = level_scene(scene)
    rig = parts.rig_of(scene)
    if rig is None:
        raise SkysmithError(f'Scene "{scene.name}" has no 3D skybox to remove.')
    _check_scene(scene, compositor=False)
    derive.release()
    if scale_back and rig.record.shrink_origin and build.exists(rig):
        if heir := next((one for one in build.others(rig) if one.scenery == rig.scenery), None):
            shrinking.hand_over(rig, heir)
        else:
            build.refresh(rig)
            shrinking.scale_back(rig)
    build.dismantle(rig)
    handlers.update(may_undo=True)


def get_skybox(scene: Scene | None = None) -> Skybox | None:
    """The scene's skybox, through which its settings are changed."""
    rig = parts.rig_of(level_scene(scene))
    return Skybox(rig.scene) if rig and build.exists(rig) else None


def sync_skybox(scene: Scene | None = None) -> None:
    """Have Edit Miniature show the level's new world or camera. Renders need no such call."""
    rig = parts.rig_of(level_scene(scene))
    if rig and rig.is_editable and not bpy.app.is_job_running("RENDER"):
        sync.refresh(rig)
        # A script may use the package without enabling the add-on.
        handlers.update()


def level_scene(scene: Scene | None = None) -> Scene:
    """The scene, or the current one. While the miniature is being edited, its level."""
    scene = scene or bpy.context.scene
    if not isinstance(scene, Scene):
        raise SkysmithError(f"{scene!r} is not a scene. Give one of bpy.data.scenes.")
    return parts.level_of(scene)


def _start(
    scene: Scene, source: Collection | None, objects: list[Object], settings: Any, origin: Any
) -> Rig:
    from . import haze_defaults

    if parts.rig_of(scene):
        remove_skybox(scene)
    rig = Rig(scene)
    source = source or scenery.gather(scene, objects)
    build.create(rig, source, settings, (0, 0, 0) if origin is None else origin)
    haze_defaults.leave_open(rig, settings)
    return rig


def _change(rig: Rig, settings: dict[str, Any], origin: Any) -> Rig:
    sync.refresh(rig)
    for name, value in settings.items():
        setattr(rig, name, value)
    if origin is not None:
        rig.origin.location = origin
    return rig


def _finish(rig: Rig, fits_haze: bool) -> Skybox:
    skybox = Skybox(rig.scene)
    handlers.update()
    if len({*rig.scenery.all_objects, *rig.scene.objects}) <= _MEASURED_AT_ONCE:
        skybox.check()
    else:
        sync.refresh(rig)
    if fits_haze:
        _fit_haze(rig)
    return skybox


def _fit_haze(rig: Rig) -> None:
    # Imported late, so that enabling the add-on does not wait for NumPy.
    from . import haze_defaults

    haze_defaults.fit(rig)


def _find_scenery(scene: Scene, given: Any) -> tuple[Collection | None, list[Object]]:
    """The collection, or None if loose objects were given, and the objects."""
    if isinstance(given, str):
        if given not in bpy.data.collections:
            raise SkysmithError(
                f'There is no collection "{given}". Choose the one with the scenery.'
            )
        given = bpy.data.collections[given]
    if isinstance(given, Collection):
        return given, list(given.all_objects)
    objects = list(dict.fromkeys(given)) if isinstance(given, Iterable) else [given]
    if not all(isinstance(obj, Object) for obj in objects):
        raise SkysmithError("Give the scenery as a collection, its name, or a list of objects.")
    # A child that stayed behind would sit in the level at its miniature size. One in a collection
    # that is switched off would start to render if it came along.
    chosen, shown = set(objects), layers.objects_in(layers.rendered_collections(scene))
    objects += [obj for obj in shown if obj not in chosen and layers.has_ancestor(obj, chosen)]
    return None, [obj for obj in objects if obj.type != "CAMERA" and not parts.is_ours(obj)]


def _check_settings(settings: dict[str, Any], origin: Any) -> None:
    for name, value in settings.items():
        if name not in SETTINGS:
            raise SkysmithError(f'A skybox has no "{name}". Use one of {", ".join(SETTINGS)}.')
        SETTINGS[name].encode(value)
    if origin is not None and not is_triple(origin):
        raise SkysmithError(f"The skybox's origin is {origin!r}. Set it to three numbers.")


def _check_scene(scene: Scene, compositor: bool = True) -> None:
    _check_local(scene)
    _check_version(scene)
    _check_idle()
    if compositor:
        _check_local(compat.compositor_tree(scene))


def _check_version(scene: Scene) -> None:
    if rig := parts.rig_of(scene):
        schema.check_version(f'The skybox of "{scene.name}"', rig.record.version)


def _check_idle() -> None:
    if bpy.app.is_job_running("RENDER"):
        raise SkysmithError("A render is using the skybox. Wait for it, or cancel it.")


def _check_scenery(
    scene: Scene, source: Collection | None, objects: list[Any], shrink: bool
) -> None:
    if source and (source.is_embedded_data or any(map(parts.is_ours, layers.family(source)))):
        raise SkysmithError(
            f'"{source.name}" holds more than scenery. Put that in its own collection.'
        )
    if not any(map(layers.is_drawn, objects)):
        subject = f'Collection "{source.name}"' if source else "The selection"
        raise SkysmithError(f"{subject} is empty, or has nothing to draw. Add the scenery to it.")
    _check_local(source)
    for obj, home in scenery.other_homes(scene, objects, source):
        _check_local(obj)
        _check_local(home)
    shown = {one.collection for one in layers.rendered_collections(scene)}
    whole = layers.family(source) if source else scenery.whole_kits(scene, objects)
    for kit in scenery.kits(scene) & shown - whole:
        for obj in set(kit.objects).intersection(objects):
            raise SkysmithError(
                f'"{obj.name}" cannot leave collection "{kit.name}", which other objects use. '
                "Put all of that collection in the scenery, or exclude it from the view layer."
            )
    for obj in objects if shrink else ():
        _check_local(obj)


def _check_local(data: Any) -> None:
    if data and (data.library or (data.override_library and data.id_type == "COLLECTION")):
        raise SkysmithError(
            f'"{data.name}" is linked from another file and cannot be edited. Make it local, '
            "or use a collection instance of linked scenery."
        )
