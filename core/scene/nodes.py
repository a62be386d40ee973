"""Building node trees from stock nodes."""

from collections import Counter
from collections.abc import Callable, Sequence
from graphlib import TopologicalSorter
from typing import Any, Literal

import bpy
from bpy.types import NodeTree

from . import schema

Socket = tuple[str, str, dict[str, Any]]
"""A group socket's name, type and properties."""


class Builder:
    """Each method adds a node and returns its result. An operand is a socket or a constant."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **properties: Any) -> Any:
        node = self.tree.nodes.new(kind)
        for name, value in properties.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            self.feed(node.inputs[key], value)
        return node

    def feed(self, socket: Any, value: Any) -> None:
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = value

    def scalar(self, operation: str, *operands: Any) -> Any:
        if operation == "MIX":
            inputs = dict(zip((0, 2, 3), operands, strict=True))
            return self.node("ShaderNodeMix", inputs, clamp_factor=False, hide=True).outputs[0]
        inputs = dict(enumerate(operands))
        return self.node("ShaderNodeMath", inputs, operation=operation, hide=True).outputs[0]

    def vector(self, operation: str, *operands: Any) -> Any:
        slots = (0, 3) if operation == "SCALE" else range(3)
        inputs = dict(zip(slots, operands, strict=False))
        node = self.node("ShaderNodeVectorMath", inputs, operation=operation, hide=True)
        return node.outputs["Value" if operation in ("DOT_PRODUCT", "DISTANCE") else "Vector"]

    def either(self, condition: Any, if_true: Any, if_false: Any) -> Any:
        """One of two colours or directions. Cycles drops the other if the condition is fixed."""
        inputs = {0: condition, 4: if_false, 5: if_true}
        return self.node("ShaderNodeMix", inputs, data_type="VECTOR", hide=True).outputs[1]

    def split(self, vector: Any) -> list[Any]:
        return list(self.node("ShaderNodeSeparateXYZ", {0: vector}, hide=True).outputs)

    def join(self, parts: Sequence[Any]) -> Any:
        return self.node("ShaderNodeCombineXYZ", dict(enumerate(parts)), hide=True).outputs[0]

    def formula(self, function: Callable[..., Sequence[Any]], *operands: Any) -> list[Any]:
        """Nodes that compute what a NumPy function of scalars does."""
        from ..shader import trace  # It needs NumPy, which enabling the add-on must not wait for.

        return trace.evaluate(function, operands, self.scalar)

    def arrange(self) -> None:
        """Put each node one column to the left of the first node that needs it."""
        column = dict.fromkeys(self.tree.nodes, 0)
        needs: dict[Any, set[Any]] = {node: set() for node in column}
        for link in self.tree.links:
            needs[link.to_node].add(link.from_node)
        for node in reversed([*TopologicalSorter(needs).static_order()]):
            for source in needs[node]:
                column[source] = max(column[source], column[node] + 1)
        is_compact = any(node.hide for node in column)
        heights: Counter[int] = Counter()
        for node, number in column.items():
            node.location = (-(180 if is_compact else 290) * number, -heights[number])
            heights[number] += 50 if node.hide else 300


def shared_group(
    name: str,
    role: str,
    inputs: Sequence[Socket],
    outputs: Sequence[Socket],
    build: Callable[[Builder, Any], Sequence[Any]],
    tree_type: Literal["ShaderNodeTree", "CompositorNodeTree"] = "ShaderNodeTree",
) -> NodeTree:
    """The node group with this role. If it is new, `build` makes its results from its inputs."""
    if group := schema.find((group for group in bpy.data.node_groups if not group.library), role):
        return group
    made: Any = schema.tag(bpy.data.node_groups.new(name, tree_type), role)
    for side, sockets in (("INPUT", inputs), ("OUTPUT", outputs)):
        for label, kind, properties in sockets:
            socket = made.interface.new_socket(label, in_out=side, socket_type=f"NodeSocket{kind}")
            for key, value in properties.items():
                setattr(socket, key, value)
    builder = Builder(made)
    results = build(builder, builder.node("NodeGroupInput").outputs)
    builder.node("NodeGroupOutput", dict(enumerate(results)))
    builder.arrange()
    return made
