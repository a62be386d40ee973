"""What every way of guessing takes and gives."""

from dataclasses import dataclass, replace
from math import log
from typing import Any

from ..arrays import Array
from ..formats.image import Image
from ..layouts import WHOLE, Layout, LayoutSpec, Region
from ..layouts.cells import cells_of
from .seams import SeamScore
from .thumbnails import thumbnails

EXACT = 0.012
"""A shape that misfits by less than this is exact."""


@dataclass(frozen=True)
class Candidate:
    spec: LayoutSpec
    score: float = 0
    """Roughly the logarithm of the odds against "this is no sky at all"."""
    reasons: tuple[str, ...] = ()

    def plus(self, score: float, reason: str | None = None) -> "Candidate":
        """With more evidence. The reason is kept if the evidence is in favour."""
        candidate = replace(self, score=self.score + float(score))
        return candidate.because(reason) if reason and score > 0 else candidate

    def because(self, *reasons: str) -> "Candidate":
        return replace(self, reasons=self.reasons + reasons)

    def but(self, **changes: Any) -> "Candidate":
        return replace(self, spec=replace(self.spec, **changes))


@dataclass
class Subject:
    """The pictures being judged, or the part of one that might hold the map."""

    images: list[Image]
    crop: Region = WHOLE

    @property
    def aspect(self) -> float:
        (height, width), (left, top, right, bottom) = self.images[0].pixels.shape[:2], self.crop
        return float(width * (right - left) / (height * (bottom - top)))

    def misfit(self, aspect: float) -> float:
        """How far the shape is from `aspect`, beyond what rounding to pixels explains."""
        return max(abs(log(self.aspect / aspect)) - 1 / min(self.images[0].pixels.shape[:2]), 0)

    def cells(self, layout: Layout) -> list[Array]:
        return cells_of([image.pixels for image in self.images], layout, self.crop)

    def thumbnails(self, layout: Layout, **quality: int) -> Array:
        cells = self.cells(layout)
        spaces = [image.colorspace or "srgb" for image in self.images]
        return thumbnails(cells, spaces if len(spaces) > 1 else spaces * len(cells), **quality)


def joining(seam_score: SeamScore) -> float:
    """The evidence of seams: for a layout if they join and could have failed to, else against."""
    return max(min(8 * (0.55 - seam_score.cost), 3 * max(seam_score.contrast, 0) + 0.2, 4), -3)
