"""The one image that a world reads a many-faced map from: a grid of faces, each with a border.

The border holds what lies past a face's edges, so that plain bilinear filtering has no seams.
"""

from collections.abc import Iterator
from math import pi
from pathlib import Path
from typing import Any

import numpy as np

from .. import parallel
from ..arrays import Array, peak
from ..export.encoding import HALF_MAX, Encoding
from ..export.sheets import stripes
from ..formats.writer import DEPTHS, ImageWriter
from ..projections import Projection
from ..projections.projection import Triple
from ..resample import Source, border_of
from ..sphere_map import SphereMap

BORDER = 2


def grid(projection: Projection) -> tuple[int, int]:
    """Columns and rows."""
    return {1: (1, 1), 6: (3, 2), 12: (4, 3)}[projection.faces]


def look_up(projection: Projection, x: Any, y: Any, z: Any, size: Any) -> Triple:
    """From a unit direction to the one that an Environment Texture turns into its atlas texel.

    An Image Texture would need no direction, but it draws dashed seams in EEVEE.
    """
    columns, rows = grid(projection)
    face, s, t = projection.to_face(x, y, z)
    row = np.floor(face * (1 / columns) + 0.01)
    inner = size / (size + 2 * BORDER)
    margin = inner * -0.5 + 0.5
    # Cycles folds what depends on the size alone. A whole row of faces is a whole turn of azimuth.
    across, down = -2 * pi / columns, -pi / rows
    azimuth = s * (inner * across) + (face * across + (margin * across + pi))
    elevation = t * (inner * down) + (row * down + (margin * down + pi / 2))
    # The texture normalizes it, and the border keeps it from the poles.
    return np.cos(azimuth), np.sin(azimuth), np.tan(elevation)


def write(environment: SphereMap, stem: Path) -> Path:
    """Write the atlas, or a lat-long as it is, uncompressed: sRGB integers or linear floats."""
    columns, rows = grid(environment.projection)
    border = BORDER if environment.projection.faces > 1 else 0
    height, width = (length + 2 * border for length in environment.shape)
    dtype = _stored_type(environment)
    encoding = Encoding(next(depth for depth in DEPTHS if DEPTHS[depth] == dtype))
    path = stem.with_suffix(".tif" if np.dtype(encoding.dtype).kind == "u" else ".exr")
    with ImageWriter(
        path, (height * rows, width * columns), encoding.dtype, compression="none"
    ) as writer:
        bands = _bands(environment)
        encoded = (stripes({0: band}, 1, environment.colorspace, encoding) for band in bands)
        parallel.pipeline(writer.write, encoded)
    return path


def faces_of(pixels: Array, projection: Projection) -> list[Array]:
    """Views of an atlas's faces, without their borders."""
    columns, rows = grid(projection)
    inner = slice(BORDER, -BORDER) if projection.faces > 1 else slice(None)
    return [
        face[inner, inner] for row in np.vsplit(pixels, rows) for face in np.hsplit(row, columns)
    ]


def _stored_type(environment: SphereMap) -> Any:
    if environment.dtype.kind == "u" and environment.colorspace == "srgb":
        return environment.dtype
    if environment.dtype == np.float16 and environment.colorspace == "linear":
        return np.float16
    needs_float = (
        environment.native_dtype == np.float32 or max(map(peak, environment.faces)) > HALF_MAX / 4
    )
    return np.float32 if needs_float and environment.dtype.kind == "f" else np.float16


def _bands(environment: SphereMap) -> Iterator[Array]:
    """The atlas from the top down, so that no face is copied whole."""
    if environment.projection.faces == 1:
        yield environment.faces[0]
        return
    source = Source(environment.projection, environment.faces)
    columns, rows = grid(environment.projection)
    for row in range(rows):
        parallel.report("Packing", row / rows)
        faces = range(row * columns, (row + 1) * columns)
        borders = [border_of(source, face, BORDER) for face in faces]
        parts = [
            part
            for face, border in zip(faces, borders, strict=True)
            for part in (border.left, source.faces[face], border.right)
        ]
        yield np.hstack([border.top for border in borders])
        for top in range(0, environment.size, 64):
            yield np.hstack([part[top : top + 64] for part in parts])
        yield np.hstack([border.bottom for border in borders])
