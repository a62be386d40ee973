"""The demo level in the real Godot and three.js, against Cycles's render of it at full size."""

import json

import numpy as np
import pytest

from support import engines

pytestmark = engines.needs_engines
ENGINES = ("forward_plus", "gl_compatibility", "threejs")
SIZE = [320, 180]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("levels")
    engines.blender("levels.py", folder)
    return folder


@pytest.fixture(scope="module", params=ENGINES)
def shots(request, folder):
    views = json.loads((folder / "views.json").read_text())
    jobs = {"flat": {"size": SIZE, "views": views}, "lit": {"size": SIZE, "views": views[:1]}}
    if request.param == "threejs":
        jobs = {name: job | {"draw": "level", "folder": name} for name, job in jobs.items()}
        jobs["page"] = {"size": SIZE, "views": ["first", "dragged"], "page": "flat/index.html"}
        (folder / "threejs/flat/node_modules").symlink_to("../node_modules")
        return engines.web_shots(folder / "threejs", jobs)
    jobs["flat"]["scene"], jobs["lit"]["scene"] = "main.tscn", "lit/main.tscn"
    return engines.godot_shots(folder / "godot", jobs, request.param)


def strays(seen, truth):
    """Pixels that show level, scenery or sky where the other picture has none within a pixel."""
    height, width = truth.shape[:2]
    count = 0
    for one, other in ((seen, truth), (truth, seen)):
        padded = np.pad(other.argmax(axis=-1), 1, "edge")
        near = [padded[y : y + height, x : x + width] for y in range(3) for x in range(3)]
        count += (np.array(near) != one.argmax(axis=-1)).all(axis=0).sum()
    return count


@pytest.mark.parametrize("view", range(3))
def test_silhouettes_lie_within_a_pixel(folder, shots, view):
    truth = engines.picture(folder / f"flat_{view}.png")
    assert np.bincount(truth.argmax(axis=-1).flat, minlength=3).min() > 2000
    assert strays(shots["flat"][view], truth) == 0


def test_haze_thickens_with_distance(folder, shots):
    view = json.loads((folder / "views.json").read_text())[2]
    # The left edge of this view looks over the lake, which lies 2.24 m under the level.
    right, rows = np.cross(view["forward"], view["up"]), np.arange(110, 180)
    rays = view["forward"] - 0.748 * right - np.outer((rows - 89.5) / 160 * 0.75, view["up"])
    distances = (view["position"][1] + 2.24) / -rays[:, 1] * np.linalg.norm(rays, axis=1)
    expected = 1 - 0.8 * 0.8 * np.clip((distances - 5) / 95, 0, 1)
    assert np.ptp(expected) > 0.3
    assert shots["flat"][2][rows, 0, 1] == pytest.approx(expected, abs=0.08)


def test_the_sky_is_blenders(folder, shots):
    is_sky = engines.picture(folder / "flat_0.png").argmax(axis=-1) == 2
    assert abs(shots["lit"][0] - engines.picture(folder / "lit_0.png"))[is_sky].mean() < 0.02


@pytest.mark.parametrize("part", ["level", "scenery"])
def test_surfaces_are_about_as_bright_as_in_blender(request, folder, shots, part):
    if "gl_compatibility-level" in request.node.name:
        request.applymarker(pytest.mark.xfail(reason="it adds a sun with shadows in sRGB"))
    parts = engines.picture(folder / "flat_0.png").argmax(axis=-1)
    # Under the horizon is the lake, which in an engine mirrors the sky and not the mountains.
    parts[96:][parts[96:] == 1] = 2
    truth, seen = (
        image[parts == (part == "scenery")].mean(axis=0)
        for image in (engines.picture(folder / "lit_0.png"), shots["lit"][0])
    )
    assert seen == pytest.approx(truth, rel=0.3)


@pytest.mark.parametrize("shots", ["threejs"], indirect=True)
def test_the_page_starts_at_the_camera_and_turns(folder, shots):
    truth = engines.picture(folder / "flat_0.png").argmax(axis=-1)
    first, dragged = ((shot.argmax(axis=-1) == truth).mean() for shot in shots["page"])
    assert first > 0.99 and dragged < 0.9


@pytest.mark.parametrize("shots", ["gl_compatibility"], indirect=True)
def test_the_project_runs(folder, shots):
    options = ["--rendering-method", "gl_compatibility", "--resolution", "64x64"]
    engines.godot(folder / "godot", *options, "--quit-after", "3")
    assert not (folder / "godot/lit/project.godot").exists()
