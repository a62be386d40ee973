"""Measures the scenery and the level against the cameras, as they render, over the animation.

Lengths are the miniature's. How many frames are visited
depends on the scene alone, so that every machine gets the same answer.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ..proxies import instances
from ..rig import layers, parts
from ..rig.parts import Rig
from ..shaders import closures
from .as_rendered import AsRendered
from .boxes import Boxes, around, hull, of_triangles, overlaps, spans, transformed

# In boxes read, which take about 10 microseconds each.
_BUDGET = 40_000
_FRAME_COST = 25
_VERTICES_PER_BOX = 100
_FEWEST_FRAMES = 4
_MOST_TRIANGLES = 300_000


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
    # How far the level reaches from the first camera.
    level_reach: float = 0.0
    # The scenery that reaches into the level, or between it and a camera.
    in_front: list[Object] = field(default_factory=list)
    # Whether every frame was visited.
    is_complete: bool = True
    scenery_moves: bool = False


class _Placed:
    """The boxes of some drawn objects, at one frame."""

    def __init__(self) -> None:
        self.roots: list[Object] = []
        self._rows: list[list[float]] = []

    def add(self, root: Object, obj: Any, matrix: Any) -> None:
        box = obj.bound_box
        self.roots.append(root)
        self._rows.append([*matrix[0], *matrix[1], *matrix[2], *box[0], *box[6]])

    def boxes(self) -> Boxes:
        rows = np.array(self._rows).reshape(-1, 18)
        local = rows[:, 12:].reshape(-1, 2, 3)
        boxes = transformed(local, rows[:, :12].reshape(-1, 3, 4))
        # An object with no geometry of its own, such as one that only scatters instances.
        boxes[(local[:, 0] == local[:, 1]).all(axis=1)] = np.nan
        return boxes


def measure(rig: Rig, scenery: list[Object], level: list[Object], cameras: list[Object]) -> Bounds:
    drawn = [obj for obj in (*scenery, *level) if layers.is_drawn(obj)]
    originals = dict(zip(AsRendered().objects(drawn), drawn, strict=True))
    scratch = parts.new_collection("Measured", parts.PROXY, rig.collection(parts.RENDER))
    try:
        instances.link_all(scratch, [*originals, *cameras, rig.origin])
        return _Survey(rig, originals, set(scenery), cameras).run()
    finally:
        # In case a script has made the graph write after all.
        instances.sky_graph(rig)
        bpy.data.collections.remove(scratch)


class _Survey:
    def __init__(
        self, rig: Rig, originals: dict[Object, Object], scenery: set[Object], cameras: list[Any]
    ) -> None:
        self.rig, self.originals, self.scenery, self.cameras = rig, originals, scenery, cameras
        self.bounds = Bounds()
        self.roots: list[Object] = []
        self.boxes: list[Boxes] = []
        self.level: list[Boxes] = []
        self.eyes: dict[Object, list[Any]] = {camera: [] for camera in cameras}
        self.cosines = dict.fromkeys(cameras, 1.0)
        self.level_depths = dict.fromkeys(cameras, 0.0)
        self.origins: list[Any] = []

    def run(self) -> Bounds:
        moving = self._what_moves()
        still, movers, instancers = _Placed(), set(), set()
        for root, obj, matrix, is_instance in self._drawn():
            if root in moving or obj.original in moving:
                movers.add(root)
            if is_instance:
                instancers.add(root)
            still.add(root, obj, matrix)
        # Nodes and particles may instance nothing at first.
        spawners = (root for root in moving if root in self.originals and root.modifiers)
        movers.update(spawners)
        is_simple = not any(root in instancers or _may_instance(root) for root in movers)
        cost = sum(map(_cost, movers)) + len(still.roots) * (not is_simple)
        still_level = hull(self._keep(still, skip=movers))
        count = len(self.roots)
        self.bounds.scenery_moves = any(self.originals[root] in self.scenery for root in movers)
        for frame in self._frames(cost) if moving else [self.rig.scene.frame_start]:
            self.graph = instances.sky_graph(self.rig, frame)
            level = self._keep(self._moved(movers, is_simple), skip=set())
            self._look(np.concatenate([still_level, level]))
        self._conclude(count)
        return self.bounds

    def _what_moves(self) -> set[Object]:
        """The objects that depend on time, by keys, drivers, nodes or physics alike."""
        moving: set[Object] = set()

        def note(_scene: Any, graph: Any) -> None:
            changed = (change.id for change in graph.updates)
            moving.update(data.original for data in changed if data.id_type == "OBJECT")

        instances.sky_graph(self.rig, self.rig.scene.frame_start + 1)
        bpy.app.handlers.depsgraph_update_post.append(note)
        try:
            self.graph = instances.sky_graph(self.rig, self.rig.scene.frame_start)
        finally:
            bpy.app.handlers.depsgraph_update_post.remove(note)
        return moving

    def _frames(self, cost: float) -> list[int]:
        scene = self.rig.scene
        length = scene.frame_end - scene.frame_start + 1
        count = min(length, max(_FEWEST_FRAMES, int(_BUDGET / (cost + _FRAME_COST))))
        self.bounds.is_complete = count == length
        frames = np.linspace(scene.frame_start, scene.frame_end, count).round().astype(int).tolist()
        is_outside = not scene.frame_start <= scene.frame_current <= scene.frame_end
        return frames + [scene.frame_current] * is_outside

    def _drawn(self) -> Iterator[tuple[Object, Any, Any, bool]]:
        """(root, object, matrix, is it an instance). Each is valid until the next."""
        for instance in self.graph.object_instances:
            obj = instance.object
            root = (instance.parent or obj).original
            if obj.type in layers.DRAWN and root in self.originals:
                yield root, obj, instance.matrix_world, instance.is_instance

    def _moved(self, movers: set[Object], is_simple: bool) -> _Placed:
        placed = _Placed()
        if is_simple:
            for root in sorted(movers, key=lambda root: root.name):
                obj = root.evaluated_get(self.graph)
                placed.add(root, obj, obj.matrix_world)
        else:
            for root, obj, matrix, _ in self._drawn():
                if root in movers:
                    placed.add(root, obj, matrix)
        return placed

    def _keep(self, placed: _Placed, skip: set[Object]) -> Boxes:
        """Store the scenery's boxes, and return the level's, in the level's units."""
        boxes = placed.boxes()
        kept = np.isfinite(boxes).all(axis=(1, 2)) & np.array(
            [r not in skip for r in placed.roots], bool
        )
        is_scenery = np.array([self.originals[root] in self.scenery for root in placed.roots], bool)
        self.roots += [placed.roots[index] for index in np.flatnonzero(kept & is_scenery)]
        self.boxes.append(boxes[kept & is_scenery])
        return boxes[kept & ~is_scenery]

    def _look(self, level: Boxes) -> None:
        """Note where the cameras and the level are at this frame."""
        shrink = self.rig.origin.evaluated_get(self.graph).matrix_world
        self.origins.append(shrink.translation[:])
        self.bounds.magnification = max(self.bounds.magnification, 1 / shrink.median_scale)
        if len(level):
            self.level.append(transformed(around(level)[None], np.array(shrink)[None, :3])[0])
        for camera in self.cameras:
            seen = camera.evaluated_get(self.graph)
            eye = seen.matrix_world.translation
            self.eyes[camera].append((shrink @ eye)[:])
            frame = seen.data.view_frame(scene=self.rig.scene)
            # Clip planes are flat, so they cut nearer things at the edge of the frame.
            self.cosines[camera] = min(self.cosines[camera], *(abs(c.z) / c.length for c in frame))
            reach = float(spans(level, np.array([eye, eye])).max(initial=0))
            self.bounds.level_reach = max(self.bounds.level_reach, reach * shrink.median_scale)
            self.level_depths[camera] = max(self.level_depths[camera], reach / seen.data.clip_end)

    def _conclude(self, still_count: int) -> None:
        boxes, bounds = np.concatenate(self.boxes), self.bounds
        paths = {camera: around(np.array(eyes)) for camera, eyes in self.eyes.items()}
        if len(boxes):
            origin = np.array(self.origins[0])
            corners = around(np.concatenate([boxes.reshape(-1, 3), [origin]]))
            bounds.extent = float(np.linalg.norm(corners - origin, axis=1).max())
        if len(boxes) and paths:
            # Every line of sight from a camera to the level lies inside this.
            sight = around(np.array([*self.level, *paths.values()]))
            boxes = self._split_near(boxes, sight, still_count)
        for camera, path in paths.items():
            gaps = np.maximum(np.maximum(boxes[:, 0] - path[1], path[0] - boxes[:, 1]), 0)
            near = float(np.linalg.norm(gaps, axis=1).min()) if len(boxes) else 0
            far = float(spans(boxes, path).max(initial=0))
            bounds.views[camera] = View(
                near * self.cosines[camera], far, path, self.level_depths[camera]
            )

    def _split_near(self, boxes: Boxes, sight: Boxes, still_count: int) -> Boxes:
        """Box meshes that reach into `sight` by triangle: a ring of hills surrounds it, no more."""
        near = np.flatnonzero(overlaps(boxes, sight))
        pieces, whole, triangles = [], np.ones(len(boxes), bool), 0
        for index in near:
            root = self.roots[index]
            obj: Any = root.evaluated_get(self.graph)
            piece = boxes[index : index + 1]
            if index < still_count and _is_plain_surface(obj):
                triangles += len(obj.data.loops)
                piece = of_triangles(obj) if triangles <= 3 * _MOST_TRIANGLES else piece
            pieces.append(piece)
            whole[index] = False
            if self.level and overlaps(piece, sight).any():
                self.bounds.in_front.append(self.originals[root])
        return np.concatenate([boxes[whole], *pieces])


def _may_instance(obj: Object) -> bool:
    return any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in obj.modifiers)


def _cost(obj: Any) -> float:
    is_deformed = obj.type == "MESH" and (obj.modifiers or obj.data.shape_keys)
    return 1 + (len(obj.data.vertices) / _VERTICES_PER_BOX + 50 if is_deformed else 0)


def _is_plain_surface(obj: Any) -> bool:
    if obj.type != "MESH" or obj.is_instancer or _may_instance(obj) or not obj.data.polygons:
        return False
    return not any(
        slot.material and closures(slot.material, "Volume") for slot in obj.material_slots
    )
