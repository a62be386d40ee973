"""Measures a 4 x 3 sheet as HEALPix and as a rhombic dodecahedron."""

import numpy as np

from ..layouts import LAYOUTS, LayoutSpec
from ..projections import PROJECTIONS
from . import cues
from .candidate import Candidate, Subject, vector
from .seams import side_scores
from .thumbnails import halved, percentiles


def candidates(subject: Subject) -> list[Candidate]:
    faces, found = halved(subject.thumbnails(LAYOUTS["healpix"], 64, 2)), []
    texture = cues.texture(faces)
    for name in ("healpix", "rhombic_dodecahedron"):
        scores = np.reshape(side_scores(PROJECTIONS[name], faces), (2, -1))
        features = vector(scores.mean(axis=1), percentiles(scores.T, (10, 50, 75, 95)), texture)
        spec = LayoutSpec(name, projection=name, crop=subject.crop)
        found.append(Candidate(spec, "twelve", features, reasons=("Its twelve faces join.",)))
    return found
