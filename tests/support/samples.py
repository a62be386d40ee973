"""Real files from other tools. They are not ours to ship, so tests skip without them."""

import json
from pathlib import Path

import numpy as np
import pytest

import skysmith
from skysmith.core.formats import reader
from skysmith.core.formats.color import encode

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "samples"
INDEX = json.loads((FOLDER / "index.json").read_text()) if FOLDER.exists() else []
needs_samples = pytest.mark.skipif(not INDEX, reason="the sample files are absent")


RIGHT = 4


def difference(entry, **hints):
    """From the expected picture, in 8-bit steps, or infinity if it is the wrong way round."""
    sky = skysmith.load(FOLDER / entry["path"], **hints).convert("latlong", 128)
    seen = encode(sky.faces[0], sky.colorspace, np.uint8).astype(float)
    expected = reader.read(FOLDER / entry["expected"]).pixels
    views = [
        np.roll(view, 64 * n, axis=1)
        for view in (seen, seen[:, ::-1], seen[::-1])
        for n in range(4)
    ]
    errors = [abs(view - expected).mean() for view in views]
    return errors[0] if errors[0] <= min(errors) + 0.05 else np.inf
