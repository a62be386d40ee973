"""The evidence that a picture is a lat-long, or the part of one that goes all the way round."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..layouts import LAYOUTS, LayoutSpec
from .candidate import EXACT, Candidate, Subject, joining
from .seams import SeamScore
from .thumbnails import NOISE, ratio

WIDE = 2.15
"""A wider picture is likelier to lack a pole than to have been stretched."""


def candidates(subject: Subject) -> list[Candidate]:
    (image,) = subject.thumbnails(LAYOUTS["latlong"], size=128)
    found = Candidate(LayoutSpec("latlong", projection="latlong")).plus(
        _wrapping(image.swapaxes(0, 1)), "Its left edge continues its right edge."
    )
    spreads = abs(image - image.mean(axis=1, keepdims=True)).mean(axis=(1, 2))
    # A border round a photograph would pass for poles, and a tile wraps both ways.
    if subject.misfit(2) >= EXACT:
        is_framed = abs(image[:, 0] - image[:, 0].mean(axis=0)).mean() < 0.2 * image.std()
        found = found.plus(-3 * is_framed - max(_wrapping(image) - 0.5, 0))
    top, bottom = _pole_evidence(spreads), _pole_evidence(spreads[::-1])
    whole = found.plus(
        min(top, bottom), "Its top and bottom rows are nearly constant, as poles are."
    )
    if subject.aspect < WIDE:
        return [whole]
    has_zenith = _ends_in_a_point(spreads)
    has_poles = min(top, bottom) > 0 or (has_zenith and _ends_in_a_point(spreads[::-1]))
    # Haze at the horizon looks like a second pole, but nobody stretches a whole sky to 4:1.
    if has_poles and subject.aspect < 3.6:
        part = replace(found, score=whole.score - 1)
    else:
        part = found.plus(max(top, -0.6) + 1.5)
    return [whole, *_parts(part, 2 / subject.aspect, has_zenith)]


def _parts(part: Candidate, height: float, has_zenith: bool) -> list[Candidate]:
    """A sky without its ground, and a band round the horizon. Their texels are square."""
    upper = part.but(span=(0, 0, 1, height))
    band = part.but(span=(0, 0.5 - height / 2, 1, 0.5 + height / 2))
    return [
        upper.plus(-2 * (not has_zenith)).because("It is wide, and begins at the zenith."),
        band.plus(-2 * has_zenith).because("It is wide, and reaches neither pole."),
    ]


def _wrapping(lines: Array) -> float:
    """The evidence that the last line goes on in the first."""
    steps = abs(lines - np.roll(lines, 1, axis=0)).mean(axis=(1, 2))
    cost = ratio(steps[0], max(steps[[1, -1]].mean(), steps[1:].mean() / 2))
    variety = ratio(abs(lines - np.roll(lines, 40, axis=0)).mean(), steps[0])
    return min(joining(SeamScore(float(cost), float(variety))), 2)


def _pole_evidence(spreads: Array) -> float:
    return float(np.clip(-1.5 * ratio(spreads[0], spreads[16:48].mean()) - 0.6, -1.5, 2))


def _ends_in_a_point(spreads: Array) -> bool:
    """Towards a pole, each row varies less than the one before."""
    return bool(spreads[0] < max(0.55 * spreads[6:14].mean(), NOISE / 2))
