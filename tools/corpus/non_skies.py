"""Examples that might be mistaken for skies."""

from math import pi

import damage
import numpy as np
from examples import Example
from numpy.random import Generator

from skysmith.core.arrays import Array
from skysmith.core.projections import texels


def of_other(random: Generator, pixels: Array, earlier: list[Array]) -> Example:
    """As it is, cut to a sky's shape, or among others on a sheet or in numbered files."""
    style, (height, width) = random.uniform(), pixels.shape[:2]
    if style < 0.3:
        aspect = random.choice([2, 2, 2, 2, 1, 4 / 3, 1.5, 16 / 9, 4, 6, 0.75, 1 / 6])
        rows, columns = min(height, round(width / aspect)), min(width, round(height * aspect))
        top, left = random.integers(height - rows + 1), random.integers(width - columns + 1)
        is_cut = random.integers(3)
        cut = pixels[top : top + rows, left : left + columns]
        return Example("", [cut if is_cut else damage.stretched(pixels, rows, columns)], None)
    if style < 0.36:  # A thing in front of a gradient.
        ends, t = random.integers(256, size=(2, 3)), texels.centres(256)[:, None, None]
        scene = (
            (ends[0] + (ends[1] - ends[0]) * t)
            .astype(np.uint8)
            .repeat(random.choice([256, 340, 512]), axis=1)
        )
        thing = damage.stretched(pixels, *random.integers(80, 200, 2))
        view = scene[random.integers(10, 50) :, (scene.shape[1] - thing.shape[1]) // 2 :]
        is_drawn = abs(thing.astype(int) - thing[0, 0]).sum(axis=-1) > 30
        view[: len(thing), : thing.shape[1]][is_drawn] = thing[is_drawn]
        return Example("", [scene], None)
    if style < 0.39:
        return Example(
            "", [_ball(random, pixels, damage.filler(random), random.choice([0.1, 0.3]))], None
        )
    if style < 0.42:  # Mirrored, to make it tile or as an ornament.
        quarter = damage.stretched(pixels, 128, 128)
        return Example("", [np.pad(quarter, ((0, 128), (0, 128), (0, 0)), "symmetric")], None)
    if style > 0.91 and len(earlier) >= 12:
        kin = (
            earlier[-12:]
            if random.integers(3)
            else [np.roll(pixels, n * height // 40, axis=0) for n in range(12)]
        )
        if random.integers(4) == 0:  # The moon's phases, or a folder of materials.
            color, margin = damage.filler(random), random.choice([0, 0.1, 0.5])
            kin = [_ball(random, one, color, margin) for one in kin]
        cells = [damage.stretched(one, 128, 128) for one in kin]
        columns, rows = random.choice(
            [(6, 1), (1, 6), (3, 2), (4, 3), (2, 1), (4, 2), *[(0, 0)] * 3]
        )
        if not rows:
            return Example("", cells[:6], None)
        return Example(
            "", [np.vstack([np.hstack(cells[n * columns :][:columns]) for n in range(rows)])], None
        )
    return Example("", [pixels], None)


def _ball(random: Generator, texture: Array, color: Array, margin: float) -> Array:
    """A planet, or a material's preview: a lit ball that reflects nothing."""
    x, y = np.meshgrid(*[2 * texels.centres(256) - 1] * 2)
    z = np.sqrt(np.maximum(1 - x * x - y * y, 0))
    s, t = 0.5 + np.arctan2(x, z) / pi, 0.5 + np.arcsin(y) / pi
    paint = damage.stretched(texture, 257, 257)[(t * 256).astype(int), (s * 256).astype(int)]
    lit = np.clip(0.3 + 0.7 * z + random.normal(0, 0.4) * x - 0.4 * y, 0.1, 1)
    pixels = np.where(z[..., None] > 0, paint * lit[..., None], color).astype(np.uint8)
    return damage.framed(random, pixels, color, margin)[0]
