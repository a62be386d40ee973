"""The layout note: what we record in the files we write, so that they load again as they are."""

import re

from ..projections import PROJECTIONS
from .conventions import CONVENTIONS
from .layout import LAYOUTS
from .spec import LayoutSpec

VERSION = "1"


def compose(
    layout: str, convention: str, projection: str, fov: float | None, heading: int = 0
) -> str:
    # TGA has room for 80 characters.
    words = [VERSION, layout, convention, projection]
    return " ".join([*words, *[f"{fov or 0:f}"] * bool(fov), *[f"h{heading}"] * bool(heading)])


def parse(text: str) -> LayoutSpec | None:
    match = re.fullmatch(VERSION + r" (\w+) (\w+) (\w+)(?: (\d+\.\d+))?(?: h(\d{1,3}))? *", text)
    if not (match and match[1] in LAYOUTS and match[2] in CONVENTIONS and match[3] in PROJECTIONS):
        return None
    fov = float(match[4]) if match[4] else None
    spec = LayoutSpec(
        match[1], match[2], match[3], fov=fov, heading=int(match[5] or 0), remove_bleed=False
    )
    return spec if LAYOUTS[spec.layout].holds(spec.projection) else None
