"""The ways of laying six faces out that are worth judging."""

from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from ..arrays import Array
from ..layouts import CONVENTIONS, Arrangement, Layout, Placement
from ..orientation import ORIENTATIONS, Orientation
from ..projections.cube import FACES, FRAMES
from .seams import CubeSeams

UP = FACES.index("U")
CLEAR = 0.03
"""How much better its seams must be for an arrangement that no engine uses to be considered."""
ALIKE = 0.012
"""The `difference` of thumbnails below which two cubes are the same picture."""


@cache
def known(layout: Layout, expected: str) -> dict[Arrangement, str]:
    """Those of the conventions, with the expected one first."""
    found: dict[Arrangement, str] = {}
    for name in (expected, *CONVENTIONS):
        home = CONVENTIONS[name].layout
        # These pack their faces in a way that is only ever seen in their own layout.
        is_bound = home in ("grid_3x2", "strip_vertical") and home != layout.name
        if name == expected or not is_bound:
            found.setdefault(layout.arrangement(name), name)
    # An EXR file says when it follows OpenEXR's rules; other columns only borrow its order.
    return {
        key: name
        for key, name in found.items()
        if name == expected or not CONVENTIONS[name].is_edge_centred
    }


@cache
def nets(layout: Layout) -> list[Arrangement]:
    """A cross's other unfoldings: its poles in any column, or its arms in any row."""
    if layout.name == "cross_vertical":
        spines = (np.roll(["F", "D", "B2", "U"], row) for row in range(4))
        rows = (("L F R" if face == "F" else f". {face} ." for face in spine) for spine in spines)
        return [layout.parse(" ".join(net)) for net in rows]
    texts = (
        f"{'. ' * up} U {'. ' * (3 - up)} {' '.join(np.roll(list('FRBL'), up))} "
        f"{'. ' * down} D{(down - up) % 4} {'. ' * (3 - down)}"
        for up in range(4)
        for down in range(4)
    )
    return [layout.parse(text) for text in texts] if layout.name == "cross_horizontal" else []


def repairs(seams: CubeSeams, tried: list[Arrangement]) -> list[Arrangement]:
    """The sky that joins best, with each face overhead in turn. `tried` begins with the usual."""
    best = min(tried, key=lambda one: seams.cost(one) + CLEAR * (one != tried[0]))
    solved = seams.solve([cell for cell, _ in best])
    joined = solved if seams.cost(solved) < min(seams.cost(best) - CLEAR, 0.7) else best
    turns = sorted(
        turns_of_the_sky(joined), key=lambda one: min(oddness(one, tried[0]), oddness(one, best))
    )
    # The others only face another way, or are mirror images, which no picture can tell.
    return list({turn[UP].cell: turn for turn in reversed(turns)}.values())[::-1]


def upright(cells: Array, arrangement: Arrangement) -> Array:
    return np.stack([orientation.undo(cells[cell]) for cell, orientation in arrangement])


def headings(faces: Array) -> Array:
    """The same cube as it looks after 0 to 3 quarter turns about the vertical."""
    turns = [faces]
    for _ in range(3):
        right, left, up, down, front, back = turns[-1]
        turns.append(np.stack([back, front, np.rot90(up, -1), np.rot90(down), right, left]))
    return np.stack(turns)


def difference(faces: Array, others: Array) -> float:
    """How much a cube's worst face differs, against the nearest of `others`."""
    return float(abs(others - faces).mean(axis=(2, 3, 4)).max(axis=1).min())


def turns_of_the_sky(arrangement: Arrangement) -> Iterator[Arrangement]:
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


@lru_cache(maxsize=4096)
def oddness(arrangement: Arrangement, usual: Arrangement) -> float:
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
