"""Takes out of a cross's faces the filler that JPEG or resizing has smeared into their edges."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from .arrays import Array
from .layouts import Layout

DEEPEST = 8
SMALLEST = 32
"""In smaller faces, a line of scenery could pass for filler by chance."""
FEWEST_SIDES = 4
VISIBLE = 0.015
"""The least share of filler, from one line of texels to the next, that is worth removing."""


def remove_bleed(cells: Sequence[Array], layout: Layout, used: Collection[int]) -> None:
    """Spoilt lines take the first clean one's texels, in place. A clean cross stays as it is."""
    size = min(cells[0].shape[:2])
    reach = min(DEEPEST, size // 8)
    unused = [cell for number, cell in enumerate(cells) if number not in used]
    if not unused or size < SMALLEST:
        return
    filler = np.median([cell[len(cell) // 2, cell.shape[1] // 2] for cell in unused], axis=0)
    cut: list[tuple[Array, int]] = []
    joined = []
    for number, side, neighbour in _sides(layout, used):
        lines = np.rot90(cells[number], side)
        depth = _bleed(lines, filler, reach)
        if neighbour in used:
            joined.append(depth)
        elif depth:
            cut.append((lines, depth))
    # Scenery may run along an edge or two, and a frame drawn round every face is part of a chart.
    if len(cut) >= FEWEST_SIDES and 2 * np.count_nonzero(joined) < len(joined):
        for lines, depth in cut:
            lines[:depth] = lines[depth]


def _sides(layout: Layout, used: Collection[int]) -> Iterator[tuple[int, int, int | None]]:
    """Each cell, quarter turns that bring one of its sides to the top, and any cell beyond."""
    for number in used:
        row, column = divmod(number, layout.columns)
        for side, (down, right) in enumerate(((-1, 0), (0, 1), (1, 0), (0, -1))):
            is_inside = 0 <= row + down < layout.rows and 0 <= column + right < layout.columns
            yield number, side, number + down * layout.columns + right if is_inside else None


def _bleed(lines: Array, filler: Array, reach: int) -> int:
    """How many of the first lines hold filler."""
    near = lines[: 2 * reach + 1, :: max(lines.shape[1] // 256, 1)].astype(np.float64)
    towards = filler - near[-1]
    pulls = ((near[:-1] - near[1:]) * towards).sum(axis=-1)
    shares = pulls.sum(axis=1) / ((towards**2).sum() + 1e-30)
    is_spoilt = abs(shares[:reach]) > max(VISIBLE, 4 * np.median(abs(shares[reach:])))
    # Filler pulls the whole line one way, or if sharpened pushes it. Scenery does neither.
    lean = np.sign(((near[0] - near[reach]) * towards).sum(axis=-1)).mean()
    if not (is_spoilt[0] and abs(lean) > 0.75):
        return 0
    return int(np.flatnonzero(is_spoilt)[-1]) + 1
