"""Skies of our own, of the kinds that the packages have too few of."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from skysmith import PROJECTIONS, Environment
from skysmith.core.arrays import Array
from skysmith.core.formats.color import to_linear
from skysmith.core.projections import texels


def _rays(size: int = 320) -> Array:
    return texels.directions(PROJECTIONS["cube"], (size, size)).astype(np.float32)


def _noise(random: Generator, points: Array, roughness: float) -> Array:
    total = np.zeros(points.shape[:-1], np.float32)
    pitches = np.geomspace(1.5, random.choice([50, 150]), 40)
    amplitudes = pitches ** (roughness - 1.4)
    for pitch, amplitude in zip(pitches, amplitudes / np.linalg.norm(amplitudes), strict=True):
        axis = random.normal(size=3) * pitch / 1.6
        total += amplitude * np.sin(
            points @ axis.astype(np.float32) + np.float32(random.uniform(0, 7))
        )
    return total[..., None]


def _air(random: Generator, rays: Array) -> Array:
    """A clear sky that pales towards the horizon, with a sun."""
    zenith = np.array([0.15, 0.35, 0.8]) * random.uniform(0.5, 1.3, 3)
    haze = np.exp(-abs(rays[..., 2:]) * random.uniform(2, 9)) * random.uniform(0, 1)
    sun = np.r_[random.normal(size=2), random.uniform(0, 1)]
    glow = np.exp((rays @ (sun / np.linalg.norm(sun)) - 1) * random.choice([8, 60, 900]))
    return (
        zenith
        + haze * (random.uniform(0.6, 1, 3) - zenith)
        + glow[..., None] * random.uniform(0, 2)
    )


def gradient(random: Generator) -> Environment:
    """No clouds and no scenery: a plain or mirrored ground, or a studio's soft lights."""
    rays, style = _rays(128), random.integers(4)
    light = _air(random, rays)
    if style == 1:
        light = np.where(
            rays[..., 2:] > 0, light, random.uniform(0, 0.3) * random.uniform(0.7, 1, 3)
        )
    elif style == 2:
        light = random.uniform(0, 0.5, 3) + rays[..., 2:] * random.uniform(
            0, 0.2
        ) * random.integers(2)
    elif style == 3:
        lamps = random.normal(size=(3, 4)) + np.array([[0], [0], [0.6]])
        near = rays @ (lamps / np.linalg.norm(lamps, axis=0)) - random.uniform(0.85, 0.98, 4)
        light = 0.03 + np.clip(near * 60, 0, 1) @ random.uniform(0.7, 1, (4, 3))
    return Environment("cube", np.maximum(light, 0))


def landscape(random: Generator) -> Environment:
    rays = _rays()
    # Clouds and ground are planes seen in perspective, or are painted straight on the sphere.
    plane = (
        rays / (abs(rays[..., 2:]) + 0.2) * np.float32([0.6, 0.6, 0])
        if random.integers(2)
        else rays
    )
    cover = np.clip(random.uniform(0, 0.6) + 0.5 * _noise(random, plane, 0.3), 0, 1)
    sky = _air(random, rays) * (1 - cover) + cover * random.uniform(0.6, 1)
    soil = random.uniform(0.6, 1.4, 3) * (0.12, 0.1, 0.05) * random.choice([0.4, 1, 1, 4])
    ground = soil * np.exp(random.uniform(0.2, 0.8) * _noise(random, plane, 1))
    hills = random.uniform(0.02, 0.16) * _noise(random, rays, 0.4) + random.uniform(0, 0.06)
    above = np.clip((rays[..., 2:] - hills) * random.choice([30, 200]) + 0.5, 0, 1)
    return Environment("cube", ground + above * (sky - ground))


