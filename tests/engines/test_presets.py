"""Skies that were exported by an engine's name, as that engine shows them round a glTF level."""

import numpy as np
import pytest

from skysmith import Environment
from skysmith.core.formats.color import encode
from support import engines
from support.light import ggx_weight
from support.skies import painted, random_directions, smooth

pytestmark = engines.needs_engines
SUN = np.array([0.7, -0.3, 0.4]) / np.linalg.norm([0.7, -0.3, 0.4])
SIZE, FOV = 64, 100  # Wider than a face, so that every seam is in view.
AXES = [(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0), (0, -1, 0)]
VIEWS = [
    {"position": (0, 0, 0), "forward": axis, "up": (0, 0, 1) if axis[1] else (0, 1, 0)}
    for axis in AXES
]
# The engine, the file type if it is not left to the preset, and other options.
CASES = {
    "godot": ("godot", "", {}),
    "godot_8": ("godot", "", {"is_8_bit": True}),
    **{
        f"godot_{depth}": ("godot", ".dds", {"depth": depth})
        for depth in ("half", "rgb9e5", "bc6h")
    },
    "threejs": ("threejs", "", {}),
    "threejs_8": ("threejs", "", {"is_8_bit": True}),
    "threejs_latlong": ("threejs", "", {"layout": "latlong"}),
    "threejs_dds_8": ("threejs", ".dds", {"is_8_bit": True}),
    "threejs_bc6h": ("threejs", ".dds", {}),
    "babylon": ("babylon", "", {"size": 128}),
    "babylon_8": ("babylon", "", {"is_8_bit": True}),
    "babylon_half": ("babylon", ".dds", {}),
    "babylon_latlong": ("babylon", ".hdr", {"layout": "latlong"}),
}
ROUGH = [(kind, roughness) for kind in ("env", "dds") for roughness in (0.1, 0.25, 0.5, 0.75)]


def is_near_sun(directions, degrees):
    return directions @ SUN > np.cos(np.radians(degrees))


def sunny(directions):
    return 0.8 * smooth(directions) + 400 * is_near_sun(directions, 4)[..., None]


def lamp(directions):
    return np.full(3, 0.01) + 30 * is_near_sun(directions, 3)[..., None]


def rays():
    """Each pixel's direction in Blender's axes."""
    across = ((np.arange(SIZE) + 0.5) / SIZE * 2 - 1)[:, None] * np.tan(np.radians(FOV / 2))
    views = [
        view["forward"]
        + across * np.cross(view["forward"], view["up"])
        - across[:, None] * view["up"]
        for view in VIEWS
    ]
    return (views / np.linalg.norm(views, axis=-1, keepdims=True))[..., [0, 2, 1]] * (1, -1, 1)


def job(engine, paths, **more):
    files = [path.name for path in paths]
    return {"draw": engine, "files": files, "size": [SIZE] * 2, "fov": FOV, "views": VIEWS, **more}


def export(folder, name, is_8_bit=False, **options):
    sky = painted("latlong", 256, sunny)
    if is_8_bit:
        sky = Environment("latlong", [encode(sky.faces[0], "linear", np.uint8)])
    engine, suffix, _ = CASES[name]
    return job(engine, sky.save(folder / (name + suffix), convention=engine, **options))


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    project, site = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("site")
    (project / "project.godot").write_text("config_version=5\n")
    godot, web = {}, {}
    for name, (engine, _, options) in CASES.items():
        jobs, folder = (godot, project) if engine == "godot" else (web, site)
        jobs[name] = export(folder, name, **options)
    for kind in ("env", "dds"):
        sky = painted("cube", 128, lamp)
        paths = sky.save(site / f"lamp.{kind}", convention="babylon", content="roughness", size=128)
        web |= {
            f"{kind}_{r}": job("babylon", paths, roughness=r) for one, r in ROUGH if one == kind
        }
    paths = painted("cube", 16).save(site / "smooth.env", size=16)
    web["matte"] = job("babylon", paths, isMatte=True)
    return engines.web_shots(site, web) | engines.godot_shots(project, godot)


@pytest.mark.parametrize("name", CASES)
def test_the_sky_is_not_mirrored_and_has_no_seam(shots, name):
    error = abs(shots[name] - sunny(rays())).max(axis=-1)
    assert error[~is_near_sun(rays(), 12)].max() < 0.04


@pytest.mark.parametrize("name", CASES)
def test_the_sun_is_where_the_level_has_it(shots, name):
    centre = rays()[0][shots[name][0].min(axis=-1) > 0.95].mean(axis=0)
    assert is_near_sun(centre / np.linalg.norm(centre), 1)


@pytest.mark.parametrize(("kind", "roughness"), ROUGH)
def test_babylon_reflects_with_the_roughness_asked(shots, kind, roughness):
    everywhere = random_directions(100_000)
    lit = everywhere[is_near_sun(everywhere, 3)]
    normals, seen = rays()[0].reshape(-1, 3), shots[f"{kind}_{roughness}"][0, ..., 1].ravel()

    def error(candidate):
        total = ggx_weight(np.linspace(-1, 1, 100_001), candidate**2).mean() * 4 * np.pi
        weights = ggx_weight(normals @ lit.T, candidate**2).mean(axis=1)
        expected = 0.01 + 30 * weights * 2 * np.pi * (1 - np.cos(np.radians(3))) / total
        return ((np.sqrt(np.minimum(expected, 1)) - np.sqrt(seen)) ** 2).mean()

    fitted = min(np.arange(0.07, 1, 0.02), key=error)
    print(f"{kind}: asked for {roughness}, and got {fitted:.2f}")
    assert fitted == pytest.approx(roughness, abs=0.05)


def test_an_env_file_lights_a_matte_ball(shots):
    everywhere, normals = random_directions(50_000), -np.array(AXES)[:, [0, 2, 1]] * (1, -1, 1)
    expected = 4 * np.maximum(normals @ everywhere.T, 0) @ smooth(everywhere) / len(everywhere)
    assert shots["matte"][:, 31:33, 31:33].mean(axis=(1, 2)) == pytest.approx(expected, abs=0.04)
