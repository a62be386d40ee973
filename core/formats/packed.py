"""Encodings that fit a high range into 8 bits, with a scale in the alpha."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Array


class Packing(NamedTuple):
    label: str
    decode: Callable[[Array, Array], Array]
    """From colour and alpha, each from 0 to 1, to linear light."""


def _rgbm(scale: float, exponent: float = 1) -> Callable[[Array, Array], Array]:
    return lambda color, alpha: (color * (alpha * scale)) ** exponent


PACKINGS = {
    "rgbm": Packing("RGBM, linear to 16", _rgbm(16)),
    "rgbm_unity": Packing("RGBM, Unity's", _rgbm(5, 2.2)),
    **{f"rgbm{n}": Packing(f"RGBM, linear to {n}", _rgbm(n)) for n in (5, 6, 7, 8)},
    "rgbm_filament": Packing("RGBM, Filament's", _rgbm(16, 2)),
    "rgbd": Packing(
        "RGBD, Babylon's", lambda color, alpha: color**2.2 / np.maximum(alpha, 1 / 255)
    ),
    "rgbe": Packing("RGBE", lambda color, alpha: color * np.exp2(np.rint(alpha * 255) - 128)),
}


def named(path: Path) -> str | None:
    """The packing that a file's name states, or its folder's if that gives the range too."""
    if match := re.search(r"rgbm(16|[5-8])(?!\d)", f"{path.stem} {path.parent.name}".lower()):
        return "rgbm" if match[1] == "16" else match[0]
    match = re.search(r"(?i:rgb[mde])(?![a-z])", path.stem)
    return match[0].lower().replace("rgbm", "rgbm6") if match else None
