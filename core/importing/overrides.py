"""What the user has said about a file, which overrides what is detected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from .. import projections
from ..detection import Detection
from ..errors import SkysmithError, choose
from ..formats.sanitize import ENCODINGS
from ..layouts import CONVENTIONS, LAYOUTS, WHOLE, Region


@dataclass
class Overrides:
    """The keywords of `load` and `detect`. See docs/importing.md."""

    layout: str | None = None
    convention: str | None = None
    projection: str | None = None
    faces: str | None = None
    fov: float | None = None
    crop: Region = WHOLE
    span: Region = WHOLE
    mirror: bool = False
    colorspace: str | None = None

    def __post_init__(self) -> None:
        self.layout = self.layout and choose("layout", self.layout, LAYOUTS)
        self.convention = self.convention and choose("convention", self.convention, CONVENTIONS)
        self.projection = self.projection and projections.find(self.projection, self.fov).name
        self.colorspace = self.colorspace and choose("colour space", self.colorspace, ENCODINGS)
        self.crop = _region("crop", self.crop, reach=1)
        # A span may run past the right edge, and wrap round.
        self.span = _region("span", self.span, reach=2)
        if self.projection in LAYOUTS:
            self.layout = self.layout or self.projection

    def applied_to(self, detected: Detection) -> Detection:
        spec, layout = detected.spec, LAYOUTS[detected.spec.layout]
        if self.convention:
            spec = replace(spec, convention=self.convention, faces=None)
            if layout.is_cube and self.convention != detected.spec.convention:
                spec = replace(spec, projection=CONVENTIONS[self.convention].projection)
        names = ("projection", "faces", "fov", "crop", "span", "mirror")
        given = {name: value for name in names if (value := getattr(self, name)) and value != WHOLE}
        spec = replace(spec, **given)
        if not layout.holds(spec.projection):
            raise SkysmithError(
                f"The layout {layout.name} cannot hold the projection {spec.projection}. "
                "Name a layout that can."
            )
        if spec == detected.spec:
            return detected
        others = (replace(detected, alternatives=()), *detected.alternatives)
        return Detection(
            spec,
            confidence=1,
            reasons=("It was chosen by hand.",),
            alternatives=tuple(other for other in others if other.spec != spec),
        )


def _region(kind: str, region: Sequence[float], reach: float) -> Region:
    left, top, right, bottom = region if len(region) == 4 else (0, 0, 0, 0)
    if not (0 <= left < right <= min(reach, left + 1) and 0 <= top < bottom <= 1):
        raise SkysmithError(
            f"A {kind} is left, top, right and bottom, as fractions from 0 to 1, not {region}."
        )
    return left, top, right, bottom
