"""Measures a picture as a lat-long, a part of one, or a cylindrical panorama."""

from functools import lru_cache
from math import pi

import numpy as np

from ..arrays import Array
from ..formats.color import to_linear
from ..layouts import WHOLE, LayoutSpec, Region
from ..projections import LATLONG, Projection, cylinder, texels
from ..projections.projection import Triple
from . import cues
from .candidate import EXACT, PICTURE, Candidate, Subject, those, vector
from .thumbnails import NOISE, exposed, grey, halved, level, likeness, percentiles, picked, ratio

WIDE = 2.15
"""A wider picture may lack a pole and still have square texels."""
UPPER_HALF: Region = (0, 0, 1, 0.5)
BANDS = np.array([0, 2, 8, 20, 38, 55, 71, 88, 106, 118, 124])
"""The first rows of the zones that are measured. They are narrow at the poles."""


def candidates(subject: Subject) -> list[Candidate]:
    aspect, height = subject.aspect, min(2 / subject.aspect, 1)
    spans = {
        "": (WHOLE, aspect < 4.2),
        "Its horizon is at the bottom.": (UPPER_HALF, 1.9 < aspect < 3.7),
        "It is wide, and begins at the zenith.": ((0, 0, 1, height), WIDE < aspect < 5.2),
        "It is wide, and reaches neither pole.": (
            (0, (1 - height) / 2, 1, (1 + height) / 2),
            aspect > WIDE,
        ),
    }
    choices = [
        (LayoutSpec("latlong", projection="latlong", crop=subject.crop, span=span), reason, holds)
        for reason, (span, holds) in spans.items()
    ]
    choices += [
        (
            LayoutSpec("cylindrical", projection="latlong", crop=subject.crop),
            "It reaches neither pole, and its lines are straightest on a cylinder.",
            # Past this, a cylinder and a band differ by under three degrees.
            WIDE < aspect < 5.5,
        ),
        (
            LayoutSpec("vr180", projection="latlong"),
            "Each eye covers the front half.",
            subject.part == "eye" and subject.crop[2] < 1 and subject.misfit(1) < 0.13,
        ),
    ]
    features, reasons = _measure(subject)
    return [
        Candidate(spec, "panorama", features, output, reasons + those({reason: reason}))
        for output, (spec, reason, holds) in enumerate(choices)
        if holds
    ]


def is_plain(subject: Subject) -> bool:
    """A colour or a vertical gradient is a perfect lat-long, though no measurement shows it."""
    if not subject.has_room(PICTURE):
        return False
    image = subject.thumbnails(samples=1)
    return bool(abs(image - image[:, :, :1]).max() < NOISE)


def _measure(subject: Subject) -> tuple[Array, tuple[str, ...]]:
    image, aspect = subject.thumbnails(), subject.aspect
    across, down = (abs(part[0]).mean(axis=1) for part in cues.gradients(image))
    rows = image[0].mean(axis=1)
    spreads = abs(image[0] - rows[:, None]).mean(axis=(1, 2))
    zones = [
        np.add.reduceat(row, BANDS) / np.diff(BANDS, append=len(row))
        for row in (across, down, spreads[1:-1], grey(rows)[1:-1])
    ]
    (pixels,), space = subject.cells(PICTURE), subject.images[0].colorspace or "srgb"
    sides, poles = _rims(pixels.swapaxes(0, 1), space), _rims(pixels, space)
    wrapping, tiling = _wrapping(image[0].swapaxes(0, 1)), _wrapping(image[0])
    small = halved(image)
    features = vector(
        subject.context,
        (np.log(aspect), level(subject.misfit(2)), subject.misfit(round(aspect) or 1) < EXACT),
        (wrapping, tiling),
        (sides, poles),
        _evenness(small[0]),
        level(np.array(zones[1])),
        [ratio(zone, zones[1]) for zone in zones[::2]],
        zones[3] - zones[3].mean(),
        ratio(spreads[[0, -1]], spreads[32:96].mean()),
        likeness(*np.hsplit(small[0], 2)),
        likeness(*np.vsplit(small[0], 2)),
        likeness(small[0], small[0, :, ::-1]),
        (cuts(image[0].swapaxes(0, 1)).max(), cuts(image[0]).max()),
        cues.fits(_maps(round(max(aspect, 2), 1)), image),
        cues.texture(small),
    )
    reasons = {
        "Its shape is 2:1.": subject.misfit(2) < EXACT,
        "Its left edge continues its right edge.": wrapping[0] < 0.6,
        "Its top and bottom rows are nearly constant, as poles are.": max(spreads[[0, -1]])
        < 0.5 * spreads[32:96].mean(),
    }
    return features, those(reasons)


