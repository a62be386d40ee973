"""Splices the sky layer in right after the user's Render Layers nodes, so that it is graded too.

The nodes stay in the file, because Blender composites the last render again after each edit.
"""

from typing import Any

import bpy
from bpy.types import Node, NodeLink, NodeSocket, NodeTree, Scene

from ... import compat, schema
from ...nodes import Builder, Socket, shared_group
from ..properties import assign
from . import layers, parts
from .parts import Rig

# The passes in which the level and the sky simply add up, each where the other is held out.
MERGED = ("Image", "Noisy Image", "Denoising Normal", "Denoising Albedo")
_MERGE = "skybox_merge"
_SKY = "skybox_layer"
_DEPTH = "skybox_depth"


def start(rig: Rig) -> None:
    """Switch the compositor on, unless that would apply nodes which the user has switched off."""
    tree = compat.compositor_tree(rig.scene)
    if not compat.uses_compositor_tree(rig.scene) and (tree is None or _passes_through(tree)):
        compat.start_compositor(rig.scene)
        rig.record.started_compositor = True


def stop(rig: Rig) -> None:
    """Take our nodes out, and switch the compositor off if only they needed it."""
    tree = _editable_tree(rig.scene)
    for node in _our_nodes(rig):
        _dissolve(node)
    if tree and rig.record.started_compositor and _passes_through(tree):
        compat.stop_compositor(rig.scene)


def claim(rig: Rig, original: Scene | None) -> None:
    """Point a duplicated scene's compositor at the duplicate."""
    compat.unshare_compositor(rig.scene)
    for node in render_nodes(_editable_tree(rig.scene)):
        if node.scene == original and not parts.is_ours(node):
            layer, node.scene = node.layer, rig.scene
            node.layer = layer if layer in rig.scene.view_layers else node.layer


def render_nodes(tree: NodeTree | None) -> list[Any]:
    return [node for node in tree.nodes if node.type == "R_LAYERS"] if tree else []


def level_nodes(scene: Scene) -> list[Any]:
    nodes = render_nodes(compat.compositor_tree(scene))
    return [node for node in nodes if node.scene == scene and not node.mute]


def users_links(output: NodeSocket) -> list[NodeLink]:
    return [link for link in output.links if not parts.is_ours(link.to_node)]


def is_spliced(rig: Rig) -> bool:
    """Whether `splice` would change nothing. So it is with nodes that cannot be edited."""
    if not (_editable_tree(rig.scene) and level_nodes(rig.scene)):
        return True
    sky = _sky_node(rig)
    if (
        sky is None
        or sky.scene != rig.sky
        or (rig.sky_pass and not _consumer(sky, "Depth", _DEPTH))
    ):
        return False
    return not any(map(_is_stray, _our_nodes(rig))) and all(
        not users_links(node.outputs[name]) and _is_wired(_consumer(node, name, _MERGE), node, sky)
        for node in level_nodes(rig.scene)
        for name in ("Alpha", *_merged_passes(node))
    )


def splice(rig: Rig) -> None:
    for node in filter(_is_stray, _our_nodes(rig)):
        _dissolve(node)
    tree = _editable_tree(rig.scene)
    if not (tree and level_nodes(rig.scene)):
        return
    bottom = min(node.location.y for node in tree.nodes)
    sky = _sky_node(rig) or _new_node(
        tree, "CompositorNodeRLayers", _SKY, "Skybox", 0, bottom - 450
    )
    assign(sky, scene=rig.sky, layer=rig.layer(parts.RENDER).name)
    if rig.sky_pass and not _consumer(sky, "Depth", _DEPTH):
        x, y = sky.location
        depth = _new_node(tree, compat.COMPOSITOR_MATH, _DEPTH, "Skybox Depth", x + 300, y - 250)
        depth.operation = "MULTIPLY"
        tree.links.new(sky.outputs["Depth"], depth.inputs[0])
    for node in level_nodes(rig.scene):
        for name in _merged_passes(node):
            _merge(node, sky, name)


def set_mode(rig: Rig, is_layered: bool, is_disjoint: bool) -> None:
    """Sets only numbers and switches, which undo need not know of."""
    with_skybox = {layer.name for layer in layers.layers_with_skybox(rig)}
    for node in _our_nodes(rig):
        role = schema.role_of(node)
        if role == _SKY:
            assign(node, mute=not (is_layered or (rig.enabled and rig.sky_pass)))
        elif role == _DEPTH:
            assign(node.inputs[1], default_value=rig.magnification)
        elif not _is_stray(node):
            assign(node, mute=not (is_layered and _source(node).layer in with_skybox))
            assign(node.inputs["Disjoint"], default_value=float(is_disjoint))


def _editable_tree(scene: Scene) -> NodeTree | None:
    tree = compat.compositor_tree(scene)
    return None if tree is None or tree.library else tree


def _passes_through(tree: NodeTree) -> bool:
    kinds = sorted(node.bl_idname for node in tree.nodes)
    return kinds == sorted(["CompositorNodeRLayers", compat.COMPOSITOR_OUTPUT])


