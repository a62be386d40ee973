"""Ranks the ways in which six cells could be a cube."""

from collections.abc import Container, Iterator
from functools import cache

import numpy as np

from ..arrays import Array
from ..layouts import CONVENTIONS, Arrangement, Layout, LayoutSpec, Placement
from ..orientation import ORIENTATIONS, Orientation
from ..projections.cube import FACES, FRAMES
from .candidate import Candidate, Subject, joining
from .cues import upward
from .seams import CubeSeams
from .thumbnails import NOISE, halved

Odds = dict[Arrangement, float]
UP = FACES.index("U")
TIE = 0.03
"""Arrangements whose seams differ by less than this join equally well."""
CLEAR = 0.1
"""How much better its seams must be for an arrangement that no engine uses to be considered."""
TRUST = 12
"""The evidence of a unit of seam cost."""


def candidates(subject: Subject, layout: Layout, expected: str = "gl") -> list[Candidate]:
    """Layouts of the cells, likeliest first. `expected` is what names or custom suggest."""
    cells = subject.thumbnails(layout)
    seams, usual = CubeSeams(cells), layout.arrangement(expected)
    known = _known_arrangements(layout, expected)
    priors = {arrangement: _prior(name, layout, expected) for arrangement, name in known.items()}
    ranks = _ranks(cells, seams, priors | _repairs(seams, priors, usual), usual)
    order = _distinct(sorted(ranks, key=ranks.__getitem__, reverse=True), known)[:4]

    common = Candidate(LayoutSpec(layout.name)).plus(
        *_cell_evidence(layout, cells, seams, order[0])
    )
    common = common.plus(joining(seams.seam_score(order[0])))
    found = []
    for arrangement in order:
        name = known.get(arrangement)
        candidate = common.plus(ranks[arrangement] - ranks[order[0]]).but(
            convention=name or expected,
            projection=CONVENTIONS[name or expected].projection,
            faces=None if name else layout.describe(arrangement),
        )
        found.append(candidate.because(_reason(seams, arrangement, usual, order)))
    return found


def _repairs(seams: CubeSeams, priors: Odds, usual: Arrangement) -> Odds:
    """Arrangements that no engine uses, if they join clearly better than any that one does."""
    likeliest = min(priors, key=lambda known: TRUST * seams.cost(known) - priors[known])
    solved = seams.solve([cell for cell, _ in likeliest])
    if seams.cost(solved) > min(seams.cost(likeliest) - CLEAR, 0.5):
        return {}
    return {
        variant: -1.5 - min(_oddness(variant, usual), _oddness(variant, likeliest))
        for variant in _turns_of_the_sky(solved)
        if variant not in priors
    }


def _ranks(cells: Array, seams: CubeSeams, priors: Odds, usual: Arrangement) -> Odds:
    costs = {arrangement: seams.cost(arrangement) for arrangement in priors}
    overhead = _overhead(cells, min(costs, key=costs.__getitem__))
    # While the usual order joins, a sky is left as it is, even if it seems to lie on its side.
    overhead *= 0.1 if costs[usual] < min(costs.values()) + TIE else 0.5
    ranks = {}
    for arrangement, cost in costs.items():
        # A challenger's flaws count double: seams that are poor either way overrule nothing.
        flaws = min(cost + max(cost, 0), max(costs[usual], cost))
        ranks[arrangement] = priors[arrangement] - TRUST * flaws + overhead[arrangement[UP].cell]
    return ranks


def _distinct(order: list[Arrangement], known: Container[Arrangement]) -> list[Arrangement]:
    """Without repairs that only face another way: the rotation control covers those."""
    firsts: dict[object, Arrangement] = {}
    for arrangement in order:
        firsts.setdefault(
            arrangement if arrangement in known else arrangement[UP].cell, arrangement
        )
    return list(firsts.values())


def _prior(convention: str, layout: Layout, expected: str) -> float:
    """A convention is likelier in the layout that it is known for."""
    is_at_home = CONVENTIONS[convention].layout == layout.name and convention != "unreal"
    return 0 if convention == expected else -1 if is_at_home else -2.5


def _known_arrangements(layout: Layout, expected: str) -> dict[Arrangement, str]:
    known: dict[Arrangement, str] = {}
    for name in (expected, *CONVENTIONS):
        home = CONVENTIONS[name].layout
        # These pack their faces in a way that is only ever seen in their own layout.
        is_bound = home in ("grid_3x2", "strip_vertical") and home != layout.name
        if name == expected or not is_bound:
            known.setdefault(layout.arrangement(name), name)
    # An EXR file says when it follows OpenEXR's rules; other columns only borrow its order.
    return {
        key: name
        for key, name in known.items()
        if name == expected or not CONVENTIONS[name].is_edge_centred
    }


def _turns_of_the_sky(arrangement: Arrangement) -> Iterator[Arrangement]:
    """The 48 arrangements that have the same seams."""
    for moves in _cube_symmetries():
        yield tuple(
            Placement(
                arrangement[face].cell, orientation.inverse.then(arrangement[face].orientation)
            )
            for face, orientation in moves
        )


