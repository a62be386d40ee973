"""Writes some objects, as they render in the current frame, with Blender's glTF exporter."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...errors import SkysmithError
from ...export.level import Light
from ..rendering import override
from ..skybox.analysis.as_rendered import differences
from ..skybox.references import users_of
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
        vertex_colors.bake(undo, level, [data for data in parts if isinstance(data, Object)])
        show_alone(undo, path.stem, level, objects)
        # Instances need this option, but with it the exporter writes curves and text twice.
        has_nodes = any(isinstance(data, bpy.types.GeometryNodeTree) for data in parts)
        try:
            bpy.ops.export_scene.gltf(filepath=str(path), export_gn_mesh=has_nodes, **OPTIONS)
        except RuntimeError as error:
            raise SkysmithError(f"Blender's glTF exporter failed. {error}".strip()) from None
        return description.lights_in(bpy.context.evaluated_depsgraph_get())
