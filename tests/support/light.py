"""Skies with suns, and light summed by brute force over every texel."""

import numpy as np

from skysmith.core.projections import texels
from support.skies import painted, smooth

SUN_COLOUR = np.array([1, 0.8, 0.5])


def unit(vectors):
    vectors = np.asarray(vectors, float)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def glow(directions, towards, degrees=1.0, strength=20.0):
    """A Gaussian source with this deviation, whose red irradiance is `strength`."""
    variance = np.radians(degrees) ** 2
    profile = np.exp((directions @ unit(towards) - 1) / variance) / (2 * np.pi * variance)
    return profile[..., None] * strength * SUN_COLOUR


def sunny(projection, size, towards, degrees=1.0, strength=20.0):
    return painted(projection, size, lambda d: smooth(d) + glow(d, towards, degrees, strength))


def integrate(environment, normals, weight):
    """For each normal, the sums of radiance and of 1, each times `weight` of the cosine."""
    directions = texels.directions(environment.projection, environment.shape).reshape(-1, 3)
    areas = texels.solid_angles(environment.projection, environment.shape)[..., None]
    radiance = environment.linear()
    flux = (np.concatenate([radiance, np.ones_like(radiance[..., :1])], -1) * areas).reshape(-1, 4)
    # By einsum, as BLAS's threads stall on a busy machine.
    directions, flux = directions.T.copy(), flux.T.copy()
    weights = (weight(np.einsum("in,i->n", directions, normal)) for normal in normals)
    sums = np.array([np.einsum("cn,n->c", flux, each) for each in weights])
    return sums[:, :3], sums[:, 3:]


def light_on(environment, normals):
    return integrate(environment, normals, lambda cosines: np.maximum(cosines, 0))[0]


def ggx_weight(cosines, alpha):
    half_squared = np.cos(np.arccos(np.clip(cosines, -1, 1)) / 2) ** 2
    distribution = alpha**2 / (np.pi * (half_squared * (alpha**2 - 1) + 1) ** 2)
    return distribution * np.maximum(cosines, 0)
