"""Measures two discs side by side: a 360-degree camera's frame, or a dual paraboloid."""

from collections.abc import Iterable
from dataclasses import replace
from math import pi

import numpy as np

from ..arrays import Array
from ..layouts import Layout, LayoutSpec
from ..projections import PROJECTIONS
from ..projections.cube import FACES
from ..projections.projection import Triple, signed
from ..resample.stitch import Lens, bilinear, stitch
from . import cues, outlines, squares
from .candidate import EXACT, Candidate, Subject, those, vector
from .thumbnails import NOISE, grey, halved, level

BEARINGS = np.radians(np.arange(360.0))
FIELDS = np.arange(180.0, 232, 2)
STEPS = np.array([1, 0.5, 0.002, 0.004, 0.002, 0.004])
"""The first steps in field of view, turn, and each centre's x and y."""


def _orthographic(face: Array, s: Array, t: Array) -> Triple:
    right, down = 2 * s - 1, 2 * t - 1
    ahead = np.sqrt(np.maximum(1 - right * right - down * down, 0))
    return signed(face == 0, ahead), signed(face != 0, right), -down


ORTHOGRAPHIC = replace(PROJECTIONS["dual_fisheye"], to_sphere=_orthographic)


def candidates(subject: Subject, is_chosen: bool = False) -> list[Candidate]:
    """Nothing if the picture has no two circles, unless the user says that it has."""
    is_tall = subject.aspect < 1
    layout = Layout("lenses", "", 2 - is_tall, 1 + is_tall)
    small = subject.thumbnails(layout, 64, 2)
    outline = np.mean([squares.outline(half) for half in small], axis=0)
    if outline[0] > level(5 * NOISE) and not is_chosen:
        return []
    halves = subject.thumbnails(layout, 256, 2)
    lenses, support = _circles(halves, subject.aspect)
    if support < 0.25 and outline[3] < outline[4] + 0.3 and not is_chosen:
        return []
    frame = np.concatenate(halves, axis=1 - is_tall)
    overlap = Overlap(grey(frame), subject.aspect)
    fov, front, back, match = overlap.calibrate(*lenses)
    upward = cues.upward(np.stack(stitch(frame, (front, back), fov, 32, subject.aspect)))
    maps = [PROJECTIONS["dual_fisheye"], PROJECTIONS["dual_paraboloid"], ORTHOGRAPHIC]
    common = vector(
        subject.context,
        (level(subject.misfit(2)), support, match, min(fov, 200), fov > 183, lenses[0].radius),
        abs(np.sin(np.radians(back.turn / 2))),
        outline,
        cues.fits(maps, halved(halves)),
        cues.texture(small),
        level(abs(small[0] - small[1]).mean()),
    )
    found = []
    for quarters, overhead in enumerate("URDL"):
        turned = (
            front._replace(turn=90 * quarters),
            back._replace(turn=(back.turn - 90 * quarters) % 360),
        )
        spec = LayoutSpec(
            "dual_fisheye",
            projection="dual_fisheye",
            fov=fov,
            crop=subject.crop,
            lenses=_numbers(turned),
        )
        features = vector(common, np.arange(4) == quarters)
        reasons = {
            "It holds two circles.": True,
            f"Their rims match as lenses of {fov:.0f} degrees.": match > 0.4,
        }
        found.append(
            Candidate(
                spec,
                "lenses",
                features,
                0,
                those(reasons),
                upward=np.roll(upward, -FACES.index(overhead), axis=0),
            )
        )
    if subject.misfit(2) < 5 * EXACT:
        # Few people have paraboloids, and their discs end where they meet.
        oddness = 0.7 + 2 * (fov > 190 and match > 0.5)
        spec = LayoutSpec("dual_paraboloid", projection="dual_paraboloid", crop=subject.crop)
        reason = "It holds two discs, whose lines are straightest as paraboloids."
        found.append(Candidate(spec, "lenses", found[0].features, 1, (reason,), oddness=oddness))
    globes = _numbers(lens._replace(curve=1) for lens in lenses)
    spec = replace(found[0].spec, fov=180, lenses=globes)
    reason = "It holds two discs, whose lines are straightest as views of a globe."
    return [*found, Candidate(spec, "lenses", found[0].features, 2, (reason,))]


