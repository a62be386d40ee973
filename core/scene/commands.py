"""The commands that `blender -c skysmith` has besides those of `skysmith`."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ..cli.options import READING, WRITING, add_reading, add_writing, keywords
from ..cli.terminal import complain, say
from ..errors import SkysmithError
from ..export.atomic import check_free
from ..export.level import ENGINES
from ..shader.textures import TEXTURES
from .baking import INCLUDES, bake
from .engines import export_level
from .skybox import create_skybox
from .world.importing import import_environment

POINT: dict[str, Any] = {"type": float, "nargs": 3, "metavar": ("X", "Y", "Z")}


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("import", help="make a sky the world of a .blend file")
    parser.add_argument("sky", metavar="SKY", help="an image, one face of a set, or a folder")
    _add_output(parser)
    parser.add_argument("--into", metavar="IN.blend", help="start from this file, not an empty one")
    parser.add_argument("--texture", choices=TEXTURES, type=str.lower, default="auto")
    parser.add_argument("--size", type=int, metavar="N", help="the texture's face size")
    for angle in ("--rotation", "--pitch", "--roll"):
        parser.add_argument(angle, type=float, default=0, metavar="DEGREES")
    parser.add_argument("--strength", type=float, default=1)
    add_reading(parser)
    parser.set_defaults(run=_import)

    parser = commands.add_parser("skybox", help="turn a collection into a 3D skybox")
    parser.add_argument("blend", metavar="IN.blend")
    _add_output(parser)
    parser.add_argument("--collection", required=True, metavar="NAME")
    parser.add_argument("--scale", type=float, help="32 for a new skybox")
    parser.add_argument("--origin", **POINT, help="the level's origin in the miniature")
    parser.add_argument("--shrink", action="store_true", help="scale full-size scenery down")
    parser.set_defaults(run=_skybox)

    parser = commands.add_parser("bake", help="render a world, a skybox or a scene to a map")
    parser.add_argument("blend", metavar="IN.blend")
    parser.add_argument("output", metavar="OUT")
    parser.add_argument("--include", choices=INCLUDES, default="world")
    parser.add_argument("--location", **POINT, help="by default, the camera's")
    parser.add_argument(
        "--resolution", type=int, default=1024, metavar="N", help="of each rendered face"
    )
    add_writing(parser)
    parser.set_defaults(run=_bake)

    parser = commands.add_parser("level", help="write a level and its 3D skybox for a game engine")
    parser.add_argument("blend", metavar="IN.blend")
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--engine", choices=ENGINES, type=str.lower, default="godot")
    parser.add_argument("--sky-size", type=int, default=1024, metavar="N", help="of each face")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")
    parser.set_defaults(run=_level)


def _add_output(parser: ArgumentParser) -> None:
    parser.add_argument("output", metavar="OUT.blend", type=Path)
    parser.add_argument("--overwrite", action="store_true", help="replace OUT.blend if it exists")


def _import(options: Namespace) -> None:
    check_free([options.output], options.overwrite)
    if options.into:
        _open(options.into)
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
    names = ("texture", "size", "rotation", "pitch", "roll", "strength")
    controls = {name: getattr(options, name) for name in names}
    import_environment(Path(options.sky).absolute(), **controls, **keywords(options, READING))
    _save(options.output)


def _skybox(options: Namespace) -> None:
    check_free([options.output], options.overwrite)
    _open(options.blend)
    create_skybox(options.collection, options.scale, origin=options.origin, shrink=options.shrink)
    _save(options.output)


def _bake(options: Namespace) -> None:
    check_free([Path(options.output)], options.overwrite)
    _open(options.blend)
    sky = bake(options.resolution, options.include, options.location)
    written = sky.save(options.output, **keywords(options, WRITING))
    for warning in written.warnings:
        complain(warning)
    for path in written:
        say(str(path))


def _level(options: Namespace) -> None:
    _open(options.blend)
    settings = {"sky_size": options.sky_size, "overwrite": options.overwrite}
    for path in export_level(options.folder, options.engine, **settings):
        say(str(path))


def _open(path: str) -> None:
    try:
        bpy.ops.wm.open_mainfile(filepath=str(Path(path).absolute()))
    except RuntimeError:
        raise SkysmithError(f"{path} cannot be opened. Check that it is a .blend file.") from None


def _save(path: Path) -> None:
    """Blender swaps in a whole new file, which would replace a link and reset permissions."""
    target = path.resolve()
    mode = target.stat().st_mode if target.exists() else None
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(target), compress=True)
    except RuntimeError:
        raise SkysmithError(
            f"{path} cannot be written. Check that its folder exists and has room."
        ) from None
    if mode is not None:
        with suppress(OSError):  # Some file systems have no permissions.
            target.chmod(mode)
    say(str(path))
