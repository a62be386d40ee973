"""Views of a sky, as varied as those of different photographers and painters."""

from functools import lru_cache

import damage
import numpy as np
from numpy.random import Generator

from skysmith import Environment
from skysmith.core import projections
from skysmith.core.arrays import Array
from skysmith.core.formats.color import encode
from skysmith.core.layouts import WHOLE
from skysmith.core.orientation import rotation_matrix
from skysmith.core.projections import texels


@lru_cache(maxsize=1)
def _blurred(sky: Environment) -> Environment:
    return sky.convert("cube", 3).convert("octahedral", 24).convert("cube", 32)


class Camera:
    """Photographs one sky, with its own heading, exposure and tint."""

    def __init__(self, random: Generator, sky: Environment, kind: str) -> None:
        self.random, self.sky, self.has_horizon = random, sky, kind == "sky"
        self.is_blurred = False
        if kind != "chart" and random.uniform() < 0.05:
            self.blur()
        is_square = kind == "chart" or random.uniform() < 0.45
        self.turn = rotation_matrix(
            90 * random.integers(4) if is_square else random.uniform(0, 360)
        )
        self.turn = self.turn * [1, random.choice([1, -1]), 1]
        middle = np.median(sky.sample(random.normal(size=(200, 3)))) + 1e-3
        gain = 0.2 / middle if sky.dtype.kind == "f" and middle > 0.03 and kind == "sky" else 1
        self.gain = (gain * 2 ** random.normal(0, 0.6) * random.uniform(0.85, 1.15, 3)).astype("f4")
        # A large photograph's fine detail reaches a thumbnail as noise.
        self.grain = random.choice([0, 0, 0, 0.1, 0.25, 0.5]) * self.has_horizon
        # Cartoons have few tones.
        self.step = np.uint8(random.choice([1, 24], p=(0.96, 0.04)))
        self.floor = random.choice([-2, -0.9, 0], p=(0.87, 0.07, 0.06)) if self.has_horizon else -2
        self.plain = damage.filler(random) // random.choice([1, 3])
        if self.has_horizon and self.chance(0.1):  # Other planets' skies are not blue.
            self.gain *= random.uniform(0.3, 1.5, 3).astype("f4")
        self.night = random.uniform(0.05, 0.3) if self.has_horizon and self.chance(0.05) else 1
        self.is_hall = self.has_horizon and self.chance(0.07)
        self.hall = random.choice([-1, 1], 2), random.normal(0, 0.03, 2), random.uniform(0.7, 1.2)

    def blur(self) -> None:
        """As in an irradiance map, or a rough mip."""
        if not self.is_blurred:
            self.sky, self.is_blurred = _blurred(self.sky), True

    def see(self, x: Array, y: Array, z: Array, tilt: float = 0) -> Array:
        matrix = self.turn @ rotation_matrix(0, *self.random.normal(0, tilt, 2))
        rays = np.stack(np.broadcast_arrays(x, y, z), axis=-1).astype("f4") @ matrix.T.astype("f4")
        light = self.sky.sample(self._in_a_hall(rays) if self.is_hall else rays) * self.gain
        light *= 1 + (self.night - 1) * np.clip(10 * rays[..., 2:], 0, 1)
        if self.grain and not self.is_blurred:
            busy = np.minimum(
                8 * abs(light - np.roll(light, 1, axis=-2))[..., 1:2], light[..., 1:2]
            )
            light += self.grain * 2 * busy * self.random.standard_normal(busy.shape, "f4")
        pixels = encode(light, "linear", np.uint8) // self.step * self.step
        pixels[rays[..., 2] < self.floor] = self.plain
        return pixels

    def _in_a_hall(self, rays: Array) -> Array:
        """From near its middle, a hall or a street looks much the same both ways."""
        quadrant, off_centre, end_wall = self.hall
        folded = rays / np.linalg.norm(rays, axis=-1, keepdims=True)
        is_end = folded[..., :1] > end_wall
        folded[..., :2] = abs(folded[..., :2] + off_centre) * quadrant * np.where(is_end, -1, 1)
        return folded

    def faces(self, projection: projections.Projection, size: int, tilt: float = 0) -> Array:
        across = texels.centres(size, np.float32)
        face = np.arange(projection.faces)[:, None, None]
        return self.see(*projection.direction(face, across, across[:, None]), tilt)

    def panorama(self, t: Array, width: int, left: float = 0, right: float = 1) -> Array:
        s = left + (right - left) * texels.centres(width)
        rays = projections.LATLONG.direction(0, s.astype("f4"), t[:, None].astype("f4"))
        return self.see(*rays, tilt=self.random.choice([0, 0, 0, 2]) * self.has_horizon)

    def latlong(self, height: int, aspect: float = 2, span: tuple = WHOLE) -> Array:
        t = span[1] + (span[3] - span[1]) * texels.centres(height)
        return self.panorama(t, round(height * aspect), span[0], span[2])

    def chance(self, share: float) -> bool:
        return self.random.uniform() < share
