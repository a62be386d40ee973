"""Switches a window between the level and the miniature."""

from typing import Any

import bpy
from mathutils import Matrix, Quaternion

from . import copies, rig
from .rig import Skybox


def toggle_editing(skybox: Skybox, window: Any) -> None:
    """Carries the viewports along, so that the picture in them stays as it is."""
    to_miniature = _level_to_miniature(skybox)
    if window.scene == skybox.sky:
        window.scene = skybox.scene
        layer = skybox.scene.view_layers.get(skybox.record.pop("edited_from", ""))
        window.view_layer = layer or window.view_layer
        _carry_views(window, to_miniature.inverted())
    else:
        skybox.record["edited_from"] = window.view_layer.name
        window.scene = skybox.sky
        window.view_layer = skybox.layer(rig.EDIT)
        _carry_views(window, to_miniature)
        copies.free_scenery(skybox)


def windows_showing(scene: Any) -> list[Any]:
    windows = (window for manager in bpy.data.window_managers for window in manager.windows)
    return [window for window in windows if window.scene == scene]


def _level_to_miniature(skybox: Skybox) -> Any:
    turn = Quaternion((0, 0, 1), -skybox.rotation)
    return Matrix.LocRotScale(skybox.origin.location, turn, [1 / skybox.magnification] * 3)


def _carry_views(window: Any, transform: Any) -> None:
    for area in window.screen.areas:
        if area.type == "VIEW_3D":
            view = area.spaces.active.region_3d
            view.view_location = transform @ view.view_location
            view.view_rotation = transform.to_quaternion() @ view.view_rotation
            view.view_distance *= transform.median_scale
