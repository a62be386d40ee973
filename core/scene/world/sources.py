"""Where a sky's files are.

Each path is held by an unplugged IES Texture node, the one stock node that names a file without
loading or packing it. So Blender itself keeps the paths relative, remaps them on Save As and on
appending, and mends them with Find Missing Files.
"""

from collections.abc import Sequence
from contextlib import suppress
from os.path import normpath
from pathlib import Path
from typing import Any

import bpy

from .. import schema
from . import checksums
from .sky_world import SkyWorld

ROLE = "source"


def paths(sky: SkyWorld) -> list[str]:
    """Absolute. Those of the import serve if the user has deleted the nodes."""
    recorded, nodes = sky.require_record()["paths"], _nodes(sky)
    if len(nodes) != len(recorded):
        return recorded
    held = [bpy.path.abspath(node.filepath, library=sky.world.library) for node in nodes]
    held = [normpath(path) for path in held]
    # A .blend file may have moved without its skies.
    is_left_behind = not Path(held[0]).exists() and Path(recorded[0]).exists()
    return recorded if is_left_behind else held


def are_unchanged(sky: SkyWorld) -> bool:
    """Whether the files would give the same sky again. Format 1 kept no checksums to tell by."""
    record = sky.record
    found = (checksums.of_file(Path(path)) for path in paths(sky)) if record else ()
    return bool(record) and record.get("checksums") == list(found)


def hold(sky: SkyWorld, files: Sequence[str]) -> None:
    for old in _nodes(sky):
        sky.tree.nodes.remove(old)
    left, top = sky.texture.location[:]
    for number, path in enumerate(files):
        node: Any = schema.tag(sky.tree.nodes.new("ShaderNodeTexIES"), ROLE)
        node.name, node.label = f"Source {number + 1}", f"Source: {Path(path).name}"
        node.mode, node.filepath = "EXTERNAL", stored(path)
        node.location, node.width = (left, top + 40 * (len(files) - number) + 40), 240
        node.hide, node.select = True, False


def stored(path: str) -> str:
    """Relative, if Blender's own paths would be. It sees to that itself on a file's first save."""
    if bpy.data.filepath and bpy.context.preferences.filepaths.use_relative_paths:
        with suppress(ValueError):  # It is on another drive.
            return bpy.path.relpath(path)
    return path


def _nodes(sky: SkyWorld) -> list[Any]:
    nodes = (node for node in sky.tree.nodes if schema.role_of(node) == ROLE)
    return sorted(nodes, key=lambda node: node.name)
