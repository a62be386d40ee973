"""The steps that need Blender. Arguments: a function's name, a folder, and its other arguments."""

import json
import runpy
import sys
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parents[2]
runpy.run_path(str(ROOT / "tests" / "conftest.py"))
sys.path.append(str(ROOT / "tests"))

import skysmith  # noqa: E402
from support import window  # noqa: E402


def export_demo(folder: Path) -> None:
    skysmith.register()
    bpy.ops.wm.open_mainfile(filepath=str(folder / "demo.blend"))
    bpy.ops.skysmith.export_level(directory=str(folder / "game"))
    pose = bpy.context.scene.camera.matrix_world
    view = {"position": pose.translation, "forward": -pose.col[2].xyz, "up": pose.col[1].xyz}
    y_up = {name: (x, z, -y) for name, (x, y, z) in view.items()}
    (folder / "view.json").write_text(json.dumps(y_up))


def play(folder: Path, story: str, height: str) -> None:
    geometry = ["--window-geometry", "0", "0", str(window.WIDTH), height]
    window.launch(Path(__file__).with_name("stories.py"), folder, story, geometry)


name, folder, *arguments = sys.argv[sys.argv.index("--") + 1 :]
globals()[name](Path(folder), *arguments)
