"""Arrays of axis-aligned boxes, each (low corner, high corner)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]
_ENDS = (np.minimum, np.maximum)


def of_meshes(meshes: list[Any]) -> Boxes:
    """One with no vertices gets a box of no size."""
    rows = {mesh: row for row, mesh in enumerate(dict.fromkeys(meshes))}
    vertices = [mesh.vertices for mesh in rows]
    starts = np.cumsum([0, *(3 * max(len(one), 1) for one in vertices)]).tolist()
    points = np.zeros(starts[-1], np.float32)
    for one, start, end in zip(vertices, starts, starts[1:], strict=False):
        if one:
            one.foreach_get("co", points[start:end])
    firsts = np.array(starts[:-1], int) // 3
    ends = [[end.reduceat(points[axis::3], firsts) for axis in range(3)] for end in _ENDS]
    return np.array(ends, float).transpose(2, 0, 1)[[rows[mesh] for mesh in meshes]]


def of_triangles(mesh: Any, place: Any) -> Boxes:
    transform = np.array(place)
    points = np.empty((len(mesh.vertices), 3), np.float32)
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.vertices.foreach_get("co", points.ravel())
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    a, b, c = (points @ transform[:3, :3].T + transform[:3, 3])[triangles.T]
    return np.stack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)], axis=1)


def transformed(boxes: Boxes, matrices: Boxes) -> Boxes:
    turns = matrices[..., :3]
    centres = np.einsum("nij,nj->ni", turns, boxes.mean(axis=1)) + matrices[..., 3]
    halves = np.einsum("nij,nj->ni", np.abs(turns), (boxes[:, 1] - boxes[:, 0]) / 2)
    return np.stack([centres - halves, centres + halves], axis=1)


def around(points: Boxes) -> Boxes:
    flat = points.reshape(-1, 3)
    return np.stack([flat.min(axis=0), flat.max(axis=0)])


def hull(boxes: Boxes) -> Boxes:
    """One box for many, or none for none."""
    return around(boxes)[None] if len(boxes) else boxes


def spans(boxes: Boxes, box: Boxes) -> Boxes:
    """The greatest distance from a point in `box` to one in each of `boxes`."""
    return np.linalg.norm(np.maximum(boxes[:, 1] - box[0], box[1] - boxes[:, 0]), axis=1)


def overlaps(boxes: Boxes, box: Boxes) -> NDArray[np.bool_]:
    """Which of `boxes` reach into `box`. Ground that only touches the level does not."""
    rounding = 1e-6 * np.abs(box).max(axis=0)
    reaches = (boxes[:, 1] > box[0] + rounding) & (boxes[:, 0] < box[1] - rounding)
    return np.asarray(reaches.all(axis=1))
