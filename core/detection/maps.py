"""The evidence of a picture's content for each map that is neither a cube nor a lat-long."""

from math import tanh

import numpy as np

from ..arrays import Array
from ..layouts import LAYOUTS, LayoutSpec
from ..projections import PROJECTIONS
from . import discs
from .candidate import Candidate, Subject, joining
from .cues import Pattern, pattern, plausibility
from .seams import SeamScore, side_scores
from .thumbnails import halved, ratio


def _candidate(name: str, score: float = 0) -> Candidate:
    return Candidate(LayoutSpec(name, projection=name), score)


def square(subject: Subject) -> list[Candidate]:
    """Discs and octahedra."""
    image = subject.thumbnails(LAYOUTS["mirror_ball"], size=128, samples=3)
    found = []
    folds, seen = joining(_seam_score("octahedral", halved(image))), pattern(image)
    disc, kind_of_disc = discs.evidence(image[0])
    # Plain ground can make an octahedron look like a disc, and a symmetric ball can seem to fold.
    lead = 8 * (seen.diamonds - max(seen.rings, seen.rows))
    horizon = float(np.clip(lead, -3 * (disc > 0), 3)) * (folds > 0)
    disc -= max(horizon, 0)
    if disc > -1.5:
        found += [kind.plus(disc, f"It is {kind_of_disc}.") for kind in _kinds_of_disc(image, seen)]
    if (overrun := discs.overrun_evidence(image[0])) > 0:
        reason = "Its corners go on past the rim, as those of a 360-degree fisheye do."
        found.append(_candidate("angular").plus(overrun, reason))
    if folds > 0:
        found += [
            kind.plus(folds - 1 - max(disc, 0), "Each edge mirrors about its middle.").plus(
                horizon, "Its horizon is a diamond."
            )
            for kind in _one_of_two(_fits(image, "octahedral", "octahedral_equal_area"))
        ]
    return found


def dual_paraboloid(subject: Subject) -> list[Candidate]:
    front, back = subject.thumbnails(LAYOUTS["dual_paraboloid"])
    disc, kind = min(map(discs.evidence, (front, back)))
    edge, other, inner = (
        discs.ring(front, 0.95),
        discs.ring(back[:, ::-1], 0.95),
        discs.ring(front, 0.85),
    )
    gap = abs(edge - other).mean()
    wrong = abs(edge - np.roll(other, len(other) // 3, axis=0)).mean()
    rims = joining(SeamScore(float(ratio(gap, abs(edge - inner).mean())), float(ratio(wrong, gap))))
    candidate = _candidate("dual_paraboloid", -1).plus(2 * disc, f"Each half is {kind}.")
    return [candidate.plus(min(rims, 2), "The two rims match.")]


def twelve_faces(subject: Subject) -> list[Candidate]:
    faces = subject.thumbnails(LAYOUTS["healpix"], size=32, samples=3)
    return [
        _candidate(name, -2).plus(2 * joining(_seam_score(name, faces)), "Its twelve faces join.")
        for name in ("healpix", "rhombic_dodecahedron")
    ]


def _seam_score(name: str, faces: Array) -> SeamScore:
    costs, contrasts = side_scores(PROJECTIONS[name], faces)
    return SeamScore(float(costs.mean()), float(contrasts.mean()))


def _fits(image: Array, *names: str) -> dict[str, float]:
    return {name: plausibility(PROJECTIONS[name], image) for name in names}


def _one_of_two(fits: dict[str, float]) -> list[Candidate]:
    """The first is the more usual."""
    usual, rare = fits
    lead = fits[rare] - fits[usual]
    winner, loser = (rare, usual) if lead > 0.1 else (usual, rare)
    reason = (
        "Its lines are straighter this way than" if abs(lead) > 0.5 else "It fits nearly as well"
    )
    reason += f" as: {PROJECTIONS[loser].label}."
    return [_candidate(winner).because(reason), _candidate(loser, -min(abs(lead) + 0.1, 3))]


def _kinds_of_disc(image: Array, seen: Pattern) -> list[Candidate]:
    """The likeliest has a score of 0. Whole spheres are commoner, and win if in doubt."""
    spheres = _fits(image, "mirror_ball", "angular")
    # A lens sees half of the sphere, which it stretches far less than a ball stretches all.
    lens = plausibility(PROJECTIONS["fisheye"], image) - max(spheres.values())
    lens = float(np.clip(lens, -10, 10))
    # A whole sphere's rim is all one direction; a lens's rim is a great circle.
    rim, within = (discs.ring(image[0], radius) for radius in (0.97, 0.75))
    variety = float(ratio(*(abs(ring - ring.mean(axis=0)).mean() for ring in (rim, within))))
    ahead = 0.5 * lens - seen.outer_detail + 1.1 * seen.rings + 0.8 * min(variety, 0) - 3.7
    overhead = 0.2 * lens + 2.2 * seen.outer_detail + 5.2 * seen.rings - 2.9 * seen.rows - 2.2
    best = max(0, ahead, overhead)
    # None falls so far behind that the file's name could not choose it.
    whole, ahead, overhead = (2.4 * tanh((score - best) / 2.4) for score in (0, ahead, overhead))
    return [
        *(kind.plus(whole) for kind in _one_of_two(spheres)),
        _candidate("fisheye", ahead).because("It is stretched as a lens stretches it."),
        _candidate("dome", overhead).because("Its horizon runs round the rim."),
    ]
