"""The product outside its checkout: as an extension's zip, and as a command."""

import json
import os
import subprocess
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest

import skysmith
from support.process import run_script
from support.skies import painted

ROOT = Path(__file__).resolve().parents[2]
RUNTIME = json.loads(os.environ["SKYSMITH_RUNTIME"])
INSTALL = f"""
import sys
from pathlib import Path
import bpy
sys.path.insert(0, {str(ROOT / "tools")!r})
import extension
folder = Path(sys.argv[-1])
archive = extension.build(folder)
for _ in range(2):
    name = extension.install(archive)
    assert "numpy" not in sys.modules or not bpy.app.binary_path
    bpy.ops.preferences.addon_disable(module=name)
    assert not dir(bpy.ops.skysmith)
bpy.ops.preferences.addon_enable(module=name)
bpy.ops.wm.save_userpref()
assert bpy.ops.skysmith.import_environment(filepath=str(folder / "sky.exr")) == {{"FINISHED"}}
assert sys.modules[name].detect(folder / "sky.exr").layout == "cross_horizontal"
import functools, importlib
job = functools.partial(sys.modules[name].detect, folder / "sky.exr")
assert importlib.import_module(name + ".core.worker").Worker(job).result() == job()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the zip, and a profile in which it has been installed, reinstalled and used."""
    folder = tmp_path_factory.mktemp("package")
    painted("cube", 16).save(folder / "sky.exr")
    (folder / "profile").mkdir()
    (folder / "install.py").write_text(INSTALL)
    run_script(folder / "install.py", folder, BLENDER_USER_RESOURCES=str(folder / "profile"))
    return folder


def test_the_zip_holds_only_the_product(folder):
    names = zipfile.ZipFile(folder / "skysmith.zip").namelist()
    tops = {name.split("/")[0] for name in names}
    assert tops == {
        "__init__.py",
        "blender_manifest.toml",
        "LICENSE",
        "core",
        "operators",
        "panels",
    }
    data = [name for name in names if "/" in name and not name.endswith((".py", "/"))]
    others = [name for name in data if not name.startswith("core/export/level/templates/")]
    assert others == ["core/detection/model.npz"]


def test_the_changelog_knows_this_version():
    version = tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"]
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text()


@pytest.mark.skipif(RUNTIME["is_wheel"], reason="the wheel has no command line")
def test_blenders_command_line(folder):
    def blender(*arguments):
        environment = os.environ | {"BLENDER_USER_RESOURCES": str(folder / "profile")}
        command = [bpy.app.binary_path, "-c", *arguments]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    assert blender("extension", "validate", "skysmith.zip").returncode == 0
    assert "Horizontal cross" in blender("skysmith", "detect", "sky.exr").stdout
    assert blender("skysmith", "frobnicate").returncode == 2
    missing = blender("skysmith", "import", "gone.exr", "never.blend")
    assert missing.returncode == 1 and "Traceback" not in missing.stderr
    assert not (folder / "never.blend").exists()

    scene = bpy.context.scene
    scene.collection.children.link(bpy.data.collections.new("Far"))
    bpy.ops.mesh.primitive_cube_add(location=(9, 0, 0))
    scene.collection.children["Far"].objects.link(bpy.context.object)
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "level.blend"))
    (folder / "real.blend").touch(0o640)
    (folder / "a.blend").symlink_to("real.blend")
    for command in (
        "import sky.exr a.blend --into level.blend --texture isocube --strength 2 --overwrite",
        "skybox a.blend b.blend --collection Far --scale 16",
        "bake b.blend baked.hdr --resolution 16 --to latlong",
    ):
        result = blender("skysmith", *command.split())
        assert result.returncode == 0, result.stdout + result.stderr
    assert (folder / "a.blend").is_symlink()
    assert (folder / "real.blend").stat().st_mode & 0o777 == 0o640
    baked, source = (skysmith.load(folder / name) for name in ("baked.hdr", "sky.exr"))
    assert baked.sample([1, 2, 3]) == pytest.approx(2 * source.sample([1, 2, 3]), abs=0.05)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "b.blend"))
    assert skysmith.get_skybox().scale == 16


def test_a_missing_module_is_named(tmp_path):
    script = tmp_path / "bare.py"
    script.write_text(
        f"import runpy, sys, bpy\nrunpy.run_path({str(ROOT / 'tests' / 'conftest.py')!r})\n"
        "sys.modules['OpenImageIO'] = None\nsys.modules['skysmith'].register()\n"
        "try:\n    bpy.ops.skysmith.import_environment(filepath='sky.exr')\n"
        "except RuntimeError as error:\n    print('Said:', error)\n"
    )
    said = run_script(script).partition("Said:")[2]
    assert "OpenImageIO is missing" in said and "Traceback" not in said
