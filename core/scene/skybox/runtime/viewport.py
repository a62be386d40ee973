"""Shows in the viewport what the scenery's instance cannot: what lies beyond Clip End, and haze.

Blender cannot draw a second view in the middle of the first. So the far view is drawn afterwards,
and shown in the next redraw on a card that stands where it was seen, behind everything else.
"""

import time
from dataclasses import dataclass
from typing import Any

import bpy
import gpu
from bpy.app.handlers import persistent

from ..rig import parts
from ..rig.parts import Rig
from .card import Card, forget_shader

# A far view that takes longer is drawn only once the view has come to rest.
_UNFELT_SECONDS = 0.012
_REST_SECONDS = 0.2
# For scenery that has not been measured yet.
_UNKNOWN_REACH = 1e5


@dataclass
class _View:
    offscreen: Any = None
    far: Card | None = None
    near: Card | None = None
    # What the cards show, and what the viewport does, as given by `_appearance`.
    far_state: Any = None
    near_state: Any = None
    wanted: Any = None
    wanted_since: float = 0.0
    seconds: float = 0.0
    edits: int = 0


_views: dict[int, _View] = {}
_draw_handlers: list[Any] = []


def install() -> None:
    bpy.app.handlers.depsgraph_update_post.append(_count_edit)
    for draw, stage in ((_show_cards, "POST_VIEW"), (_update_far_view, "POST_PIXEL")):
        _draw_handlers.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def uninstall() -> None:
    bpy.app.handlers.depsgraph_update_post.remove(_count_edit)
    while _draw_handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_draw_handlers.pop(), "WINDOW")
    if bpy.app.timers.is_registered(_redraw):
        bpy.app.timers.unregister(_redraw)
    _views.clear()
    forget_shader()


@persistent
def _count_edit(*_: Any) -> None:
    for view in _views.values():
        view.edits += 1


def _previewed(context: Any) -> Rig | None:
    rig, space = parts.rig_of(parts.level_of(context.scene)), context.space_data
    is_solid = space.shading.type != "WIREFRAME" and not space.local_view
    # A render's thread may be using Blender's drawing context.
    is_idle = not bpy.app.is_job_running("RENDER")
    is_on = is_idle and rig and rig.origin and rig.enabled and rig.preview
    return rig if is_on and is_solid and context.region_data.is_perspective else None


def _missing_depths(context: Any, rig: Rig) -> tuple[float, float] | None:
    """The depths at which this viewport cuts scenery off, if it does and they can be drawn."""
    space, camera = context.space_data, context.scene.camera
    is_path_traced = space.shading.type == "RENDERED" and not context.engine.startswith("BLENDER_")
    if is_path_traced or context.scene != rig.scene:
        return None
    eye = context.region_data.view_matrix.inverted().translation
    detour = (eye - camera.matrix_world.translation).length if camera else 0
    reach = (rig.record.reach or _UNKNOWN_REACH) * rig.magnification + detour
    is_through_camera = context.region_data.view_perspective == "CAMERA"
    lens = getattr(space.camera, "data", None) if is_through_camera else None
    clip_end = getattr(lens, "clip_end", space.clip_end)
    return (clip_end, reach) if clip_end < reach else None


def _show_cards() -> None:
    context: Any = bpy.context
    if (rig := _previewed(context)) is None:
        return
    view = _views.setdefault(context.region.as_pointer(), _View())
    unit = 1 if context.scene == rig.scene else 1 / rig.magnification
    color = (*rig.haze_color, rig.haze_amount * rig.haze)
    ramp = (rig.haze_start * unit, max(rig.haze_end - rig.haze_start, 1e-3) * unit)
    if rig.haze:
        if view.near_state != (state := _appearance(context, view)):
            view.near, view.near_state = (
                Card(context.region_data, context.region_data.window_matrix),
                state,
            )
        view.near.draw(context.region_data, color, ramp)
    if view.far and _missing_depths(context, rig):
        view.far.draw(context.region_data, color, ramp)


def _update_far_view() -> None:
    context: Any = bpy.context
    rig, view = _previewed(context), _views.get(context.region.as_pointer())
    if not (rig and view and (depths := _missing_depths(context, rig))):
        return
    wanted, now = _appearance(context, view), time.perf_counter()
    if wanted != view.wanted:
        view.wanted, view.wanted_since = wanted, now
    if wanted == view.far_state:
        return
    must_wait = view.seconds > _UNFELT_SECONDS and now - view.wanted_since < _REST_SECONDS
    if not must_wait:
        _draw_far_view(context, view, *depths)
        view.far_state, view.seconds = wanted, time.perf_counter() - now
    if not bpy.app.timers.is_registered(_redraw):
        bpy.app.timers.register(_redraw, first_interval=_REST_SECONDS if must_wait else 0)


def _appearance(context: Any, view: _View) -> Any:
    shading, region = context.space_data.shading, context.region
    looks = (shading.type, shading.light, shading.color_type, shading.use_scene_world)
    matrix = context.region_data.perspective_matrix.copy()
    return matrix, region.width, region.height, looks, context.scene.frame_current, view.edits


def _draw_far_view(context: Any, view: _View, near: float, far: float) -> None:
    region, size = context.region, (context.region.width, context.region.height)
    if not view.offscreen or (view.offscreen.width, view.offscreen.height) != size:
        view.offscreen = gpu.types.GPUOffScreen(*size)
    projection = context.region_data.window_matrix.copy()
    projection[2][2], projection[2][3] = (near + far) / (near - far), 2 * near * far / (near - far)
    view.offscreen.draw_view3d(
        *(context.scene, context.view_layer, context.space_data, region),
        *(context.region_data.view_matrix.copy(), projection),
        do_color_management=True,
        draw_background=False,
    )
    with view.offscreen.bind():
        view.far = Card(context.region_data, projection, view.offscreen.texture_color)


def _redraw() -> None:
    windows = parts.windows()
    regions = {r.as_pointer(): r for w in windows for area in w.screen.areas for r in area.regions}
    for pointer in list(_views):
        if pointer in regions:
            regions[pointer].tag_redraw()
        else:
            del _views[pointer]
