"""Gathers the detection corpus, scores the model on held-out sources, and fits it on all.

The first run downloads about 4 GB with apt-get and npm. See docs/measurements.md.
"""

import argparse
import runpy
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
HIDDEN = 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hidden", type=int, default=HIDDEN, help="units; 0 is a linear model")
    parser.add_argument("--write", action="store_true", help="replace the add-on's model")
    options = parser.parse_args()
    sys.path.append(str(ROOT / "tools"))
    runpy.run_path(str(ROOT / "tests" / "conftest.py"))  # Loads the checkout as the package.

    import fitting
    import measuring
    import scoring

    from skysmith.core.detection import model

    cases = measuring.cases()
    print(scoring.tables(scoring.held_out(cases, options.hidden)))
    if options.write:
        np.savez_compressed(model.FILE, **fitting.fit(cases, options.hidden))


main()
