"""Measures the 3D skybox against the same scenery really scaled up, as Markdown tables.

    python3 tools/skybox_table.py errors [--blender NAME ...] [--engine NAME ...] [--case NAME ...]
    python3 tools/skybox_table.py times  [--blender NAME ...] [--engine NAME ...] [--case NAME ...]
    python3 tools/skybox_table.py set-up [--blender NAME ...] [--case NAME ...]

Errors are "mean / worst pixel", with F for full size. Exits with 1 if one is above its limit. In
Workbench, only the cases that the tests run have limits of their own.
"""

import argparse
import json
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ENGINES = ("cycles", "eevee")
TIMED_FRAMES = {"cycles": {"width": 320, "samples": 128}, "eevee": {"width": 320, "samples": 64}}
TIMED_CASES = (
    "moving_camera",
    "terrain_under_level",
    "terrain_meets_level",
    "terrain_overlaps_level",
    "level_mist",
    "denoised",
)
OVER = " (over)"

# Row, column, text.
Cells = Iterator[tuple[str, str, str]]


def errors(engines: list[str], names: list[str]) -> Cells:
    from support.skybox_cases import CASES, measure
    from support.skybox_limits import FRAMES, faults

    for engine in engines:
        for name in names or CASES:
            result = measure(name, engine=engine, **FRAMES[engine])
            mode = "" if result.is_layered else " F"
            verdict = OVER if faults(engine, name, result) else ""
            yield name, engine, f"{result.error:.2f} / {result.worst:.0f}{mode}{verdict}"


def times(engines: list[str], names: list[str]) -> Cells:
    from support.skybox_cases import build
    from support.skybox_scene import render

    for engine in engines:
        for name in names or TIMED_CASES:
            # Compiles the shaders, which would count against whichever came first.
            build(name, engine=engine, samples=1)
            render()
            seconds = []
            for real in (True, False):
                build(name, engine=engine, real=real, **TIMED_FRAMES[engine])
                seconds.append(cpu_seconds(render))
            yield name, engine, f"{seconds[1] / seconds[0]:.2f}x of {seconds[0]:.0f} s"


def set_up(_engines: list[str], names: list[str]) -> Cells:
    import bpy

    from skysmith.core.scene.skybox import get_skybox, remove_skybox, sync
    from skysmith.core.scene.skybox.proxies.derive import release
    from support.skybox_scene import Stage

    def render_or_save() -> None:
        sync.prepare(get_skybox())
        release()

    for name in names or LOADS:
        stage = Stage()
        LOADS[name](stage)
        yield name, "create", f"{cpu_seconds(stage.finish):.2f} s"
        render_or_save()
        bpy.context.view_layer.update()
        yield name, "render or save", f"{cpu_seconds(render_or_save):.2f} s"
        yield name, "Blender's update", f"{cpu_seconds(bpy.context.view_layer.update):.2f} s"
        get_skybox().haze = True
        yield name, "with haze", f"{cpu_seconds(render_or_save):.2f} s"
        yield name, "remove", f"{cpu_seconds(remove_skybox):.2f} s"


def add_terrain(stage: Any, side: int, subdivisions: int = 0) -> None:
    import bpy

    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=100)
    terrain = bpy.context.object
    stage.scenery.objects.link(terrain)
    if subdivisions:
        smooth = terrain.modifiers.new("Smooth", "SUBSURF")
        smooth.levels = smooth.render_levels = subdivisions
        terrain.modifiers.new("Hills", "DISPLACE")


def add_bevelled_rocks(stage: Any, count: int) -> None:
    stage.scatter_rocks(count)
    for obj in stage.scenery.objects:
        obj.modifiers.new("Bevel", "BEVEL")


LOADS: dict[str, Callable[[Any], None]] = {
    "20,000 meshes": lambda stage: stage.scatter_rocks(20_000),
    "2M faces": lambda stage: add_terrain(stage, 1414),
    "2,000 with modifiers": lambda stage: add_bevelled_rocks(stage, 2000),
    "2M faces from modifiers": lambda stage: add_terrain(stage, 177, 3),
}


def cpu_seconds(job: Callable[[], object]) -> float:
    """Of all threads together: unlike the clock, that holds on a busy machine."""
    started = time.process_time()
    job()
    return time.process_time() - started


TABLES = {"errors": errors, "times": times, "set-up": set_up}


def measure_in_blender(request: str, answer: str) -> None:
    import bpy

    runpy.run_path(str(ROOT / "tests" / "conftest.py"))
    sys.path.append(str(ROOT / "tests"))
    table, engines, names = json.loads(request)
    version = ".".join(map(str, bpy.app.version[:2]))
    cells = []
    for row, column, text in TABLES[table](engines, names):
        cells.append((row, f"{column} {version}", text))
        print("Measured:", *cells[-1], sep="\t", flush=True)
    Path(answer).write_text(json.dumps(cells))


def cells_from(blender: str, request: str) -> Cells:
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "cells.json")
        run = [sys.executable, ROOT / "tools" / "run.py", "--blender", blender]
        subprocess.run([*run, "script", __file__, request, answer], stdout=sys.stderr, check=True)
        yield from json.loads(answer.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("--blender", nargs="+", default=["trixie", "sid"])
    parser.add_argument("--engine", nargs="+", default=ENGINES, choices=(*ENGINES, "workbench"))
    parser.add_argument("--case", nargs="+", default=[])
    options = parser.parse_args()
    request = json.dumps([options.table, options.engine, options.case])
    rows: dict[str, dict[str, str]] = {}
    for blender in options.blender:
        for row, column, text in cells_from(blender, request):
            rows.setdefault(row, {})[column] = text
    columns = list(next(iter(rows.values())))
    print("| Case |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for row, cells in rows.items():
        print("|", " | ".join([row.replace("_", " "), *(cells[name] for name in columns)]), "|")
    sys.exit(any(OVER in text for cells in rows.values() for text in cells.values()))


if "--" in sys.argv:
    measure_in_blender(*sys.argv[sys.argv.index("--") + 1 :])
else:
    main()