def _numbers(lenses: Iterable[Lens]) -> tuple[float, ...]:
    return tuple(round(float(number), 5) for lens in lenses for number in lens)


def _circles(halves: Array, aspect: float) -> tuple[list[Lens], float]:
    """Each half's circle, or else the one that fills it, and how well they were seen."""
    is_tall = aspect < 1
    own = 2 * aspect if is_tall else aspect / 2
    filling = outlines.Circle(own / 2, 0.5, min(own, 1) / 2, 0)
    lenses, supports = [], []
    for number, half in enumerate(halves):
        # A lens flares into the black round its circle.
        found = outlines.circle(outlines.foreground(half, 0.04), own) or filling
        offset = np.subtract(found, filling)[:3]
        if found.support < 0.25 or abs(offset).max() > 0.13:
            found = filling
        elif abs(offset).max() < 0.005:
            found = filling._replace(support=found.support)
        x, y = found.x / own, found.y
        centre = (x, (y + number) / 2) if is_tall else ((x + number) / 2, y)
        lenses.append(Lens(*centre, found.radius / own if is_tall else found.radius))
        supports.append(found.support)
    # The two lenses are of one make.
    radius = np.average([lens.radius for lens in lenses], weights=np.power(supports, 4) + 1e-9)
    return [lens._replace(radius=float(radius)) for lens in lenses], float(np.mean(supports))


class Overlap:
    """Compares what two lenses see along the seam between them."""

    def __init__(self, frame: Array, aspect: float) -> None:
        self.frame, self.aspect = frame, aspect

    def calibrate(self, front: Lens, back: Lens) -> tuple[float, Lens, Lens, float]:
        """The field of view, the lenses with the back one turned to fit, and their correlation."""
        first, second = (
            np.fft.rfft([self._seam(lens, fov, side) for fov in FIELDS])
            for lens, side in ((front, 1), (back, -1))
        )
        matches = np.fft.irfft((first * second.conj()).sum(axis=1))
        # Sensors are mounted square, and where the seam shows nothing the plainest answer stands.
        turns = np.arange(360)
        matches -= 0.02 * np.minimum(abs((turns + 45) % 90 - 45), 15) ** 1.2 / 2 + 0.02 * (
            turns > 0
        )
        matches -= 0.001 * (FIELDS[:, None] - 180)
        field, turn = np.unravel_index(matches.argmax(), matches.shape)

        def lenses(values: Array) -> tuple[float, Lens, Lens]:
            fov, turn, x, y, back_x, back_y = values.tolist()
            return (
                max(fov, 180),
                Lens(x, y, front.radius),
                Lens(back_x, back_y, back.radius, turn),
            )

        def match(values: Array) -> float:
            fov, first, second = lenses(values)
            return float((self._seam(first, fov, 1) * self._seam(second, fov, -1)).sum())

        values = np.array([FIELDS[field], turn, *front[:2], *back[:2]])
        best = match(values)
        # Without an overlap or a likeness there is nothing to refine by.
        for scale in (2, 1, 1, 0.5, 0.25) if best > 0.25 and values[0] > 182 else ():
            for step in np.diag(STEPS * scale):
                for trial in (values + step, values - step):
                    if (score := match(trial)) > best + 0.002:
                        values, best = trial, score
                        break
        return *lenses(values), best

    def _seam(self, lens: Lens, fov: float, side: int) -> Array:
        """Detail along three circles round the seam, of unit length unless there is hardly any."""
        spread = np.radians(min((fov - 180) / 5, 2)) * np.array([[-1], [0], [1]])
        bearings = BEARINGS if side > 0 else pi - BEARINGS
        s, t = lens.locate(pi / 2 + side * spread, bearings, fov, self.aspect)
        rings = bilinear(self.frame, s, t)[..., 0]
        detail = np.roll(rings, 2, axis=1) - np.roll(rings, -2, axis=1)
        # Evened out, so that one bright edge does not decide.
        detail = np.tanh(detail / (8 * NOISE)) * (abs(s - 0.5) < 0.5) * (abs(t - 0.5) < 0.5)
        return detail / np.sqrt((detail**2).sum() + 1)
