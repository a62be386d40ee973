"""From a sky's pixels to the numbers that a file stores."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Array, peak, quantize
from ..errors import SkysmithError, choose
from ..formats.color import encode, to_linear, white_level
from ..formats.texel_encoders import RGB9E5_MAX, RGBD_MAX
from ..formats.writer import DEPTHS, WRITABLE
from ..sphere_map import SphereMap
from .presets import PRESETS
from .target import CONTAINERS, Target
from .tone_mapping import Curve

HALF_MAX = 65504
# BC6H needs room to correct the light of the sun's blocks.
LIMITS = {"half": HALF_MAX, "rgb9e5": RGB9E5_MAX, "bc6h": 2**15, "rgbd": RGBD_MAX}


class TooBrightError(SkysmithError):
    """The depth cannot hold this light."""


@dataclass(frozen=True)
class Encoding:
    depth: str
    gain: float = 1
    curve: Curve | None = None
    """Tone mapping, which only integers get."""
    clipped: list[tuple[int, int]] = field(default_factory=list)
    """For each part encoded as integers so far: the pixels above white, and all its pixels."""

    @property
    def dtype(self) -> Any:
        return DEPTHS[self.depth]

    def __call__(self, pixels: Array, colorspace: str) -> Array:
        if self.gain != 1:
            pixels, colorspace = to_linear(pixels, colorspace) * np.float32(self.gain), "linear"
        if limit := LIMITS.get(self.depth):
            if pixels.dtype != np.float16 or colorspace != "linear":
                pixels, colorspace = to_linear(pixels, colorspace), "linear"
            if (pixels.dtype != np.float16 or limit < HALF_MAX) and peak(pixels) > limit:
                raise TooBrightError(f"The sky is too bright for the depth {self.depth}.")
        elif self.depth != "float" and (self.curve or pixels.dtype.kind == "f"):
            pixels, colorspace = to_linear(pixels, colorspace), "linear"
            pixels = self.curve(pixels) if self.curve else pixels
            self._count_clipped(pixels)
        return encode(pixels, colorspace, self.dtype)

    def check(self, sky: SphereMap) -> None:
        """Where it is quick to tell, refuse too bright a sky before any of it is compressed."""
        if sky.dtype.kind == "f" and sky.colorspace == "linear" and self.depth in LIMITS:
            self(np.full((1, 1, 3), max(map(peak, sky.faces)), np.float32), "linear")

    def alpha(self, pixels: Array, colorspace: str) -> Array:
        """Alpha has no curve and no exposure."""
        return quantize(to_linear(pixels, colorspace) * white_level(self.dtype), self.dtype)

    def _count_clipped(self, light: Array) -> None:
        is_over = light > 1.01
        count = np.count_nonzero(is_over[..., 0] | is_over[..., 1] | is_over[..., 2])
        self.clipped.append((int(count), light.size // 3))

    def warnings(self) -> list[str]:
        over, total = (sum(part[index] for part in self.clipped) for index in (0, 1))
        share = f"{100 * over / max(total, 1):.3g}%"
        advice = "To keep their detail, tone map the sky or lower the exposure."
        return [
            f"{share} of the pixels were brighter than white, and were clipped. {advice}"
        ] * bool(over)


def depths_to_try(environment: SphereMap, target: Target, depth: str | int | None) -> list[str]:
    """The user's depth; or the narrowest that loses nothing, then a wider one for a hot sun."""
    extension = target.extension
    loadable = target.preset.containers.get(extension)
    allowed = loadable or WRITABLE[extension].depths
    if depth is not None:
        engine = f" for {target.convention}" * (target.convention in PRESETS and bool(loadable))
        return [choose(f"{extension} depth{engine}", str(depth), allowed)]
    wishes = {
        "uint8": ("8", "half", "float"),
        "uint16": ("16", "half", "float", "8"),
        "float16": ("half", "float", "8"),
        "float32": ("float", "8"),
    }[environment.native_dtype.name]
    if extension not in CONTAINERS:
        return [wish for wish in wishes if wish in allowed]
    # Graphics cards filter full floats only here and there, so a hot sun is spread instead.
    is_8_bit = wishes[0] == "8" and "8" in allowed
    return ["8" if is_8_bit else next(one for one in allowed if one in LIMITS)]
