"""Driving a real Blender window under Xvfb. A script's steps yield the seconds to wait."""

import contextlib
import faulthandler
import os
import runpy
import shutil
import statistics
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path

import bpy

WIDTH, HEIGHT = 1000, 900
FROZEN_SECONDS = 60
DRAWN = {}
IS_POSSIBLE = bool(bpy.app.binary_path and all(map(shutil.which, ("xvfb-run", "xdotool", "wish"))))


def launch(script, folder, story="steps", options=()):
    """From a test: run a script's function `story`, which leaves its pictures in `folder`."""
    tests = Path(__file__).resolve().parent.parent
    start = f"import sys; sys.path.append({str(tests)!r}); from support import window"
    start += f"; window.play({str(script)!r}, {story!r})"
    screen = f"--server-args=-screen 0 {WIDTH}x{HEIGHT}x24 -fbdir {folder}"
    blender = [
        bpy.app.binary_path,
        "--factory-startup",
        *options,
        "--python-expr",
        start,
        "--",
        folder,
    ]
    command = ["xvfb-run", "--auto-servernum", screen, *blender]
    result = subprocess.run(command, capture_output=True, text=True)
    log = result.stdout + result.stderr
    print(log)
    assert "Traceback" not in log and "All steps ran" in log, log
    assert "rna_uiItem" not in log and "UILayout" not in log, log


def play(script, story):
    """In the window: run a script's steps, then quit."""
    runpy.run_path(str(Path(__file__).resolve().parent.parent / "conftest.py"))
    faulthandler.enable()
    view = bpy.context.preferences.view
    view.show_splash = view.use_save_prompt = False
    steps = runpy.run_path(script)[story]()

    def advance():
        faulthandler.dump_traceback_later(FROZEN_SECONDS, exit=True)
        try:
            return next(steps)
        except StopIteration:
            print("All steps ran", flush=True)
        except Exception:
            traceback.print_exc()
        # Not quit_blender, which a jammed write lock refuses.
        os._exit(0)

    bpy.app.timers.register(advance, persistent=True)


def folder():
    return Path(sys.argv[-1])


def watch(panel):
    """Open a panel, and record how long its draws take."""
    draw, panel.bl_options = panel.draw, set()

    def timed(self, context):
        start = time.perf_counter()
        draw(self, context)
        DRAWN.setdefault(panel.__name__, []).append(time.perf_counter() - start)

    panel.draw = timed


def check_drawn(panels):
    """Each of these watched panels was drawn. Prints how long that took."""
    assert set(DRAWN) == {panel.__name__ for panel in panels}
    for name, seconds in DRAWN.items():
        print(f"{name} draws in {1000 * statistics.median(seconds):.2f} ms")


def in_viewport():
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == "WINDOW")
    return bpy.context.temp_override(window=window, area=area, region=region)


def open_sidebar():
    with in_viewport():
        bpy.context.space_data.show_region_ui = True
    yield 0.3
    with in_viewport():
        sidebar = next(region for region in bpy.context.area.regions if region.type == "UI")
        sidebar.active_panel_category = "Skysmith"


def until(condition):
    for _ in range(600):
        if condition():
            return
        yield 0.1
    raise TimeoutError


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True)
    yield 0.3


def press(key):
    yield from xdotool("mousemove_relative", 1, 1, "key", key)


def drag(paths, x, y):
    """Drag files from another program's window, as from a file manager, and drop them."""
    source = subprocess.Popen(["wish", Path(__file__).with_name("drag_source.tcl"), *paths])
    # The drop may land where the pointer was a move before, so it slows down at the end.
    shares = (0.08, 0.2, 0.6, 0.98, 0.985, 0.99, 0.995, 1)
    moves = " ".join(f"mousemove {x * share:.0f} {y * share:.0f} sleep 0.2" for share in shares)
    # One command in the background, because Blender runs no timer during a drag.
    gesture = f"search --sync --onlyvisible --name Dragged mousemove 20 20 mousedown 1 {moves}"
    with subprocess.Popen(["xdotool", *gesture.split(), "mouseup", "1"]):
        yield from until(lambda: source.poll() is not None)


def jam_write_lock():
    """Overlap two callbacks as a panel's draw and F12's thread now and then do."""
    first_is_in, second_is_in, first_is_out = (threading.Event() for _ in range(3))

    class TEST_OT_overlap(bpy.types.Operator):
        bl_idname, bl_label = "test.overlap", ""

        @classmethod
        def poll(cls, _context):
            is_first = not first_is_in.is_set()
            (first_is_in if is_first else second_is_in).set()
            return (second_is_in if is_first else first_is_out).wait()

    bpy.utils.register_class(TEST_OT_overlap)
    second = threading.Thread(target=lambda: first_is_in.wait() and bpy.ops.test.overlap.poll())
    second.start()
    bpy.ops.test.overlap.poll()
    first_is_out.set()
    second.join()
    with contextlib.suppress(AttributeError):
        bpy.context.scene.frame_step = 1
        assert bpy.app.version >= (5, 0), "the lock did not jam"


def screenshot(name):
    """Waits for the handlers and redraws to settle first."""
    yield from [0.2] * 5
    # Blender's own screenshots are black under Xvfb, which keeps its screen in this file.
    shutil.copy(folder() / "Xvfb_screen0", folder() / f"{name}.xwd")
