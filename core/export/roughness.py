"""The roughness that each engine expects in each mip of a cube, largest first."""

from collections.abc import Callable
from math import sqrt

import numpy as np

Rule = Callable[[int], list[float]]
COARSEST = 8
"""On smaller faces, filtering between the texels bends even the light of a matte surface."""
FEWEST_MIPS = 4
BABYLON_SCALE = 0.8


def even(size: int) -> list[float]:
    """Bevy and the glTF sample renderer spread roughness over however many mips there are."""
    count = max((size // COARSEST).bit_length(), min(size.bit_length(), FEWEST_MIPS))
    return np.linspace(0, 1, count).tolist()


def babylon(size: int) -> list[float]:
    """It reads the mip 0.8 log2(size * roughness²), and needs them all."""
    exact = (sqrt(2 ** (mip / BABYLON_SCALE) / size) for mip in range(1, size.bit_length()))
    # Its steps are long, and a blend of two mips looks sharper than the roughness between them.
    return [0, *(min(1.06 * roughness, 1) for roughness in exact)]


def unity(size: int) -> list[float]:
    """It reads the mip 6 r (1.7 - 0.7 r), whatever the size."""
    shares = (min(mip / 6, 1) for mip in range(size.bit_length()))
    return [round((1.7 - sqrt(1.7**2 - 2.8 * share)) / 1.4, 9) for share in shares]
