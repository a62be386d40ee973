"""Skysmith beside its peers: each run is a fresh process, on the same files.

Usage: python3 tools/run.py benchmark [PART ...]
"""

import argparse
import runpy
import sys
import tempfile
from pathlib import Path

runpy.run_path(str(Path(__file__).parents[2] / "tests" / "conftest.py"))
sys.path.append(str(Path(__file__).parents[1]))
import parts  # noqa: E402

parser = argparse.ArgumentParser(prog="benchmark")
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts.ALL))
parser.add_argument("--folder", type=Path, help="keep the generated skies here for the next run")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    folder = options.folder or Path(scratch)
    folder.mkdir(exist_ok=True)
    for name in options.parts or parts.ALL:
        print(f"\n{name}\n\n| Job | Tool | Time (s) | Processor (s) | Peak (MB) | Error, notes |")
        print("|---|---|--:|--:|--:|---|")
        for job, tool, run, note in parts.ALL[name](folder):
            figures = f"{run.seconds:.3g} | {run.processor:.3g} | {run.megabytes:.0f}"
            shown = f"{note:.1e}" if isinstance(note, float) else note or ""
            print(f"| {job} | {tool} | {figures} | {shown} |", flush=True)
