"""Cameras that make the moves of the level's cameras in miniature."""

from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ... import schema
from ...drivers import follow
from . import parts
from .parts import ENLARGE, SHRINK, Rig

# Driven, because a farm without the add-on may change them. The rest is copied, with its keys.
_FOLLOWED = dict.fromkeys(
    (
        *("lens", "sensor_width", "sensor_height", "shift_x", "shift_y"),
        *("fisheye_fov", "fisheye_lens", "latitude_min", "latitude_max"),
        *("longitude_min", "longitude_max", "dof.aperture_rotation", "dof.aperture_ratio"),
        "dof.use_dof",
    ),
    "1",
)
# A smaller aperture keeps the blur of a shrunken scene.
_FOLLOWED |= {"ortho_scale": SHRINK, "dof.focus_distance": SHRINK, "dof.aperture_fstop": ENLARGE}


def is_camera(obj: Object | None) -> bool:
    return obj is not None and obj.type == "CAMERA"


def cuts(scene: Scene) -> list[tuple[int, Any]]:
    """The markers that switch cameras, as (frame, camera), in order."""
    bound = (marker for marker in scene.timeline_markers if is_camera(marker.camera))
    return sorted(((marker.frame, marker.camera) for marker in bound), key=lambda cut: cut[0])


def cameras_of(scene: Scene) -> list[Any]:
    """All that the scene renders through."""
    used = dict.fromkeys([scene.camera, *(camera for _, camera in cuts(scene))])
    return [camera for camera in used if is_camera(camera)]


def new_sky_camera(rig: Rig, camera: Any, space: Object, role: str, collection: Collection) -> Any:
    """`space` has the transform from the level to the sky scene. Clip planes are the caller's."""
    data = schema.tag(camera.data.copy(), role)
    data.name, data.use_fake_user = f"{camera.name} (skybox)", False
    for path, factor in _FOLLOWED.items():
        follow(data, camera.data, path, factor, rig.variables)
    if focus := data.dof.focus_object:
        follower = new_follower(focus, space, _helper_role(role), collection)
        follower.constraints[0].subtarget = data.dof.focus_subtarget
        data.dof.focus_object, data.dof.focus_subtarget = follower, ""
    sky_camera = new_follower(camera, space, role, collection, data)
    # A hidden camera's markers are ignored.
    sky_camera.hide_render = camera.hide_render
    return sky_camera


def new_follower(
    leader: Object, space: Object, role: str, collection: Collection | None, data: Any = None
) -> Any:
    """An object that is where the leader would be as a child of `space`."""
    follower = schema.tag(bpy.data.objects.new(f"{leader.name} (skybox)", data), role)
    follower.hide_select, follower.empty_display_size = True, 1e-4
    parts.copy_transforms(follower, leader)
    parts.copy_transforms(follower, space, "BEFORE_FULL")
    if collection:
        collection.objects.link(follower)
    return follower


def _helper_role(role: str) -> str:
    return parts.PART if role == parts.CAMERA else role
