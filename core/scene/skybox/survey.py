"""Measures the scenery against the level and the cameras, over the whole animation.

Everything is in the sky scene's space. A box is (low corner, high corner).
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from . import cameras, layers, rig, shaders
from .findings import Findings, Range
from .properties import assign
from .rig import Skybox
from .twins import source_of

Boxes = NDArray[np.float64]

# Frames are visited coarse to fine, so that stopping early still covers the whole animation.
_SECONDS_PER_WALK = 0.15
_FEWEST_FRAMES = 4


@dataclass
class _Path:
    """Where a camera goes, and the cosine of the widest angle off its axis that it sees."""

    positions: list[Any] = field(default_factory=list)
    cosine: float = 1.0


@dataclass
class _Group:
    """The placed boxes of the level, or of the scenery."""

    matrices: list[Any] = field(default_factory=list)
    corners: list[Any] = field(default_factory=list)
    materials: set[Any] = field(default_factory=set)
    _known: dict[tuple[int, int], Any] = field(default_factory=dict)

    def add(self, item: Any, matrix: Any) -> None:
        key = (item.original.as_pointer(), item.data.as_pointer())
        if key not in self._known:
            box = item.bound_box
            self._known[key] = (box[0][:], box[6][:])
            self.materials.update(slot.material for slot in item.material_slots)
        self.corners.append(self._known[key])
        self.matrices.append([*matrix[0], *matrix[1], *matrix[2]])

    def boxes(self) -> Boxes:
        matrices = np.array(self.matrices).reshape(-1, 3, 4)
        low, high = np.array(self.corners).reshape(-1, 2, 3).transpose(1, 0, 2)
        centres = np.einsum("nij,nj->ni", matrices[..., :3], (low + high) / 2) + matrices[..., 3]
        halves = np.einsum("nij,nj->ni", np.abs(matrices[..., :3]), (high - low) / 2)
        boxes = np.stack([centres - halves, centres + halves], axis=1)
        # An object with no geometry of its own, such as one that only scatters instances.
        boxes[(low == high).all(axis=1)] = np.nan
        return boxes


def survey(skybox: Skybox) -> Findings:
    layer = skybox.layer(rig.RENDER)
    if layer.depsgraph is None:
        # The one way to get a graph that writes nothing back, so that unkeyed edits survive.
        skybox.sky.statistics(layer)
    graph, findings = layer.depsgraph, Findings()
    _go_to(skybox, graph, skybox.scene.frame_current)
    moving = _what_moves(skybox, graph)
    paths = {camera: _Path() for camera in cameras.pairs(skybox)}
    for _ in _walk(skybox, graph, is_animated=bool(moving)):
        _trace_cameras(skybox, graph, paths)
    findings.paths = {camera: _around(np.array(path.positions)) for camera, path in paths.items()}
    shapes_move = any(item.type in layers.DRAWN or item.instance_collection for item in moving)
    for _ in _walk(skybox, graph, is_animated=shapes_move):
        _measure(skybox, graph, paths, findings)
    return findings


def _go_to(skybox: Skybox, graph: Any, frame: int) -> None:
    assign(skybox.sky, frame_current=frame)
    graph.update()


def _what_moves(skybox: Skybox, graph: Any) -> set[Any]:
    """The objects that depend on time, by keys, drivers, nodes or physics alike."""
    with _updated_objects() as moving:
        _go_to(skybox, graph, skybox.scene.frame_current + 1)
    return moving


@contextmanager
def _updated_objects() -> Iterator[set[Any]]:
    updated: set[Any] = set()

    def note(_scene: Any, graph: Any) -> None:
        changed = (change.id for change in graph.updates)
        updated.update(data.original for data in changed if data.id_type == "OBJECT")

    bpy.app.handlers.depsgraph_update_post.append(note)
    try:
        yield updated
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)


def _walk(skybox: Skybox, graph: Any, is_animated: bool) -> Iterator[None]:
    """Evaluate as many frames as time allows, and the current one last."""
    scene, deadline = skybox.scene, time.monotonic() + _SECONDS_PER_WALK
    frames = _coarse_to_fine(scene.frame_start, scene.frame_end) if is_animated else iter(())
    for count, frame in enumerate(frames):
        if count >= _FEWEST_FRAMES and time.monotonic() > deadline:
            break
        _go_to(skybox, graph, frame)
        yield
    _go_to(skybox, graph, scene.frame_current)
    yield


def _coarse_to_fine(first: int, last: int) -> Iterator[int]:
    yield from (first, last)
    step = 1 << (last - first).bit_length()
    while step > 1:
        yield from range(first + step // 2, last, step)
        step //= 2


def _trace_cameras(skybox: Skybox, graph: Any, paths: dict[Any, _Path]) -> None:
    for camera, twin in cameras.pairs(skybox).items():
        evaluated, path = twin.evaluated_get(graph), paths[camera]
        path.positions.append(evaluated.matrix_world.translation[:])
        corners = evaluated.data.view_frame(scene=skybox.scene)
        path.cosine = min(path.cosine, *(abs(corner.z) / corner.length for corner in corners))


def _measure(skybox: Skybox, graph: Any, paths: dict[Any, _Path], findings: Findings) -> None:
    scenery, level = _gather(skybox, graph)
    findings.scenery_materials |= {material.original for material in scenery.materials if material}
    findings.level_materials |= {material.original for material in level.materials if material}
    boxes, level_boxes = scenery.boxes(), _valid(level.boxes())
    if not len(_valid(boxes)):
        return
    findings.extent = max(findings.extent, _extent(skybox, graph, _valid(boxes)))
    if not paths:
        return
    # Every line of sight from a camera to the level lies inside this.
    sight = _around(np.concatenate([level_boxes, list(findings.paths.values())]))
    boxes = _valid(_split_near(skybox, graph, boxes, sight))
    if len(level_boxes):
        below = np.array([[*sight[0, :2], boxes[:, 0, 2].min() - 1], sight[1]])
        findings.in_front |= bool(_overlaps(boxes, sight).any())
        findings.underneath |= bool(_overlaps(boxes, below).any())
    _widen_ranges(findings, paths, boxes)


def _widen_ranges(findings: Findings, paths: dict[Any, _Path], boxes: Boxes) -> None:
    for camera, box in findings.paths.items():
        gaps = np.maximum(np.maximum(boxes[:, 0] - box[1], box[0] - boxes[:, 1]), 0)
        spans = np.maximum(boxes[:, 1] - box[0], box[1] - boxes[:, 0])
        # Clip planes are flat, so they cut nearer things at the edge of the frame.
        near = float(np.linalg.norm(gaps, axis=1).min()) * paths[camera].cosine
        far = float(np.linalg.norm(spans, axis=1).max())
        known = findings.ranges.get(camera, Range(near, far))
        findings.ranges[camera] = Range(min(near, known.near), max(far, known.far))


def _drawn(skybox: Skybox, graph: Any) -> Iterator[tuple[bool, Any, Any]]:
    """(is it scenery, object, matrix) for all that is drawn. Each is valid until the next."""
    miniature, level = (skybox.part(role) for role in (rig.MINIATURE, rig.LEVEL_COPY))
    for instance in graph.object_instances:
        item = instance.object
        if instance.is_instance and item.type in layers.DRAWN:
            yield instance.parent.original == miniature, item, instance.matrix_world
    # The graph leaves out what only renders show.
    for instancer in (miniature, level):
        placement = instancer.evaluated_get(graph).matrix_world
        for item, matrix in _render_only(rig.members_of(instancer).objects, placement):
            yield instancer == miniature, item, matrix


def _render_only(objects: Any, placement: Any, hidden: bool = False) -> Iterator[tuple[Any, Any]]:
    for item in objects:
        if (hidden or item.hide_viewport) and not item.hide_render:
            matrix = placement @ _unevaluated_matrix(item)
            if collection := layers.instanced_by(item):
                inside = matrix @ Matrix.Translation(-collection.instance_offset)
                yield from _render_only(layers.instanced_objects(collection), inside, True)
            elif item.type in layers.DRAWN:
                yield item, matrix


def _unevaluated_matrix(item: Any) -> Any:
    item = (rig.is_ours(item) and source_of(item)) or item
    if item.parent is None:
        return item.matrix_basis
    return _unevaluated_matrix(item.parent) @ item.matrix_parent_inverse @ item.matrix_basis


def _gather(skybox: Skybox, graph: Any) -> tuple[_Group, _Group]:
    scenery, level = _Group(), _Group()
    for is_scenery, item, matrix in _drawn(skybox, graph):
        (scenery if is_scenery else level).add(item, matrix)
    return scenery, level


def _split_near(skybox: Skybox, graph: Any, boxes: Boxes, sight: Boxes) -> Boxes:
    """Box meshes that reach into `sight` by triangle: a ring of hills surrounds it, no more."""
    near = _overlaps(boxes, sight)
    if not near.any():
        return boxes
    pieces = [boxes]
    scenery = ((item, matrix) for is_scenery, item, matrix in _drawn(skybox, graph) if is_scenery)
    for index, (item, matrix) in enumerate(scenery):
        if near[index] and _is_surface(item):
            pieces.append(_triangle_boxes(item.data, matrix))
            boxes[index] = np.nan
            if _overlaps(pieces[-1], sight).any():
                break
    return np.concatenate(pieces)


def _is_surface(item: Any) -> bool:
    is_fog = any(shaders.has_volume(slot.material) for slot in item.material_slots)
    return item.type == "MESH" and len(item.data.polygons) > 0 and not is_fog


def _triangle_boxes(mesh: Any, matrix: Any) -> Boxes:
    points = np.empty((len(mesh.vertices), 3), np.float32)
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.vertices.foreach_get("co", points.ravel())
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    transform = np.array(matrix)
    a, b, c = (points @ transform[:3, :3].T + transform[:3, 3])[triangles.T]
    return np.stack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)], axis=1)


def _extent(skybox: Skybox, graph: Any, boxes: Boxes) -> float:
    """How far the corners of the scenery's bounds, origin included, lie from the origin."""
    origin = np.array(skybox.part(rig.LEVEL_COPY).evaluated_get(graph).matrix_world.translation)
    bounds = _around(np.concatenate([boxes.reshape(-1, 3), [origin]]))
    return float(np.linalg.norm(bounds - origin, axis=1).max())


def _around(points: Boxes) -> Boxes:
    flat = points.reshape(-1, 3)
    return np.stack([flat.min(axis=0), flat.max(axis=0)])


def _valid(boxes: Boxes) -> Boxes:
    return boxes[np.isfinite(boxes).all(axis=(1, 2))]


def _overlaps(boxes: Boxes, box: Boxes) -> NDArray[np.bool_]:
    """Which of `boxes` reach into `box`. Ground that only touches the level does not."""
    rounding = 1e-6 * np.abs(box).max(axis=0)
    reaches = (boxes[:, 1] > box[0] + rounding) & (boxes[:, 0] < box[1] - rounding)
    return np.asarray(reaches.all(axis=1))
