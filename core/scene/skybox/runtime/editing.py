"""Switches a window between the level and the miniature."""

from typing import Any

from bpy.types import Window
from mathutils import Matrix, Quaternion

from ..rig import parts
from ..rig.parts import Rig


def switch(rig: Rig, window: Window) -> None:
    """Carries the viewports along, so that the picture in them stays as it is."""
    turn = Quaternion((0, 0, 1), -rig.rotation)
    shrink = Matrix.LocRotScale(rig.origin.location, turn, [1 / rig.magnification] * 3)
    spaces: list[Any] = [
        area.spaces.active for area in window.screen.areas if area.type == "VIEW_3D"
    ]
    views = [view for space in spaces for view in space.region_quadviews or [space.region_3d]]
    # Blender leaves the camera's view when the scene changes, for one that it last had.
    perspectives = [view.view_perspective for view in views]
    if window.scene == rig.sky:
        window.scene, transform = rig.scene, shrink.inverted()
        window.view_layer = rig.scene.view_layers.get(rig.record.edited_from) or window.view_layer
    else:
        rig.record.edited_from = window.view_layer.name
        window.scene, transform = rig.sky, shrink
        window.view_layer = rig.layer(parts.EDIT)
        # The level may have been played on since.
        rig.sky.frame_current = rig.scene.frame_current
    for space in spaces:
        if not space.use_local_camera:
            space.camera = window.scene.camera
    for view, perspective in zip(views, perspectives, strict=True):
        view.view_location = transform @ view.view_location
        if not view.lock_rotation and rig.rotation:
            view.view_rotation = transform.to_quaternion() @ view.view_rotation
        view.view_distance *= transform.median_scale
        if window.scene.camera:
            view.view_perspective = perspective
