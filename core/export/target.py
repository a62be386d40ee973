"""Fills in whatever the user left unsaid about an export, and checks the rest."""

from dataclasses import dataclass
from pathlib import Path

from .. import projections
from ..errors import SkysmithError, choose
from ..formats.writer import FORMATS
from ..layouts import CONVENTIONS, LAYOUTS, Arrangement, note
from ..projections import Projection

CONTAINERS = (".dds", ".ktx2")
# Other words that may stand for a layout, and the layout and projection that each means.
SHORTHANDS = {
    "cube": ("cross_horizontal", "cube"),
    "isocube": ("cross_horizontal", "isocube"),
    "eac": ("grid_3x2", "eac"),
    "dds": ("cubemap", None),
    "ktx2": ("cubemap", None),
}
USUAL_CONVENTIONS = {"eac": "youtube", "faces": "quake"}
TARGETS = (*(name for name, layout in LAYOUTS.items() if layout.is_exportable), *SHORTHANDS)


@dataclass(frozen=True)
class Target:
    """What is to be written, by the names in the tables."""

    layout: str
    convention: str
    projection: str
    fov: float | None

    @property
    def arrangement(self) -> Arrangement:
        return LAYOUTS[self.layout].arrangement(self.convention)

    @property
    def note(self) -> str:
        return note.compose(self.layout, self.convention, self.projection, self.fov)


def resolve(
    source: Projection,
    path: Path,
    layout: str | None,
    convention: str | None,
    projection: str | None,
    fov: float | None,
    keep_warp: bool,
) -> Target:
    convention = convention and choose("convention", convention, CONVENTIONS)
    projection = projection and projections.find(projection).name
    is_container = path.suffix.lower() in CONTAINERS
    usual = "cubemap" if is_container else _usual_layout(source, convention, projection)
    word = choose("layout", layout or usual, TARGETS)
    name, implied = SHORTHANDS.get(word, (word, None))
    grid = LAYOUTS["cubemap" if is_container and LAYOUTS[name].is_cube else name]
    if is_container != (grid.name == "cubemap"):
        raise SkysmithError(
            f"{path.name} cannot hold the layout {name}. The layout cubemap goes in DDS or KTX2 "
            "files, and every other in images such as EXR or PNG."
        )

    # An engine would show an isocube's faces as a cube's, so naming one asks for a cube.
    if keep_warp and convention in (None, "gl") and grid.holds(source.name):
        implied = implied or source.name
    convention = convention or ("gl" if is_container else USUAL_CONVENTIONS.get(word, "gl"))
    native = CONVENTIONS[convention].projection if grid.is_cube else grid.projection
    projection = projection or implied or native
    if not grid.holds(projection):
        raise SkysmithError(f"The layout {name} cannot hold the projection {projection}.")
    if fov is None and projection == source.name:
        fov = source.fov
    return Target(
        grid.name, convention, projection, fov=fov if projection in projections.LENSES else None
    )


def extension_for(source: Path, layout: str | None) -> str:
    """What to write where only a folder is named: the source's own file type, if that fits."""
    if f".{layout}" in CONTAINERS:
        return f".{layout}"
    if layout == "cubemap":
        return CONTAINERS[0]
    return source.suffix if source.suffix.lower() in FORMATS.keys() - CONTAINERS else ".exr"


def _usual_layout(source: Projection, convention: str | None, projection: str | None) -> str:
    if convention is None or projection in LAYOUTS:
        return projection or source.name
    # Unreal takes cubes only as DDS, and any other image as a lat-long.
    return CONVENTIONS[convention].layout.replace("cubemap", "latlong")
