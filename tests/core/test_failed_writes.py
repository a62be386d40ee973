"""A write that fails, or replaces a file, loses nothing."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import skysmith
from skysmith import SkysmithError
from skysmith.core.formats.writer import FORMATS
from support.skies import painted

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and links")
SKY = painted("cube", 8)
# In its own process, since a failure here is an exit or a hang.
FILL = f"""
import faulthandler, os, resource, runpy, shutil, sys
from pathlib import Path
runpy.run_path({str(Path(__file__).parents[1] / "conftest.py")!r})
import numpy as np, skysmith
faulthandler.dump_traceback_later(60, exit=True)
folder, limit, *extensions = Path(sys.argv[1]), *sys.argv[2:]
random = np.random.default_rng(0)
sky = skysmith.Environment("cube", random.uniform(size=(6, 160, 160, 3)))
if limit == "quota":  # The disk seems to have room.
    shutil.disk_usage = lambda _, usage=shutil.disk_usage(folder): usage

def contents():
    return {{path: path.read_bytes() for path in folder.iterdir()}}

for extension in extensions:
    for layout in [None] if extension in (".dds", ".ktx2", ".json") else [None, "faces"]:
        paths = sky.save(folder / f"a{{extension}}", layout)
        old = contents()
        size = (max if limit == "file size" else sum)(map(len, old.values()))
        for room in (0, *random.integers(size - 4096 * (size > 4096), size=2).tolist()):
            if limit == "file size":
                resource.setrlimit(resource.RLIMIT_FSIZE, (room, -1))
            else:
                disk = os.statvfs(folder)
                ballast = disk.f_bavail * disk.f_frsize - room // 4096 * 4096
                (folder.parent / "ballast").write_bytes(bytes(ballast))
            try:
                sky.save(folder / f"a{{extension}}", layout, overwrite=True)
                sys.exit(f"{{extension}} was written in {{room}} of {{size}} bytes")
            except skysmith.SkysmithError as error:
                assert f"{{paths[0]}} cannot be written" in str(error), error
            resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
            (folder.parent / "ballast").unlink(missing_ok=True)
            assert contents() == old, (extension, layout, room)
        for path in paths:
            path.unlink()
print("All refused")
"""


def fill(folder, limit, extensions, prefix=()):
    # The tests inside Blender have their modules on a path that is not Python's own.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [*prefix, sys.executable, "-c", FILL, folder, limit, *extensions]
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.stdout == "All refused\n", result.stderr


def test_a_limit_on_file_size(tmp_path):
    fill(tmp_path, "file size", [*FORMATS, ".json"])


@pytest.mark.parametrize(
    ("limit", "extensions"),
    [("disk", [*FORMATS, ".json"]), ("quota", [".png", ".tga", ".tif", ".hdr", ".dds"])],
)
def test_a_full_disk(tmp_path, limit, extensions):
    mount = 'mount -t tmpfs -o size=16m tmpfs "$0" && mkdir "$0/skies" && exec "$@"'
    prefix = ["unshare", "--mount", "--map-root-user", "sh", "-c", mount, tmp_path]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs to mount a small disk")
    fill(tmp_path / "skies", limit, extensions, prefix)


@pytest.mark.parametrize("layout", [None, "faces"])
def test_overwriting_keeps_permissions_and_links(tmp_path, layout):
    link = SKY.save(tmp_path / "out" / "a.png", layout, size=2)[0]
    real = link.replace(tmp_path / "real.data")
    link.symlink_to(real)
    real.chmod(0o640)
    os.utime(real, (0, 0))
    written = SKY.save(tmp_path / "out" / "a.png", layout, overwrite=True)
    assert link.is_symlink() and skysmith.load(link).size == 8
    assert stat.S_IMODE(real.stat().st_mode) == 0o640 and real.stat().st_mtime > 0
    assert set(tmp_path.rglob("*")) == {*written, real, link.parent}


def test_a_new_file_gets_the_usual_permissions(tmp_path):
    (tmp_path / "plain").touch()
    (path,) = SKY.save(tmp_path / "a.exr")
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_link_to_what_is_no_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "a.png").symlink_to("pipe")
    with pytest.raises(SkysmithError, match="not an ordinary file"):
        SKY.save(tmp_path / "a.png", overwrite=True)
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("layout", ["latlong", "faces"])
def test_a_folder_converted_onto_itself_keeps_its_skies(tmp_path, layout):
    paths = SKY.save(tmp_path / "a.exr", layout, size=8)
    old = [path.read_bytes() for path in paths]
    options = {"layout": layout, "size": 4, "overwrite": True}
    for inputs in [[tmp_path], *([face] for face in paths[1:2])]:
        (outcome,) = skysmith.convert(inputs, tmp_path, **options)
        assert "one of the skies being converted" in str(outcome.error)
        assert [path.read_bytes() for path in paths] == old
    (outcome,) = skysmith.convert(paths, tmp_path, **options)
    assert outcome.written == paths and skysmith.load(paths[0]).size == 4


def test_a_radiance_file_of_several_megabytes_gets_its_note(tmp_path):
    pixels = np.random.default_rng(0).uniform(0.5, 1, (6, 400, 400, 3))
    sky = skysmith.load(skysmith.Environment("isocube", pixels).save(tmp_path / "a.hdr"))
    assert sky.projection.name == "isocube" and abs(sky.linear() - pixels).max() < 0.01
