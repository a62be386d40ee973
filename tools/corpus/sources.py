"""The pictures that examples are cut from. A group is one maker's work, and is held out whole."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import damage
import numpy as np
import renders
from packages import unpacked

import skysmith
from skysmith import Environment, SkysmithError
from skysmith.core.arrays import Array
from skysmith.core.formats import reader, sanitize
from skysmith.core.formats.color import encode
from skysmith.core.layouts import CONVENTIONS

GAMES = ("redeclipse-data", "nexuiz-data", "openarena-081-textures", "cube2-data")
# How many pictures that are no skies to take from each.
OTHERS = dict.fromkeys(GAMES, 400) | {
    "supertuxkart-data": 700,
    "trigger-rally-data": 150,
    "neverball-data": 100,
    "scorched3d-data": 200,
    "supertux-data": 300,
    "tuxpaint-stamps-default": 150,
    "opencv-doc": 500,
    "openarena-088-data": 150,
    "plasma-workspace-wallpapers": 45,
    "colobot-common-textures": 150,
    "oxygen-icon-theme": 300,
    "stellarium-data": 120,
    "mate-backgrounds": 30,
    "lomiri-wallpapers-16.04": 20,
    "ukui-wallpapers": 20,
}
# Paths in those packages that may hold skies, sphere maps or planets.
DOUBTFUL = (
    r"sky|skies|env|cube_?map|ibl|cloud|space|star(?!ium)|planet|earth|moon|chrome|/back/|reflect|"
    r"_(rt|lf|up|dn|ft|bk)\.|stellarium/(textures|landscapes)|sphere|shin[ey]|panoram|/ball/"
    r"|__graph|__incl|_coll|_inherit|/class|/struct|/dir_|/form_|/group_"
)
IN_SPACE = r"space|star|stral|nebula|cyber|mandel|corona|redeclipse|earth|black"
GLOBES = "callisto europa ganymede io jupiter mars mercury milkyway moon venus earth-clouds"
# A package, its skies or their top faces, how they are stored, and how many examples each gives.
EYE = {"layout": "latlong", "crop": (0, 0, 1, 0.5)}
SKIES = (
    ("open3d-gui-data", "[!d]*_skybox.ktx", {"convention": "gl"}, 110),
    ("vrview", "*_2048.jpg", EYE, 80),
    ("vrview", "coral.jpg", EYE, 60),
    ("react-vr-cli", "chess-world.jpg", {"layout": "latlong"}, 60),
    ("react-360-cli", "360_world.jpg", {"layout": "latlong"}, 30),
    ("stellarium-data", "landscapes/mars/mars.png", {"layout": "latlong"}, 25),
    ("stellarium-data", "apollo17.png", {"layout": "latlong"}, 25),
    ("lugaru-data", "Skybox*/Up.jpg", {"convention": "gl"}, 30),
    ("supertuxkart-data", "magma_sky_t.jpg", {"convention": "compass"}, 30),
    ("supertuxkart-data", "snowsky_t.jpg", {"convention": "compass"}, 30),
    ("supertuxkart-data", "generic_*_skybox_top.png", {"faces": "R L U D3 F B"}, 20),
    ("supertuxkart-data", "genericskybox_top.jpg", {"convention": "luanti"}, 30),
    ("supertuxkart-data", "summersky_t.jpg", {"convention": "luanti"}, 30),
)


class Source(NamedTuple):
    kind: str
    """sky, globe (a sphere with no way up), chart, matcap, ramp or other. The kinds square,
    band and clouds are skies that are cut into some layouts only."""
    group: str
    name: str
    load: Callable[[], Environment | Array]
    count: int = 1
    """How many examples to cut from it."""


def gather() -> list[Source]:
    others = list(_others())
    textures = [one.load for one in others if one.group in GAMES]
    return [
        *_photographs(),
        *_game_skies(),
        *_other_skies(),
        *_clouds(),
        *_globes(),
        *_renders(textures),
        *_matcaps(),
        *others,
        *_paintings(),
        *_crops(),
    ]


def _picture(path: Path) -> Array:
    """In 8 bits, with at most 1500 pixels a side."""
    image = sanitize.read(path)
    step = max(image.pixels.shape) // 1500 + 1
    return encode(np.ascontiguousarray(image.pixels[::step, ::step]), image.colorspace, np.uint8)


def _latlong(path: Path) -> Environment:
    image = sanitize.read(path)
    return Environment("latlong", [image.pixels], image.colorspace)


def _cube(paths: list[Path], order: str) -> Environment:
    faces = dict(zip(order.split(), map(_picture, paths), strict=True))
    size = max(len(face) for face in faces.values())
    return Environment("cube", [damage.stretched(faces[name], size, size) for name in "RLUDFB"])


def _photographs() -> Iterator[Source]:
    # Blender's copies of these scenes are sharper.
    worlds = {path.stem: path for path in unpacked("blender-data").rglob("world/*.exr")}
    small = {path.stem: path for path in unpacked("pmndrs-assets").rglob("hdri/*.exr")}
    same = {"venice": "sunset", "dawn": "sunrise", "lobby": "interior", "apartment": "interior"}
    for name, path in sorted((small | worlds).items()):
        yield Source("sky", f"hdri {same.get(name, name)}", name, partial(_latlong, path), 130)


def _game_skies() -> Iterator[Source]:
    quake = CONVENTIONS["quake"]
    for package in GAMES:
        tops = {path.stem: path for path in sorted(unpacked(package).rglob("*_up.[jpt]*"))}
        for name, top in tops.items():
            paths = [top.with_stem(name[:-2] + word) for word in quake.suffixes.split()]
            if all(path.exists() for path in paths) and "blackbox" not in name:
                group = f"{package} {top.parent.name}" if package == GAMES[0] else package
                kind, count = ("globe", 20) if re.search(IN_SPACE, name) else ("sky", 40)
                yield Source(kind, group, name, partial(_cube, paths, quake.order), count)


def _loaded(path: Path, **options: object) -> Environment:
    with warnings.catch_warnings(action="ignore"):
        sky = skysmith.load(path, **options)
    return sky.convert("cube", 384) if sky.size > 1024 else sky


def _other_skies() -> Iterator[Source]:
    for package, pattern, options, count in SKIES:
        for path in sorted(unpacked(package).rglob(pattern)):
            name = f"{path.parent.name} {path.stem}"
            # A game's skies are by few hands; photographs are each of their own place.
            group = package if count < 60 else name
            yield Source("sky", group, name, partial(_loaded, path, **options), count)


def _clouds() -> Iterator[Source]:
    """Photographed skies with no ground."""
    for number, path in enumerate(sorted(unpacked("0ad-data").rglob("top.dds*"))):
        load, name = partial(_loaded, path, convention="unity"), path.parent.name
        yield Source("clouds", f"0ad-data {number // 3}", name, load, 36)
        yield Source("sky", f"0ad-data {number // 3}", f"{name} whole", load, 14)


def _globes() -> Iterator[Source]:
    maps = [
        next(unpacked("stellarium-data").rglob(f"textures/{name}.png")) for name in GLOBES.split()
    ]
    for path in maps:
        yield Source("globe", "stellarium-data", path.stem, partial(_latlong, path), 8)
    for name in ("earth-blue-marble.jpg", "earth-night.jpg", "night-sky.png", "earth-water.png"):
        path = next(unpacked("three-globe").rglob(name))
        yield Source("globe", "three-globe", name, partial(_latlong, path), 16)


def _renders(textures: list[Callable[[], Array]]) -> Iterator[Source]:
    makers = (
        ("sky", partial(renders.buildings, textures=textures), 50, 30),
        ("sky", renders.landscape, 40, 40),
        ("sky", renders.wilderness, 36, 20),
        ("sky", renders.gradient, 48, 8),
        ("globe", renders.stars, 40, 9),
        ("chart", renders.chart, 120, 6),
    )
    for kind, maker, scenes, count in makers:
        name = getattr(maker, "func", maker).__name__
        for seed in range(scenes):
            load = partial(maker, np.random.default_rng(seed))
            yield Source(kind, f"{name} {seed}", f"{name} {seed}", load, count)


def _paintings() -> Iterator[Source]:
    makers = (
        ("square", renders.hills, 30, 24),
        ("sky", partial(renders.hills, is_night=True), 24, 24),
        ("ramp", renders.ramp, 120, 1),
    )
    for kind, maker, scenes, count in makers:
        for seed in range(scenes):
            name = f"painting {kind} {seed}"
            yield Source(kind, name, name, partial(maker, np.random.default_rng(100 + seed)), count)


def _crops() -> Iterator[Source]:
    for source in (*_photographs(), *_game_skies()):
        if source.kind == "sky":
            yield source._replace(kind="band", count=source.count // 26)


def _matcaps() -> Iterator[Source]:
    for package, pattern, step in (("blender-data", "*.exr", 1), ("pmndrs-assets", "*.webp", 2)):
        for number, path in enumerate(
            sorted(unpacked(package).rglob(f"matcap*/{pattern}"))[::step]
        ):
            yield Source(
                "matcap", f"{package} {number // 40}", path.name, partial(_picture, path), 2
            )


def _others() -> Iterator[Source]:
    for package, count in OTHERS.items():
        folder = unpacked(package)
        paths = [
            path
            for path in sorted(folder.rglob("*.[jpt][png][ga]"))
            if not (path.is_symlink() or re.search(DOUBTFUL, str(path.relative_to(folder)), re.I))
        ]
        np.random.default_rng(0).shuffle(paths)
        large = (path for path in paths if min(reader.shape_of(path) or (0,)) >= 64)
        for path, _ in zip(large, range(count), strict=False):
            # Photographs are few, and are the likeliest to be mistaken for panoramas.
            yield Source(
                "other", package, path.name, partial(_readable, path), 2 + 4 * (count < 50)
            )


def _readable(path: Path) -> Array:
    try:
        return _picture(path)
    except SkysmithError:
        return np.zeros((64, 64, 3), np.uint8)