def _our_nodes(rig: Rig) -> list[Any]:
    """Not those of another scene that shares the tree. Consumers come before their sources."""
    tree = _editable_tree(rig.scene)
    ours = [node for node in tree.nodes if parts.is_ours(node)] if tree else []
    heads = {node: node if node.type == "R_LAYERS" else _source(node) for node in ours}
    own = (n for n in ours if getattr(heads[n], "scene", None) in (rig.scene, rig.sky, None))
    return sorted(own, key=lambda node: node.type == "R_LAYERS")


def _sky_node(rig: Rig) -> Any:
    return schema.find(_our_nodes(rig), _SKY)


def _source(node: Node) -> Any:
    links = node.inputs[0].links if node.inputs else ()
    return links[0].from_node if links else None


def _is_stray(node: Any) -> bool:
    """Whether a node of ours has lost its place, or is of a kind that is no longer used."""
    role = schema.role_of(node)
    is_fed = getattr(_source(node), "type", None) == "R_LAYERS"
    return not (
        role == _SKY or (is_fed and (role == _DEPTH or (role == _MERGE and node.node_tree)))
    )


def _merged_passes(source: Node) -> list[str]:
    outputs = (output for output in source.outputs if output.enabled and output.name in MERGED)
    return [output.name for output in outputs if output.name == "Image" or output.is_linked]


def _consumer(source: Node, name: str, role: str) -> Any:
    links = source.outputs[name].links if name in source.outputs else ()
    return schema.find((link.to_node for link in links), role)


def _is_wired(merge: Any, level: Node, sky: Node) -> bool:
    feeds = [
        link.from_node for socket in merge.inputs[:3] for link in socket.links if not link.is_muted
    ] if merge else []  # fmt: skip
    return feeds == [level, level, sky]


def _merge(level: Node, sky: Node, name: str) -> None:
    """Run all the user's links from one of the level's passes through our group."""
    tree: Any = level.id_data
    merge = _consumer(level, name, _MERGE)
    if merge is None:
        label = "3D Skybox" if name == "Image" else f"3D Skybox {name}"
        x, y = level.location.x + 300, level.location.y + 100 - 200 * MERGED.index(name)
        merge = _new_node(tree, "CompositorNodeGroup", _MERGE, label, x, y)
        merge.node_tree = _merge_group()
    # Cycles gives a Noisy Image only to a layer that it denoises.
    sky_pass = sky.outputs.get(name) or sky.outputs["Image"]
    for socket, output in zip(
        merge.inputs, (level.outputs[name], level.outputs["Alpha"], sky_pass), strict=False
    ):
        for link in socket.links:
            tree.links.remove(link)
        tree.links.new(output, socket)
    for old, new in {name: "Image", **({"Alpha": "Alpha"} if name == "Image" else {})}.items():
        for socket in [link.to_socket for link in users_links(level.outputs[old])]:
            tree.links.new(merge.outputs[new], socket)


def _new_node(tree: NodeTree, kind: str, role: str, label: str, x: float, y: float) -> Any:
    node = schema.tag(tree.nodes.new(kind), role)
    node.name = node.label = label
    node.location, node.select = (x, y), False
    return node


def _dissolve(node: Any) -> None:
    tree, group = node.id_data, getattr(node, "node_tree", None)
    if group and _source(node):
        image = node.inputs[0].links[0].from_socket
        before = (image, image.node.outputs.get("Alpha"))
        for output, socket in zip(node.outputs, before, strict=True):
            for link in output.links if socket else ():
                tree.links.new(socket, link.to_socket)
    tree.nodes.remove(node)
    # Blender 4.2 counts the group twice in a copied scene.
    if group and not bpy.data.user_map(subset=[group])[group]:
        bpy.data.node_groups.remove(group)


def _merge_group() -> NodeTree:
    kinds = {"Image": "Color", "Alpha": "Float", "Sky": "Color", "Disjoint": "Float"}
    sockets: list[Socket] = [(name, kind, {}) for name, kind in kinds.items()]
    return shared_group("3D Skybox", _MERGE, sockets, sockets[:2], _build, "CompositorNodeTree")


def _build(nodes: Builder, given: Any) -> list[Any]:
    """The level over the sky or, if each holds the other out, their sum on opaque film."""

    def math(operation: str, *operands: Any) -> Any:
        inputs = dict(enumerate(operands))
        return nodes.node(compat.COMPOSITOR_MATH, inputs, operation=operation).outputs[0]

    def channels(image: Any) -> Any:
        return nodes.node("CompositorNodeSeparateColor", {0: image}).outputs

    weight = math("MAXIMUM", math("SUBTRACT", 1, given["Alpha"]), given["Disjoint"])
    level, sky = channels(given["Image"]), channels(given["Sky"])
    rgb = [math("MULTIPLY_ADD", sky[index], weight, level[index]) for index in range(3)]
    cover = math("MAXIMUM", math("MULTIPLY_ADD", sky[3], weight, given["Alpha"]), given["Disjoint"])
    alpha = math("MINIMUM", cover, 1)
    image = nodes.node("CompositorNodeCombineColor", dict(enumerate([*rgb, alpha]))).outputs[0]
    return [image, alpha]
