"""Curves that bring light of any strength within white, for files of integers."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import Array

Curve = Callable[[Array], Array]
"""From linear light to linear light, which is cut off above 1."""


def reinhard(light: Array) -> Array:
    return light / (1 + abs(light))


def aces(light: Array) -> Array:
    """Narkowicz's fit to the ACES curve, at the original's exposure."""
    x = np.maximum(light, 0) * np.float32(0.6)
    return np.minimum(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 1)


def neutral(light: Array) -> Array:
    """Khronos PBR Neutral, which keeps hues, and fades only highlights towards white."""
    lowest = np.minimum(light.min(axis=-1, keepdims=True), 0.08)
    light, knee = light - (lowest - 6.25 * lowest**2), 0.76
    brightest = np.maximum(light.max(axis=-1, keepdims=True), knee)
    shown = 1 - (1 - knee) ** 2 / (brightest + 1 - 2 * knee)
    color = 1 / (0.15 * (brightest - shown) + 1)
    return light * (shown / brightest * color) + shown * (1 - color)


CURVES: dict[str, Curve | None] = {
    "clip": None,
    "neutral": neutral,
    "aces": aces,
    "reinhard": reinhard,
}
LOWEST_STOP, HIGHEST_STOP, LUT_SIZE = -10, 7, 65


def lattice() -> Array:
    """The colours, evenly spaced in stops, whose results make a `Look`'s table."""
    stops = np.linspace(LOWEST_STOP, HIGHEST_STOP, LUT_SIZE)
    steps = (2**stops - 2**LOWEST_STOP).astype(np.float32)
    return np.stack(np.meshgrid(steps, steps, steps, indexing="ij"), axis=-1)


@dataclass(frozen=True, eq=False)
class Look:
    """A scene's exposure and view transform, in a form that needs no Blender."""

    gain: float
    table: Array | None = None

    def __call__(self, light: Array) -> Array:
        light = light * np.float32(self.gain)
        if self.table is None:
            return light
        stops = np.log2(np.maximum(light, 0) + np.float32(2**LOWEST_STOP)) - LOWEST_STOP
        place = (stops * ((LUT_SIZE - 1) / (HIGHEST_STOP - LOWEST_STOP))).clip(0, LUT_SIZE - 1.001)
        below, strides = place.astype(np.int32), np.array([LUT_SIZE**2, LUT_SIZE, 1], np.int32)
        above = np.moveaxis(place - below.astype(np.float32), -1, 0)[..., None]
        first, shares, table = below @ strides, (1 - above, above), self.table.reshape(-1, 3)
        result = np.zeros_like(light)
        for red, green, blue in product((0, 1), repeat=3):
            corner = table.take(first + strides @ (red, green, blue), axis=0)
            result += corner * (shares[red][0] * shares[green][1] * shares[blue][2])
        return np.minimum(result, 1)
