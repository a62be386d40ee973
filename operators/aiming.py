"""Turning the sky with the pointer."""

from math import degrees, pi, radians
from typing import Any

import bpy
from bpy.types import Context, Event, Region
from bpy_extras import view3d_utils
from mathutils import Euler, Vector

from ..core.errors import SkysmithError
from ..core.scene.world import sky_world
from .base import Status
from .sky import SkyOperator

NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "NUMPAD")
SNAP = radians(15)


class AimOperator(SkyOperator):
    """Waits for a click or a drag in a viewport, and turns the sky as it goes."""

    bl_options = {"UNDO"}
    hint = ""

    def drag(self, context: Context, event: Event, region: Region, point: Vector) -> None:
        """`point` is the pointer's place in the region."""
        raise NotImplementedError

    def prepare(self) -> None:
        """Anything that may fail."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.area and context.area.type == "VIEW_3D") and super().poll(context)

    def invoke(self, context: Context, _event: Event) -> Status:
        self._sky = sky_world.editable(context.scene)
        try:
            self.prepare()
        except SkysmithError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self._start: Euler = self._sky.rotation.default_value.copy()
        self._region: Region | None = None
        self._press, self._message = Vector((0, 0)), ""
        context.window.cursor_modal_set("CROSSHAIR")
        context.workspace.status_text_set(f"{self.hint}    Esc to cancel")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        if event.type in ("ESC", "RIGHTMOUSE"):
            self._sky.rotation.default_value = self._start
            self.cancel(context)
            return {"CANCELLED"}
        is_click = event.type == "LEFTMOUSE"
        if is_click and event.value == "PRESS":
            self._region = _viewport_under(context, event)
            if self._region is None:
                self.cancel(context)
                return {"CANCELLED"}
        if not (region := self._region):
            return {"PASS_THROUGH" if event.type.startswith(NAVIGATION) else "RUNNING_MODAL"}
        point = Vector((event.mouse_x - region.x, event.mouse_y - region.y))
        if is_click and event.value == "PRESS":
            self._press = point
        self.drag(context, event, region, point)
        if not (is_click and event.value == "RELEASE"):
            return {"RUNNING_MODAL"}
        self.cancel(context)
        if self._message:
            self.report({"INFO"}, self._message)
        return {"CANCELLED" if self._sky.rotation.default_value == self._start else "FINISHED"}

    def cancel(self, context: Context) -> None:
        if context.window:
            context.window.cursor_modal_restore()
            context.workspace.status_text_set(None)

    def run(self, _context: Context) -> None:
        raise SkysmithError("This works with the pointer. Scripts can set the Mapping's rotation.")


def _viewport_under(context: Context, event: Event) -> Region | None:
    """The sidebar lies over the view, and is not part of it."""
    regions = [
        region
        for area in context.screen.areas
        for region in area.regions
        if area.type == "VIEW_3D"
        and 0 <= event.mouse_x - region.x < region.width
        and 0 <= event.mouse_y - region.y < region.height
    ]
    views = [region for region in regions if region.type == "WINDOW"]
    return views[0] if views and all(region.type != "UI" for region in regions) else None


class SKYSMITH_OT_turn_sky(AimOperator):
    """Drag in the viewport to turn the sky"""

    bl_idname = "skysmith.turn_sky"
    bl_label = "Turn Sky"
    hint = "Drag to turn the sky    Shift: finely    Ctrl: in steps"

    def prepare(self) -> None:
        self._turned, self._last = 0.0, None

    def drag(self, _context: Context, event: Event, region: Region, point: Vector) -> None:
        # The view's width is half a turn.
        moved = (point.x - (self._press.x if self._last is None else self._last)) / region.width
        self._turned -= pi * moved * (0.1 if event.shift else 1)
        self._last = point.x  # type: ignore[assignment]
        angle = self._start.z + self._turned
        self._sky.rotation.default_value[2] = round(angle / SNAP) * SNAP if event.ctrl else angle


class SKYSMITH_OT_place_highlight(AimOperator):
    """Click a surface to turn the sun's highlight to it, or the backdrop to turn the sun there"""

    bl_idname = "skysmith.place_highlight"
    bl_label = "Place Highlight"
    hint = "Click or drag on a surface    Shift: tilt the horizon to hit it exactly"

    def prepare(self) -> None:
        from ..core.scene.world import aiming, upgrading

        self._light = aiming.key_light(upgrading.upgraded(self._sky))

    def drag(self, context: Context, event: Event, region: Region, point: Vector) -> None:
        from ..core.scene.world import aiming

        view: Any = region.data
        ray = view3d_utils.region_2d_to_vector_3d(region, view, point[:])
        origin = view3d_utils.region_2d_to_origin_3d(region, view, point[:])
        graph = context.evaluated_depsgraph_get()
        target = aiming.mirrored_ray(graph, origin, ray) or ray
        rotation = aiming.aimed(self._start, self._light, target, may_tilt=event.shift)
        self._sky.rotation.default_value = rotation
        gap = degrees(
            aiming.elevation(target) - aiming.elevation(rotation.to_matrix() @ self._light)
        )
        self._message = (abs(gap) > 10) * (
            f"The sun is {abs(gap):.0f}° too {'low' if gap > 0 else 'high'} for that spot. "
            "Shift-click to tilt the horizon"
        )


register, unregister = bpy.utils.register_classes_factory(
    (SKYSMITH_OT_turn_sky, SKYSMITH_OT_place_highlight)
)
