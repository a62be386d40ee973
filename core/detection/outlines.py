"""Finds where a disc or a cross lies on a plain background."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..formats.color import encode
from ..layouts import WHOLE, Layout
from ..projections import texels
from .candidate import EXACT, PICTURE, Subject
from .thumbnails import NOISE, grey, median, picked

UNEVEN = 0.2
"""How much a cross's cells may differ in size."""


class Circle(NamedTuple):
    """In units of the picture's height."""

    x: float
    y: float
    radius: float
    support: float
    """The share of the outline that lies on it."""


def foreground(image: Array, margin: float = 3 * NOISE) -> Array:
    """What in a thumbnail differs from its corners."""
    filler = median(image[[0, 0, -1, -1], [0, -1, 0, -1]])
    return grey(abs(image - filler)) > margin


def circle(mask: Array, aspect: float) -> Circle | None:
    """The circle through most of a mask's outline, which dark scenery and logos break up."""
    size, points = len(mask), []
    for view, order in ((mask, 1), (mask.T, -1)):
        for ends in (view.argmax(axis=1), size - view[:, ::-1].argmax(axis=1)):
            inside = (ends > 0) & (ends < size)
            points.append(np.array([ends[inside], np.flatnonzero(inside) + 0.5][::order]))
    x, y = np.hstack(points) / size * [[aspect], [1]]
    if len(x) < size // 2:
        return None
    # A circle is a plane among (x, y, x² + y²), so three points propose one.
    terms, squares = np.c_[2 * x, 2 * y, np.ones_like(x)], x * x + y * y
    trios = np.random.default_rng(0).integers(len(x), size=(96, 3))
    fits = np.linalg.solve(terms[trios] + 1e-9 * np.eye(3), squares[trios, None])[..., 0]
    for _ in range(3):
        radii = np.sqrt(abs(fits[:, 2] + fits[:, 0] ** 2 + fits[:, 1] ** 2))[:, None]
        is_on = abs(np.hypot(x - fits[:, :1], y - fits[:, 1:2]) - radii) < 1.2 / size
        best = is_on[is_on.sum(axis=1).argmax()]
        fits = np.linalg.lstsq(terms[best], squares[best], rcond=None)[0][None]
    centre_x, centre_y, rest = fits[0].tolist()
    return Circle(centre_x, centre_y, abs(rest + centre_x**2 + centre_y**2) ** 0.5, best.mean())


def disc(subject: Subject) -> Subject | None:
    """The square round a large disc that does not fill the picture."""
    aspect = subject.aspect
    found = circle(foreground(subject.thumbnails()[0]), aspect)
    if not found or found.support < 0.6 or found.radius < 0.3 * min(aspect, 1):
        return None
    # A thumbnail's texel counts as foreground if any of it is.
    radius = found.radius - 0.003 * max(aspect, 1)
    box = np.add([found.x, found.y] * 2, [-radius, -radius, radius, radius]) / ([aspect, 1] * 2)
    if abs(box - WHOLE).max() < 0.009 or abs(box - 0.5).max() > 0.52:
        return None
    left, top, right, bottom = box.clip(0, 1).round(4).tolist()
    return Subject(subject.images, (left, top, right, bottom), "outlined", found.support)


def is_cross(subject: Subject, layout: Layout) -> bool:
    """By its outline, or where a plain ground hides that, by its empty cells."""
    if _lines_of(subject, layout) is not None:
        return True
    is_filled = foreground(subject.thumbnails()[0])
    rows = np.array_split(is_filled, layout.rows)
    shares = np.ravel(
        [[one.mean() for one in np.array_split(row, layout.columns, 1)] for row in rows]
    )
    used = [cell for cell, _ in layout.arrangement("gl")]
    return bool(np.delete(shares, used).max() < 0.1 and (shares[used] > 0.3).sum() >= 4)


def between_bars(subject: Subject, layout: Layout) -> Subject | None:
    """A sheet that was padded to a square, for engines that want powers of two."""
    share, places = min(layout.aspect, 1 / layout.aspect), texels.centres(128)
    if subject.misfit(1) >= EXACT or share < 0.6:
        return None
    image = subject.thumbnails()[0]
    lines, found = image if layout.aspect > 1 else image.swapaxes(0, 1), []
    for start in np.linspace(0, 1 - share, 3).tolist():
        depth = share / 2 - abs(places - start - share / 2)
        bars = lines[depth < -0.01]
        if abs(bars - bars[0, 0]).mean() < NOISE:
            rims = lines[depth > 0.01][[0, -1]]
            found.append((abs(rims - bars[0, 0]).mean(), start))
    # The sheet reaches at least one of its bars, though its ground may be of their colour.
    contrast, start = max(found, default=(0, 0))
    if contrast < 3 * NOISE:
        return None
    crop = (0, start, 1, start + share) if layout.aspect > 1 else (start, 0, start + share, 1)
    return Subject(subject.images, crop, "outlined", 0.5)


