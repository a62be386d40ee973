"""Blends the two overlapping circles of a 360-degree camera's frame into one sphere."""

from collections.abc import Sequence
from math import radians, sin
from typing import NamedTuple

import numpy as np

from .. import parallel
from ..arrays import Array, quantize
from ..projections import CUBE, texels
from .lookup import CHUNK

RIM = 0.99
"""The share of a circle's radius that is clear of the black round it."""
WIDEST_BLEND = 6
"""Degrees to each side of the seam. More would show near things twice."""


class Lens(NamedTuple):
    x: float
    y: float
    """The circle's centre, as fractions of the frame's width and height."""
    radius: float
    """As a fraction of the frame's shorter side."""
    turn: float = 0
    """Degrees by which the picture in it is turned clockwise."""
    curve: float = 0
    """The radius goes as sin(curve * angle): 0 is equidistant, 0.5 equisolid, 1 orthographic."""

    def locate(
        self, angle: Array, bearing: Array, fov: float, aspect: float, rim: float = RIM
    ) -> tuple[Array, Array]:
        """The s and t in the frame, for an angle from the axis and one clockwise from the right."""
        curve = max(self.curve, 1e-3)
        reach = np.minimum(np.sin(curve * angle) / sin(curve * radians(fov / 2)), rim) * self.radius
        bearing = bearing + radians(self.turn)
        return (
            self.x + reach / max(aspect, 1) * np.cos(bearing),
            self.y + reach * min(aspect, 1) * np.sin(bearing),
        )


def lenses_of(numbers: Sequence[float] | None) -> tuple[Lens, Lens]:
    """The front lens and the back one. By default they fill a 2:1 frame."""
    numbers = numbers or (0.25, 0.5, 0.5, 0, 0, 0.75, 0.5, 0.5, 0, 0)
    return Lens(*numbers[:5]), Lens(*numbers[5:])


def stitch(
    frame: Array, lenses: Sequence[Lens], fov: float, size: int, aspect: float | None = None
) -> list[Array]:
    """A cube's faces, in the frame's own type. `aspect` is the frame's, if it was stretched."""
    frame, aspect = np.ascontiguousarray(frame), aspect or frame.shape[1] / frame.shape[0]
    blend = radians(np.clip(0.3 * (fov - 180), 0.2, WIDEST_BLEND))
    rim = max(1 - 0.75 / size, RIM) if fov == 180 else RIM  # With no overlap, every ring counts.
    faces, across = np.empty((6, size, size, 3), frame.dtype), texels.centres(size, np.float32)

    def render(band: tuple[int, slice]) -> None:
        x, y, z = CUBE.direction(band[0], across, across[band[1], None])
        colors, total = np.zeros((*x.shape, 3), np.float32), np.zeros((*x.shape, 1), np.float32)
        for lens, side in zip(lenses, (1, -1), strict=True):
            angle = np.arctan2(np.hypot(y, z), side * x)
            seen = angle < np.pi / 2 + blend
            s, t = lens.locate(angle[seen], np.arctan2(-z[seen], -side * y[seen]), fov, aspect, rim)
            # Some cameras' circles run off the frame, and there the other lens takes over.
            room = np.clip(100 * (0.5 - np.maximum(abs(s - 0.5), abs(t - 0.5))), 1e-3, 1)
            weight = np.clip((np.pi / 2 + blend - angle[seen]) / (2 * blend), 1e-6, 1) * room
            colors[seen] += bilinear(frame, s, t) * weight[:, None]
            total[seen] += weight[:, None]
        faces[band] = quantize(colors / total, frame.dtype)

    rows = max(CHUNK // size, 1)
    bands = [(face, slice(top, top + rows)) for face in range(6) for top in range(0, size, rows)]
    parallel.parallel_map("Stitching", render, bands)
    return list(faces)


def bilinear(image: Array, s: Array, t: Array) -> Array:
    """Float32 colours of a flat, contiguous picture. Its edges go on outwards."""
    height, width = image.shape[:2]
    rows, columns = (
        np.clip(part * count - 0.5, 0, count - 1) for part, count in ((t, height), (s, width))
    )
    top, left = rows.astype(np.intp), columns.astype(np.intp)
    down, right = ((part % 1).astype(np.float32)[..., None] for part in (rows, columns))
    flat, step = image.reshape(height * width, -1), left < width - 1
    upper, lower = (
        flat.take(index, axis=0) * (1 - right) + flat.take(index + step, axis=0) * right
        for index in (top * width + left, np.minimum(top + 1, height - 1) * width + left)
    )
    return upper * (1 - down) + lower * down
