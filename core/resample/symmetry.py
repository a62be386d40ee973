"""The turns and reflections of the sphere that carry a map's texel grid onto itself.

Where source and target share one, the look-ups of one tile serve its image too: only the strides of
the pixels change. A view is a face, or one of the sectors that its projection declares.
"""

from functools import cache
from math import gcd
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..orientation import ORIENTATIONS, Orientation
from ..projections import Projection
from ..projections.texels import Shape

# Those that keep the Z axis upright or turn it over. The identity is first.
MATRICES = np.array(
    [
        np.diag([x, y, z])[order]
        for order in ([0, 1, 2], [1, 0, 2])
        for x in (1, -1)
        for y in (1, -1)
        for z in (1, -1)
    ],
    np.float32,
)
LEFT_RIGHT, FRONT_BACK = 2, 4


class Move(NamedTuple):
    """A view's image is another view, which `orientation` brings into line with it."""

    view: int
    orientation: Orientation


def sector_count(projection: Projection, shape: Shape) -> int:
    return gcd(projection.sectors, shape[1])


def split(face: Array, sectors: int) -> list[Array]:
    return np.split(face, sectors, axis=1)


def moves(projection: Projection, shape: Shape) -> dict[int, list[Move]]:
    """Each view's move, for each index into MATRICES that is a symmetry of this grid."""
    sectors = sector_count(projection, shape)
    return _probe(projection, sectors, is_square=shape[0] * sectors == shape[1])


def mirror_moves(projection: Projection, shape: Shape) -> list[Move]:
    """Each face's move when the sky is mirrored. A ball, seen from the side, swaps its ends."""
    found = _probe(projection, 1, is_square=shape[0] == shape[1])
    return found.get(LEFT_RIGHT) or found[FRONT_BACK]


@cache
def _probe(projection: Projection, sectors: int, is_square: bool) -> dict[int, list[Move]]:
    # A grid of points that every turn keeps, and that lies inside a disc.
    s, t = np.meshgrid(*[[0.17, 0.41, 0.59, 0.83]] * 2)
    orientations = [
        orientation for orientation in ORIENTATIONS if is_square or orientation.quarters % 2 == 0
    ]
    turned = np.array(
        [(orientation.apply(s), orientation.apply(t)) for orientation in orientations]
    )
    face, sector = np.divmod(np.arange(projection.faces * sectors)[:, None, None, None], sectors)
    points = np.stack(projection.direction(face, (sector + turned[:, 0]) / sectors, turned[:, 1]))
    views = np.moveaxis(points, 0, -1).reshape(len(face) * len(orientations), -1, 3)
    found = {}
    for index, matrix in enumerate(MATRICES):
        images = (views[:: len(orientations)] @ matrix.T).reshape(len(face), -1)
        likeness = images @ views.reshape(len(views), -1).T / s.size
        if (likeness.max(axis=1) > 1 - 1e-9).all():
            matches = (divmod(int(best), len(orientations)) for best in likeness.argmax(axis=1))
            found[index] = [Move(view, orientations[orientation]) for view, orientation in matches]
    return found
