"""Keeps what Object Info says of an object. Of a proxy or an instance, it would say otherwise."""

from typing import Any

from bpy.types import Material, Node, Object

from ... import compat, schema
from ...drivers import drive
from ...nodes import Builder
from .. import shaders

_OUTPUTS = ("Color", "Alpha", "Object Index", "Random")
_MASK = 0xFFFFFFFF


def is_read_by(material: Material) -> bool:
    return any(map(_reads_identity, shaders.used_nodes(material)))


def color_key(root: Any) -> Any:
    """Equal for objects whose instances can share proxies."""
    return root if compat.is_animated(root, "color") else (*root.color, root.pass_index)


def store(proxy: Object, original: Object, root: Any) -> None:
    """Instances have the color and index of `root`, and random numbers of their own."""
    is_single = original == root and not any(one.type == "NODES" for one in root.modifiers)
    proxy[schema.PROXY_IDENTITY] = [float(root.pass_index), _random(root.name), float(is_single)]
    proxy[schema.PROXY_COLOR] = root.color[:]
    for index in range(4) if compat.is_animated(root, "color") else ():
        source = {"value": (root, f"color[{index}]")}
        drive(proxy, f'["{schema.PROXY_COLOR}"]', "value", source, index)


def read_stored(material: Material) -> None:
    for node in filter(_reads_identity, shaders.used_nodes(material)):
        nodes = Builder(node.id_data)
        links = [(name, link.to_socket) for name in _OUTPUTS for link in node.outputs[name].links]
        color, identity = (
            nodes.node("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=name).outputs
            for name in (schema.PROXY_COLOR, schema.PROXY_IDENTITY)
        )
        index, random, is_single = nodes.split(identity["Vector"])
        random = nodes.scalar("MIX", is_single, node.outputs["Random"], random)
        stored = dict(zip(_OUTPUTS, (color["Color"], color["Alpha"], index, random), strict=True))
        for name, socket in links:
            nodes.feed(socket, stored[name])


def _reads_identity(node: Node) -> bool:
    return node.type == "OBJECT_INFO" and any(node.outputs[name].is_linked for name in _OUTPUTS)


def _random(name: str) -> float:
    """The engines' number for an object: Jenkins's lookup3 of a hash of its name."""
    seed = 0
    for byte in name.encode():
        seed = (seed * 37 + byte) & _MASK
    start = 0xDEADBEEF + (2 << 2) + 13
    state = [(start + seed) & _MASK, start, start]
    for step, turn in enumerate((14, 11, 25, 16, 4, 14, 24)):
        target, source = (step + 2) % 3, state[(step + 1) % 3]
        turned = (source << turn | source >> (32 - turn)) & _MASK
        state[target] = ((state[target] ^ source) - turned) & _MASK
    return state[2] / _MASK
