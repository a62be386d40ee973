"""Which map a file's name suggests."""

import re
from pathlib import Path
from unicodedata import normalize

MAP_WORDS = {
    "latlong": r"lat_?long?|equi(rect\w*)?",
    "mirror_ball": r"(mirror|chrome)?_?ball|sphere_?map|mat_?cap|lit_?sphere",
    "angular": r"angular|(light)?_?probe",
    "fisheye": r"(?<!dual_)fish_?eye",
    "dual_fisheye": r"(dual|double|side_?by_?side)?_?fish_?eyes?|dfe|insp",
    "cylindrical": r"cyl(inder|indrical)?",
    "vr180": r"vr_?180|180_?(3d|sbs|lr)",
    "dome": r"full_?dome|dome_?master|(?<!sky_)dome",
    "octahedral": r"oct(a|ahedral|ahedron)?",
    "octahedral_equal_area": r"equal_?area",
    "dual_paraboloid": r"paraboloid",
    "healpix": r"heal_?pix",
    "rhombic_dodecahedron": r"rhombic|dodecahedron",
    "isocube": r"iso_?cube",
    "eac": r"eac",
}
TRADE_WORDS = r"env|pano|hdri|cube_?map|360|(?<![a-z])ibl|radiance"
SKY_WORDS = r"sky|stars|star_?(field|map)|space|nebula|galaxy|milky"
CUBE_WORDS = r"cube|cross|strip"


def maps_named(path: Path) -> set[str]:
    name = normalized(re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", path.name))
    return {
        projection
        for projection, pattern in MAP_WORDS.items()
        if re.search(rf"(?<![a-z])({pattern})(?![a-z])", name)
    }


def has(words: str, path: Path) -> bool:
    return bool(re.search(words, normalized(path.stem)))


def normalized(name: str) -> str:
    return normalize("NFC", name).lower().replace(" ", "_")
