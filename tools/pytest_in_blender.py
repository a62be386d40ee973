"""Runs pytest in Blender's Python. Arguments: a folder that holds pytest, then pytest's own."""

import os
import sys
from pathlib import Path

import bpy  # noqa: F401  # A missing Blender must fail, not skip.

packages, *arguments = sys.argv[sys.argv.index("--") + 1 :]
sys.path.append(packages)
os.chdir(Path(__file__).resolve().parent.parent)

import pytest  # noqa: E402

sys.exit(pytest.main(arguments))
