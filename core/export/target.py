"""Fills in whatever the user left unsaid about an export, and checks the rest."""

from dataclasses import dataclass
from pathlib import Path

from .. import projections
from ..errors import SkysmithError, choose
from ..formats.writer import FORMATS
from ..layouts import CONVENTIONS, LAYOUTS, Arrangement, note
from ..projections import Projection
from ..sphere_map import SphereMap
from .presets import NO_ENGINE, PRESETS, Preset

CONTAINERS = (".dds", ".ktx2", ".env", ".vtf")
OWNERS = {".env": "babylon", ".vtf": "source"}
"""The containers that only one engine loads."""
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
    extension: str
    preset: Preset
    """That of the engine, if the user named one."""

    @property
    def heading(self) -> int:
        if self.layout == "latlong":
            return self.preset.latlong_heading
        return self.preset.cube_heading * LAYOUTS[self.layout].is_cube

    @property
    def arrangement(self) -> Arrangement:
        return LAYOUTS[self.layout].arrangement(self.convention)

    @property
    def note(self) -> str:
        return note.compose(self.layout, self.convention, self.projection, self.fov, self.heading)

    def warnings(self) -> list[str]:
        wanted, engine = self.preset.latlong_type, CONVENTIONS[self.convention].label
        is_flat = self.layout == "latlong" and wanted not in ("", self.extension)
        return [f"{engine} may take this for a flat texture. For a sky, write {wanted}."] * is_flat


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
    extension = path.suffix.lower()
    convention = convention or OWNERS.get(extension)
    preset, is_container = PRESETS.get(convention or "", NO_ENGINE), extension in CONTAINERS
    if convention and is_container:
        _check_loadable(extension, convention)
    own = "faces" if extension == ".vtf" else "cubemap"
    usual = own if is_container else _usual_layout(source, convention, projection)
    word = choose("layout", layout or usual, TARGETS)
    name, implied = SHORTHANDS.get(word, (word, None))
    grid = LAYOUTS[own if is_container and LAYOUTS[name].is_cube else name]
    if is_container != (grid.name == own):
        raise SkysmithError(
            f"{path.name} cannot hold the layout {name}. The layout cubemap goes in DDS, KTX2 or "
            "ENV files, and every other in images such as EXR or PNG."
        )

    # An engine would show an isocube's faces as a cube's, so naming one asks for a cube.
    if keep_warp and convention in (None, "gl") and grid.holds(source.name):
        implied = implied or source.name
    convention = convention or ("gl" if is_container else USUAL_CONVENTIONS.get(word, "gl"))
    native = CONVENTIONS[convention].projection if grid.is_cube else grid.projection
    projection = projection or implied or native
    if not grid.holds(projection):
        raise SkysmithError(f"The layout {name} cannot hold the projection {projection}.")
    if extension in OWNERS and projection != "cube":
        raise SkysmithError(
            f"A {extension} file holds a plain cube, not the projection {projection}."
        )
    if fov is None and projection == source.name:
        fov = source.fov
    fov = fov if projection in projections.LENSES else None
    return Target(grid.name, convention, projection, fov, extension, preset)


def _check_loadable(extension: str, convention: str) -> None:
    label = CONVENTIONS[convention].label
    if (preset := PRESETS.get(convention)) and extension not in preset.containers:
        loadable = ", ".join(dict.fromkeys([*preset.file_types, *preset.containers]))
        raise SkysmithError(
            f"{label} cannot load a sky from {extension}. Write one of: {loadable}."
        )
    if OWNERS.get(extension, convention) != convention:
        raise SkysmithError(f"{extension} is {OWNERS[extension]}'s own. For {label}, write .dds.")


def extension_for(source: str, layout: str | None, convention: str | None) -> str:
    """What to write where no file type is named: the source's own, if that fits."""
    layout, preset = layout and layout.lower(), PRESETS.get(str(convention).lower(), NO_ENGINE)
    if f".{layout}" in CONTAINERS:
        return f".{layout}"
    if layout == "cubemap":
        return next((one for one in preset.containers if one != ".vtf"), CONTAINERS[0])
    images = [".exr", *(one for one in FORMATS if one not in CONTAINERS)]
    wishes = preset.file_types or images
    if layout not in (None, "cube") and (layout, wishes[0]) != ("faces", ".vtf"):
        wishes = [one for one in wishes if one in images] or images
    return source if source.lower() in wishes else wishes[0]


def with_extension(path: Path, sky: SphereMap, layout: str | None, convention: str | None) -> Path:
    """An engine's name is enough to choose the file type."""
    if path.suffix or not path.name or str(convention).lower() not in PRESETS:
        return path
    source = ".png" if sky.native_dtype.kind == "u" else ".exr"
    return path.with_suffix(extension_for(source, layout, convention))


def _usual_layout(source: Projection, convention: str | None, projection: str | None) -> str:
    if convention is None or projection in LAYOUTS:
        return projection or source.name
    # Unreal takes cubes only as DDS, and any other image as a lat-long.
    return CONVENTIONS[convention].layout.replace("cubemap", "latlong")
