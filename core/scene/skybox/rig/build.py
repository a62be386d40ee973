"""Builds the rig, and takes it apart. Drivers keep it in place, with or without the add-on."""

import json
from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import Collection, Object
from mathutils import Vector

from ... import compat, schema
from ...drivers import drive
from ..properties import assign
from ..settings import SETTINGS
from . import cameras, compositor, layers, parts, scenery, sky_scene, upgrade
from .parts import ENLARGE, SHRINK, Rig

_CURSOR_DISTANCE = 10


def create(rig: Rig, collection: Collection, settings: Mapping[str, Any], location: Any) -> None:
    rig.scene[schema.SKYBOX] = {}
    rig.record.scenery = collection
    _new_origin(rig, settings, location)
    _build(rig)
    scenery.take_from_level(rig)
    compositor.start(rig)


def exists(rig: Rig) -> bool:
    """New Scene > Copy Settings brings the record along, but none of the collections."""
    if _is_duplicate(rig) and not _has_stage(rig):
        return False
    return bool(rig.scenery or scenery.strays(rig))


def is_intact(rig: Rig) -> bool:
    """Whether the rig is whole, this scene's own, and in today's format."""
    if not (rig.sky and rig.origin and rig.scenery and _has_stage(rig)):
        return False
    edited = rig.collection(parts.EDIT)
    return bool(
        rig.record.version == schema.FORMAT_VERSION
        and parts.level_of(rig.sky) == rig.scene
        and all(map(rig.layer, (parts.EDIT, parts.RENDER)))
        and rig.collection(parts.RENDER)
        and (edited and rig.origin in edited.objects[:])
        and rig.scenery in rig.sky.collection.children[:]
        and _preview(rig)
    )


def refresh(rig: Rig) -> None:
    """Bring the rig up to date with the scene, and rebuild it if it is damaged or shared."""
    if not exists(rig):
        dismantle(rig)
        return
    if not _is_duplicate(rig):
        scenery.adopt_strays(rig)
    if not is_intact(rig):
        _rebuild(rig)
    rig.record.sky = rig.sky
    scenery.keep_out_of_level(rig)
    assign(layers.find(rig.layer(parts.RENDER), rig.scenery), exclude=True)
    assign(rig.sky, world=rig.scene.world)
    _show_scenery(rig)
    _show_level(rig)
    _follow_camera(rig)
    sky_scene.copy_render_settings(rig)
    compositor.splice(rig)
    remember_settings(rig)
    parts.discard()
    compat.refresh_view_layers()


def remember_settings(rig: Rig) -> None:
    rig.record.spare_settings = json.dumps(rig.settings() | {"location": rig.origin.location[:]})


def own_origin(rig: Rig) -> None:
    """Give the scene an origin of its own, if that was deleted or came from another scene."""
    if rig.origin is None:
        settings = json.loads(rig.record.spare_settings)
        _new_origin(rig, settings, settings.get("location", (0, 0, 0)))
    elif _is_duplicate(rig) and any(other.origin == rig.origin for other in others(rig)):
        origin = rig.record.origin = rig.origin.copy()
        if origin.animation_data and origin.animation_data.action:
            origin.animation_data.action = origin.animation_data.action.copy()


def dismantle(rig: Rig) -> None:
    if not _is_duplicate(rig):
        scenery.adopt_strays(rig)
    _claim_compositor(rig)
    compositor.stop(rig)
    _remove_parts(rig)
    origin, rig.record.origin = rig.origin, None
    if origin and all(other.origin != origin for other in others(rig)):
        _unparent_from(origin)
        parts.discard(origin)
    scenery.return_to_level(rig)
    del rig.scene[schema.SKYBOX]
    parts.discard()
    compat.refresh_view_layers()


def others(rig: Rig) -> list[Rig]:
    return [other for other in parts.editable_rigs() if other.scene != rig.scene]


def _is_duplicate(rig: Rig) -> bool:
    return rig.sky is not None and parts.level_of(rig.sky) not in (rig.scene, rig.sky)


def _has_stage(rig: Rig) -> bool:
    return rig.stage is not None and rig.stage in rig.scene.collection.children_recursive


def _preview(rig: Rig) -> Object | None:
    """The empty inside the level's instance that enlarges the scenery."""
    placed = rig.instance and rig.instance.instance_collection
    return next(iter(placed.objects), None) if placed else None


def _new_origin(rig: Rig, settings: Mapping[str, Any], location: Any) -> None:
    origin: Any = schema.tag(bpy.data.objects.new("Skybox Origin", None), parts.ORIGIN)
    origin.location, origin.lock_rotation, origin.lock_scale = location, [True] * 3, [True] * 3
    origin.empty_display_type, origin.empty_display_size, origin.show_name = "ARROWS", 10, True
    rig.record.origin = origin
    for name, setting in SETTINGS.items():
        setting.__set__(rig, settings.get(name, setting.default))


def _build(rig: Rig) -> None:
    rig.record.version = schema.FORMAT_VERSION
    _build_sky_scene(rig)
    rig.collection(parts.EDIT).objects.link(rig.origin)
    rig.place(rig.origin, size=SHRINK, turn="-turn")
    stage = rig.record.stage = parts.new_collection("3D Skybox", parts.STAGE, rig.scene.collection)
    stage.hide_select = True
    # The empty in the level only shows the one that is driven, because the FBX exporter plays
    # every action in the file on any object that has drivers.
    placed = parts.new_collection("Skybox Placement", parts.PART)
    parts.new_instancer(rig.scenery.name, parts.INSTANCE, stage, placed)
    preview = parts.new_instancer("Skybox Preview", parts.PART, placed, None)
    preview.show_instancer_for_viewport = preview.show_instancer_for_render = False
    rig.place(preview, size=ENLARGE, turn="turn", shift=f"-{ENLARGE}")
    switches = {name: (rig.origin, f'["{name}"]') for name in ("enabled", "preview")}
    drive(preview, "hide_viewport", "not (enabled and preview)", switches)


