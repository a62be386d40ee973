"""Writes some objects, as they render in the current frame, with Blender's glTF exporter."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...errors import SkysmithError
from ...export.level import Light
from ..rendering import evaluate, override
from ..skybox.analysis.as_rendered import differences
from ..skybox.references import users_of
from ..skybox.rig.parts import copy_transforms
from . import description, vertex_colors
from .scratch import show_alone

OPTIONS: dict[str, Any] = {
    "export_format": "GLB",
    "use_active_scene": True,
    "use_visible": True,
    "use_renderable": True,
    "export_apply": True,
    "export_extras": True,
    "export_current_frame": True,
    # The exporter plays each action to sample it, which would lose a pose that has no key yet.
    "export_animations": False,
    "export_skins": False,
    "export_morph": False,
    "export_rest_position_armature": False,
}


def check_exporter() -> None:
    if "gltf" not in dir(bpy.ops.export_scene):
        raise SkysmithError("A level needs the add-on glTF 2.0 Format. Enable it in Preferences.")


def write(path: Path, level: Scene, objects: list[Object]) -> list[Light]:
    """Returns their lights, which engines read from glTF each in units of its own."""
    objects = [obj for obj in objects if not obj.hide_render]
    with ExitStack() as undo:
        # The exporter fails on a mesh in Edit Mode.
        if bpy.context.mode.startswith("EDIT"):
            bpy.ops.object.mode_set(mode="OBJECT")
            undo.callback(bpy.ops.object.mode_set, mode="EDIT")
        parts = list(users_of(objects))
        for data in parts:
            for struct, name, value in differences(data):
                override(undo, struct, **{name: value})
        _hold_rigid_bodies(undo, level, objects)
        vertex_colors.bake(undo, level, [data for data in parts if isinstance(data, Object)])
        scratch = show_alone(undo, path.stem, level, objects)
        _show_particles(undo, scratch)
        # Instances need this option, but with it the exporter writes curves and text twice.
        has_nodes = any(isinstance(data, bpy.types.GeometryNodeTree) for data in parts)
        try:
            bpy.ops.export_scene.gltf(filepath=str(path), export_gn_mesh=has_nodes, **OPTIONS)
        except RuntimeError as error:
            raise SkysmithError(f"Blender's glTF exporter failed. {error}".strip()) from None
        return description.lights_in(bpy.context.evaluated_depsgraph_get())


def _hold_rigid_bodies(undo: ExitStack, level: Scene, objects: list[Any]) -> None:
    """They are simulated only in their own scene."""
    bodies = [obj for obj in objects if obj.rigid_body and obj.rigid_body.type == "ACTIVE"]
    if not bodies:
        return
    graph = evaluate(level)
    places = {obj: obj.evaluated_get(graph).matrix_world.copy() for obj in bodies}
    for obj, place in places.items():
        anchor = _new_empty(undo)
        anchor.matrix_basis = place
        undo.callback(obj.constraints.remove, copy_transforms(obj, anchor))


def _show_particles(undo: ExitStack, scratch: Any) -> None:
    """The exporter takes only particles whose object is visible. It never comes to that object
    itself, if its parent is not in the scene."""
    shown, outside = set(scratch.objects), _new_empty(undo)
    for settings in {system.settings for obj in shown for system in obj.particle_systems}:
        for source in _scattered_by(settings) - shown:
            shown.add(source)
            scratch.collection.objects.link(source)
            if settings.render_type == "OBJECT":
                override(undo, source, hide_render=False, hide_viewport=False)
            if not source.parent:
                override(undo, source, parent=outside)
    bpy.context.evaluated_depsgraph_get()


def _scattered_by(settings: Any) -> set[Object]:
    if settings.render_type == "COLLECTION" and settings.instance_collection:
        return set(settings.instance_collection.all_objects)
    if settings.render_type == "OBJECT" and settings.instance_object:
        return {settings.instance_object}
    return set()


def _new_empty(undo: ExitStack) -> Object:
    empty = bpy.data.objects.new("Skysmith Scratch", None)
    undo.callback(bpy.data.objects.remove, empty)
    return empty
