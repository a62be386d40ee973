"""A second Blender, for what must hold in a fresh process with no add-on."""

import json
import os
import subprocess

REOPEN = """
import sys, bpy
blend, picture = sys.argv[-2:]
bpy.ops.wm.open_mainfile(filepath=blend)
bpy.context.scene.render.filepath = picture
bpy.ops.render.render(write_still=True)
"""


def run_script(path, *arguments, **environment):
    """Run a script in the kind of Blender that runs the tests, and return what it printed."""
    runtime = json.loads(os.environ["SKYSMITH_RUNTIME"])
    command = runtime["command"]
    if not runtime["is_wheel"]:
        # This process is already inside any container that the command sets up.
        command = [command[-1], "-b", "-Y", "--factory-startup", "--python-exit-code", "1", "-P"]
    result = subprocess.run(
        [*command, str(path), "--", *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, (result.stdout + result.stderr)[-3000:]
    return result.stdout
