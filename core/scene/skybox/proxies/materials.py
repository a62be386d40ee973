"""Changes to the proxy of a material."""

from typing import Any

from bpy.types import ID, Material, NodeSocket, Object

from ... import compat
from ...drivers import drive
from ...nodes import Builder
from .. import shaders
from ..rig import cameras, parts
from . import identity
from .copies import new_proxy

# What makes a volume shine, by its own light or by scattering.
_GLOW = {
    "PRINCIPLED_VOLUME": ("Color", "Emission Strength", "Blackbody Intensity"),
    "EMISSION": ("Strength",),
}


def is_affected(material: Material, is_resized: bool) -> bool:
    """Whether the material would look different in an instance."""
    return bool(
        (is_resized and shaders.sized_inputs(material))
        or shaders.position_outputs(material)
        or _projections(material)
        or identity.is_read_by(material)
    )


def can_absorb_only(material: Material) -> bool:
    def is_known(node: Any) -> bool:
        if node.type == "PRINCIPLED_VOLUME":
            return not shaders.is_used(node.inputs["Absorption Color"])
        return node.type in ("EMISSION", "VOLUME_ABSORPTION", "VOLUME_SCATTER")

    return all(map(is_known, shaders.volume_nodes(material)))


class MaterialPatch:
    def __init__(self, proxy: Material, original: Material, anchor: Object) -> None:
        self.material, self.anchor = proxy, anchor
        # Where a driver finds the original of each node tree.
        self._originals: dict[Any, tuple[ID, str]] = {proxy.node_tree: (original, "node_tree.")}
        self._own_groups(compat.shader_tree(proxy))

    def keep_looks(self, is_resized: bool) -> None:
        for output in shaders.position_outputs(self.material):
            self._undo_placement(output)
        for node in _projections(self.material):
            node.object = cameras.new_follower(node.object, self.anchor, parts.PROXY, None)
        identity.read_stored(self.material)
        for socket, power in shaders.sized_inputs(self.material) if is_resized else ():
            factor = Builder(socket.id_data).node("ShaderNodeValue").outputs[0]
            drive(factor, "default_value", f"pow(size, {power})", self._anchor("size", "scale[0]"))
            self._multiply(socket, factor)

    def absorb_only(self) -> None:
        """For camera rays: the other layer has the light that the volume adds."""
        for link, _ in shaders.closures(self.material, "Volume"):
            node: Any = link.from_node
            nodes = Builder(node.id_data)
            is_seen = nodes.node("ShaderNodeLightPath").outputs["Is Camera Ray"]
            for name in _GLOW.get(node.type, ()):
                self._multiply(node.inputs[name], nodes.scalar("SUBTRACT", 1, is_seen))
            if node.type == "VOLUME_SCATTER":
                passed = nodes.vector("SUBTRACT", (1, 1, 1), self._value(node.inputs["Color"]))
                inputs = {"Color": passed, "Density": self._value(node.inputs["Density"])}
                absorbed = nodes.node("ShaderNodeVolumeAbsorption", inputs).outputs[0]
                mix = nodes.node(
                    "ShaderNodeMixShader", {0: is_seen, 1: node.outputs[0], 2: absorbed}
                )
                nodes.feed(link.to_socket, mix.outputs[0])

    def _anchor(self, name: str, path: str) -> dict[str, tuple[Object, str]]:
        return {name: (self.anchor, path)}

    def _undo_placement(self, output: Any) -> None:
        nodes, sockets = Builder(output.id_data), [link.to_socket for link in output.links]
        mapping = nodes.node("ShaderNodeMapping", {"Vector": output}, vector_type="TEXTURE")
        paths = {"Location": "location", "Rotation": "rotation_euler", "Scale": "scale"}
        for name, path in paths.items():
            for index in range(3):
                value = self._anchor("value", f"{path}[{index}]")
                drive(mapping.inputs[name], "default_value", "value", value, index)
        for socket in sockets:
            nodes.feed(socket, mapping.outputs[0])

    def _multiply(self, socket: Any, factor: NodeSocket) -> None:
        nodes, value = Builder(socket.id_data), self._value(socket)
        if socket.type == "VALUE":
            nodes.feed(socket, nodes.scalar("MULTIPLY", value, factor))
        else:
            nodes.feed(socket, nodes.vector("SCALE", value, factor))

    def _value(self, socket: Any) -> NodeSocket:
        """An output with what an input now gets, its keys included."""
        if link := next((link for link in socket.links if not link.is_muted), None):
            return link.from_socket
        tree, path = socket.id_data, socket.path_from_id("default_value")
        is_number = socket.type == "VALUE"
        values = [socket.default_value] if is_number else socket.default_value[:3]
        node = Builder(tree).node(
            "ShaderNodeCombineXYZ", dict(enumerate(values * (3 // len(values))))
        )
        owner, prefix = self._originals[tree]
        for index in range(3) if compat.is_animated(tree, path) else ():
            keyed = {"value": (owner, prefix + path + ("" if is_number else f"[{index}]"))}
            drive(node.inputs[index], "default_value", "value", keyed)
        return node.outputs[0]

    def _own_groups(self, tree: Any) -> None:
        """Each use of a group gets its own copy, as each may be changed differently."""
        for node in tree.nodes if tree else ():
            if node.type == "GROUP" and (group := node.node_tree):
                node.node_tree = new_proxy(group)
                self._originals[node.node_tree] = (group, "")
                self._own_groups(node.node_tree)


def _projections(material: Material) -> list[Any]:
    nodes = (node for node in shaders.used_nodes(material) if node.type == "TEX_COORD")
    return [node for node in nodes if node.object and node.outputs["Object"].is_linked]
