"""Skies known in closed form, so that tests have a truth that owes nothing to the resampler."""

import numpy as np

from skysmith import PROJECTIONS, Environment
from skysmith.core.projections import texels


def random_directions(count, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def awkward_directions():
    """Poles, edges and corners of every map, and points a hair to each side of them."""
    grid = np.stack(np.meshgrid(*[[-1.0, 0, 1]] * 3), axis=-1).reshape(-1, 3)
    grid = grid[grid.any(axis=1)]
    rings = grid[grid[:, :2].any(axis=1) & (grid[:, 2] != 0)].copy()
    rings[:, :2] *= np.sqrt(5) / 2 / np.linalg.norm(rings[:, :2], axis=1, keepdims=True)
    exact = np.concatenate([grid, rings])
    nudged = np.repeat(exact, 8, axis=0) + 1e-7 * random_directions(8 * len(exact))
    points = np.concatenate([exact, nudged])
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def smooth(directions):
    """Linear RGB from 0.05 to 0.95, with no symmetry."""
    x, y, z = np.moveaxis(directions, -1, 0)
    waves = [np.sin(2 * x + y + 0.3), np.sin(2 * y - z + 1.1), np.sin(2 * z + x * y - 0.4)]
    return 0.5 + 0.45 * np.stack(waves, axis=-1)


def landscape(directions, seed=0):
    """A cloudy blue sky over rough brown hills, with detail at every scale."""
    random = np.random.default_rng(seed)

    def noise(falloff):
        frequencies = np.geomspace(2, 60, 48)
        waves = random_directions(48, random.integers(1 << 30)) * frequencies[:, None]
        phases = directions.astype(np.float32) @ waves.T.astype(np.float32) + random.uniform(
            0, 7, 48
        )
        weights = frequencies**-falloff
        return np.sin(phases.astype(np.float32)) @ (weights / np.linalg.norm(weights))

    cloud = np.clip(0.3 + 0.4 * noise(1.2), 0, 1)[..., None]
    sky = (1 - cloud) * (0.2, 0.4, 0.85) + cloud * (0.9, 0.9, 0.9)
    ground = np.exp(0.7 * noise(0.4))[..., None] * (0.12, 0.09, 0.04)
    above = np.clip((directions[..., 2] - 0.12 * noise(1)) * 30 + 0.5, 0, 1)[..., None]
    return np.clip(above * sky + (1 - above) * ground, 0, 1)


def painted(projection, size, sky=smooth):
    """An environment whose texels are the sky's exact values."""
    projection = PROJECTIONS[projection] if isinstance(projection, str) else projection
    directions = texels.directions(projection, texels.shape_of(projection, size))
    return Environment(projection, sky(directions).astype(np.float32))


def flux(environment):
    areas = texels.solid_angles(environment.projection, environment.shape)
    return (environment.linear() * areas[..., None]).sum(axis=(0, 1, 2))


def with_painted_sun(towards, radius=0.08, seed=0):
    """`landscape`, with a white disc and its glow, as an 8-bit picture shows a sun."""

    def sky(directions):
        distance = np.linalg.norm(directions - towards, axis=-1, keepdims=True)
        glow = np.exp(-np.maximum(distance - radius, 0) / 0.08) * (1, 0.95, 0.8)
        return np.clip(0.9 * landscape(directions, seed) + glow, 0, 1)

    return sky
