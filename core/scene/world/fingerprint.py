"""Proof that a world is as we left it. Any doubt counts as a change."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import bpy
from bpy.types import ID, Node, NodeTree

from .. import compat, schema
from .sky_world import SkyWorld

# The inputs that are controls, by node. None stands for all.
CONTROLS = {
    "backdrop": None,
    "grade": None,
    "light": None,
    "mapping": ("Rotation",),
    "sun": ("Extracted", "Light Strength", "Light Color", "Measured"),
}


def stamp(sky: SkyWorld) -> None:
    """Take a world that was just built as the one to compare with."""
    record = schema.WorldRecord(sky.world)
    record.wiring, record.untouched = _wiring(sky), _whole(sky)


def stamp_group(group: NodeTree) -> None:
    if not schema.GroupRecord(group).wiring:
        schema.GroupRecord(group).wiring = _of_group(group)


def has_stock_wiring(sky: SkyWorld) -> bool:
    """Whether the world shows its image through our nodes alone, whatever the controls say."""
    stored = schema.WorldRecord(sky.world).wiring
    groups = filter(None, (getattr(node, "node_tree", None) for node in _linked(sky.tree)))
    return bool(stored and stored == _wiring(sky)) and all(
        schema.GroupRecord(group).wiring == _of_group(group) for group in groups
    )


def looks_edited(sky: SkyWorld) -> bool:
    """A guess that is quick enough for a panel."""
    record, image = schema.WorldRecord(sky.world), sky.image
    is_ours = image and not image.is_dirty and schema.ImageRecord(image).checksum == record.checksum
    return not is_ours or record.wiring != _wiring(sky)


def is_untouched(sky: SkyWorld) -> bool:
    """Whether nothing but its pixels could tell it from a new import."""
    stored = schema.WorldRecord(sky.world).untouched
    return bool(stored) and stored == _whole(sky)


@contextmanager
def carried_over(sky: SkyWorld) -> Iterator[None]:
    """Our own changes in here do not count as the user's."""
    record = schema.WorldRecord(sky.world)
    was_stock, was_untouched = record.wiring == _wiring(sky), is_untouched(sky)
    yield
    record.wiring = _wiring(sky) if was_stock else ""
    record.untouched = _whole(sky) if was_untouched else ""


def _wiring(sky: SkyWorld) -> str:
    nodes = [_node(node, is_whole=False) for node in _linked(sky.tree)]
    return _digest(nodes, _links(sky.tree), compat.shader_tree(sky.world) is None)


def _whole(sky: SkyWorld) -> str:
    world = sky.world
    nodes = [_node(node) for node in sky.tree.nodes if schema.role_of(node) != "source"]
    owners = (world, world.mist_settings, getattr(world, "cycles", world))
    return _digest(
        _wiring(sky),
        nodes,
        [_settings(owner, ID) for owner in owners],
        [
            curve.data_path
            for owner in (world, sky.tree)
            for curve in compat.animation_curves(owner)
        ],
        [key for key in world.keys() if not key.startswith(("skysmith", "cycles"))],  # noqa: SIM118
        (world.name, bool(world.asset_data)),
    )


def _of_group(group: NodeTree) -> str:
    is_animated = bool(compat.animation_curves(group))
    return _digest([_node(node) for node in group.nodes], _links(group), is_animated)


def _linked(tree: NodeTree) -> list[Node]:
    ends = {node for link in tree.links for node in (link.from_node, link.to_node)}
    return [node for node in tree.nodes if node in ends or node.type == "OUTPUT_WORLD"]


def _links(tree: NodeTree) -> list[Any]:
    return [
        (
            (link.from_node.name, link.from_socket.identifier),
            (link.to_node.name, link.to_socket.identifier),
            link.is_muted,
        )
        for link in tree.links
    ]


def _node(node: Any, is_whole: bool = True) -> Any:
    ignored = () if is_whole else CONTROLS.get(schema.role_of(node) or "", ())
    values = [
        _plain(getattr(socket, "default_value", None))
        for socket in node.inputs
        if ignored is not None and socket.name not in ignored
    ]
    parts = [getattr(node, name, None) for name in ("texture_mapping", "color_mapping")]
    settings = [_settings(part, Node) for part in (node, *parts) if part]
    return node.name, node.mute, schema.role_of(getattr(node, "node_tree", None)), values, settings


def _settings(owner: Any, base: type) -> list[Any]:
    kind: Any = type(owner)
    return [_plain(getattr(owner, name)) for name in _setting_names(kind, base)]


@cache
def _setting_names(kind: Any, base: Any) -> list[str]:
    return [
        one.identifier
        for one in kind.bl_rna.properties
        if one.type not in ("POINTER", "COLLECTION")
        and one.identifier not in (*base.bl_rna.properties.keys(), "use_nodes")
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, bpy.types.bpy_struct):
        return None
    return value[:] if hasattr(value, "__getitem__") else value


def _digest(*parts: Any) -> str:
    """Blender reorders nodes and links as they are selected, so lists count as sets."""
    texts = [sorted(map(repr, part)) if isinstance(part, list) else part for part in parts]
    return f"{zlib.crc32(repr(texts).encode()):08x}"
