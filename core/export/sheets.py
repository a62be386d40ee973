"""Lays faces out as the rows of one image, a band at a time."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np

from .. import parallel
from ..arrays import Array, quantize
from ..errors import SkysmithError
from ..layouts import Arrangement, Convention, Layout
from ..orientation import Orientation
from ..resample import Source, fit, sample
from ..sphere_map import SphereMap
from .encoding import Encoding

Encode = Callable[[Array, str], Array]
BAND_BYTES = 80 * 2**20
STRIPE_PIXELS = 2**19


def layers(environment: SphereMap, encoding: Encoding) -> list[tuple[SphereMap, Encode]]:
    """The colour and any alpha. Two are made whole first, so that they come in like bands."""
    if not environment.cutout:
        return [(environment, encoding)]
    color, alpha = (
        SphereMap(one.projection, one.faces, one.colorspace)
        for one in (environment, environment.cutout.alpha)
    )
    return [(color, encoding), (alpha, encoding.alpha)]


def bands(
    environment: SphereMap, layout: Layout, arrangement: Arrangement, convention: Convention
) -> Iterator[dict[int, Array]]:
    """Each band's pixels as they are stored, by column."""
    environment = _edge_centred(environment) if convention.is_edge_centred else environment
    for row in range(layout.rows):
        parallel.report("Writing", row / layout.rows)
        places = {
            face: place
            for face, place in enumerate(arrangement)
            if place.cell // layout.columns == row
        }
        can_split = not convention.padding and all(
            orientation == Orientation() for _, orientation in places.values()
        )
        count = _band_count(environment, len(places)) if can_split else 1
        for faces in environment.in_bands(list(places), count):
            stored = {
                cell % layout.columns: orientation.apply(faces.pop(face))
                for face, (cell, orientation) in places.items()
            }
            yield _padded(stored, convention.padding) if convention.padding else stored
            del stored


def stripes(
    band: dict[int, Array], columns: int, colorspace: str, encode: Encode
) -> Iterator[Array]:
    """A band as full-width stripes in the file's own numbers. Unused cells are black."""
    height, width = next(iter(band.values())).shape[:2]
    step = 64 * ceil(STRIPE_PIXELS / (64 * width * columns))
    for top in range(0, height, step):
        parts = {
            column: encode(cell[top : top + step], colorspace) for column, cell in band.items()
        }
        first = next(iter(parts.values()))
        if columns == 1:
            yield first
            continue
        stripe = np.zeros((len(first), width * columns, 3), first.dtype)
        for column, part in parts.items():
            stripe[:, column * width : (column + 1) * width] = part
        yield stripe


def _band_count(environment: SphereMap, faces: int) -> int:
    height, width = environment.shape
    # Bands across a pole lose most of the symmetry that makes resampling fast; a lat-long's do not.
    limit = BAND_BYTES // 4 if environment.projection.sectors > 1 else BAND_BYTES
    return ceil(faces * height * width * 3 * environment.dtype.itemsize / limit)


def _edge_centred(environment: SphereMap) -> SphereMap:
    projection, (height, width) = environment.projection, environment.shape
    s, t = (np.linspace(0, 1, count, dtype=np.float32) for count in (width, height))
    source = Source(projection, environment.faces)

    def resampled(band: tuple[int, Array]) -> Array:
        directions = np.stack(projection.direction(band[0], s, band[1][:, None]), axis=-1)
        colors = sample(source, directions.reshape(-1, 3)).reshape(directions.shape)
        return quantize(colors, environment.dtype)

    rows = np.array_split(t, ceil(height * width / STRIPE_PIXELS))
    faces = (
        np.vstack(parallel.parallel_map("Resampling", resampled, [(face, part) for part in rows]))
        for face in range(projection.faces)
    )
    return SphereMap(projection, faces, environment.colorspace)


def _padded(cells: dict[int, Array], padding: int) -> dict[int, Array]:
    row = np.hstack([cells[column] for column in sorted(cells)])
    if len(row) <= 2 * padding:
        raise SkysmithError(f"This layout needs faces of more than {2 * padding} pixels.")
    inner = fit(row, (len(row) - 2 * padding, row.shape[1] - 2 * padding))
    padded = np.pad(inner, ((padding, padding), (padding, padding), (0, 0)), "edge")
    return dict(enumerate(np.hsplit(padded, len(cells))))
