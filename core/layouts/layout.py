"""Where a map's faces lie in an image or in a set of files."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import SkysmithError
from ..orientation import Orientation
from ..projections import PROJECTIONS
from ..projections.cube import FACES
from .conventions import CONVENTIONS


class Placement(NamedTuple):
    cell: int
    """Counted row by row; for separate files, the file's place in its set."""
    orientation: Orientation = Orientation()
    """From the upright face to what is stored."""


Arrangement = tuple[Placement, ...]
"""Each face's placement, in the projection's order of faces."""
Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


@dataclass(frozen=True)
class Layout:
    name: str
    label: str
    columns: int = 1
    rows: int = 1
    projection: str = "cube"
    """A layout for cubes also holds the other maps of six faces."""
    cells: str = ""
    """An arrangement that does not follow the convention's order."""
    is_exportable: bool = True

    @property
    def is_cube(self) -> bool:
        return self.projection == "cube"

    @property
    def aspect(self) -> float:
        return self.columns * PROJECTIONS[self.projection].aspect / self.rows

    def holds(self, projection: str) -> bool:
        return PROJECTIONS[projection].faces == 6 if self.is_cube else projection == self.projection

    def arrangement(self, convention: str) -> Arrangement:
        if not self.is_cube:
            return tuple(map(Placement, range(PROJECTIONS[self.projection].faces)))
        rules = CONVENTIONS[convention]
        return self.parse(rules.exceptions.get(self.name) or self.cells or rules.order)

    def parse(self, text: str) -> Arrangement:
        """Read an arrangement (see `conventions`). A cross's unused cells may be left out."""
        words = re.findall(r"[^\s,/]+", text.upper())
        cells = list(range(len(words)))
        if len(words) == 6 and self.cells:
            cells = [cell for cell, word in enumerate(self.cells.split()) if word != "."]
        elif len(words) != self.columns * self.rows:
            words = []
        matches = [(re.fullmatch(r"(\w)(M?)([0-3]?)", word), word) for word in words]
        found = {
            match[1]: Placement(cell, Orientation(int(match[3] or 0), bool(match[2])))
            for cell, (match, _) in zip(cells, matches, strict=False)
            if match
        }
        if sorted(found) != sorted(FACES) or len(words) - words.count(".") != 6:
            raise SkysmithError(
                f"{text!r} does not arrange a cube. Give each of R L U D F B once, in the order "
                "they are stored, each with m if it is mirrored and then 1 to 3 quarter turns "
                "anticlockwise, as in: R L U1 Dm F B"
            )
        return tuple(found[face] for face in FACES)

    def describe(self, arrangement: Arrangement) -> str:
        words = ["."] * (self.columns * self.rows)
        for face, (cell, orientation) in zip(FACES, arrangement, strict=True):
            words[cell] = f"{face}{'m' * orientation.mirrored}{orientation.quarters or ''}"
        return " ".join(words)

    def box(self, cell: int, width: int, height: int, padding: int = 0) -> Box:
        """A cell's pixels in an image of this size, which need not divide evenly."""
        row, column = divmod(cell, self.columns)
        step_x, step_y = (width - 2 * padding) / self.columns, height / self.rows
        left, right = (padding + int(step_x * edge + 0.5) for edge in (column, column + 1))
        top, bottom = (int(step_y * edge + 0.5) for edge in (row, row + 1))
        return left, top + padding, right, bottom - padding


def _own_layout(projection: str) -> Layout:
    columns = min(PROJECTIONS[projection].faces, 4)
    rows = PROJECTIONS[projection].faces // columns
    return Layout(projection, PROJECTIONS[projection].label, columns, rows, projection)


LAYOUTS = {
    layout.name: layout
    for layout in (
        _own_layout("latlong"),
        Layout("cross_horizontal", "Horizontal cross", 4, 3, cells=". U . .  L F R B  . D . ."),
        Layout("cross_vertical", "Vertical cross", 3, 4, cells=". U .  L F R  . D .  . B2 ."),
        Layout("strip_horizontal", "Row of six", 6, 1),
        Layout("strip_vertical", "Column of six", 1, 6),
        Layout("grid_3x2", "3 x 2 grid", 3, 2),
        Layout("grid_2x3", "2 x 3 grid", 2, 3),
        Layout("faces", "Six files", 6, 1),
        Layout("cubemap", "DDS or KTX cubemap", 1, 6),
        *(_own_layout(name) for name, map in PROJECTIONS.items() if map.faces != 6),
        Layout("cylindrical", "Cylindrical panorama", projection="latlong", is_exportable=False),
        Layout("vr180", "VR180", 2, projection="latlong", is_exportable=False),
    )
}