def wilderness(random: Generator) -> Environment:
    """Mountains or trees on snow or leaves. The ground may be the brightest part."""
    rays, is_snow = _rays(256), random.uniform() < 0.6
    height, around = rays[..., 2:], rays * np.float32([1, 1, 0])
    around /= np.linalg.norm(around, axis=-1, keepdims=True) + 1e-6
    plane = rays / (abs(height) + 0.15) * np.float32([0.5, 0.5, 0])
    cover = np.clip(random.uniform(0, 0.9) + 0.4 * _noise(random, plane, 0.3), 0, 1)
    sky = _air(random, rays) * (1 - cover) + cover * random.uniform(0.3, 0.8)
    soil = np.array((0.75, 0.8, 0.9) if is_snow else (0.2, 0.14, 0.05))
    rough = _noise(random, plane, 1)
    ground = soil * random.uniform(0.8, 1.1) * np.exp((0.12 if is_snow else 0.7) * rough)
    light = np.where(height > 0, sky, ground)
    leaves, dark = _noise(random, rays, 1.4), random.uniform(0.02, 0.2) * random.uniform(0.6, 1, 3)
    ridge = random.uniform(0.03, 0.3) * (1 + 0.5 * _noise(random, around, 0.4))
    rock = np.where(leaves > random.uniform(-1, 1), ground, dark)
    light = np.where((height > -0.03) & (height < ridge), rock, light)
    if not is_snow or random.uniform() < 0.3:
        is_trunk = (_noise(random, around, 1.2) > random.uniform(0.6, 1.5)) & (height > -0.2)
        light = np.where(is_trunk | (leaves * height > random.uniform(0.1, 0.6)), dark, light)
    return Environment("cube", light)


def buildings(random: Generator, textures: list[Callable[[], Array]]) -> Environment:
    """Boxes on a floor, under the sky or in a room with windows and lamps."""
    rays, is_room = _rays() + np.float32(1e-6), random.uniform() < 0.65
    light, depth = (
        _air(random, rays).astype(np.float32),
        np.full(rays.shape[:-1], np.inf, np.float32),
    )
    reach = random.uniform(2, 7, (2, 3)) if is_room else np.full((2, 3), 40.0)
    low, high = np.r_[-reach[0, :2], -1.5], np.r_[reach[1, :2], random.uniform(1, 2.5)]
    boxes = [
        (
            low - 200 * np.array([1, 1, 0]) * (not is_room),
            high if is_room else np.array([240, 240, -1.4]),
            0,
        )
    ]
    for _ in range(random.integers(8, 20)):
        centre, half = random.uniform(low, high), random.uniform(0.2, 0.9, 3)
        is_lamp = is_room and random.uniform() < 0.3
        if is_lamp:
            axis = random.integers(3)
            centre[axis], half[axis] = (
                (high if axis == 2 or random.integers(2) else low)[axis],
                0.03,
            )
        else:
            half *= 1 if is_room else (8, 8, 14)
            centre[2] = half[2] - 1.5
        if (abs(centre) > half + 0.4).any():
            boxes.append((centre - half, centre + half, 4 * is_lamp))
    for start, end, glow in boxes:
        near, far = np.float32(start) / rays, np.float32(end) / rays
        entries, exits = np.minimum(near, far), np.maximum(near, far)
        is_inside = (start < 0).all() and (end > 0).all()
        distance = exits.min(axis=-1) if is_inside else entries.max(axis=-1)
        hit = (distance > 0) & (distance <= exits.min(axis=-1)) & (distance < depth)
        depth[hit], axes = (
            distance[hit],
            (exits[hit].argmin(-1) if is_inside else entries[hit].argmax(-1)),
        )
        points, colors = rays[hit] * distance[hit, None], np.zeros((hit.sum(), 3), np.float32)
        for axis in range(3):
            picture = textures[random.integers(len(textures))]()
            uv = np.delete(points[axes == axis], axis, axis=1)[:, ::-1] / random.uniform(1.5, 5) % 1
            texel = picture[tuple((uv * np.subtract(picture.shape[:2], 1)).astype(int).T)]
            paint, plain = random.uniform(0.1, 0.7) * random.uniform(0.8, 1, 3), random.uniform()
            colors[axes == axis] = to_linear(texel, "srgb") * (1 - plain) + paint * plain
        # Floors are darker than ceilings, and light fades into a room's corners.
        shade = np.clip(0.8 + 0.25 * points[:, 2:], 0.3, 1.2) / (
            1 + 0.1 * is_room * distance[hit, None]
        )
        light[hit] = colors * shade + glow
    return Environment("cube", light)


