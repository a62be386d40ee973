"""Arrays of axis-aligned boxes, each (low corner, high corner)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]


def of_triangles(obj: Any) -> Boxes:
    mesh, transform = obj.data, np.array(obj.matrix_world)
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