def _build_sky_scene(rig: Rig) -> None:
    sky = rig.record.sky = schema.tag(bpy.data.scenes.new(f"{rig.scene.name} Skybox"), parts.SKY)
    compat.refresh_view_layers()
    schema.SkySceneRecord(sky).level = rig.scene
    sky.render.use_compositing = sky.render.use_sequencer = False
    rendered, edited = sky.view_layers[0], sky.view_layers.new("Edit")
    # Without its proxies the layer must add nothing to the level's picture.
    rendered.name, rendered.use_sky = "Sky", False
    for layer, other, role in ((rendered, edited, parts.RENDER), (edited, rendered, parts.EDIT)):
        schema.tag(layer, role)
        collection = parts.new_collection(f"Skybox {layer.name} Rig", role, sky.collection)
        layers.find(other, collection).exclude = True
    sky.collection.children.link(rig.scenery)
    edited.active_layer_collection = layers.find(edited, rig.scenery)
    # An object that is added at the origin would swallow the level, and the view with it.
    view = rig.scene.camera.matrix_world.transposed()[2].xy if rig.scene.camera else Vector((0, -1))
    sky.cursor.location = rig.origin.location - view.normalized().to_3d() * _CURSOR_DISTANCE


def _show_scenery(rig: Rig) -> None:
    """The collection itself where possible, as that follows every edit."""
    objects = layers.scenery_objects(rig)
    is_whole = set(objects) == set(rig.scenery.all_objects)
    _preview(rig).instance_collection = (
        rig.scenery if is_whole else _holder("Skybox Scenery", objects)
    )


def _show_level(rig: Rig) -> None:
    """Only while the miniature is edited, so that the level's objects have no other holder."""
    shown = None
    if parts.windows_showing(rig.sky):
        # Other lights would be too bright at this size.
        level = layers.level_objects(rig)
        shown = _holder(
            "Skybox Level", [x for x in level if x.type != "LIGHT" or x.data.type == "SUN"]
        )
    assign(rig.origin, instance_type="COLLECTION", instance_collection=shown)


def _holder(name: str, objects: list[Object]) -> Collection:
    return parts.link_all(parts.new_collection(name, parts.PART), objects)


def _follow_camera(rig: Rig) -> None:
    """The object is kept, or viewports that look through it would leave the camera's view."""
    edited, leader, camera = rig.collection(parts.EDIT), rig.scene.camera, rig.camera
    outdated = [obj for obj in edited.objects if obj not in (rig.origin, camera)]
    if cameras.is_camera(leader):
        new = cameras.new_sky_camera(rig, leader, rig.origin, parts.CAMERA, edited)
        if camera and camera.constraints:
            camera.data, camera.constraints[0].target = new.data, leader
            outdated.append(new)
        else:
            outdated.append(camera)
            camera = new
        # Whatever is added to the miniature, and the level beside it, must show.
        near = leader.data.clip_start / rig.magnification
        for name, value in (("clip_start", near), ("clip_end", max(near * 1e6, 1e3))):
            drive(camera.data, name, repr(value), {})
            setattr(camera.data, name, value)
    parts.discard(*outdated)
    if camera:
        rig.sky.camera, camera.name, camera.data.name = camera, "Skybox Camera", "Skybox Camera"


def _rebuild(rig: Rig) -> None:
    own_origin(rig)
    shown, editors = scenery.layer_flags(rig), parts.windows_showing(rig.sky)
    editors = [] if _is_duplicate(rig) else editors
    _claim_compositor(rig)
    if rig.record.version == 1:
        upgrade.from_version_1(rig)
    sky_nodes = compositor.render_nodes(compat.compositor_tree(rig.scene))
    sky_nodes = [node for node in sky_nodes if rig.sky and node.scene == rig.sky]
    _remove_parts(rig)
    _build(rig)
    for node in sky_nodes:
        node.scene = rig.sky
    scenery.set_layer_flags(rig, shown)
    for window in editors:
        window.scene, window.view_layer = rig.sky, rig.layer(parts.EDIT)


def _claim_compositor(rig: Rig) -> None:
    if rig.sky and parts.level_of(rig.sky) != rig.scene:
        compositor.claim(rig, schema.SkySceneRecord(rig.sky).level)
    # Duplicates that still share these parts get their own first.
    elif rig.sky:
        for other in others(rig):
            if other.sky == rig.sky:
                refresh(other)


def _remove_parts(rig: Rig) -> None:
    """Remove the sky scene and the stage, or let go of them if another scene has them too."""
    scene, record, rest = rig.scene, rig.record, others(rig)
    sky, stage = rig.sky, rig.stage
    record.sky = record.stage = None
    record.is_measured = False
    if stage and any(other.stage == stage for other in rest):
        if stage in scene.collection.children[:]:
            scene.collection.children.unlink(stage)
    elif stage:
        scenery.rescue(stage, scene.collection)
        parts.discard(stage)
    if sky and all(other.sky != sky for other in rest):
        for window in parts.windows_showing(sky):
            window.scene = scene
        if rig.origin:
            rig.origin.instance_collection = None
        parts.discard(sky)


def _unparent_from(origin: Object) -> None:
    for child in origin.children:
        placed = child.matrix_world.copy()
        child.parent, child.matrix_basis = None, placed
