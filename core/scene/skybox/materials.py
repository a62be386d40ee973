"""Copies of materials that look, on a moved and resized instance, as the originals do in place."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy

from .. import compat, tags
from ..drivers import Variables, drive
from ..nodes import Builder
from . import rig, shaders, states
from .properties import copy_transforms

COLOUR = "skysmith_color"
"""On a stand-in: its object's colour. Object Info would give that of whatever instances it."""
_RGBA = ("Color", "Alpha")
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
        return any(map(self._patch_for, shaders.connected_nodes(tree)))

    def _patch(self, tree: Any) -> None:
        for node in tree.nodes[:]:
            if node.type == "GROUP" and self._affects(node.node_tree):
                node.node_tree = rig.private_copy(node.node_tree)
                self._patch(node.node_tree)
            if patch := self._patch_for(node):
                patch(node)

    def _patch_for(self, node: Any) -> Patch | None:
        if self.anchor is None:
            return None
        if _reads_colour(node):
            return _read_stored_colour
        if _reads_position(node):
            return self._read_own_position
        if _projects(node):
            return self._carry_projector
        return self._resize_length if node.type in _LENGTHS and self.is_close else None

    def _read_own_position(self, node: Any) -> None:
        coordinates = Builder(node.id_data).node("ShaderNodeTexCoord", object=self.anchor)
        _relink(node.outputs["Position"], coordinates.outputs["Object"])

    def _carry_projector(self, node: Any) -> None:
        twin = tags.tag(bpy.data.objects.new(f"{node.object.name} (skybox)", None), rig.PART)
        copy_transforms(twin, node.object)
        copy_transforms(twin, self.anchor, "BEFORE_FULL")
        node.object = twin

    def _resize_length(self, node: Any) -> None:
        nodes, length = Builder(node.id_data), node.inputs[_LENGTHS[node.type]]
        given = length.links[0].from_socket if length.is_linked else length.default_value
        product = nodes.node("ShaderNodeMath", {0: given}, operation="MULTIPLY")
        nodes.feed(length, product.outputs[0])
        drive(product.inputs[1], "default_value", self.factor, self.variables)

    def _thin(self, volume: Any) -> None:
        # Mixing with nothing scales scattering, absorption and emission alike.
        nodes = Builder(volume.id_data)
        mix = nodes.node("ShaderNodeMixShader", {2: volume.links[0].from_socket})
        nodes.feed(volume, mix.outputs[0])
        drive(mix.inputs[0], "default_value", f"1 / {self.factor}", self.variables)


def reads_colour(material: Any) -> bool:
    return any(map(_reads_colour, shaders.used_nodes(material)))


def reads_place(material: Any) -> bool:
    return any(_reads_position(node) or _projects(node) for node in shaders.used_nodes(material))


def _reads_colour(node: Any) -> bool:
    return node.type == "OBJECT_INFO" and any(node.outputs[name].is_linked for name in _RGBA)


def _reads_position(node: Any) -> bool:
    return bool(node.type == "NEW_GEOMETRY" and node.outputs["Position"].is_linked)


def _projects(node: Any) -> bool:
    return bool(node.type == "TEX_COORD" and node.object and node.outputs["Object"].is_linked)


def _read_stored_colour(node: Any) -> None:
    stored = Builder(node.id_data).node(
        "ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=COLOUR
    )
    for name in _RGBA:
        _relink(node.outputs[name], stored.outputs[name])


def _relink(old: Any, new: Any) -> None:
    for socket in [link.to_socket for link in old.links if not link.is_muted]:
        old.id_data.links.new(new, socket)
