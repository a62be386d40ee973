"""A scene for Blender's operators to work in, so that the user's keeps its selection and mode."""

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..rendering import override


def show_alone(undo: ExitStack, name: str, level: Scene, objects: list[Object]) -> Scene:
    """Make a scene of just these objects the current one."""
    scratch = bpy.data.scenes.new(name)
    undo.callback(bpy.data.scenes.remove, scratch)
    scratch.frame_current, scratch.camera = level.frame_current, level.camera
    scratch.world = level.world  # An extracted sun reads it.
    scratch.render.fps, scratch.render.fps_base = level.render.fps, level.render.fps_base
    # The exporter finds an object only by way of its parents.
    parents = {parent for obj in objects for parent in _parents(obj)} - set(objects)
    for obj in (*objects, *parents):
        scratch.collection.objects.link(obj)
    layer = scratch.view_layers[0]
    for obj in parents:
        obj.hide_set(True, view_layer=layer)
    context: Any = bpy.context
    window = context.window or context.window_manager.windows[0]
    undo.enter_context(context.temp_override(window=window))
    undo.callback(setattr, window, "view_layer", window.view_layer)
    override(undo, window, scene=scratch)
    undo.enter_context(context.temp_override(scene=scratch, view_layer=layer))
    # The exporter reads `matrix_world`, which only an evaluation from here on brings up to date.
    for obj in scratch.objects:
        obj.update_tag(refresh={"OBJECT"})
    context.evaluated_depsgraph_get()
    return scratch


def _parents(obj: Object) -> list[Object]:
    return [obj.parent, *_parents(obj.parent)] if obj.parent else []
