"""Blends the two overlapping circles of a 360-degree camera's frame into one sphere."""

from collections.abc import Sequence
from itertools import product
from math import cos, radians, sin
from typing import NamedTuple

import numpy as np

from .. import parallel
from ..arrays import Array, copy_channels, quantize
from ..projections import CUBE, Projection, texels
from .lookup import Lookup
from .plan import TILE
from .source import Source, addressable

RIM = 0.99
"""The share of a circle's radius that is clear of the black round it."""
WIDEST_BLEND = 6
"""Degrees to each side of the seam. More would show near things twice."""
FLAT = Projection(
    "flat", "Flat", lambda x, y, z: (0, y / x, z / x), lambda _, s, t: (1, s, t), is_disc=True
)
"""Any picture, as the plane x = 1. As with a disc, nothing lies beyond its edges."""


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
        return self.place(angle, np.cos(bearing), np.sin(bearing), fov, aspect, rim)

    def place(
        self, angle: Array, right: Array, down: Array, fov: float, aspect: float, rim: float
    ) -> tuple[Array, Array]:
        """Like `locate`, with the bearing as a unit vector."""
        curve, cosine, sine = (
            max(self.curve, 1e-3),
            cos(radians(self.turn)),
            sin(radians(self.turn)),
        )
        reach = np.minimum(np.sin(curve * angle) / sin(curve * radians(fov / 2)), rim) * self.radius
        return (
            self.x + reach / max(aspect, 1) * (cosine * right - sine * down),
            self.y + reach * min(aspect, 1) * (sine * right + cosine * down),
        )


def lenses_of(numbers: Sequence[float] | None) -> tuple[Lens, Lens]:
    """The front lens and the back one. By default they fill a 2:1 frame."""
    numbers = numbers or (0.25, 0.5, 0.5, 0, 0, 0.75, 0.5, 0.5, 0, 0)
    return Lens(*numbers[:5]), Lens(*numbers[5:])


def stitch(
    frame: Array, lenses: Sequence[Lens], fov: float, size: int, aspect: float | None = None
) -> list[Array]:
    """A cube's faces, in the frame's own type. `aspect` is the frame's, if it was stretched."""
    aspect = aspect or frame.shape[1] / frame.shape[0]
    blend = radians(np.clip(0.3 * (fov - 180), 0.2, WIDEST_BLEND))
    rim = max(1 - 0.75 / size, RIM) if fov == 180 else RIM  # With no overlap, every ring counts.
    faces, across = np.empty((6, size, size, 3), frame.dtype), texels.centres(size, np.float32)
    source = Source(FLAT, [addressable(frame)])

    def seen_by(lens: Lens, ahead: Array, right: Array, down: Array) -> tuple[Array, Array]:
        """Colours, and the lens's weight in them."""
        aside = np.sqrt(right * right + down * down) + 1e-12
        angle = np.arctan2(aside, ahead)
        s, t = lens.place(angle, right / aside, down / aside, fov, aspect, rim)
        # Some cameras' circles run off the frame, and there the other lens takes over.
        room = np.clip(100 * (0.5 - np.maximum(abs(s - 0.5), abs(t - 0.5))), 1e-3, 1)
        weight = np.clip((np.pi / 2 + blend - angle) / (2 * blend), 1e-6, 1) * room
        is_seen = angle < np.pi / 2 + blend
        (colors,) = Lookup(source.grid, np.ones_like(s), s, t, is_seen).read(source)
        return colors, weight * is_seen

    def render(tile: tuple[int, slice, slice]) -> None:
        x, y, z = (
            a.ravel() for a in CUBE.direction(tile[0], across[tile[2]], across[tile[1], None])
        )
        (colors, weight), *others = (
            seen_by(lens, side * x, -side * y, -z)
            for lens, side in zip(lenses, (1, -1), strict=True)
            if (side * x).max() > -sin(blend) - 1e-6
        )
        for other, other_weight in others:
            share = (other_weight / (weight + other_weight)).astype(np.float32)[:, None]
            colors = quantize(colors * (1 - share) + other * share, frame.dtype)
        copy_channels(colors.reshape(*faces[tile].shape[:2], 4), (0, 1, 2), faces[tile])

    cuts = [slice(start, start + TILE) for start in range(0, size, TILE)]
    parallel.parallel_map("Stitching", render, list(product(range(6), cuts, cuts)))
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
