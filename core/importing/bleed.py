"""Takes out of faces what JPEG or resizing has smeared into them from filler or the next cell."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..layouts import LAYOUTS, Layout, LayoutSpec

DEEPEST = 8
SMALLEST = 32
"""In smaller faces, a line of scenery could pass for bleed by chance."""
FEWEST_SIDES = 4
"""Scenery may run along an edge or two, but bleed is everywhere."""
VISIBLE = 0.015
"""The least share of foreign colour, from one line to the next, that is worth removing."""
JUDGED = 256
"""Texels along each side."""


class Side(NamedTuple):
    lines: Array
    """A view of the cell with this side at the top."""
    foreign: Array
    """The colours that would have bled in."""
    is_cut: bool
    """Whether bleed can occur here. The other sides show what this picture's edges look like."""


def find(cells: Sequence[Array], spec: LayoutSpec) -> list[tuple[Array, int]]:
    """The spoilt sides, as views with that side at the top, and how many lines each has lost."""
    layout, size = LAYOUTS[spec.layout], min(cells[0].shape[:2])
    is_sheet = layout.is_cube and layout.name not in ("faces", "cubemap")
    if not (spec.remove_bleed and is_sheet) or size < SMALLEST:
        return []
    used = [cell for cell, _ in spec.arrangement]
    reach = min(DEEPEST, size // 8)
    depths = [(side, _depth(side, reach)) for side in _sides(cells, layout, used, reach)]
    spoilt = [(side.lines, depth) for side, depth in depths if side.is_cut and depth]
    # Where the other sides look spoilt too, it is a frame round each face of a chart.
    is_chart = np.mean([depth > 0 for side, depth in depths if not side.is_cut]) >= 0.5
    # Where a cross was found by its outline, a single side may have been cut a little wide.
    return spoilt if len(spoilt) >= (1 if spec.grid else FEWEST_SIDES) and not is_chart else []


def remove(spoilt: Sequence[tuple[Array, int]]) -> None:
    """Spoilt lines take the first clean one's texels, in place."""
    for lines, depth in spoilt:
        lines[:depth] = lines[depth]


def _sides(
    cells: Sequence[Array], layout: Layout, used: Collection[int], reach: int
) -> Iterator[Side]:
    middles = [
        cell[len(cell) // 2, cell.shape[1] // 2] for n, cell in enumerate(cells) if n not in used
    ]
    filler = np.median(middles, axis=0) if middles else np.zeros(3)
    for number in used:
        row, column = divmod(number, layout.columns)
        for quarters, (down, right) in enumerate(((-1, 0), (0, 1), (1, 0), (0, -1))):
            is_inside = 0 <= row + down < layout.rows and 0 <= column + right < layout.columns
            beyond = number + down * layout.columns + right if is_inside else None
            lines = np.rot90(cells[number], quarters)
            if middles:
                # A cross's faces join where they touch. Its border may have been filler too.
                yield Side(lines, filler, is_cut=beyond not in used)
            elif beyond is None:
                yield Side(lines, filler, is_cut=False)
            else:
                yield Side(lines, _picked(np.rot90(cells[beyond], quarters)[-reach:])[0], True)


def _picked(lines: Array) -> Array:
    return lines[:, np.arange(JUDGED) * lines.shape[1] // JUDGED].astype(np.float64)


def _depth(side: Side, reach: int) -> int:
    """How many of a side's first lines hold foreign colour."""
    near = _picked(side.lines[: 2 * reach + 1])
    towards = side.foreign - near[-1]
    pulls = ((near[:-1] - near[1:]) * towards).sum(axis=-1)
    shares = pulls.sum(axis=1) / ((towards**2).sum() + 1e-30)
    is_spoilt = abs(shares[:reach]) > max(VISIBLE, 4 * np.median(abs(shares[reach:])))
    # Bleed pulls the whole line one way, or if sharpened pushes it. Scenery does neither.
    lean = np.sign(((near[0] - near[reach]) * towards).sum(axis=-1)).mean()
    return int(np.flatnonzero(is_spoilt)[-1]) + 1 if is_spoilt[0] and abs(lean) > 0.75 else 0
