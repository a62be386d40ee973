"""Giving our controls to a world that the user built round an Environment Texture."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.types import NodeTree, World
from mathutils import Euler

from ...errors import SkysmithError
from ...layouts import LayoutSpec
from .. import compat, schema
from ..nodes import Builder
from ..schema import ImportRecord
from . import building, node_groups, sky_world, upgrading, wiring
from .sky_world import SkyWorld


def adopt(world: World | None) -> SkyWorld:
    """The world looks as it did. Its nodes stay, but for a Background that ours replaces."""
    if world and world.library:
        raise SkysmithError("The world is linked from another file. Make it local first.")
    texture: Any = sky_world.adoptable_texture(world)
    if world is None or texture is None:
        raise SkysmithError(
            "The world has no Environment Texture with an image that reaches its output, outside "
            "any node group. Import an environment instead."
        )
    if not all(texture.image.size):
        raise SkysmithError("The world's image is missing. Use File > External Data to find it.")
    if _last_color_link(texture) is None:
        raise SkysmithError(
            "The world's Background node is muted or inside a node group. Ungroup it first."
        )
    sky = SkyWorld(world)
    # What is left of a sky whose nodes were deleted.
    for node in [node for node in sky.tree.nodes if schema.role_of(node)]:
        _disown(node)
    schema.tag(world, sky_world.ROLE)
    schema.tag(texture, "texture")
    _add_directions(sky)
    _replace_background(sky)
    upgrading.complete(sky)
    building.set_record(sky, _record(texture))
    return sky


def _disown(node: Any) -> None:
    role = schema.role_of(node)
    if role in ("source", "reference"):
        node.id_data.nodes.remove(node)
    elif role in ("sun", "grade", "scatter"):
        wiring.dissolve(node)
    elif role not in ("look_up", "light"):
        schema.Stamp(node).role = None


def _add_directions(sky: SkyWorld) -> None:
    """Ours go first, so that the user's own Mapping nodes go on doing what they did."""
    tree, texture = sky.tree, sky.texture
    earlier = set(tree.nodes)
    rays = [
        target
        for node in earlier
        if node.type == "TEX_COORD"
        for target in wiring.targets_of(node.outputs["Generated"])
    ]
    rays += [
        node.inputs[0]
        for node in earlier
        if node.type == "TEX_ENVIRONMENT" and not node.inputs[0].is_linked
    ]
    wiring.connect(building.add_direction_nodes(Builder(tree)), *rays)
    left = min(node.location.x for node in earlier)
    for column, role in enumerate(("scatter", "mapping", "backdrop"), 1):
        sky.node(role).location = left - wiring.COLUMN * column, texture.location.y
    source = wiring.source_of(sky.socket("texture", "Vector"))
    theirs: Any = source and source.node
    if theirs and _is_plain_turn(theirs, sky):
        turn = Euler(theirs.inputs["Rotation"].default_value).to_matrix()
        turn = turn if theirs.vector_type == "TEXTURE" else turn.transposed()
        sky.rotation.default_value = turn.to_euler()
        wiring.dissolve(theirs)


def _is_plain_turn(node: Any, sky: SkyWorld) -> bool:
    """Whether the Rotation control can take this Mapping's place."""
    if node.type != "MAPPING" or node.mute:
        return False
    vector, location, _, scale = node.inputs
    return (
        wiring.targets_of(sky.node("scatter").outputs[0]) == [vector]
        and not any(socket.is_linked for socket in node.inputs[1:])
        and (location.default_value[:], scale.default_value[:]) == ((0, 0, 0), (1, 1, 1))
        and not any(_curves(sky.tree, node.path_from_id()))
    )


def _last_color_link(texture: Any) -> Any:
    """Where the texture's colour becomes a shader, if our Light node can stand in there."""
    way: list[Any] = sky_world.links_to_output(texture)
    last = [link for link in way if link.from_socket.type != "SHADER"][-1]
    is_ours = schema.role_of(last.to_node) == "light"
    is_plain = last.to_node.type in ("BACKGROUND", "EMISSION") and not last.to_node.mute
    return last if is_ours or is_plain or last.to_socket.type == "SHADER" else None


def _replace_background(sky: SkyWorld) -> None:
    light: Any = wiring.group_node(Builder(sky.tree), "light", node_groups.light())
    last: Any = _last_color_link(sky.texture)
    if last.to_socket.type == "SHADER":
        # Blender takes a colour that is plugged into a shader socket for a background.
        wiring.insert_before(last.to_socket, light.inputs["Color"], light.outputs[0])
        return
    theirs = last.to_node
    light.parent, light.location = theirs.parent, theirs.location
    for number, name in enumerate(("Color", "Strength")):
        old, new = theirs.inputs[number], light.inputs[name]
        new.default_value = old.default_value
        wiring.connect(wiring.source_of(old), new)
        for curve in list(_curves(sky.tree, old.path_from_id())):
            curve.data_path = new.path_from_id("default_value")
    wiring.connect(light.outputs[0], *wiring.targets_of(theirs.outputs[0]))
    sky.tree.nodes.remove(theirs)


def _curves(tree: NodeTree, path: str) -> Iterator[Any]:
    return (curve for curve in compat.animation_curves(tree) if curve.data_path.startswith(path))


def _record(texture: Any) -> ImportRecord | None:
    """With it the arrows and the corrections work, if the image has a file."""
    image = texture.image
    path = Path(bpy.path.abspath(image.filepath, library=image.library)).resolve()
    if not path.is_file():
        return None
    layout = "mirror_ball" if texture.projection == "MIRROR_BALL" else "latlong"
    spec = LayoutSpec(layout, "gl", layout)
    reason = "The world's Environment Texture reads it so."
    return {
        "paths": [str(path)],
        "name": path.stem,
        "texture": "auto",
        "size": None,
        "colorspace": None,
        "overrides": {"layout": layout},
        "has_faces": False,
        "detected": {
            "options": spec.options,
            "label": spec.label,
            "confidence": 1,
            "reasons": [reason],
        },
        "alternatives": [],
    }