def cross(subject: Subject, layout: Layout) -> Subject | None:
    """A cross by its own outline, where that is not the picture's even grid."""
    is_tall, lines = layout.rows > layout.columns, _lines_of(subject, layout)
    if lines is None:
        return None
    (pixels,) = subject.cells(PICTURE)
    pixels = pixels.swapaxes(0, 1) if is_tall else pixels
    long, short = _sharpened(pixels, subject.images[0].colorspace or "srgb", *lines)
    even = np.r_[np.arange(5) / 4, np.arange(4) / 3]
    offsets = abs(np.r_[long, short] - even) * np.repeat(pixels.shape[1::-1], (5, 4))
    slack = 2 + 0.003 * len(pixels)
    # Dark scenery can hide the end of an arm or two, but it does not move the lines between them.
    is_hidden = (offsets[[0, 4, 5, 8]] > slack).sum() <= 2 and offsets[6:8].max() < slack
    # Padding, or ringing under the alpha, spreads each arm alike into the empty cells.
    inner = [(column + end, end) for column in lines[2] for end in (0, 1) if 0 < column + end < 4]
    spread = [(long[n] - n / 4) * (2 * end - 1) * pixels.shape[1] for n, end in inner]
    spread += [(1 / 3 - short[1]) * len(pixels), (short[2] - 2 / 3) * len(pixels)]
    is_padded = offsets[[0, 4, 5, 8]].max() < slack and min(spread) > max(0, max(spread) - slack)
    if offsets.max() < slack or (
        (is_hidden or is_padded) and subject.misfit(layout.aspect) < EXACT
    ):
        return None
    if max(np.ptp(steps) / steps.mean() for steps in map(np.diff, (long, short))) > UNEVEN:
        return None
    across, down = (short, long) if is_tall else (long, short)
    crop = tuple(np.round([across[0], down[0], across[-1], down[-1]], 5).tolist())
    grid = np.concatenate([(one[1:-1] - one[0]) / (one[-1] - one[0]) for one in (across, down)])
    return Subject(subject.images, crop, "outlined", 1, tuple(grid.round(5).tolist()))


def _lines_of(subject: Subject, layout: Layout) -> tuple[Array, Array, list[int]] | None:
    """With a cross laid on its side: the lines between columns and rows, and its poles' columns."""
    mask = foreground(subject.thumbnails()[0])
    mask = mask.T if layout.rows > layout.columns else mask
    widths = mask.sum(axis=1)
    top, bottom = _longest_run(widths > 0.5 * widths.max())
    first, last = _longest_run(widths > 0.12 * widths.max())
    if min(top - first, last - bottom, bottom - top) < 0.15 * len(mask):
        return None
    parts = (mask[top:bottom], mask[first:top], mask[bottom:last])
    (left, right), *poles = (_longest_run(part.mean(axis=0) > 0.5) for part in parts)
    long, columns = np.linspace(left, right, 5), []
    drawn = np.zeros_like(mask)
    drawn[top:bottom, left:right] = True
    for (start, end), rows in zip(poles, (slice(first, top), slice(bottom, last)), strict=True):
        column = int(abs(long[:4] - start).argmin())
        if abs(long[column : column + 2] - (start, end)).max() >= 0.05 * (right - left):
            return None
        drawn[rows, start:end], long[column : column + 2] = True, (start, end)
        columns.append(column)
    if mask[drawn].mean() < 0.7 or mask[~drawn].mean() > 0.12:
        return None
    return long / len(mask), np.array([first, top, bottom, last]) / len(mask), columns


def _longest_run(flags: Array) -> tuple[int, int]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    start, end = max(edges.tolist(), key=lambda run: run[1] - run[0], default=(0, 0))
    return start, end


def _sharpened(
    pixels: Array, colorspace: str, long: Array, short: Array, poles: list[int]
) -> tuple[Array, Array]:
    """The same lines to the pixel, each at the inner side of the filler's edge."""
    corners = encode(pixels[[0, 0, -1, -1], [0, -1, 0, -1]], colorspace, np.uint8)
    filler, steps = median(corners), np.linspace(0.06, 0.94, 48)

    def edge(view: Array, line: float, inwards: int, along: Array) -> float:
        reach = len(view) // 64 + 2
        rows = round(line * len(view)) + inwards * np.arange(-reach, reach) - (inwards < 0)
        rows = rows[(rows >= 0) & (rows < len(view))]
        seen = encode(picked(view, (rows + 0.5) / len(view), along), colorspace, np.uint8)
        distance = grey(abs(seen - filler))
        is_clean = (distance >= 0.5 * median(distance[-3:])).mean(axis=1) > 0.9
        return (
            float(rows[is_clean.argmax()] + (inwards < 0)) / len(view) if is_clean.any() else line
        )

    def within(lines: Array, *cells: int) -> Array:
        return np.concatenate([lines[n] + steps * (lines[n + 1] - lines[n]) for n in cells])

    def arms(pole: int) -> Iterator[int]:
        return (column for column in range(4) if column != pole)

    down = [
        edge(pixels, short[0], 1, within(long, poles[0])),
        edge(pixels, short[1], 1, within(long, *arms(poles[0]))),
        edge(pixels, short[2], -1, within(long, *arms(poles[1]))),
        edge(pixels, short[3], -1, within(long, poles[1])),
    ]
    turned, across = pixels.swapaxes(0, 1), long.copy()
    across[0] = edge(turned, long[0], 1, within(short, 1))
    across[4] = edge(turned, long[4], -1, within(short, 1))
    known = {0, 4}
    for column in set(poles):
        along = within(short, *(2 * n for n in (0, 1) if poles[n] == column))
        across[column] = edge(turned, long[column], 1, along)
        across[column + 1] = edge(turned, long[column + 1], -1, along)
        known |= {column, column + 1}
    return np.interp(range(5), sorted(known), across[sorted(known)]), np.array(down)
