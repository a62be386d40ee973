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


def of(path: Path, color: Array, alpha: Array) -> str | None:
    """The packing that a file's name or its pixels show."""
    return _named(path) or ("rgbe" if _has_exponents(color, alpha) else None)


def _has_exponents(color: Array, alpha: Array) -> bool:
    """RGBE's largest channel is in the upper half, and falls where the exponent steps up."""
    rows = slice(None, None, len(color) // 16 + 1)
    largest, exponents = color[rows].max(axis=-1).astype(int), alpha[rows, :, 0].astype(int)
    is_normal = (largest >= 127) & (abs(exponents - 128) < 32)
    steps = np.diff(exponents)
    falls = (np.diff(largest) * steps)[abs(steps) == 1] < -16
    return bool((is_normal | (largest == 0)).mean() > 0.98 and falls.sum() > 8 + len(falls) / 2)


def _named(path: Path) -> str | None:
    """The packing that a file's name states, or its folder's if that gives the range too."""
    if match := re.search(r"rgbm(16|[5-8])(?!\d)", f"{path.stem} {path.parent.name}".lower()):
        return "rgbm" if match[1] == "16" else match[0]
    match = re.search(r"(?i:rgb[mde])(?![a-z])", path.stem)
    return match[0].lower().replace("rgbm", "rgbm6") if match else None
