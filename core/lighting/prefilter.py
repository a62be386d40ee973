"""A sky blurred as rough and matte surfaces see it.

Every texel is a sum over the whole sky, not a random sample of it, so a hot sun leaves no noise.
"""

from collections.abc import Sequence
from itertools import product
from math import ceil

import numpy as np

from .. import parallel
from ..arrays import Array
from ..errors import SkysmithError
from ..projections import texels
from ..projections.cube import CUBE
from ..sphere_map import AnyMap, SphereMap
from .light_tree import DEPTH, LightTree
from .points import point_lights

PATCH = 8
"""Texels along the edge of a patch, all of which are lit by one choice of the tree's nodes."""
BATCH = 1000
"""Nodes at a time. With more, BLAS starts threads of its own, which stall on a busy machine."""
MAX_SIZE = 2048


def roughnesses(size: int) -> list[float]:
    """Each mip's roughness, from 0 to 1. GGX's alpha is its square."""
    return np.linspace(0, 1, size.bit_length()).tolist()


def prefilter(environment: AnyMap, size: int = 256, mips: Sequence[float] = ()) -> list[AnyMap]:
    """The GGX mip chain for split-sum lighting, as cubes that halve from `size`.

    `mips` gives each one's roughness, rising from 0. By default they are `roughnesses(size)`.
    """
    _check_size(size)
    chain = [environment.convert(CUBE, size).linear()]
    if alphas := [roughness**2 for roughness in (mips or roughnesses(size))[1:]]:
        tree = _tree(environment, alphas[0])
        chain += [_convolve(tree, size >> level, alpha) for level, alpha in enumerate(alphas, 1)]
    return [type(environment)(CUBE, faces) for faces in chain]


def irradiance(environment: AnyMap, size: int = 32) -> AnyMap:
    """A cube of the colour that a white matte surface has when it faces each direction."""
    _check_size(size)
    # At an alpha of 1 all microfacets are equally likely, which leaves only the cosine.
    return type(environment)(CUBE, _convolve(_tree(environment, 1), size, 1))


def _check_size(size: int) -> None:
    if not 1 <= size <= MAX_SIZE:
        raise SkysmithError(f"A blurred cube's size is from 1 to {MAX_SIZE}, not {size}.")


def _tree(environment: SphereMap, alpha: float) -> LightTree:
    # Points farther apart than the lobe is wide would show as dots.
    coarsest = max(ceil(1.5 / alpha), 16)
    return LightTree(point_lights(environment, coarsest, finest=2**DEPTH))


def _convolve(tree: LightTree, size: int, alpha: float) -> Array:
    normals = texels.directions(CUBE, (size, size)).astype(np.float32)
    faces = np.empty_like(normals)
    cuts = [slice(start, start + PATCH) for start in range(0, size, PATCH)]

    def fill(patch: tuple[int, slice, slice]) -> None:
        colors = _reflected(tree, normals[patch].reshape(-1, 3), alpha)
        faces[patch] = colors.reshape(normals[patch].shape)

    parallel.parallel_map(
        f"Blurring to {size} px", fill, list(product(range(CUBE.faces), cuts, cuts))
    )
    return faces


def _reflected(tree: LightTree, normals: Array, alpha: float) -> Array:
    """The sky's mean under the weight D(h) * cos(light), with the viewer on the normal."""
    nodes = tree.cut(normals, lobe=2 * alpha)
    sums = np.zeros((len(normals), 4), np.float32)
    for start in range(0, len(nodes), BATCH):
        batch = nodes[start : start + BATCH]
        sums += _weights(normals @ tree.position[batch].T, alpha) @ tree.light[batch]
    return sums[:, :3] / sums[:, 3:]


def _weights(cosines: Array, alpha: float) -> Array:
    """Overwrites `cosines`."""
    weights = np.maximum(cosines, 0)
    if alpha < 1:
        # The half vector's squared cosine is (1 + cosine) / 2; constant factors of D cancel.
        cosines -= (1 + alpha**2) / (1 - alpha**2)
        cosines *= cosines
        weights /= cosines
    return weights
