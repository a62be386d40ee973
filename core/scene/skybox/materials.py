"""Copies of materials that look, on a moved and resized instance, as the originals do in place."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy

from .. import compat, tags
from ..drivers import Variables, drive
from . import rig, shaders, states
from .properties import copy_transforms

COLOUR = "skysmith_color"
"""On a stand-in: its object's colour. Object Info would give that of whatever instances it."""
_LENGTHS = {
    "BUMP": "Distance",
    "AMBIENT_OCCLUSION": "Distance",
    "BEVEL": "Radius",
    "SUBSURFACE_SCATTERING": "Scale",
}

Patch = Callable[[Any], None]


@dataclass
class Adapter:
    # A driver expression in `variables` for the change of size, if there is one.
    factor: str = ""
    variables: Variables = field(default_factory=dict)
    # The instancer, whose own space is the originals' world. None where no camera sees the copies.
    anchor: Any = None
    # Whether the copies are seen from so near that bumps and bevels matter.
    is_close: bool = False
    _needs: dict[Any, bool] = field(default_factory=dict)
    _states: dict[Any, str] = field(default_factory=dict)
    _copies: dict[Any, Any] = field(default_factory=dict)

    def needs_copy(self, material: Any) -> bool:
        if material not in self._needs:
            is_fog = self.factor and shaders.has_volume(material)
            self._needs[material] = bool(is_fog) or self._affects(compat.shader_tree(material))
        return self._needs[material]

    def state_of(self, material: Any) -> str:
        """Changes whenever a copy has to be made again."""
        if material not in self._states:
            state = self.needs_copy(material) and (self.is_close, states.of_shader(material))
            self._states[material] = states.digest(repr(material), state)
        return self._states[material]

    def remember(self, copy: Any) -> None:
        """Share a copy from an earlier sync, if it is still true."""
        if rig.is_ours(copy) and rig.STATE in copy:
            self._copies.setdefault(copy[rig.STATE], copy)

    def copy_of(self, material: Any) -> Any:
        state = self.state_of(material)
        if state not in self._copies:
            copy = self._copies[state] = rig.private_copy(material)
            copy[rig.STATE] = state
            self._patch(copy.node_tree)
            for volume in shaders.volume_inputs(copy) if self.factor else ():
                self._thin(volume)
        return self._copies[state]

    def _affects(self, tree: Any) -> bool:
        return any(next(self._patches(node), None) for node in shaders.connected_nodes(tree))

    def _patch(self, tree: Any) -> None:
        for node in tree.nodes[:]:
            if node.type == "GROUP" and self._affects(node.node_tree):
                node.node_tree = rig.private_copy(node.node_tree)
                self._patch(node.node_tree)
            for patch in list(self._patches(node)):
                patch(node)

    def _patches(self, node: Any) -> Iterator[Patch]:
        if self.anchor is None:
            return
        linked = {output.name for output in node.outputs if output.is_linked}
        if node.type == "OBJECT_INFO" and linked & {"Color", "Alpha"}:
            yield _read_stored_colour
        elif node.type == "NEW_GEOMETRY" and "Position" in linked:
            yield self._read_own_position
        elif node.type == "TEX_COORD" and node.object and "Object" in linked:
            yield self._carry_projector
        elif node.type in _LENGTHS and self.is_close:
            yield self._resize_length

    def _read_own_position(self, node: Any) -> None:
        coordinates = node.id_data.nodes.new("ShaderNodeTexCoord")
        coordinates.object = self.anchor
        _relink(node.outputs["Position"], coordinates.outputs["Object"])

    def _carry_projector(self, node: Any) -> None:
        twin = tags.tag(bpy.data.objects.new(f"{node.object.name} (skybox)", None), rig.PART)
        copy_transforms(twin, node.object)
        copy_transforms(twin, self.anchor, "BEFORE_FULL")
        node.object = twin

    def _resize_length(self, node: Any) -> None:
        tree, length = node.id_data, node.inputs[_LENGTHS[node.type]]
        product = tree.nodes.new("ShaderNodeMath")
        product.operation, product.inputs[0].default_value = "MULTIPLY", length.default_value
        if length.is_linked:
            tree.links.new(length.links[0].from_socket, product.inputs[0])
        tree.links.new(product.outputs[0], length)
        drive(product.inputs[1], "default_value", self.factor, self.variables)

    def _thin(self, volume: Any) -> None:
        # Mixing with nothing scales scattering, absorption and emission alike.
        tree = volume.id_data
        mix = tree.nodes.new("ShaderNodeMixShader")
        tree.links.new(volume.links[0].from_socket, mix.inputs[2])
        tree.links.new(mix.outputs[0], volume)
        drive(mix.inputs[0], "default_value", f"1 / {self.factor}", self.variables)


def _read_stored_colour(node: Any) -> None:
    stored = node.id_data.nodes.new("ShaderNodeAttribute")
    stored.attribute_type, stored.attribute_name = "OBJECT", COLOUR
    for name in ("Color", "Alpha"):
        _relink(node.outputs[name], stored.outputs[name])


def _relink(old: Any, new: Any) -> None:
    for socket in [link.to_socket for link in old.links if not link.is_muted]:
        old.id_data.links.new(new, socket)
