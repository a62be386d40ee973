"""All that must be known about an image to wrap it round the sphere."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..errors import SkysmithError
from ..orientation import Orientation
from ..projections import PROJECTIONS
from .conventions import CONVENTIONS
from .layout import LAYOUTS, Arrangement

Region = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of an image's width and height."""
WHOLE: Region = (0, 0, 1, 1)


@dataclass(frozen=True)
class LayoutSpec:
    layout: str
    convention: str = "gl"
    projection: str = "cube"
    faces: str | None = None
    """An arrangement, where the faces do not follow the convention."""
    fov: float | None = None
    crop: Region = WHOLE
    """The part of the image that holds the map."""
    span: Region = WHOLE
    """The part of a whole lat-long that the image holds."""
    mirror: bool = False
    grid: tuple[float, ...] | None = None
    """Where cells are uneven: the lines between columns, then rows, as fractions of the crop."""
    lenses: tuple[float, ...] | None = None
    """The x, y, radius, turn and curve of a dual fisheye's front circle, then of its back one."""
    pose: tuple[float, float] | None = None
    """The camera's pitch and roll in degrees, as GPano gives them."""
    heading: float = 0
    """Degrees anticlockwise by which the sky was turned to suit an engine."""
    remove_bleed: bool = field(default=True, compare=False)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that make `load` read a file this way."""
        return asdict(self)

    @property
    def selection(self) -> dict[str, Any]:
        """As `options`, without those that go without saying."""
        plain = LayoutSpec("", "", LAYOUTS[self.layout].projection).options
        if not LAYOUTS[self.layout].is_cube or self.faces:
            plain["convention"] = "gl"
        plain["remove_bleed"] = self.remove_bleed
        return {name: value for name, value in self.options.items() if value != plain[name]}

    @property
    def arrangement(self) -> Arrangement:
        layout = LAYOUTS[self.layout]
        return (
            layout.parse(self.faces)
            if self.faces and layout.is_cube
            else layout.arrangement(self.convention)
        )

    def with_face_turned(self, face: int) -> "LayoutSpec":
        """The spec in which one face of a cube shows a quarter turn further clockwise."""
        if not LAYOUTS[self.layout].is_cube:
            raise SkysmithError("Only a cube has faces to turn. Use the sky's rotation.")
        places = list(self.arrangement)
        places[face] = places[face]._replace(
            orientation=Orientation(1).then(places[face].orientation)
        )
        return replace(self, faces=LAYOUTS[self.layout].describe(tuple(places)))

    def compared_to(self, other: "LayoutSpec") -> str:
        """A short name for this spec, as an alternative to `other`."""
        if (self.layout, self.crop, self.mirror) != (other.layout, other.crop, other.mirror):
            return self.label
        if self.lenses != other.lenses:
            return self._lens_note() or "Lenses upright"
        if self.fov != other.fov:
            return self.label
        if self.span != other.span:
            return self._coverage() or "Whole sphere"
        if self.arrangement == other.arrangement:
            return f"{PROJECTIONS[self.projection].label} projection"
        if not self.faces:
            return f"{CONVENTIONS[self.convention].label} order"
        up, down = (place.cell for place in other.arrangement[2:4])
        return {up: self.faces, down: "Upside down"}.get(self.arrangement[2].cell, "On its side")

    @property
    def label(self) -> str:
        layout, parts = LAYOUTS[self.layout], []
        if layout.is_cube:
            parts.append(
                f"rearranged ({self.faces})" if self.faces else CONVENTIONS[self.convention].label
            )
        if self.projection != layout.projection:
            parts.append(PROJECTIONS[self.projection].label)
        notes = {
            "360°": self.fov == 360,
            "cropped": self.crop != WHOLE,
            self._coverage().lower(): self.span != WHOLE,
            "mirrored": self.mirror,
            "levelled": self.pose,
            self._lens_note().lower(): self._lens_note(),
        }
        return ", ".join([layout.label, *parts, *(note for note in notes if notes[note])])

    def _lens_note(self) -> str:
        quarters = round(self.lenses[3] / 90) % 4 if self.lenses else 0
        if self.lenses and self.lenses[4] == 1:
            return "Orthographic"
        return f"Turned {90 * quarters}°" if quarters else ""

    def _coverage(self) -> str:
        left, top, right, bottom = self.span
        if right - left < 1:
            return "Partial"
        if top:
            return "Band"
        return "" if self.span == WHOLE else "Upper half" if bottom == 0.5 else "Upper part"
