"""Runs pytest in Blender's Python. Arguments: a folder that holds pytest, then pytest's own."""

import os
import sys
from pathlib import Path

import bpy  # A missing Blender must fail, not skip.

packages, *arguments = sys.argv[sys.argv.index("--") + 1 :]
sys.path.append(packages)
os.chdir(Path(__file__).resolve().parent.parent)

import pytest  # noqa: E402

status = int(pytest.main(arguments))
if bpy.app.version < (4, 3) and not bpy.app.binary_path:
    # Once the sky library has been registered, the 4.2 wheel crashes as Python shuts down.
    sys.stdout.flush()
    os._exit(status)
sys.exit(status)
