"""Lays faces out as the rows of one image, a band at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil

import numpy as np

from .. import parallel, resample
from ..arrays import Array, copy_channels
from ..errors import SkysmithError
from ..layouts import Arrangement, Convention, Layout
from ..orientation import Orientation
from ..projections.edge_centred import edge_centred
from ..sphere_map import SphereMap
from .encoding import Encoding

Encode = Callable[[Array, str], Array]
Layer = tuple[SphereMap, Encode]
Cells = Mapping[int, tuple[int, Orientation]]
"""Each cell's face, and how it lies there."""
Band = list[dict[int, Array]]
"""For each layer, some rows of each cell, as they lie in the file."""
BAND_PIXELS = 2**18
"""For each thread."""
STRIPE_PIXELS = 2**18


def layers(environment: SphereMap, encoding: Encoding) -> list[Layer]:
    """The colour and any alpha."""
    alpha = [(environment.cutout.alpha, encoding.alpha)] if environment.cutout else []
    return [(environment, encoding), *alpha]


def band_rows(sky: SphereMap, faces: int) -> list[slice]:
    pixels = faces * sky.shape[0] * sky.shape[1]
    return resample.bands(sky.size, ceil(pixels / (BAND_PIXELS * parallel.thread_count())))


def band(layers: Sequence[Layer], cells: Cells, rows: slice) -> Band:
    made = (layer.band(dict(cells.values()), rows) for layer, _ in layers)
    return [{cell: faces[face] for cell, (face, _) in cells.items()} for faces in made]


def bands(
    layers: Sequence[Layer], layout: Layout, arrangement: Arrangement, convention: Convention
) -> Iterator[Band]:
    """A whole sheet from top to bottom, with cells numbered by column."""
    if convention.is_edge_centred:
        layers = [
            (sky.convert(edge_centred(sky.projection, sky.shape), sky.size), encode)
            for sky, encode in layers
        ]
    sky, padding = layers[0][0], convention.padding
    for row in range(layout.rows):
        cells = {
            cell % layout.columns: (face, orientation)
            for face, (cell, orientation) in enumerate(arrangement)
            if cell // layout.columns == row
        }
        for rows in [slice(0, sky.size)] if padding else band_rows(sky, len(cells)):
            start, end = ((row + at / sky.size) / layout.rows for at in (rows.start, rows.stop))
            with parallel.step("Writing", start, end):
                parallel.report("Writing", 0)
                made = band(layers, cells, rows)
            yield [_padded(layer, padding) for layer in made] if padding else made
            del made


def encoded(layers: Sequence[Layer], band: Band, columns: int = 1) -> Iterator[Array]:
    """Stripes of a band's colour, with any alpha as a fourth channel."""
    color, *alpha = (
        stripes(cells, columns, layer.colorspace, encode)
        for (layer, encode), cells in zip(layers, band, strict=True)
    )
    return map(_joined, color, *alpha) if alpha else color


def stripes(
    band: dict[int, Array], columns: int, colorspace: str, encode: Encode
) -> Iterator[Array]:
    """A band as full-width stripes in the file's own numbers. Unused cells are black."""
    height, width = next(iter(band.values())).shape[:2]
    # OpenEXR and TIFF compress blocks of up to 32 rows, one on each core.
    block = 32 * parallel.thread_count()
    step = block * ceil(STRIPE_PIXELS / (block * width * columns))
    for top in range(0, height, step):
        parts = {
            column: encode(cell[top : top + step], colorspace) for column, cell in band.items()
        }
        first = next(iter(parts.values()))
        if columns == 1 and first.flags.c_contiguous:
            yield first
            continue
        stripe = np.empty((len(first), width * columns, 3), first.dtype)
        for column in range(columns):
            cell = stripe[:, column * width : (column + 1) * width]
            if column in parts:
                copy_channels(parts[column], (0, 1, 2), cell)
            else:
                cell[:] = 0
        yield stripe


def _joined(color: Array, alpha: Array) -> Array:
    pixels = np.empty((*color.shape[:2], 4), color.dtype)
    copy_channels(color, (0, 1, 2), pixels)
    pixels[..., 3] = alpha[..., 0]
    return pixels


def _padded(cells: dict[int, Array], padding: int) -> dict[int, Array]:
    row = np.hstack([cells[column] for column in sorted(cells)])
    if len(row) <= 2 * padding:
        raise SkysmithError(f"This layout needs faces of more than {2 * padding} pixels.")
    inner = resample.fit(row, (len(row) - 2 * padding, row.shape[1] - 2 * padding))
    padded = np.pad(inner, ((padding, padding), (padding, padding), (0, 0)), "edge")
    return dict(enumerate(np.hsplit(padded, len(cells))))
