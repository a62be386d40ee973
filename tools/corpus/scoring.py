"""Scores each case with a model that never saw its source, and prints the manual's tables."""

from collections import Counter
from typing import NamedTuple

import fitting
import numpy as np
from measuring import Case

from skysmith.core.detection import model

FOLDS = 4


class Answer(NamedTuple):
    case: Case
    is_accepted: bool
    is_right: bool
    confidence: float


def held_out(cases: list[Case], hidden: int) -> list[Answer]:
    sizes, folds = [0] * FOLDS, {}
    for group, count in Counter(case.group for case in cases).most_common():
        folds[group] = sizes.index(min(sizes))
        sizes[folds[group]] += count
    answers = []
    for fold in range(FOLDS):
        weights = fitting.fit([case for case in cases if folds[case.group] != fold], hidden)
        answers += [_answer(case, weights) for case in cases if folds[case.group] == fold]
    return answers


def _answer(case: Case, weights: model.Weights) -> Answer:
    chances = model.chances(model.scores(case.candidates, weights))
    if chances.sum() < model.LEAST and not case.is_certain_sky:
        return Answer(case, False, False, 0)
    best, confidence = model.ranking(case.candidates, chances)[0]
    return Answer(case, True, case.is_right[best], confidence)


def tables(answers: list[Answer]) -> str:
    skies = [one for one in answers if one.case.row]
    lines = [
        "| Layout | Cases | Right | Wrong, unsure | Wrong, sure | Refused |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for row, _ in [*Counter(one.case.row for one in skies).most_common(), ("All skies", 0)]:
        own = [one for one in skies if row in (one.case.row, "All skies")]
        kinds = Counter(
            0 if one.is_right else 1 + (one.confidence >= 0.5) if one.is_accepted else 3
            for one in own
        )
        lines.append(
            f"| {row} | {len(own)} | "
            + " | ".join(f"{kinds[n] / len(own):.1%}" for n in range(4))
            + " |"
        )
    lines += ["", "| Confidence | Answers | Right |", "|---|--:|--:|"]
    for label, low, high in (("90% or more", 0.9, 2), ("50% to 90%", 0.5, 0.9), ("Unsure", 0, 0.5)):
        marks = [
            one.is_right for one in answers if one.is_accepted and low <= one.confidence < high
        ]
        lines.append(f"| {label} | {len(marks)} | {np.mean(marks):.1%} |")
    others = [one for one in answers if not one.case.row]
    accepted, sure = np.mean([(one.is_accepted, one.confidence >= 0.5) for one in others], axis=0)
    unsure = np.mean([one.confidence < 0.5 for one in skies if one.is_right])
    lines += [
        "",
        f"Of the right answers, {unsure:.1%} are unsure.",
        f"Of {len(others)} non-skies, {accepted:.1%} are accepted, and {sure:.1%} as sure.",
    ]
    return "\n".join(lines)
