"""How well faces join. A seam's cost is about 0 where they join, and 1 or more where not."""

from functools import cache, lru_cache
from itertools import combinations, product

import numpy as np

from ..arrays import Array
from ..layouts import Arrangement, Placement
from ..orientation import ORIENTATIONS
from ..projections import Projection
from ..projections.cube import CUBE
from ..projections.texels import directions
from ..resample import Source, border_of
from .thumbnails import NOISE, grey, ratio

BEAM = 400
JOINED = 0.8
"""A seam that costs less than this joins."""
BROKEN = 1.1
"""In a search no seam costs more, or a floor that joins nothing would sway the other faces."""


def sides(image: Array, depth: int = 0) -> list[Array]:
    """The top, right, bottom and left lines of a picture, each running clockwise."""
    return [np.rot90(image, quarters)[depth] for quarters in range(4)]


def side_scores(projection: Projection, faces: Array) -> tuple[Array, Array]:
    """The cost and the contrast of each side of each face of any map, as (faces, 4)."""
    source = Source(projection, list(faces))
    frames = (border_of(source, face, 1) for face in range(len(faces)))
    beyond = np.array(
        [
            (top[0, 1:-1], right[:, 0], bottom[0, -2:0:-1], left[::-1, 0])
            for top, right, bottom, left in frames
        ]
    )
    edge, inner = (np.array([sides(face, depth) for face in faces]) for depth in (0, 1))
    gap, step = _distance(edge, beyond), _distance(edge, inner)
    # A crease in the picture may run along a seam, so the faces' usual step counts too.
    step = np.maximum(step, step.mean() / 2)
    return ratio(gap, step), ratio(
        _distance(edge, np.roll(beyond, edge.shape[2] // 3, axis=2)), gap
    )


def _distance(first: Array, second: Array) -> Array:
    return abs(first - second).mean(axis=(-2, -1))


class CubeSeams:
    """The cost of joining any side of any cell to any other, in either direction."""

    def __init__(self, cells: Array, missing: int | None = None) -> None:
        edge, inner = (np.array([sides(cell, depth) for cell in cells]) for depth in (0, 1))
        # A line is numbered 8 * cell + 2 * side, plus 1 if it is read backwards.
        lines = np.stack([edge, edge[:, :, ::-1]], axis=2).reshape(len(cells) * 8, -1)
        self.gaps = np.array([abs(lines - line).mean(axis=1) for line in lines])
        detail = np.diff(grey(lines.reshape(len(lines), -1, 3)))
        detail /= np.sqrt((detail**2).sum(axis=1, keepdims=True) + 16 * NOISE**2)
        self.echoes = detail @ detail.T
        """How two lines' detail agrees. It tells in foliage, and whatever the exposure."""
        steps = _distance(edge, inner).ravel().repeat(2)
        self.costs = np.maximum(ratio(self.gaps, (steps + steps[:, None]) / 2), -0.1)
        if missing is not None:
            lost = slice(8 * missing, 8 * missing + 8)
            self.costs[lost], self.costs[:, lost] = JOINED, JOINED

    def seam_costs(self, arrangement: Arrangement) -> Array:
        """As (3, 4): between the sides, round the top and round the bottom."""
        return self.costs[_joins(arrangement)].reshape(3, 4)

    def cost(self, arrangement: Arrangement) -> float:
        return float(np.minimum(self.seam_costs(arrangement), BROKEN).mean())

    def contrasts(self, arrangement: Arrangement) -> Array:
        """How much worse a wrong join would be. It is 0 for flat colour, which joins anything."""
        first, second = _joins(arrangement)
        wrong = self.gaps[first[:, None], second].mean(axis=1)
        return ratio(wrong, self.gaps[first, second]).reshape(3, 4)

    def agreement(self, arrangement: Arrangement) -> Array:
        return self.echoes[_joins(arrangement)].reshape(3, 4)

    def across(self, cell: int, side: int, neighbour: int) -> float:
        """The cost between two cells as they lie in the picture."""
        return float(self.costs[8 * cell + 2 * side, 8 * neighbour + 2 * ((side + 2) % 4) + 1])

    def solve(self, cells: list[int]) -> Arrangement:
        """The arrangement of six cells that joins best, up to a turn or mirroring of the sky."""
        options = (8 * np.array(cells)[:, None] + np.arange(8)).ravel()
        states, totals, placed = options[None, :1], np.zeros(1), [0]
        # In this order each face touches as many placed ones as it can.
        for face in (4, 2, 1, 5, 3):
            added = np.zeros((len(states), len(options)))
            for first, side, second, second_side in _cube_edges(both_ways=True):
                if first == face and second in placed:
                    known = _line(states[:, placed.index(second)], second_side) ^ 1
                    added += np.minimum(self.costs[known[:, None], _line(options, side)], BROKEN)
            added[(states[:, :, None] // 8 == options // 8).any(axis=1)] = np.inf
            scores = (totals[:, None] + added).ravel()
            best = np.argsort(scores, kind="stable")[:BEAM]
            kept, option = np.divmod(best, len(options))
            states, totals = np.c_[states[kept], options[option]], scores[best]
            placed.append(face)
        winner = states[0, np.argsort(placed)].tolist()
        return tuple(Placement(state // 8, ORIENTATIONS[state % 8]) for state in winner)


@lru_cache(maxsize=1024)
def _joins(arrangement: Arrangement) -> tuple[Array, Array]:
    states = np.array(
        [8 * cell + ORIENTATIONS.index(orientation) for cell, orientation in arrangement]
    )
    face, side, other, other_side = np.array(_cube_edges()).T
    return _line(states[face], side), _line(states[other], other_side) ^ 1


def _line(states: Array, side: Array | int) -> Array:
    """The line that is an upright face's side. A state is 8 * cell + the turn it is stored with."""
    return states // 8 * 8 + _turned_lines()[states % 8, side]


@cache
def _turned_lines() -> Array:
    stored = np.arange(4).reshape(2, 2)
    lines = [line.tolist()[::step] for line in sides(stored) for step in (1, -1)]
    return np.array(
        [
            [lines.index(line.tolist()) for line in sides(orientation.undo(stored))]
            for orientation in ORIENTATIONS
        ]
    )


@cache
def _cube_edges(both_ways: bool = False) -> list[tuple[int, int, int, int]]:
    """The two faces and sides that meet at each edge."""
    middles = [[line[1] for line in sides(face)] for face in directions(CUBE, (3, 3))]
    edges = [
        (face, side, other, other_side)
        for (face, side), (other, other_side) in combinations(product(range(6), range(4)), 2)
        if middles[face][side] @ middles[other][other_side] > 0.9
    ]
    edges.sort(key=lambda edge: (2 in edge[::2]) + 2 * (3 in edge[::2]))
    return edges + [(*edge[2:], *edge[:2]) for edge in edges] * both_ways
