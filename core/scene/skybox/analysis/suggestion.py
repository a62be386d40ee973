"""Which objects the user probably means as scenery."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ..rig import layers, parts
from .boxes import around, transformed

SOURCE_SCALE = 16.0


def find_sky_camera(objects: Iterable[Object]) -> Object | None:
    """The empty that Plumber and SourceIO leave for a Source map's `sky_camera`."""
    empties = (obj for obj in objects if obj.type == "EMPTY")
    return next((obj for obj in empties if re.match(r"sky_camera(\b|_)", obj.name, re.I)), None)


def is_whole_level(scene: Scene, objects: Iterable[Object]) -> bool:
    chosen = set(objects)
    rest = (obj for obj in scene.objects if obj not in chosen and not parts.is_ours(obj))
    return not any(map(layers.is_drawn, rest))


def around_sky_camera(scene: Scene, marker: Object) -> list[Object]:
    """Source seals its miniature in a room away from the level, so a gap lies between them."""
    candidates = (obj for obj in scene.objects if not parts.is_ours(obj))
    objects: list[Any] = [
        obj
        for obj in candidates
        if layers.is_drawn(obj) or (obj.type == "LIGHT" and obj.data.type != "SUN")
    ]
    local = np.array([[obj.bound_box[0], obj.bound_box[6]] for obj in (*objects, marker)])
    boxes = transformed(local, np.array([obj.matrix_world for obj in (*objects, marker)])[:, :3])
    near, gap = _side_of_widest_gap(boxes, np.arange(len(boxes)))
    if not gap:
        return []
    # A level may lie on several sides, as far off as the miniature is wide.
    while True:
        nearer, gap = _side_of_widest_gap(boxes, near)
        if len(nearer) < 3 or gap <= np.linalg.norm(np.diff(around(boxes[nearer]), axis=0)):
            return [objects[index] for index in near[:-1]]
        near = nearer


def _side_of_widest_gap(boxes: Any, among: Any) -> tuple[Any, float]:
    """Those on the same side as the last, and the gap's width. That side holds something."""
    best, side = 0.0, among
    for low, high in boxes[among].transpose(2, 1, 0):
        order = np.argsort(low)
        gaps = low[order][1:] - np.maximum.accumulate(high[order])[:-1]
        for index in np.argsort(-gaps)[:3]:
            is_before = low <= low[order][index]
            found = among[is_before == is_before[-1]]
            if gaps[index] > best and len(found) > 1:
                best, side = float(gaps[index]), found
    return side, best
