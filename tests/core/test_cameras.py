"""What 360-degree cameras and panorama programs write. Pictures are drawn from closed forms."""

import shutil
import subprocess

import numpy as np
import pytest

import skysmith
from skysmith.core.formats.color import encode
from skysmith.core.projections import texels
from support.files import error, stored, write
from support.skies import landscape, random_directions
from support.tagged import with_xmp

RIGHT = 0.012


def seen(x, y, z):
    rays = np.stack(np.broadcast_arrays(x, y, z), axis=-1)
    light = landscape(rays / np.linalg.norm(rays, axis=-1, keepdims=True))
    return encode(light.astype(np.float32), "linear", np.uint8)


def lens(side, fov, turn, radius=1, shift=0):
    right, down = np.meshgrid(2 * texels.centres(300) - 1 - shift, 2 * texels.centres(300) - 1)
    reach, bearing = np.hypot(right, down) / radius, np.arctan2(down, right) - np.radians(turn)
    angle = reach * np.radians(fov / 2)
    ring = np.sin(angle)
    pixels = seen(side * np.cos(angle), -side * ring * np.cos(bearing), -ring * np.sin(bearing))
    return pixels * (reach < 1)[..., None]


@pytest.mark.parametrize(
    ("name", "fov", "turns", "radius", "below"),
    [
        ("a.png", 195, (0, 0), 1, 0),
        ("a.jpg", 190, (90, -88), 0.94, 38),
        ("a.insp", 204, (-90, 90), 0.97, 0),
    ],
)
def test_a_dual_fisheye_is_calibrated_and_blended(tmp_path, name, fov, turns, radius, below):
    frame = np.hstack([lens(1, fov, turns[0], radius), lens(-1, fov, turns[1], radius, 1 - radius)])
    path = write(
        tmp_path / name.replace("insp", "jpg"), np.pad(frame, ((0, below), (0, 0), (0, 0)))
    )
    if name.endswith("insp"):  # A JPEG, with the maker's data after it.
        path = path.rename(tmp_path / name)
        path.write_bytes(path.read_bytes() + bytes(999))
    found = skysmith.detect(path)
    assert (found.layout, found.is_sure) == ("dual_fisheye", True)
    assert found.fov == pytest.approx(fov, abs=2)
    sky = skysmith.load(path, layout="dual_fisheye")
    assert error(sky) < RIGHT
    seam = random_directions(2000) * (0.03, 1, 1)
    seam /= np.linalg.norm(seam, axis=1, keepdims=True)
    assert abs(sky.sample(seam) - landscape(seam)).mean() < RIGHT


def test_two_exposures_meet_without_a_step(tmp_path):
    frame = np.full((200, 400, 3), 100, np.uint8)
    frame[:, 200:] = 140
    lenses = (0.25, 0.5, 0.5, 0, 0, 0.75, 0.5, 0.5, 0, 0)
    sky = skysmith.load(write(tmp_path / "a.png", frame), lenses=lenses, fov=200)
    equator = sky.convert("latlong", 180).faces[0][90, :, 0].astype(int)
    assert (equator.min(), equator.max()) == (100, 140) and abs(np.diff(equator)).max() <= 5


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="the core's own run installs ffmpeg")
def test_a_dual_fisheye_cut_by_ffmpeg(tmp_path):
    source, path = write(tmp_path / "in.png", stored("latlong", 256)[0]), tmp_path / "x.png"
    cut = "v360=e:dfisheye:h_fov=190:v_fov=190"
    subprocess.run(["ffmpeg", "-v", "error", "-i", source, "-vf", cut, path], check=True)
    assert error(skysmith.load(path, layout="dual_fisheye"), any_heading=True) < RIGHT


def test_vr180_is_one_eye_over_the_front_half(tmp_path):
    (whole,) = stored("latlong", 256)
    path = write(tmp_path / "a.png", np.hstack([whole[:, 128:384], whole[:, 130:386]]))
    assert skysmith.detect(path).layout == "vr180"
    (face,) = skysmith.load(path).faces
    assert face.shape == whole.shape and np.array_equal(face[:, 128:384], whole[:, 128:384])


def cylinder(top, bottom):
    """Between these heights, on a cylinder of radius 1."""
    around = (0.5 - texels.centres(628)) * 2 * np.pi
    heights = top + (bottom - top) * texels.centres(round(100 * (top - bottom)))
    return seen(np.cos(around), np.sin(around), heights[:, None])


def error_between(sky, top, bottom):
    rays = random_directions(5000)
    heights = rays[:, 2] / np.hypot(rays[:, 0], rays[:, 1])
    rays = rays[(heights < top - 0.02) & (heights > bottom + 0.02)]
    return abs(sky.sample(rays) - landscape(rays)).mean()


def test_a_cylinder_by_its_name_or_layout(tmp_path):
    assert error_between(skysmith.load(write(tmp_path / "cyl.png", cylinder(1, -1))), 1, -1) < 0.004
    path = write(tmp_path / "a.png", cylinder(1, -1)[::2])
    assert error_between(skysmith.load(path, layout="cylindrical", fov=90), 1, -1) < 0.006


def with_gpano(path, pixels, **tags):
    write(path, pixels, compression="jpeg:100")
    text = " ".join(f'GPano:{name}="{value}"' for name, value in tags.items())
    path.write_bytes(with_xmp(path.read_bytes(), text))
    return path


def test_a_cylinder_by_its_metadata(tmp_path):
    path = with_gpano(
        tmp_path / "a.jpg",
        cylinder(1.2, -0.3),
        ProjectionType="cylindrical",
        FullPanoWidthPixels=628,
        CroppedAreaImageWidthPixels=628,
        CroppedAreaImageHeightPixels=150,
        CroppedAreaTopPixels=-120,
    )
    assert error_between(skysmith.load(path), 1.2, -0.3) < 0.006


@pytest.mark.parametrize(("pitch", "roll"), [(20, 0), (0, -15), (-12.5, 31.5)])
def test_a_pose_is_levelled(tmp_path, pitch, roll):
    # As the specification has it: X is east, Y north and the centre, and R = Rx(pitch) Ry(roll).
    (cp, cr), (sp, sr) = np.cos(np.radians([pitch, roll])), np.sin(np.radians([pitch, roll]))
    pose = np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]]) @ [[cr, 0, sr], [0, 1, 0], [-sr, 0, cr]]
    x, y, z = texels.directions(skysmith.PROJECTIONS["latlong"], (128, 256))[0].transpose(2, 0, 1)
    east, north, up = np.tensordot(pose, [-y, x, z], 1)
    tags = {"ProjectionType": "equirectangular", "PosePitchDegrees": pitch, "PoseRollDegrees": roll}
    path = with_gpano(tmp_path / "a.jpg", seen(north, -east, up), **tags)
    assert error(skysmith.load(path)) < RIGHT < error(skysmith.load(path, pose=(0, 0)))
