"""What the user has said about a file, which overrides what is detected."""

from collections.abc import Container, Sequence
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
    mirror: bool | None = None
    colorspace: str | None = None
    grid: tuple[float, ...] | None = None
    lenses: tuple[float, ...] | None = None
    pose: tuple[float, ...] | None = None
    heading: float | None = None
    remove_bleed: bool = True

    def __post_init__(self) -> None:
        self.layout = self.layout and choose("layout", self.layout, LAYOUTS)
        self.convention = self.convention and choose("convention", self.convention, CONVENTIONS)
        self.projection = self.projection and projections.find(self.projection, self.fov).name
        self.colorspace = self.colorspace and choose("colour space", self.colorspace, ENCODINGS)
        self.crop = _region("crop", self.crop, reach=1)
        # A span may run past the right edge, and wrap round.
        self.span = _region("span", self.span, reach=2)
        self.grid = _numbers("grid", self.grid, range(2, 6), 0, 1)
        self.lenses = _numbers("pair of lenses", self.lenses, [10], -360, 360)
        self.pose = _numbers("pose", self.pose, [2], -360, 360)
        if self.lenses and not all(0 <= one <= 1 for one in self.lenses[2::5] + self.lenses[4::5]):
            raise SkysmithError("A lens's radius and its curve are each from 0 to 1.")
        if self.fov is not None and not 0 <= self.fov <= 360:
            raise SkysmithError(
                f"A field of view is above 0 and at most 360 degrees, not {self.fov:g}."
            )
        if self.lenses:
            self.layout = self.layout or "dual_fisheye"
        if self.projection in LAYOUTS:
            self.layout = self.layout or self.projection

    def applied_to(self, detected: Detection) -> Detection:
        spec, layout = detected.spec, LAYOUTS[detected.spec.layout]
        if self.convention:
            spec = replace(spec, convention=self.convention, faces=None)
            if layout.is_cube and self.convention != detected.spec.convention:
                spec = replace(spec, projection=CONVENTIONS[self.convention].projection)
        names = ("projection", "faces", "fov", "crop", "span", "grid", "lenses", "pose")
        given = {name: value for name in names if (value := getattr(self, name)) and value != WHOLE}
        spec = replace(spec, **given, remove_bleed=spec.remove_bleed and self.remove_bleed)
        if self.mirror is not None:
            spec = replace(spec, mirror=bool(self.mirror))
        if self.heading is not None:
            spec = replace(spec, heading=self.heading)
        if spec.pose and not any(spec.pose):
            spec = replace(spec, pose=None)
        if spec.grid and len(spec.grid) != layout.columns + layout.rows - 2:
            raise SkysmithError(
                f"A grid for the layout {layout.name} has {layout.columns - 1} lines between "
                f"columns, then {layout.rows - 1} between rows."
            )
        if not layout.holds(spec.projection):
            raise SkysmithError(
                f"The layout {layout.name} cannot hold the projection {spec.projection}. "
                "Name a layout that can."
            )
        if spec == detected.spec:
            is_chosen = self.convention or self.faces
            return replace(detected, spec=spec, confidence=1 if is_chosen else detected.confidence)
        others = (replace(detected, alternatives=()), *detected.alternatives)
        return Detection(
            spec,
            confidence=1,
            reasons=("It was chosen by hand.",),
            alternatives=tuple(other for other in others if other.spec != spec),
        )


def _numbers(
    kind: str, given: Sequence[float] | None, counts: Container[int], low: float, high: float
) -> tuple[float, ...] | None:
    if given is None:
        return None
    if len(given) not in counts or not all(low <= number <= high for number in given):
        raise SkysmithError(f"{tuple(given)} is not a {kind}. See Overrides in the manual.")
    return tuple(given)


def _region(kind: str, region: Sequence[float], reach: float) -> Region:
    left, top, right, bottom = region if len(region) == 4 else (0, 0, 0, 0)
    if not (0 <= left < right <= min(reach, left + 1) and 0 <= top < bottom <= 1):
        raise SkysmithError(
            f"A {kind} is left, top, right and bottom, as fractions from 0 to 1, not {region}."
        )
    return left, top, right, bottom
