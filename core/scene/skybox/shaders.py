"""What materials and worlds do that matters to a skybox."""

from collections.abc import Iterator
from typing import Any

from .. import compat


def used_nodes(owner: Any) -> Iterator[Any]:
    """The connected nodes of a material, world or light, those inside groups too."""
    return connected_nodes(compat.shader_tree(owner))


def has_volume(owner: Any) -> bool:
    return bool(volume_inputs(owner))


def tints_what_is_behind(material: Any) -> bool:
    colours = (n.inputs["Color"] for n in used_nodes(material) if n.type == "BSDF_TRANSPARENT")
    return any(colour.is_linked or len(set(colour.default_value[:3])) > 1 for colour in colours)


def holds_out(material: Any) -> bool:
    return any(node.type == "HOLDOUT" for node in used_nodes(material))


def volume_inputs(owner: Any) -> list[Any]:
    tree = compat.shader_tree(owner)
    nodes = tree.nodes if tree else ()
    outputs = (node for node in nodes if node.type in ("OUTPUT_MATERIAL", "OUTPUT_WORLD"))
    return [node.inputs["Volume"] for node in outputs if node.inputs["Volume"].is_linked]


def connected_nodes(tree: Any) -> Iterator[Any]:
    for node in {link.from_node for link in tree.links} if tree else ():
        yield node
        if node.type == "GROUP":
            yield from connected_nodes(node.node_tree)
