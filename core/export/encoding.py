"""From a sky's pixels to the numbers that a file stores."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array, peak, quantize
from ..errors import SkysmithError, choose
from ..formats.color import encode, to_linear, white_level
from ..formats.writer import DEPTHS, FORMATS
from ..sphere_map import SphereMap

HALF_MAX = 65504


class TooBrightError(SkysmithError):
    """Half floats would turn this light to infinity."""


@dataclass(frozen=True)
class Encoding:
    dtype: Any
    gain: float = 1

    def __call__(self, pixels: Array, colorspace: str) -> Array:
        if self.gain != 1:
            pixels, colorspace = to_linear(pixels, colorspace) * np.float32(self.gain), "linear"
        if self.dtype == np.float16 and (pixels.dtype != np.float16 or colorspace != "linear"):
            pixels, colorspace = to_linear(pixels, colorspace), "linear"
            if (brightest := peak(pixels)) > HALF_MAX:
                raise TooBrightError(
                    f"The sky reaches {brightest:,.0f} or more, and half floats end at "
                    f"{HALF_MAX:,}. Choose the depth float, or lower the exposure."
                )
        return encode(pixels, colorspace, self.dtype)

    def alpha(self, pixels: Array, colorspace: str) -> Array:
        """Alpha has no curve and no exposure."""
        return quantize(to_linear(pixels, colorspace) * white_level(self.dtype), self.dtype)


def depths_to_try(environment: SphereMap, extension: str, depth: str | int | None) -> list[Any]:
    """The user's depth; or the narrowest that loses nothing, then a wider one for a hot sun."""
    allowed = FORMATS[extension].depths
    if depth is not None:
        return [DEPTHS[choose(f"{extension} depth", str(depth), allowed)]]
    wishes = {
        "uint8": ("8", "half", "float"),
        "uint16": ("16", "half", "float", "8"),
        "float16": ("half", "float", "8"),
        # Graphics cards filter half floats everywhere, and full floats only here and there.
        "float32": ("half", "float") if extension in (".dds", ".ktx2") else ("float", "8"),
    }[environment.native_dtype.name]
    return [DEPTHS[wish] for wish in wishes if wish in allowed]
