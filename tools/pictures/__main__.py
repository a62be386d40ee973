"""Remakes every picture in the manual.

Usage: python3 tools/run.py pictures [PART ...]
"""

import argparse
import json
import os
import runpy
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
IMAGES = ROOT / "docs" / "images"
runpy.run_path(str(ROOT / "tests" / "conftest.py"))  # Loads the checkout as skysmith.
sys.path.append(str(ROOT / "tests"))

import layouts  # noqa: E402
import maps  # noqa: E402

from skysmith.core.arrays import Array  # noqa: E402
from skysmith.core.formats import reader  # noqa: E402
from skysmith.core.formats.color import encode  # noqa: E402
from skysmith.core.formats.writer import ImageWriter  # noqa: E402
from support import engines  # noqa: E402

STORIES = {"product": 660, "skybox": 560, "level": 470, "convert": 510}
"""Each with its window's height."""


def save(name: str, pixels: Array) -> None:
    path, shape = IMAGES / f"{name}.jpg", pixels.shape[:2]
    with ImageWriter(path, shape, np.uint8, compression="jpeg:80") as writer:
        writer.write([pixels])


def diagrams(_folder: Path) -> None:
    maps.draw_all(IMAGES)
    layouts.draw_all(IMAGES)


def demo(folder: Path) -> None:
    """The demo's render, and its exported level as Godot runs it."""
    engines.blender(HERE.parent / "demo.py", "--output", folder, "--width", 800, "--samples", 96)
    save("demo", rendered := reader.read(folder / "demo.png").pixels)
    engines.blender(HERE / "in_blender.py", "export_demo", folder)
    view = json.loads((folder / "view.json").read_text())
    # Twice the size, as the project has no antialiasing.
    height, width = rendered.shape[:2]
    job = {"scene": "main.tscn", "size": [2 * width, 2 * height], "views": [view]}
    (shot,) = engines.godot_shots(folder / "game", {"demo": job})["demo"]
    light = shot.reshape(height, 2, width, 2, 3).mean(axis=(1, 3))
    save("demo_godot", encode(light, "linear", np.uint8))


def screenshots(story: str, folder: Path) -> None:
    engines.blender(HERE / "in_blender.py", "play", folder, story, STORIES[story])
    for dump in folder.glob("*.xwd"):
        left, top, right, bottom = json.loads(dump.with_suffix(".json").read_text())
        save(dump.stem, _screen(dump.read_bytes())[top:bottom, left:right])


def _screen(dump: bytes) -> Array:
    """An X window dump of 32 bits a pixel. They come last."""
    width, height = np.frombuffer(dump, ">u4", 2, offset=16).tolist()
    pixels = np.frombuffer(dump[-4 * width * height :], np.uint8).reshape(height, width, 4)
    return pixels[..., 2::-1]


PARTS = {"diagrams": diagrams, "demo": demo} | {one: partial(screenshots, one) for one in STORIES}
parser = argparse.ArgumentParser(prog="pictures")
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
for name in parser.parse_args().parts or PARTS:
    with tempfile.TemporaryDirectory(prefix="manual-") as scratch:
        os.environ["BLENDER_USER_RESOURCES"] = str(Path(scratch, "profile"))
        PARTS[name](Path(scratch))
    print("Made", name, flush=True)
