"""Haze in the scenery's materials, so that mirrors and bakes see it, and the level has none."""

from typing import Any

import bpy
from bpy.types import Material, NodeTree

from ... import compat, schema
from ...drivers import drive
from ...nodes import Builder
from .. import shaders
from ..rig import parts
from ..rig.parts import Rig

_SEEING_RAYS = ("Is Camera Ray", "Is Glossy Ray", "Is Singular Ray")


class Haze:
    """Adds haze to the proxy of a material, which then serves in the level and the sky alike."""

    def __init__(self, rig: Rig) -> None:
        self.group = _new_group(rig)
        self.pool: dict[Any, Any] = {}
        self.default_material = schema.tag(bpy.data.materials.new("Default (skybox)"), parts.PROXY)
        shader = "ShaderNodeBsdfPrincipled" if rig.is_eevee else compat.CYCLES_DEFAULT_SHADER
        _shade_with(self.default_material, shader, {})
        self(self.default_material)

    def __call__(self, material: Any) -> None:
        if compat.shader_tree(material) is None:
            _use_nodes(material)
        if hasattr(material, "cycles") and not any(map(_glows, shaders.used_nodes(material))):
            # Or every triangle would be sampled as a light.
            material.cycles.emission_sampling = "NONE"
        for link, share in shaders.closures(material, "Surface"):
            if link.from_node.type not in ("BSDF_TRANSPARENT", "HOLDOUT"):
                self._fade(link, share)

    def _fade(self, link: Any, share: float) -> None:
        shader, nodes = link.from_node, Builder(link.from_node.id_data)
        haze = nodes.node("ShaderNodeGroup", node_tree=self.group).outputs
        fog = nodes.node("ShaderNodeEmission", {"Color": haze["Color"], "Strength": share}).outputs[
            0
        ]
        if shaders.has_alpha(shader):
            alpha, clear = (
                shader.inputs["Alpha"],
                nodes.node("ShaderNodeBsdfTransparent").outputs[0],
            )
            cover = alpha.links[0].from_socket if alpha.is_linked else alpha.default_value
            fog = nodes.node("ShaderNodeMixShader", {0: cover, 1: clear, 2: fog}).outputs[0]
        mix = nodes.node("ShaderNodeMixShader", {0: haze["Amount"], 1: link.from_socket, 2: fog})
        nodes.feed(link.to_socket, mix.outputs[0])


def _new_group(rig: Rig) -> NodeTree:
    group: Any = schema.tag(
        bpy.data.node_groups.new("Haze (skybox)", "ShaderNodeTree"), parts.PROXY
    )
    for name, kind in (("Amount", "NodeSocketFloat"), ("Color", "NodeSocketColor")):
        group.interface.new_socket(name, in_out="OUTPUT", socket_type=kind)
    nodes = Builder(group)
    # In the level, which has no such property, the shader reads zero.
    rig.sky[schema.SKY_UNIT] = rig.magnification - 1
    drive(rig.sky, f'["{schema.SKY_UNIT}"]', f"{parts.ENLARGE} - 1", rig.variables)
    unit = nodes.node(
        "ShaderNodeAttribute", attribute_type="VIEW_LAYER", attribute_name=schema.SKY_UNIT
    )
    away = nodes.node("ShaderNodeCameraData").outputs["View Distance"]
    ramp = nodes.node(
        "ShaderNodeMapRange", {0: nodes.scalar("MULTIPLY_ADD", away, unit.outputs[2], away)}
    )
    settings = {name: (rig.origin, f'["haze_{name}"]') for name in ("start", "end", "amount")}
    for name, expression in (
        ("From Min", "start"),
        ("From Max", "max(end, start * 1.0001 + 0.001)"),
        ("To Max", "amount"),
    ):
        drive(ramp.inputs[name], "default_value", expression, settings)
    color = nodes.node("ShaderNodeCombineColor")
    for index in range(3):
        channel = {"value": (rig.origin, f'["haze_color"][{index}]')}
        drive(color.inputs[index], "default_value", "value", channel)
    # Diffuse rays see none, so that haze does not light the level.
    rays = nodes.node("ShaderNodeLightPath").outputs
    first, second, third = (rays[name] for name in _SEEING_RAYS)
    is_seen = nodes.scalar("MAXIMUM", nodes.scalar("MAXIMUM", first, second), third)
    amount = nodes.scalar("MULTIPLY", ramp.outputs[0], is_seen)
    nodes.node("NodeGroupOutput", {0: amount, 1: color.outputs[0]})
    return group


def _use_nodes(material: Material) -> None:
    """Blender 4 renders a material without nodes from its viewport settings."""
    looks = {"Metallic": material.metallic, "Roughness": material.roughness}
    _shade_with(
        material, "ShaderNodeBsdfPrincipled", {"Base Color": material.diffuse_color} | looks
    )


def _shade_with(material: Material, shader: str, inputs: dict[Any, Any]) -> None:
    nodes = Builder(compat.ensure_shader_tree(material))
    nodes.tree.nodes.clear()
    nodes.node("ShaderNodeOutputMaterial", {"Surface": nodes.node(shader, inputs).outputs[0]})


def _glows(node: Any) -> bool:
    if node.type == "BSDF_PRINCIPLED":
        return all(shaders.is_used(node.inputs[f"Emission {x}"]) for x in ("Color", "Strength"))
    return node.type == "EMISSION"
