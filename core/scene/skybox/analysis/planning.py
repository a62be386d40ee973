"""Chooses the mode and the clip planes."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

from bpy.types import Object

from ... import compat
from ..cast import Cast
from ..proxies import billboards, instances
from ..proxies.cameras import CARD_DEPTH, Planes
from ..proxies.derive import Plan
from ..rig import cameras, layers
from ..rig.parts import Rig
from . import causes
from .bounds import Bounds, View, measure

CHOSEN = "Full Size mode is chosen"
# Room for what bounds cannot show: displacement in shaders, and moves between frames.
MARGIN = 2.0
# For scenery that moves, where frames were skipped.
_WIDE_MARGIN = 20.0


@dataclass
class Analysis:
    plan: Plan
    bounds: Bounds
    # Why a layer might look wrong, whichever mode is set.
    cause: str
    full_size_reason: str


def analyse(rig: Rig, may_be_disjoint: bool = True) -> Analysis:
    """The plan may name proxies, so release them afterwards."""
    scenery, level = _shown(layers.scenery_objects(rig)), _shown(layers.level_objects(rig))
    scenery_data, level_data = scenery.data(rig.scene.world), level.data()
    masked = instances.with_masks(rig, scenery)
    may_be_disjoint &= masked is scenery and not any(
        causes.not_disjoint(rig, scenery_data, level_data)
    )
    scenery = instances.with_metaballs_as_meshes(rig, billboards.aimed(rig, masked))
    bounds = measure(rig, scenery, level, _cameras(rig))
    depths = (view.level_depth < 0.98 * CARD_DEPTH for view in bounds.views.values())
    sees_whole_level = bounds.is_complete and all(depths)
    # A part of the level that its own camera cuts off would leave a hole in the sky.
    is_disjoint = may_be_disjoint and sees_whole_level

    impossible = next(causes.no_layer_possible(rig), "")
    found = chain(
        causes.in_settings(rig),
        causes.in_objects(rig, scenery_data, level_data),
        () if is_disjoint else causes.in_front_of_sky(rig, level_data, bounds.in_front),
    )
    cause = impossible or next(found, "")
    reason = {"AUTO": cause, "LAYER": impossible, "FULL_SIZE": CHOSEN}[rig.mode]
    is_layered = rig.enabled and not reason
    plan = Plan(scenery, level, is_layered, is_layered and is_disjoint, sees_whole_level)
    for camera, view in bounds.views.items():
        plan.planes[camera] = _planes(rig, bounds, camera, view)
        plan.reaches[camera] = view.far * _margin(bounds) * bounds.magnification
    suffix = "; the picture is the same" if reason not in ("", CHOSEN) else ""
    return Analysis(plan, bounds, cause, reason + suffix)


def _shown(objects: list[Object]) -> Cast:
    return Cast([x for x in objects if not x.hide_render or compat.is_animated(x, "hide_render")])


def _cameras(rig: Rig) -> list[Any]:
    found = cameras.cameras_of(rig.scene)
    for scene, camera in causes.other_viewers(rig.scene):
        is_background = rig.scene in layers.backgrounds(scene)
        found += [camera, *(cameras.cameras_of(scene) if is_background else ())]
    return [camera for camera in dict.fromkeys(found) if cameras.is_camera(camera)]


def _margin(bounds: Bounds) -> float:
    return _WIDE_MARGIN if bounds.scenery_moves and not bounds.is_complete else MARGIN


def _planes(rig: Rig, bounds: Bounds, camera: Any, view: View) -> Planes:
    path = None
    if rig.clipping == "MANUAL":
        near, far = rig.clip_start / rig.magnification, rig.clip_end / rig.magnification
    elif rig.clipping == "UNITY":
        near, far = bounds.extent * 1.5 / 3, bounds.extent * 1.5
    else:
        # An orthographic camera sees from a whole plane, and its depth is precise at any distance.
        is_known = camera.data.type != "ORTHO" and _margin(bounds) == MARGIN
        near = max(view.near / MARGIN * is_known, camera.data.clip_start / bounds.magnification)
        far, path = max(view.far * _margin(bounds), bounds.level_reach * MARGIN), view.path
    near = max(near, 1e-6)
    return Planes(near, max(far, near * 1.001), path)
