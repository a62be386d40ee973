"""OpenEXR's grids, whose outer texels lie on a face's edges and not half a texel inside them."""

from dataclasses import replace
from functools import cache
from typing import Any

from ..arrays import Array
from .projection import Projection, Triple
from .texels import Shape


@cache
def edge_centred(projection: Projection, shape: Shape) -> Projection:
    """The same map, for faces of this shape that reach half a texel further on every side."""
    down, across = (count / max(count - 1, 1) for count in shape)

    def locate(x: Any, y: Any, z: Any) -> Triple:
        face, s, t = projection.to_face(x, y, z)
        return face, (s - 0.5) / across + 0.5, (t - 0.5) / down + 0.5

    def direction(face: Array, s: Array, t: Array) -> Triple:
        return projection.to_sphere(face, (s - 0.5) * across + 0.5, (t - 0.5) * down + 0.5)

    return replace(projection, to_face=locate, to_sphere=direction, sectors=1, is_edge_centred=True)
