"""Runs the real engines, which `tools/run.py test-engines` installs and names."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from skysmith.core.formats import reader
from skysmith.core.formats.color import to_linear

DRIVERS = Path(__file__).resolve().parents[1] / "engines" / "drivers"
needs_engines = pytest.mark.skipif(
    "SKYSMITH_GODOT" not in os.environ, reason="tools/run.py test-engines runs these"
)


def run(command, **environment):
    result = subprocess.run(
        list(map(str, command)),
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,  # Godot waits for ever after an error in a script.
    )
    assert result.returncode == 0, result.stdout[-4000:]
    return result.stdout


def blender(script, *arguments):
    runtime = json.loads(os.environ["SKYSMITH_RUNTIME"])
    options = ["-b", "--factory-startup", "--python-exit-code", "1", "-P"]
    options = [] if runtime["is_wheel"] else options
    return run([*runtime["command"], *options, DRIVERS / script, "--", *arguments])


def godot(project, *arguments):
    """Runs Godot on a project, and fails on any error that it prints."""
    command = [*json.loads(os.environ["SKYSMITH_GODOT"]), "--path", project]
    home = {f"XDG_{kind}_HOME": str(project / ".home") for kind in ("CACHE", "CONFIG", "DATA")}
    printed = run([*command, "--audio-driver", "Dummy", *arguments], **home)
    assert "ERROR" not in printed, printed[-4000:]


def godot_shots(project, jobs, method="forward_plus"):
    """Imports the project as the editor does, then draws each job of drivers/shots.gd."""
    if not (project / ".godot").exists():
        shutil.copy(DRIVERS / "shots.gd", project)
        godot(project, "--headless", "--import")
    shots = project / f".{method}"
    shots.mkdir()
    options = ["--rendering-method", method, "--resolution", "64x64", "--quit-after", "2000"]
    godot(project, *options, "--script", "shots.gd", "--", shots, json.dumps(jobs))
    return _pictures(shots, jobs)


def web_shots(folder, jobs):
    """Draws each job of drivers/shots.js in Chromium, with the folder as the site."""
    shots = folder / ".shots"
    shots.mkdir()
    (folder / "node_modules").symlink_to(os.environ["SKYSMITH_NODE_MODULES"])
    for name in ("browser.mjs", "shots.html", "shots.js"):
        shutil.copy(DRIVERS / name, folder)
    run(["node", folder / "browser.mjs", shutil.which("chromium"), shots, json.dumps(jobs)])
    return _pictures(shots, jobs)


def _pictures(folder, jobs):
    """For each job, the linear pixels of each of its views."""
    return {
        name: np.array([picture(folder / f"{name}_{n}.png") for n in range(len(job["views"]))])
        for name, job in jobs.items()
    }


def picture(path):
    return to_linear(reader.read(path).pixels[..., :3], "srgb")
