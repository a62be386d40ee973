"""How each engine names, orders and turns a cube's faces. One row serves import and export.

An arrangement lists what each cell or file holds: a face's letter (R L U D F B), then "m" if it is
stored mirrored, then the quarter turns anticlockwise that it is stored with. "." is an unused cell.
"""

from dataclasses import dataclass, field, replace

GL = "R L U D F B"


@dataclass(frozen=True)
class Convention:
    label: str
    order: str = GL
    """The arrangement of strips, grids, containers and separate files."""
    exceptions: dict[str, str] = field(default_factory=dict)
    """Arrangements of particular layouts."""
    suffixes: str = "px nx py ny pz nz"
    separator: str = "_"
    layout: str = "faces"
    """What to export when the user names only the convention."""
    projection: str = "cube"
    padding: int = 0
    """Pixels round each row of faces."""
    is_edge_centred: bool = False
    """The outermost texels' centres lie on a face's edges, not half a texel inside them."""

    def for_layout(self, layout: str) -> "Convention":
        """Padding and edge-centred texels belong to a convention's own layout."""
        is_centred = self.is_edge_centred and layout in (self.layout, "latlong")
        return replace(
            self, padding=self.padding * (layout == self.layout), is_edge_centred=is_centred
        )


QUAKE = "F B U D R L"
CONVENTIONS = {
    "gl": Convention("OpenGL"),
    "unity": Convention(
        "Unity",
        exceptions={"faces": "L R U D F B"},
        suffixes="right left up down front back",
    ),
    "unreal": Convention("Unreal Engine", "F1 B3 R2 L U1 D1", layout="cubemap"),
    "godot": Convention("Godot", layout="latlong"),
    "threejs": Convention("three.js"),
    "babylon": Convention("Babylon.js"),
    "bevy": Convention("Bevy", layout="strip_vertical"),
    "quake": Convention("Quake", QUAKE, suffixes="rt lf up dn ft bk"),
    "source": Convention("Source", QUAKE, suffixes="rt lf up dn ft bk", separator=""),
    "goldsrc": Convention("GoldSrc", QUAKE, suffixes="rt lf up dn ft bk", separator=""),
    "roblox": Convention("Roblox", QUAKE, suffixes="rt lf up dn ft bk"),
    "luanti": Convention("Luanti", "F B U D L R", suffixes="east west top bottom north south"),
    "minecraft": Convention("Minecraft", "F R B L U D", suffixes="0 1 2 3 4 5"),
    "optifine": Convention("OptiFine", "D U B L F R", layout="grid_3x2"),
    "ogre": Convention("Ogre", suffixes="rt lf up dn fr bk"),
    "compass": Convention("Compass names", suffixes="east west top bottom north south"),
    "py360convert": Convention("py360convert", "F R B L U D", layout="strip_horizontal"),
    "openexr": Convention(
        "OpenEXR environment map", "R L U D B F", layout="strip_vertical", is_edge_centred=True
    ),
    "youtube": Convention(
        "YouTube", "L F R D1 B3 U1", layout="grid_3x2", projection="eac", padding=2
    ),
    "upright_back": Convention(
        "Back face upright",
        exceptions={"cross_vertical": "U L F R D B"},
        layout="cross_vertical",
    ),
    "third_column": Convention(
        "Poles in the third column",
        exceptions={"cross_horizontal": ". . U .  B L F R  . . D ."},
        layout="cross_horizontal",
    ),
}