def cuts(lines: Array) -> Array:
    """How abruptly each line but the outer ones differs from the next, as where pictures abut."""
    steps = grey(abs(np.diff(lines, axis=0))).mean(axis=1)
    return ratio(steps[2:-2], (steps[:-4] + steps[4:]) / 2)


def _wrapping(lines: Array) -> Array:
    """Whether the last line goes on in the first, and whether any line would have."""
    steps = grey(abs(lines - np.roll(lines, 1, axis=0)))
    gap, nearby = steps[0], steps[[1, -1]].mean(axis=0)
    far = abs(lines[::4] - np.roll(lines[::4], 10, axis=0)).mean()
    return vector(
        ratio(gap.mean(), np.array([nearby.mean(), steps[1:].mean(), far])),
        percentiles(ratio(gap, nearby), (50, 90)),
    )


def _evenness(image: Array) -> Array:
    """A panorama is as busy at its ends as in its middle, and their detail is the same."""
    detail = np.diff(grey(image), axis=0)
    busy = abs(detail).mean(axis=0)
    first, others = detail[:, 0], detail[:, [-1, 1, 20, 40]]
    lengths = np.sqrt((first @ first + 1e-4) * ((others**2).sum(axis=0) + 1e-4))
    sideways = abs(np.diff(grey(image), axis=1)).mean(axis=0)
    return vector(
        first @ others / lengths,
        [ratio(one[np.r_[:5, -5:0]].mean(), one[16:48].mean()) for one in (busy, sideways)],
        np.diff(level(percentiles(sideways, (10, 50, 90)))),
    )


def _rims(pixels: Array, colorspace: str) -> Array:
    """The same at the picture's own detail, and how much its outermost rows vary."""
    t = np.array([0.5, 1.5, 4.5, -4.5, -1.5, -0.5]) / len(pixels) % 1
    light = to_linear(picked(pixels, t, texels.centres(512)), colorspace)
    lines = exposed(light[None])[0].reshape(6, -1, 2, 3).mean(axis=2)
    gaps = abs(lines[[0, 1, 0, 5, 0, 5]] - lines[[5, 4, 1, 4, 2, 3]]).mean(axis=(1, 2))
    spreads = abs(lines[[0, 5]] - lines[[0, 5]].mean(axis=1, keepdims=True)).mean(axis=(1, 2))
    return vector(
        ratio(gaps[:2], np.array([gaps[2:4].mean(), gaps[4:].mean()])),
        level(np.r_[gaps[0], spreads]),
    )


@lru_cache(maxsize=16)
def _maps(aspect: float) -> list[Projection]:
    height = 2 / aspect
    return [
        LATLONG,
        _part(0, 0.5),
        _part(0, height),
        _part((1 - height) / 2, (1 + height) / 2),
        _part(*cylinder.span(aspect)[1::2], is_cylinder=True),
    ]


@lru_cache(maxsize=64)
def _part(top: float, bottom: float, is_cylinder: bool = False) -> Projection:
    def direction(face: Array, s: Array, t: Array) -> Triple:
        if is_cylinder:
            heights = cylinder.height(np.array([top, bottom]))
            t = 0.5 - np.arctan(heights[0] + t * (heights[1] - heights[0])) / pi
            return LATLONG.to_sphere(face, s, t)
        return LATLONG.to_sphere(face, s, top + t * (bottom - top))

    return Projection("part", "", LATLONG.to_face, direction)
