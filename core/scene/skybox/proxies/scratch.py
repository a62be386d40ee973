"""Evaluates objects at any frame, and writes nothing back, so that unkeyed edits survive."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..properties import assign, copy_settings
from ..rig.parts import link_all


@contextmanager
def evaluator(level: Scene, objects: Iterable[Object]) -> Iterator[Callable[[int], Any]]:
    """Gives a function from a frame to a dependency graph of just these objects.

    The graph is not kept for next time: after an undo, it would point at objects that were freed.
    """
    scene: Any = bpy.data.scenes.new("Skybox Scratch")

    def at(frame: int) -> Any:
        assign(scene, frame_current=frame)
        layer.depsgraph.update()
        return layer.depsgraph

    try:
        # Setting these in any scene makes Blender drop the persistent data of renders.
        copy_settings(level.render, scene.render, skip={"engine", "use_persistent_data"})
        link_all(scene.collection, objects)
        # Keys are read only when the frame changes, so this is one that nobody asks for.
        layer, scene.frame_current = (
            scene.view_layers[0],
            max(level.frame_end, level.frame_current) + 1,
        )
        # The one call that makes a graph which is not active.
        scene.statistics(layer)
        layer.depsgraph.update()
        yield at
    finally:
        bpy.data.scenes.remove(scene)
