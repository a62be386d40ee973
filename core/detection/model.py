"""Turns candidates' measurements into odds. `tools/corpus` fits its numbers.

Each kind of candidate has a small network, whose scores are log odds against "none of these".
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..layouts import LayoutSpec
from .candidate import Candidate

FILE = Path(__file__).with_name("model.npz")
Weights = Mapping[str, Array]
CAUTION = 4
"""People's files are stranger than the corpus, so stated odds are this many times shorter."""
WARINESS = 1.2
"""Log odds against each supposed mistake: to spoil a good cube is worse than to miss a repair."""
UPSIDE_DOWN = -4
"""The worst that a top can be judged, as a log chance: studios are lit from any side."""
LEAST = 0.33
"""A picture is refused if the chance that any candidate is right is below this."""


@cache
def fitted() -> Weights:
    with np.load(FILE) as arrays:
        return dict(arrays)


def inputs(weights: Weights, network: str, features: Array) -> Array:
    """Standardised, and limited so that a picture unlike any in the corpus gets no wild score."""
    return np.clip((features - weights[f"{network}.mean"]) / weights[f"{network}.scale"], -4, 4)


def forward(weights: Weights, network: str, x: Array) -> tuple[Array, Array]:
    """The hidden layer and the scores, for rows of inputs."""
    hidden = np.maximum(x @ weights[f"{network}.in"] + weights[f"{network}.in_bias"], 0)
    direct = x @ weights[f"{network}.direct"] + weights[f"{network}.out_bias"]
    return hidden, hidden @ weights[f"{network}.out"] + direct


def completed(weights: Weights, one: Candidate) -> tuple[Array, float]:
    """A candidate's features and prior, with what the network "up" makes of its top."""
    upright = -np.log(6)
    if one.upward is not None:
        tops = forward(weights, "up", inputs(weights, "up", one.upward))[1][:, 0]
        upright = max(tops[0] - np.logaddexp.reduce(tops), UPSIDE_DOWN)
    return np.append(one.features, np.float32(upright)), one.prior + upright


def scores(found: Sequence[Candidate], weights: Weights | None = None) -> Array:
    weights, log_odds = weights or fitted(), []
    for one in found:
        features, prior = completed(weights, one)
        _, outputs = forward(weights, one.network, inputs(weights, one.network, features))
        log_odds.append(outputs[one.output] + prior)
    return np.array(log_odds, float)


def chances(log_odds: Array) -> Array:
    """That each candidate is right. What they leave of 1 is the chance that none is."""
    return np.exp(log_odds - np.logaddexp.reduce(log_odds, initial=0))


def ranking(found: Sequence[Candidate], chance: Array) -> list[tuple[int, float]]:
    """Each candidate's place in `found` and its confidence, best first."""
    wary = chance * np.exp(-WARINESS * np.array([one.oddness for one in found]))
    pooled = np.zeros((2, len(found)))
    leaders: dict[LayoutSpec, int] = {}
    for number in np.argsort(-wary, kind="stable").tolist():
        # The best of twins speaks for them all, and the others only for themselves.
        leader = leaders.setdefault(found[number].twin or found[number].spec, number)
        pooled[:, list({number, leader})] += [[wary[number]], [chance[number]]]
    order = np.argsort(-pooled[0], kind="stable")
    right = pooled[1, order]
    stated = np.minimum.accumulate(right / (right + CAUTION * (1 - right)))
    return list(zip(order.tolist(), stated.tolist(), strict=True))
