"""Fits the networks together, so that the right candidates of each case take its probability."""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from measuring import Case

from skysmith.core.arrays import Array
from skysmith.core.detection import model
from skysmith.core.detection.candidate import Candidate

BATCH = 256
EPOCHS = 25
RATE, DECAY, JITTER = 0.006, 0.5, 0.1
MEMBERS = 3
"""Networks fitted from different starts. Their mean is surer only where they agree."""


class Rows(NamedTuple):
    """One network's candidates in a batch."""

    inputs: Array
    output: Array
    prior: Array
    case: Array
    is_right: Array


def fit(cases: list[Case], hidden: int) -> dict[str, Array]:
    """Which way is up is learnt first and alone. Otherwise the usual order would answer for it."""
    tops = [
        case._replace(
            candidates=[Candidate(one.spec, "up", row, prior=20) for row in one.upward],
            is_right=np.arange(6) == 0,
        )
        for case in cases
        for one in [*compress(case.candidates, case.is_right)][:1]
        if one.upward is not None
    ]
    up = _fit(tops, 0)  # A hidden layer does no better on held-out skies.

    def completed(one: Candidate) -> Candidate:
        features, prior = model.completed(up, one)
        return replace(one, features=features, prior=prior)

    judged = [one._replace(candidates=[*map(completed, one.candidates)]) for one in cases]
    return up | _fit([case for case in judged if case.candidates], hidden)


def _fit(cases: list[Case], hidden: int) -> dict[str, Array]:
    fixed, shapes = {}, {}
    for name in sorted({one.network for case in cases for one in case.candidates}):
        own = [one for case in cases for one in case.candidates if one.network == name]
        features = np.array([one.features for one in own])
        # By percentiles, since lettering and flat graphics give some features wild values.
        low, middle, high = np.percentile(features, (16, 50, 84), axis=0).astype(np.float32)
        fixed[f"{name}.mean"] = middle
        fixed[f"{name}.scale"] = np.maximum((high - low) / 2, features.std(axis=0) / 3 + 1e-4)
        shapes[name] = features.shape[1], 1 + max(one.output for one in own)
    order = np.random.default_rng(0).permutation(len(cases))
    groups = np.array_split(order, len(cases) // BATCH)
    batches = [(len(group), _rows([cases[n] for n in group], fixed)) for group in groups]
    members = [_member(batches, shapes, hidden, seed) for seed in range(MEMBERS)]
    joined = {}
    for key in members[0]:
        parts, layer = [member[key] for member in members], key.partition(".")[2]
        if layer in ("in", "in_bias"):
            joined[key] = np.concatenate(parts, axis=-1)
        else:
            joined[key] = (np.concatenate(parts) if layer == "out" else sum(parts)) / MEMBERS
    return fixed | {
        key: value.astype(np.float16).astype(np.float32) for key, value in joined.items()
    }


def _rows(cases: list[Case], fixed: model.Weights) -> dict[str, Rows]:
    lists: dict[str, list[tuple]] = {}
    for number, case in enumerate(cases):
        for one, is_right in zip(case.candidates, case.is_right, strict=True):
            inputs = model.inputs(fixed, one.network, one.features)
            lists.setdefault(one.network, []).append(
                (inputs, one.output, one.prior, number, is_right)
            )
    return {name: Rows(*map(np.array, zip(*rows, strict=True))) for name, rows in lists.items()}


def _member(
    batches: list[tuple[int, dict[str, Rows]]], shapes: dict, hidden: int, seed: int
) -> dict[str, Array]:
    """By Adam with weight decay (Loshchilov and Hutter)."""
    random, weights = np.random.default_rng(seed), {}
    for name, (inputs, outputs) in shapes.items():
        weights |= {
            f"{name}.in": random.normal(0, inputs**-0.5, (inputs, hidden)),
            f"{name}.in_bias": np.zeros(hidden),
            f"{name}.out": random.normal(0, 0.1, (hidden, outputs)),
            f"{name}.direct": np.zeros((inputs, outputs)),
            f"{name}.out_bias": np.full(outputs, -2.0),
        }
    weights = {key: value.astype(np.float32) for key, value in weights.items()}
    means, squares = ({key: 0 * value for key, value in weights.items()} for _ in range(2))
    steps = np.concatenate([random.permutation(len(batches)) for _ in range(EPOCHS)])
    noise = JITTER * random.standard_normal(2**21, np.float32)
    for step, batch in enumerate(steps):
        rate = RATE * min(2 * (1 - step / len(steps)), 1)
        for key, slope in _slopes(
            weights, *batches[batch], noise[random.integers(2**19) :]
        ).items():
            means[key] += 0.1 * (slope - means[key])
            squares[key] += max(0.01, 1 / (step + 1)) * (slope**2 - squares[key])
            decay = 0 if key.endswith("bias") else DECAY
            weights[key] -= rate * (
                means[key] / (np.sqrt(squares[key]) + 1e-3) + decay * weights[key]
            )
    return weights


def _slopes(
    weights: model.Weights, count: int, batch: dict[str, Rows], noise: Array
) -> dict[str, Array]:
    """Of minus the logarithm of the right answers' probability, which may be "none of these"."""
    passes, total, right = {}, np.ones(count), np.zeros(count)
    for name, rows in batch.items():
        x = rows.inputs + noise[: rows.inputs.size].reshape(rows.inputs.shape)
        hidden, scores = model.forward(weights, name, x)
        odds = np.exp(np.clip(scores[np.arange(len(x)), rows.output] + rows.prior, -60, 60))
        total += np.bincount(rows.case, odds, count)
        right += np.bincount(rows.case, odds * rows.is_right, count)
        passes[name] = x, hidden, scores, odds
    slopes = {}
    for name, (x, hidden, scores, odds) in passes.items():
        rows, outer = batch[name], np.zeros_like(scores)
        shares = odds / total[rows.case] - odds * rows.is_right / (right[rows.case] + 1e-40)
        outer[np.arange(len(x)), rows.output] = shares
        inner = outer @ weights[f"{name}.out"].T * (hidden > 0)
        slopes |= {
            f"{name}.in": x.T @ inner,
            f"{name}.in_bias": inner.sum(axis=0),
            f"{name}.out": hidden.T @ outer,
            f"{name}.direct": x.T @ outer,
            f"{name}.out_bias": outer.sum(axis=0),
        }
    return slopes
