"""Measures the ways in which six cells could be a cube."""

import numpy as np

from ..arrays import Array
from ..layouts import CONVENTIONS, Arrangement, Layout, LayoutSpec
from . import arrangements, cues
from .arrangements import UP
from .candidate import Candidate, Subject, those, vector
from .seams import JOINED, CubeSeams
from .thumbnails import NOISE, grey, halved, level, median

OVERRULING = 7
"""The fewest seams that must join for an order to overrule the files' names."""
NAMED, BARRED = 6, -12
"""Log odds for files that say they are a cube, and against overruling them on weak seams."""
AT_HOME = 0.2
"""The oddness of a grid in an engine's own order."""
KINDS = ("cross", "strip", "grid", "faces", "cubemap")


def candidates(
    subject: Subject,
    layout: Layout,
    expected: str = "gl",
    *,
    is_named: bool = False,
    missing: int | None = None,
) -> list[Candidate]:
    """`expected` is the convention that names or custom suggest. `missing` is an absent cell.

    The expected arrangement comes first.
    """
    cells = subject.thumbnails(layout, 64, 2)
    seams, known = CubeSeams(cells, missing), arrangements.known(layout, expected)
    activity, usual = _activity(cells, layout), layout.arrangement(expected)
    nets = sorted(arrangements.nets(layout), key=lambda net: -activity[_used(net)].sum())[:1]
    # A floor that joins nothing would hide from the seams that it has changed places with the top.
    tried = [*known, *nets, (*usual[:2], usual[3], usual[2], *usual[4:])]
    repairs = arrangements.repairs(seams, tried)
    small = halved(cells)
    upward = cues.upward(arrangements.upright(small, repairs[0]))
    tops = {cell: np.roll(upward, -face, axis=0) for face, cell in enumerate(_used(repairs[0]))}
    texture = cues.texture(small[_used(repairs[0])])
    common = vector(
        subject.context,
        [layout.name.startswith(kind) for kind in KINDS],
        (is_named, missing is not None, layout.rows > layout.columns, expected == "youtube"),
        level(subject.misfit(layout.aspect)) if layout.name != "faces" else 0,
        _breaks(seams, layout),
        _variety(small[_used(repairs[0])]),
        texture,
    )
    found, specs = [], {}
    for arrangement, twin in _distinct(halved(small), [*tried, *repairs]).items():
        name, costs = known.get(arrangement), seams.seam_costs(arrangement)
        contrasts, oddness = seams.contrasts(arrangement), arrangements.oddness(arrangement, usual)
        is_at_home = bool(name) and CONVENTIONS[name or expected].layout == layout.name
        oddness = min(oddness, AT_HOME) if is_at_home and layout.name == "grid_3x2" else oddness
        used, unused = activity[_used(arrangement)], np.delete(activity, _used(arrangement))
        features = vector(
            common,
            np.sort(costs),
            contrasts.mean(axis=1),
            seams.agreement(arrangement).mean(axis=1),
            (seams.agreement(arrangement) - seams.agreement(repairs[0])).mean(),
            (np.clip(contrasts, 0, 1.5) * np.clip(1.2 - costs, 0, 1)).mean(axis=1),
            np.tanh(5 * (costs - seams.seam_costs(usual)).mean(axis=1)),
            np.tanh(5 * (costs - seams.seam_costs(repairs[0])).mean(axis=1)),
            (arrangement == usual, name == "unreal", bool(name), arrangement in nets),
            is_at_home,
            (oddness, arrangement[UP].cell == usual[UP].cell),
            (np.sort(used)[[0, 1, 5]], np.sort(unused)[[0, 3, 5]]) if len(unused) else np.zeros(6),
        )
        specs[arrangement] = LayoutSpec(
            layout.name,
            name or expected,
            CONVENTIONS[name or expected].projection,
            faces=None if name else layout.describe(arrangement),
            crop=subject.crop,
            grid=subject.grid,
        )
        reasons = those(
            {
                "The cells outside the cross are empty.": len(unused)
                and median(unused) < 0.3 * median(used),
                _seams_reason(seams, arrangement, usual): True,
            }
        )
        is_barred = is_named and arrangement != usual and not _may_overrule(seams, arrangement)
        prior = NAMED * is_named + BARRED * is_barred
        found.append(
            Candidate(
                specs[arrangement],
                "cube",
                features,
                reasons=reasons,
                prior=prior,
                oddness=oddness,
                upward=tops.get(arrangement[UP].cell),
                twin=specs[twin],
            )
        )
    return found


