"""Gives a material to the meshes that Geometry Nodes make without one, so that they take haze.

It is done where they are made. At the tree's output, it would also strip instances of objects down
to their geometry.
"""

from typing import Any

from bpy.types import Material, NodeTree

from ...nodes import Builder

_PRIMITIVES = ("CIRCLE", "CONE", "CUBE", "CYLINDER", "GRID", "ICO_SPHERE", "UV_SPHERE")
_WITH_NO_SLOT = {"BOUNDING_BOX", "CURVE_TO_MESH", "FILL_CURVE"}
_WITH_AN_EMPTY_SLOT = {"GRID_TO_MESH", "VOLUME_TO_MESH", "SET_MATERIAL"}
_MAKERS = _WITH_NO_SLOT | _WITH_AN_EMPTY_SLOT | {f"MESH_PRIMITIVE_{one}" for one in _PRIMITIVES}


def are_made_by(tree: NodeTree) -> bool:
    return any(node.type in _MAKERS for node in tree.nodes)


def fill(tree: Any, material: Material) -> None:
    nodes = Builder(tree)
    for node in tree.nodes[:]:
        for socket in node.inputs:
            # Replace Material and Material Selection may be looking for the bare faces.
            if socket.type == "MATERIAL" and not socket.default_value:
                socket.default_value = material
        if node.type in _MAKERS and not node.mute:
            mesh = node.outputs[0]
            readers = [link for link in mesh.links if not link.is_muted]
            if node.type in _WITH_NO_SLOT:
                # Setting no material on no faces adds an empty slot.
                inputs = {0: mesh, "Selection": False}
                mesh = nodes.node("GeometryNodeSetMaterial", inputs).outputs[0]
            filled = nodes.node("GeometryNodeReplaceMaterial", {0: mesh, "New": material})
            for link in readers:
                _move(tree, link, filled.outputs[0])


def _move(tree: Any, link: Any, source: Any) -> None:
    """It keeps its place among the links into one socket, by which Join Geometry orders things."""
    is_one_of_many = link.to_socket.is_multi_input
    moved = tree.links.new(source, link.to_socket)
    if is_one_of_many:
        moved.swap_multi_input_sort_id(link)
        tree.links.remove(link)
