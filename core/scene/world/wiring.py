"""Changing a world's nodes without disturbing the user's."""

from typing import Any

from bpy.types import Node, NodeSocket, NodeTree

from .. import schema
from ..nodes import Builder

COLUMN = 290


def group_node(
    nodes: Builder, role: str, group: NodeTree, inputs: dict[str, Any] | None = None
) -> Node:
    node = nodes.node("ShaderNodeGroup", inputs, node_tree=group, width=220, name=group.name)
    return schema.tag(node, role)


def source_of(socket: NodeSocket) -> NodeSocket | None:
    return socket.links[0].from_socket if socket.links else None


def targets_of(socket: NodeSocket) -> list[NodeSocket]:
    return [link.to_socket for link in socket.links or () if link.to_socket]


def connect(source: NodeSocket | None, *targets: NodeSocket) -> None:
    for target in targets if source else ():
        tree: Any = target.id_data
        tree.links.new(source, target)


def insert_before(target: NodeSocket, entry: NodeSocket, exit: NodeSocket) -> None:
    """Put a node, given by an input and an output, in front of a socket."""
    connect(source_of(target), entry)
    connect(exit, target)
    make_room(exit.node, target.node, -1)


def insert_after(source: NodeSocket, entry: NodeSocket, exit: NodeSocket) -> None:
    connect(exit, *targets_of(source))
    connect(source, entry)
    make_room(exit.node, source.node, 1)


def make_room(node: Any, neighbor: Any, side: int) -> None:
    """Place a node to the left (-1) or the right (1) of another, and move the rest aside."""
    node.parent = neighbor.parent
    for other in node.id_data.nodes:
        if other.parent == node.parent and (other.location.x - neighbor.location.x) * side > 1:
            other.location.x += COLUMN * side
    node.location = neighbor.location.x + COLUMN * side, neighbor.location.y


def dissolve(node: Any) -> None:
    """Remove a node, and join what fed its first input to what its first output fed."""
    connect(source_of(node.inputs[0]), *targets_of(node.outputs[0]))
    node.id_data.nodes.remove(node)


def regroup(node: Any, group: NodeTree) -> None:
    """Give a group node another group. Sockets of the same name keep their links and values."""
    values = {one.name: _copy(one.default_value) for one in node.inputs}
    sources = {one.name: source_of(one) for one in node.inputs}
    targets = {one.name: targets_of(one) for one in node.outputs}
    node.node_tree = group
    for link in [link for one in (*node.inputs, *node.outputs) for link in one.links]:
        node.id_data.links.remove(link)
    interface: Any = group.interface
    defaults = (one for one in interface.items_tree if one.in_out == "INPUT")
    for socket, default in zip(node.inputs, defaults, strict=True):
        socket.default_value = values.get(socket.name, default.default_value)
        connect(sources.get(socket.name), socket)
    for socket in node.outputs:
        connect(socket, *targets.get(socket.name, ()))


def _copy(value: Any) -> Any:
    return value[:] if hasattr(value, "__len__") else value
