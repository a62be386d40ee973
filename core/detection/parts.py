"""The parts of a picture that could hold the map: one eye, the top mip, or all but padding."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..layouts import Region
from ..layouts.cells import cropped
from ..projections import texels
from .candidate import EXACT, PICTURE, Subject
from .thumbnails import halved, likeness, picked

REASONS = {
    "eye": "Its halves are alike, so it is a stereo pair; the first eye is used.",
    "mip": "It holds smaller copies of itself; only the largest is used.",
    "padded": "Only its first six cells are used; the rest are padding or a second eye.",
    "outlined": "The plain margin round it is left out.",
}
ALIKE = 0.6
# The shapes of maps that come in pairs or with their mips.
ASPECTS = (2, 1, 3 / 2, 6, 1 / 6)
FRAMES = (16 / 9, 2)
"""The shapes of videos, which squeeze two eyes in either way."""


def of(whole: Subject) -> Iterator[Subject]:
    is_tall = whole.aspect < 1
    length = round(max(whole.aspect, 1 / whole.aspect))
    if length in (8, 12, 16) and whole.misfit(1 / length if is_tall else length) < EXACT:
        yield Subject(whole.images, _region(is_tall, 0, 6 / length), "padded")
        return
    if whole.is_tiny:
        return
    for is_down, share in product((False, True), (1 / 2, 2 / 3)):
        factor = share if is_down else 1 / share
        has_shape = any(whole.misfit(aspect * factor) < EXACT for aspect in ASPECTS)
        is_frame = any(whole.misfit(aspect) < EXACT for aspect in FRAMES)
        found = [_eye(whole, is_down)] if share == 1 / 2 and (has_shape or is_frame) else []
        found += [_top_mip(whole, is_down, start, share) for start in (0, 1 - share) if has_shape]
        best = max(found, key=lambda part: part.support, default=None)
        if best and best.support > ALIKE and best.has_room(PICTURE):
            yield best


def _region(is_down: bool, start: float, end: float, low: float = 0, high: float = 1) -> Region:
    """From `start` to `end` along one axis, and from `low` to `high` along the other."""
    return (low, start, high, end) if is_down else (start, low, end, high)


def _eye(whole: Subject, is_down: bool) -> Subject:
    first, second = np.split(halved(whole.thumbnails())[0], 2, axis=1 - is_down)
    # Near things lie a little to the side in the other eye.
    support = max(likeness(first, np.roll(second, shift, axis=1)) for shift in (-1, 0, 1))
    return Subject(whole.images, _region(is_down, 0, 0.5), "eye", support)


def _top_mip(whole: Subject, is_down: bool, start: float, share: float) -> Subject:
    crop = _region(is_down, start, start + share)
    beside = start - share / 2 if start else share
    places = [_region(is_down, beside, beside + share / 2, low, low + 0.5) for low in (0, 0.5)]
    views = (cropped(whole.thumbnails()[0], region) for region in (crop, *places))
    top, *copies = halved(np.stack([picked(view, *[texels.centres(48)] * 2) for view in views]), 4)
    return Subject(whole.images, crop, "mip", max(likeness(top, copy) for copy in copies))