def stars(random: Generator) -> Environment:
    """From a few hundred on black to a crowded nebula."""
    size = 512
    light = np.zeros((6, size, size, 3), np.float32)
    count = int(10 ** random.uniform(2.7, 4.5))
    places = tuple(random.integers((6, size, size), size=(count, 3)).T)
    light[places] = random.uniform(0.2, 1, (count, 1)) ** 3 * random.uniform(0.7, 1, (count, 3))
    if random.integers(3) == 0:
        gas = np.maximum(_noise(random, _rays(size // 2), 0.5), 0) ** 2 * random.uniform(0, 0.08, 3)
        light += gas.repeat(2, axis=1).repeat(2, axis=2)
    return Environment("cube", light + random.choice([0, 0.004]) * random.uniform(size=3))


def chart(random: Generator) -> Environment:
    """Flat faces with a mark on each, and perhaps a frame."""
    faces = np.empty((6, 128, 128, 3))
    faces[:] = random.uniform(size=(random.choice([1, 6, 6, 6]), 1, 1, 3)) ** 2
    ink, frame, is_marked = random.choice([0, 1]), random.choice([0, 0, 2, 16]), random.integers(4)
    for face in faces if is_marked else ():
        mark = (random.uniform(size=(4, 8)) < 0.5).repeat(8, axis=0).repeat(8, axis=1)
        face[48:80, 32:96][mark] = ink
    if frame:
        faces[:, :frame] = faces[:, -frame:] = faces[:, :, :frame] = faces[:, :, -frame:] = ink
    return Environment("cube", faces)


def hills(random: Generator, is_night: bool = False) -> Environment:
    """As a painter does it, with no perspective. At night, snow is brighter than the sky."""
    rays = _rays(256)
    cover = np.clip(
        random.uniform(0, 0.5) + random.uniform(0.2, 0.5) * _noise(random, rays, 0.2), 0, 1
    )
    sky = np.array([0.2, 0.4, 0.8]) * random.uniform(0.8, 1.2, 3) * (1 - cover) + 0.85 * cover
    ground = (
        np.exp(random.uniform(0.5, 0.9) * _noise(random, rays, 1))
        * random.uniform(0.7, 1.3, 3)
        * (0.12, 0.1, 0.05)
    )
    if is_night:
        moon = np.r_[random.normal(size=2), random.uniform(0.1, 0.6)]
        glow = np.exp((rays @ (moon / np.linalg.norm(moon)) - 1) * 200)[..., None]
        sky = (
            sky.mean(axis=-1, keepdims=True)
            * random.uniform(0.03, 0.15)
            * random.uniform(0.8, 1.2, 3)
            + 2 * glow
        )
        ground = ground[..., :1] ** 2 * random.uniform(2, 12) * random.uniform(0.8, 1.2, 3)
    above = np.clip(
        (rays[..., 2:] - random.uniform(0.05, 0.15) * _noise(random, rays, 0.4)) * 40 + 0.5, 0, 1
    )
    return Environment("cube", ground + above * (sky - ground))


def ramp(random: Generator) -> Array:
    """Bands of colour that slant or spread from a point, which is no sky."""
    x, y = np.meshgrid(*[texels.centres(256) - 0.5] * 2)
    slant = random.choice([-1, 1]) * random.uniform(0.3, 1.5)
    along = (
        x + slant * y if random.integers(4) else np.hypot(x - slant / 2, y - random.normal(0, 0.3))
    )
    stops = random.uniform(0, 255, (3, random.integers(2, 9)))
    places = np.linspace(along.min(), along.max(), stops.shape[1])
    return np.dstack([np.interp(along, places, one) for one in stops]).astype(np.uint8)
