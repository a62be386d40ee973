"""Which map a file's name suggests."""

import re
from pathlib import Path
from unicodedata import normalize

MAP_WORDS = {
    "latlong": r"lat_?long?|equi(rect\w*)?",
    "mirror_ball": r"(mirror|chrome)?_?ball|sphere_?map",
    "angular": r"angular|(light)?_?probe",
    "fisheye": r"fish_?eye",
    "dome": r"full_?dome|dome_?master|(?<!sky_)dome",
    "octahedral": r"oct(a|ahedral|ahedron)?",
    "octahedral_equal_area": r"equal_?area",
    "dual_paraboloid": r"paraboloid",
    "healpix": r"heal_?pix",
    "rhombic_dodecahedron": r"rhombic|dodecahedron",
    "isocube": r"iso_?cube",
    "eac": r"eac",
}


def maps_named(path: Path) -> set[str]:
    name = normalized(re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", path.stem))
    return {
        projection
        for projection, pattern in MAP_WORDS.items()
        if re.search(rf"(?<![a-z])({pattern})(?![a-z])", name)
    }


def normalized(name: str) -> str:
    return normalize("NFC", name).lower().replace(" ", "_")