@cache
def _cube_symmetries() -> list[list[tuple[int, Orientation]]]:
    """For each symmetry and each face: which face lands there, and how that turns its picture."""
    right, down = np.meshgrid([-1, 1], [-1, 1])
    corners = [
        centre + right[..., None] * across + down[..., None] * below
        for centre, across, below in FRAMES
    ]
    views = {
        orientation.apply(corners[face]).tobytes(): (face, orientation)
        for face in range(6)
        for orientation in ORIENTATIONS
    }
    frames = [frame * np.array([1, sign, 1])[:, None] for frame in FRAMES for sign in (1, -1)]
    frames += [frame[[0, 2, 1]] for frame in frames]
    frames += [frame * np.array([1, -1, -1])[:, None] for frame in frames]
    return [[views[(face @ frame).tobytes()] for face in corners] for frame in frames]


def _oddness(arrangement: Arrangement, usual: Arrangement) -> float:
    """How many separate mistakes it takes to store faces like this."""
    moved = sum(own.cell != other.cell for own, other in zip(arrangement, usual, strict=True))
    usual_orientations = dict(usual)
    orientations = [
        usual_orientations.get(cell, Orientation()).inverse.then(orientation)
        for cell, orientation in arrangement
    ]
    sides, poles = orientations[:2] + orientations[4:], orientations[2:4]
    # One slip, such as a bottom-up image library, may turn all four sides alike.
    slips = (
        sum(orientation != Orientation() for orientation in sides)
        if len(set(sides)) > 1
        else sides[0] != Orientation()
    )
    is_upside_down = all(
        orientation == Orientation(2, mirrored=True) for orientation in orientations
    )
    mirrored = 0 if is_upside_down else sum(orientation.mirrored for orientation in orientations)
    odd_poles = sum(orientation not in (Orientation(), sides[0]) for orientation in poles)
    mistakes = 0.15 * moved + 0.7 * slips + 0.2 * odd_poles
    # Past a few mistakes the faces are simply shuffled, and one more is hardly less likely.
    return min(mistakes, 1.4 + 0.3 * mistakes) + mirrored


def _overhead(cells: Array, joined: Arrangement) -> Array:
    """For each cell, the evidence that it is the sky."""
    scores = np.zeros(len(cells))
    faces = halved(np.stack([orientation.undo(cells[cell]) for cell, orientation in joined]))
    scores[[cell for cell, _ in joined]] = upward(faces)
    return scores


def _cell_evidence(
    layout: Layout, cells: Array, seams: CubeSeams, arrangement: Arrangement
) -> tuple[float, str]:
    """Whether the picture is made of cells at all, whatever their order."""
    if layout.name in ("faces", "cubemap"):
        return 0, ""
    used = {cell for cell, _ in arrangement}
    unused = [cells[cell] for cell in range(len(cells)) if cell not in used]
    if unused:
        # Medians, so that a credit or a logo does not count.
        filler = np.median([cell[::4, ::4] for cell in unused], axis=(0, 1, 2))
        spread = [np.median(abs(cell[::2, ::2] - filler)) for cell in cells]
        empty = {cell for cell in range(len(cells)) if spread[cell] < 2 * NOISE}
        if len(empty - used) >= len(unused) - 1 and len(empty & used) < 6:
            return 5 - len(empty & used), "The cells outside the cross are empty."
    neighbours = [(cell, 1, cell + 1) for cell in range(len(cells)) if (cell + 1) % layout.columns]
    neighbours += [(cell, 2, cell + layout.columns) for cell in range(len(cells) - layout.columns)]
    # A level line right across may be a horizon, so upright breaks count for more.
    breaks = sum(
        (1 if side == 1 or layout.columns == 1 else 0.5) * (seams.across(cell, side, other) > 0.8)
        for cell, side, other in neighbours
    )
    # Four cells cannot meet at a corner of a cube, so a grid without a break is one picture.
    is_one_picture = not breaks and 1 not in (layout.columns, layout.rows)
    score = min(1.4 * breaks, 5) - 0.7 - 2 * is_one_picture
    return score, "The picture changes abruptly where the cells meet."


def _reason(
    seams: CubeSeams, arrangement: Arrangement, usual: Arrangement, rivals: list[Arrangement]
) -> str:
    joined, usually = (int((seams.seam_costs(one) < 0.8).sum()) for one in (arrangement, usual))
    if arrangement != usual:
        return f"{joined} of the 12 seams join this way, and {usually} in the usual order."
    # Another way up always joins equally well, and is no rival order.
    same_seams = set(_turns_of_the_sky(usual))
    others = [seams.cost(other) for other in rivals if other not in same_seams]
    if joined < 7 or min(others, default=np.inf) < seams.cost(usual) + TIE:
        return "The seams do not single out one order of faces, so the conventional one is taken."
    return f"{joined} of the 12 seams join."
