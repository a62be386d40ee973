"""What every way of guessing takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import log
from typing import Any

import numpy as np

from ..arrays import Array
from ..formats.image import Image
from ..layouts import WHOLE, Layout, LayoutSpec, Region
from ..layouts.cells import cells_of
from .thumbnails import thumbnails

EXACT = 0.012
"""A shape that misfits by less than this is exact."""
PARTS = ("eye", "mip", "padded", "outlined")
"""Why a part of a picture may be taken for the map."""
PICTURE = Layout("picture", "")


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way to read the images, and the measurements that the model judges it by."""

    spec: LayoutSpec
    network: str
    features: Array
    output: int = 0
    """Which of the network's scores is this candidate's."""
    reasons: tuple[str, ...] = ()
    prior: float = 0
    """Log odds that are added to the score: what is known apart from the pixels."""
    oddness: float = 0
    """How many mistakes it supposes of whoever stored it. It lowers its rank only."""
    upward: Array | None = None
    """Where candidates differ in which way is up: `cues.upward`, with this one's top first."""
    part: str = ""
    """One of PARTS, where it reads only a part of the picture."""
    twin: LayoutSpec | None = None
    """Candidates with one twin give nearly the same picture, so each is right if any is."""

    def but(self, **changes: Any) -> "Candidate":
        return replace(self, spec=replace(self.spec, **changes))

    def after(self, *reasons: str) -> "Candidate":
        return replace(self, reasons=reasons + self.reasons)


def vector(*groups: Any) -> Array:
    return np.concatenate([np.ravel(group) for group in groups], dtype=np.float32)


def those(reasons: dict[str, Any]) -> tuple[str, ...]:
    """The reasons whose condition holds."""
    return tuple(reason for reason, holds in reasons.items() if holds)


@dataclass
class Subject:
    """The pictures being judged, or the part of one that might hold the map."""

    images: Sequence[Image]
    crop: Region = WHOLE
    part: str = ""
    """One of PARTS, where we chose the crop."""
    support: float = 0
    """How well the picture bears that choice out."""
    grid: tuple[float, ...] | None = None
    _thumbnails: dict[tuple[int, ...], Array] = field(default_factory=dict, init=False)

    @property
    def aspect(self) -> float:
        (height, width), (left, top, right, bottom) = self.images[0].pixels.shape[:2], self.crop
        return float(width * (right - left) / (height * (bottom - top)))

    @property
    def is_tiny(self) -> bool:
        """So few pixels show no seam and no likeness, which leaves only the exact shape."""
        return bool(max(self.images[0].pixels.shape[:2]) < 32)

    @property
    def context(self) -> Array:
        return vector([self.part == part for part in PARTS], self.support)

    def misfit(self, aspect: float) -> float:
        """How far the shape is from `aspect`, beyond what rounding to pixels explains."""
        rounding = 0 if self.is_tiny else 1 / min(self.images[0].pixels.shape[:2])
        return max(abs(log(self.aspect / aspect)) - rounding, 0)

    def cells(self, layout: Layout) -> list[Array]:
        pixels = [image.pixels for image in self.images]
        return cells_of(pixels, layout, self.crop, grid=self.grid)

    def has_room(self, layout: Layout) -> bool:
        return all(cell.size for cell in self.cells(layout))

    def thumbnails(self, layout: Layout = PICTURE, size: int = 128, samples: int = 3) -> Array:
        key = layout.columns, layout.rows, size, samples
        if key not in self._thumbnails:
            cells = self.cells(layout)
            spaces = [image.colorspace or "srgb" for image in self.images]
            spaces *= len(cells) // len(spaces)
            self._thumbnails[key] = thumbnails(cells, spaces, size, samples)
        return self._thumbnails[key]
