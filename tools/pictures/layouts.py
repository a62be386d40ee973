"""A cube of lettered faces in each layout, for docs/importing.md."""

from pathlib import Path

import numpy as np

from skysmith import Environment
from skysmith.core.arrays import Array
from skysmith.core.layouts import LAYOUTS

# Each face's colour, and its letter as five rows of four dots, one hexadecimal digit a row.
FACES = {
    "e9ea9": (235, 150, 90),
    "8888f": (120, 190, 120),
    "99996": (130, 180, 240),
    "e999e": (170, 140, 110),
    "f8e88": (240, 215, 110),
    "e9e9e": (190, 150, 210),
}
CELL_HEIGHTS = {1: 96, 2: 48, 3: 40, 4: 36, 6: 26}


def face(letter: str, colour: tuple[int, int, int]) -> Array:
    dots = [[int(row, 16) >> shift & 1 for shift in (3, 2, 1, 0)] for row in letter]
    ink = np.pad(np.kron(dots, np.ones((24, 24), int)), ((60, 60), (72, 72)))
    return np.where(ink[..., None], 30, colour).astype(np.uint8)


def draw_all(folder: Path) -> None:
    chart = Environment("cube", [face(*pair) for pair in FACES.items()])
    for layout in LAYOUTS.values():
        if layout.is_exportable and layout.name not in ("faces", "cubemap"):
            size = CELL_HEIGHTS[6 if layout.columns == 6 else layout.rows]
            chart.save(folder / f"layout_{layout.name}.png", layout.name, size=size, overwrite=True)