def _used(arrangement: Arrangement) -> list[int]:
    return [cell for cell, _ in arrangement]


def _distinct(cells: Array, tried: list[Arrangement]) -> dict[Arrangement, Arrangement]:
    """The first of those that give one picture, each with the first that it hardly differs from."""
    twins: dict[Arrangement, Arrangement] = {}
    seen: dict[Arrangement, Array] = {}
    for arrangement in dict.fromkeys(tried):
        faces = arrangements.upright(cells, arrangement)
        gaps = {other: arrangements.difference(faces, views) for other, views in seen.items()}
        if min(gaps.values(), default=1) >= NOISE:
            near = (twins[other] for other, gap in gaps.items() if gap < arrangements.ALIKE)
            twins[arrangement] = next(near, arrangement)
            seen[arrangement] = arrangements.headings(faces)
    return twins


def _may_overrule(seams: CubeSeams, arrangement: Arrangement) -> bool:
    """Most seams join, or the sides do beyond doubt: a game's top and bottom often never did."""
    joins = seams.seam_costs(arrangement) < JOINED
    is_ring = joins[0].all() and seams.contrasts(arrangement)[0].mean() > 1
    return bool(joins.sum() >= OVERRULING or is_ring)


def _activity(cells: Array, layout: Layout) -> Array:
    """How far each cell is from a cross's filler. The mean notices even a few stars."""
    if not layout.cells:
        return np.zeros(len(cells))
    corners = cells[[0, layout.columns - 1, -layout.columns, -1], ::4, ::4]
    distance = grey(abs(cells[:, 3:-3, 3:-3] - median(corners.reshape(-1, 3))))
    return level(median(distance[:, ::2, ::2].reshape(len(cells), -1).T)) + level(
        30 * np.minimum(distance, 5 * NOISE).mean(axis=(1, 2))
    )


def _breaks(seams: CubeSeams, layout: Layout) -> Array:
    """How abruptly the picture changes where its cells meet, across and down."""
    count, columns = layout.columns * layout.rows, layout.columns
    across = [seams.across(cell, 1, cell + 1) for cell in range(count) if (cell + 1) % columns]
    down = [seams.across(cell, 2, cell + columns) for cell in range(count - columns)]
    return np.array([(min(one), np.mean(one), max(one)) for one in (across or [0], down or [0])])


def _variety(cells: Array) -> Array:
    """How the cells differ from each other: an animation's frames hardly do."""
    small = halved(cells, 4).reshape(6, -1)
    return level(np.sort(abs(small - small[:, None]).mean(axis=-1), axis=None)[[6, 17, 35]])


def _seams_reason(seams: CubeSeams, arrangement: Arrangement, usual: Arrangement) -> str:
    joined, usually = (int((seams.seam_costs(one) < JOINED).sum()) for one in (arrangement, usual))
    if arrangement != usual:
        if joined == usually:
            return f"{joined} of the 12 seams join either way; the picture tells which way is up."
        return f"{joined} of the 12 seams join this way, and {usually} in the usual order."
    if joined < OVERRULING or seams.contrasts(usual).max() < 0.1:
        return "The seams do not single out one order of faces, so the conventional one is taken."
    return f"{joined} of the 12 seams join."
