"""What each engine needs besides its convention's names and order."""

from dataclasses import dataclass, field
from math import log2

from . import roughness
from .roughness import Rule

PLAIN = ("8", "half", "float")


@dataclass(frozen=True)
class Preset:
    file_types: tuple[str, ...] = ()
    """Where none is named: the source's own if it is among these, or else the first."""
    containers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The containers that the engine loads, each with its depths. The first of high range is the
    default."""
    cube_heading: int = 0
    """The sky's turn, in degrees anticlockwise, that lines it up with a level from Blender."""
    latlong_heading: int = 0
    sizes: tuple[int, int] | None = None
    """The least and the largest size, where the engine wants a power of two."""
    roughness: Rule = roughness.even
    latlong_type: str = ""
    """The only file type whose lat-long the engine takes for a sky."""

    def size_near(self, size: int) -> int:
        return (
            min(max(2 ** round(log2(size)), self.sizes[0]), self.sizes[1]) if self.sizes else size
        )


# glTF turns Blender's -Y to +Z, where most engines have a cube's front. Godot and Bevy: -Z.
PRESETS = {
    "unity": Preset(
        (".exr", ".hdr", ".png", ".jpg", ".tga", ".tif"),
        {".dds": (*PLAIN, "bc6h")},
        cube_heading=90,
        latlong_heading=180,
        sizes=(1, 8192),
        roughness=roughness.unity,
    ),
    "unreal": Preset(
        (".hdr", ".dds"), {".dds": PLAIN}, latlong_heading=270, sizes=(1, 8192), latlong_type=".hdr"
    ),
    "godot": Preset(
        (".exr", ".hdr", ".png", ".jpg", ".tga"),
        {".dds": (*PLAIN, "rgb9e5", "bc6h")},
        cube_heading=270,
        latlong_heading=90,
    ),
    "threejs": Preset((".hdr", ".png", ".jpg"), {".dds": ("8", "bc6h")}, cube_heading=90),
    "babylon": Preset(
        (".env", ".dds", ".png", ".jpg"),
        {".env": ("rgbd",), ".dds": PLAIN},
        cube_heading=90,
        latlong_heading=90,
        sizes=(1, 4096),
        roughness=roughness.babylon,
    ),
    "bevy": Preset(
        (".ktx2", ".png"),
        {".ktx2": ("rgb9e5", *PLAIN, "bc6h"), ".dds": (*PLAIN, "bc6h")},
        cube_heading=270,
        sizes=(1, 8192),
    ),
    "roblox": Preset((".png", ".jpg", ".tga"), cube_heading=180, sizes=(1, 1024)),
    "luanti": Preset((".png", ".jpg"), sizes=(1, 2048)),
    "quake": Preset((".tga",), sizes=(1, 2048)),
    "goldsrc": Preset((".tga",), sizes=(256, 256)),
    "source": Preset((".vtf",), {".vtf": ("8", "half")}, sizes=(1, 2048)),
    "minecraft": Preset((".png",), sizes=(1, 2048)),
    "optifine": Preset((".png",), sizes=(1, 2048)),
}
NO_ENGINE = Preset()
