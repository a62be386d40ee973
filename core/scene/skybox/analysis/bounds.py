"""Measures the scenery and the level against the cameras, as they render, over the animation.

Lengths are the miniature's. How many frames are visited depends on the scene alone, so that every
machine gets the same answer.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ..cast import Cast
from ..proxies.scratch import evaluator
from ..rig import layers
from ..rig.parts import Rig
from ..shaders import closures
from .as_rendered import AsRendered
from .boxes import Boxes, around, hull, of_meshes, of_triangles, overlaps, spans, transformed

# In boxes read, which take about 20 microseconds each.
_BUDGET = 40_000
_FRAME_COST = 20
_VERTICES_PER_BOX = 100
_FEWEST_FRAMES = 4
_MOST_CORNERS = 1_000_000


class View(NamedTuple):
    """What one camera sees over the whole animation."""

    near: float
    far: float
    path: Boxes
    # The level's farthest point, as a share of Clip End.
    level_depth: float


@dataclass
class Bounds:
    views: dict[Any, View] = field(default_factory=dict)
    # Unity's measure of the scenery's size. Zero if nothing is drawn.
    extent: float = 0.0
    # The most level units that one of the miniature's comes to.
    magnification: float = 0.0
    # How far the level reaches from any camera.
    level_reach: float = 0.0
    # The scenery that reaches into the level, or between it and a camera.
    in_front: list[Object] = field(default_factory=list)
    # Whether every frame was visited.
    is_complete: bool = True
    scenery_moves: bool = False


class _Drawn(NamedTuple):
    """Boxes at one frame, each with the object of the scene that it belongs to."""

    roots: list[Object]
    boxes: Boxes

    def only(self, wanted: Container[Object]) -> "_Drawn":
        kept = [index for index, root in enumerate(self.roots) if root in wanted]
        return _Drawn([self.roots[index] for index in kept], self.boxes[kept])


@dataclass
class _Track:
    """What a camera does, frame by frame."""

    eyes: list[Any] = field(default_factory=list)
    # The cosine of the widest angle off its axis that it sees.
    cosine: float = 1.0
    level_depth: float = 0.0


def measure(rig: Rig, scenery: Cast, level: Cast, cameras: list[Object]) -> Bounds:
    others = (obj for cast in (scenery, level) for obj in cast.distinct if obj not in cast.places)
    proxies = AsRendered().objects(filter(layers.is_drawn, others))
    originals = {proxy: obj for obj, proxy in proxies.items()}
    with evaluator(rig.scene, [*originals, *cameras, rig.origin]) as at:
        return _Measurer(rig, originals, scenery, cameras).run(at, _read_plain(level).boxes)


class _Measurer:
    def __init__(
        self, rig: Rig, originals: dict[Object, Object], scenery: Cast, cameras: list[Any]
    ) -> None:
        """`originals` are for the objects that have to be evaluated."""
        self.rig, self.originals, self.bounds = rig, originals, Bounds()
        self.cast, distinct = scenery, set(scenery.distinct)
        self.scenery = {root for root in originals if originals[root] in distinct}
        self.level = originals.keys() - self.scenery
        self.tracks = {camera: _Track() for camera in cameras}
        self.level_boxes: list[Boxes] = []

    def run(self, at: Callable[[int], Any], plain_level: Boxes) -> Bounds:
        graph, moving = _with_what_moves(at, self.rig.scene.frame_start)
        first = _read(graph, self.originals, moving)
        movers = [root for root in self.originals if root in moving]
        self.bounds.scenery_moves = not self.scenery.isdisjoint(movers)
        still_level = hull(np.concatenate([plain_level, first.only(self.level - moving).boxes]))
        cost = len(first.only(moving).roots) + sum(map(_cost_of_deforming, movers))
        moved = self._walk(movers, self._frames(cost, bool(moving)), still_level)
        still = _joined([_read_plain(self.cast), first.only(self.scenery - moving)])
        self._conclude(graph, still, moved)
        return self.bounds

    def _frames(self, cost: float, is_animated: bool) -> list[int]:
        scene = self.rig.scene
        length = scene.frame_end - scene.frame_start + 1 if is_animated else 1
        count = min(length, max(_FEWEST_FRAMES, int(_BUDGET / (cost + _FRAME_COST))))
        self.bounds.is_complete = count == length
        frames = np.linspace(scene.frame_start, scene.frame_end, count).round().astype(int).tolist()
        is_outside = not scene.frame_start <= scene.frame_current <= scene.frame_end
        return frames + [scene.frame_current] * is_outside

    def _walk(self, movers: list[Object], frames: list[int], still_level: Boxes) -> list[_Drawn]:
        """In a scene of only what moves, as a frame takes time for every object that is there."""
        moved, roots = [], set(movers)
        with evaluator(self.rig.scene, [*movers, *self.tracks, self.rig.origin]) as at:
            for graph in map(at, frames):
                drawn = _read(graph, roots, set())
                moved.append(drawn.only(self.scenery))
                self._look(graph, np.concatenate([still_level, drawn.only(self.level).boxes]))
        return moved

    def _look(self, graph: Any, level: Boxes) -> None:
        """Note where the cameras and the level are at this frame."""
        bounds, shrink = self.bounds, self.rig.origin.evaluated_get(graph).matrix_world
        bounds.magnification = max(bounds.magnification, 1 / shrink.median_scale)
        self.level_boxes += list(transformed(hull(level), np.array([shrink])[:, :3]))
        for camera, track in self.tracks.items():
            seen = camera.evaluated_get(graph)
            eye, frame = seen.matrix_world.translation, seen.data.view_frame(scene=self.rig.scene)
            track.eyes.append((shrink @ eye)[:])
            track.cosine = min(track.cosine, *(abs(corner.z) / corner.length for corner in frame))
            reach = float(spans(level, np.array([eye, eye])).max(initial=0))
            bounds.level_reach = max(bounds.level_reach, reach * shrink.median_scale)
            track.level_depth = max(track.level_depth, reach / seen.data.clip_end)

    def _conclude(self, graph: Any, still: _Drawn, moved: list[_Drawn]) -> None:
        roots, boxes = _joined([still, *moved])
        paths = {camera: around(np.array(track.eyes)) for camera, track in self.tracks.items()}
        if len(boxes):
            origin = np.array(self.rig.origin.evaluated_get(graph).location)
            corners = around(np.concatenate([boxes.reshape(-1, 3), [origin]]))
            self.bounds.extent = float(np.linalg.norm(corners - origin, axis=1).max())
        if paths:
            # Every line of sight from a camera to the level lies inside this.
            sight = around(np.array([*self.level_boxes, *paths.values()]))
            boxes = self._split_near(graph, _Drawn(roots, boxes), len(still.roots), sight)
        for camera, path in paths.items():
            gaps = np.maximum(np.maximum(boxes[:, 0] - path[1], path[0] - boxes[:, 1]), 0)
            near = float(np.linalg.norm(gaps, axis=1).min()) if len(boxes) else 0
            far, track = float(spans(boxes, path).max(initial=0)), self.tracks[camera]
            # Clip planes are flat, so they cut nearer things at the edge of the frame.
            self.bounds.views[camera] = View(near * track.cosine, far, path, track.level_depth)

    def _split_near(self, graph: Any, drawn: _Drawn, still_count: int, sight: Boxes) -> Boxes:
        """Box meshes that reach into `sight` by triangle: a ring of hills surrounds it, no more."""
        is_near, corners = overlaps(drawn.boxes, sight), 0
        pieces = [drawn.boxes[~is_near]]
        for index in np.flatnonzero(is_near):
            root = drawn.roots[index]
            obj: Any = root if root in self.cast.places else root.evaluated_get(graph)
            is_split = index < still_count and _is_plain_surface(obj)
            corners += len(obj.data.loops) if is_split else 0
            is_split = is_split and corners <= _MOST_CORNERS
            place = self.cast.places.get(root, obj.matrix_world)
            pieces.append(of_triangles(obj.data, place) if is_split else drawn.boxes[[index]])
            if self.level_boxes and overlaps(pieces[-1], sight).any():
                self.bounds.in_front.append(self.originals.get(root, root))
        return np.concatenate(pieces)


def _with_what_moves(at: Callable[[int], Any], frame: int) -> tuple[Any, set[Object]]:
    """The graph, and the objects that depend on time: by keys, drivers, nodes or physics alike."""
    moving: set[Object] = set()

    def note(_scene: Any, graph: Any) -> None:
        changed = (change.id for change in graph.updates)
        moving.update(data.original for data in changed if data.id_type == "OBJECT")

    bpy.app.handlers.depsgraph_update_post.append(note)
    try:
        return at(frame), moving
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)


def _read(graph: Any, wanted: Container[Object], moving: set[Object]) -> _Drawn:
    """An object is added to `moving` if anything that it instances is in there."""
    roots, rows = [], []
    for instance in graph.object_instances:
        obj = instance.object
        root, box, matrix = (instance.parent or obj).original, obj.bound_box, instance.matrix_world
        if obj.original in moving:
            moving.add(root)
        if obj.type in layers.DRAWN and root in wanted:
            roots.append(root)
            rows.append([*matrix[0], *matrix[1], *matrix[2], *box[0], *box[6]])
    table = np.array(rows).reshape(-1, 18)
    return _placed(roots, table[:, 12:].reshape(-1, 2, 3), table[:, :12].reshape(-1, 3, 4))


def _read_plain(cast: Cast) -> _Drawn:
    roots: list[Any] = list(cast.places)
    matrices = np.array(list(cast.places.values())).reshape(-1, 4, 4)
    return _placed(roots, of_meshes([root.data for root in roots]), matrices[:, :3])


def _placed(roots: list[Object], local: Boxes, matrices: Boxes) -> _Drawn:
    """One with no size has no geometry of its own: it may only scatter instances."""
    boxes = transformed(local, matrices)
    is_kept = np.isfinite(boxes).all(axis=(1, 2)) & (local[:, 0] != local[:, 1]).any(axis=1)
    return _Drawn(list(compress(roots, is_kept)), boxes[is_kept])


def _joined(parts: list[_Drawn]) -> _Drawn:
    roots = [root for part in parts for root in part.roots]
    return _Drawn(roots, np.concatenate([part.boxes for part in parts]))


def _cost_of_deforming(obj: Any) -> float:
    is_deformed = obj.type == "MESH" and (obj.modifiers or obj.data.shape_keys)
    return len(obj.data.vertices) / _VERTICES_PER_BOX + 50 if is_deformed else 0


def _is_plain_surface(obj: Any) -> bool:
    may_instance = obj.is_instancer or any(modifier.type == "NODES" for modifier in obj.modifiers)
    if obj.type != "MESH" or may_instance or not obj.data.polygons:
        return False
    return not any(closures(slot.material, "Volume") for slot in obj.material_slots)
