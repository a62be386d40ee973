"""Splices the skybox in right after the user's Render Layers nodes, so that it is graded too."""

from typing import Any

import bpy

from .. import compat, tags
from . import groups, rig
from .properties import assign, store
from .rig import Skybox

_SKY = "skybox_layer"
_DEPTH = "skybox_depth"
_PICTURE = ("Image", "Alpha")
# On a view layer: the passes that were switched on for haze.
_PASSES = "skysmith_passes"
_HAZE_PASSES = ("use_pass_mist", "use_pass_environment")


def start(skybox: Skybox) -> None:
    """Switch the compositor on, unless that would apply nodes which the user has switched off."""
    scene, tree = skybox.scene, compat.compositor_tree(skybox.scene)
    if not compat.uses_compositor_tree(scene) and (tree is None or _passes_through(tree)):
        compat.start_compositor(scene)
        skybox.record["started_compositor"] = True


def stop(skybox: Skybox) -> None:
    """Take our nodes out, and switch the compositor off if only they needed it."""
    scene, tree = skybox.scene, _editable_tree(skybox.scene)
    _set_haze_passes(scene, False)
    if tree:
        _prune(skybox, tree, keep=set())
        if skybox.record.pop("started_compositor", False) and _passes_through(tree):
            compat.stop_compositor(scene)


def claim(scene: Any, original: Any) -> None:
    """Point a duplicated scene's compositor at the duplicate."""
    compat.unshare_compositor(scene)
    for node in _render_nodes(_editable_tree(scene)):
        if node.scene == original and not rig.is_ours(node):
            layer, node.scene = node.layer, scene
            node.layer = layer if layer in scene.view_layers else node.layer


def level_nodes(scene: Any) -> list[Any]:
    nodes = _render_nodes(compat.compositor_tree(scene))
    return [node for node in nodes if node.scene == scene and not node.mute]


def has_output(scene: Any) -> bool:
    nodes = compat.compositor_tree(scene).nodes
    return any(node.bl_idname == compat.COMPOSITOR_OUTPUT and not node.mute for node in nodes)


def passes_in_use(scene: Any) -> list[str]:
    """The passes other than the picture that the user's nodes read."""
    outputs = (output for node in level_nodes(scene) for output in node.outputs if output.enabled)
    passes = (output for output in outputs if output.name not in _PICTURE)
    return [output.name for output in passes if _users_links(output)]


def sync_nodes(skybox: Skybox) -> None:
    scene, tree = skybox.scene, _editable_tree(skybox.scene)
    hazes_level = skybox.is_hazy and not skybox.is_layered
    _set_haze_passes(scene, hazes_level)
    if tree is None:
        return
    wanted = {
        groups.OVER: skybox.is_layered,
        groups.HAZE: skybox.is_hazy,
        _SKY: skybox.is_layered or skybox.sky_pass,
        _DEPTH: skybox.sky_pass,
    }
    _prune(skybox, tree, keep={role for role in wanted if wanted[role]})
    sky = _sync_sky(skybox, tree) if wanted[_SKY] else None
    for node in level_nodes(scene):
        if sky and skybox.is_layered:
            _connect(sky.outputs["Image"], _insert(node, groups.OVER).inputs["Sky"])
        elif hazes_level:
            _insert_haze(skybox, node)


def _editable_tree(scene: Any) -> Any:
    tree = compat.compositor_tree(scene)
    return None if tree is None or tree.library else tree


def _render_nodes(tree: Any) -> list[Any]:
    return [node for node in tree.nodes if node.type == "R_LAYERS"] if tree else []


def _passes_through(tree: Any) -> bool:
    kinds = sorted(node.bl_idname for node in tree.nodes)
    return kinds == sorted(["CompositorNodeRLayers", compat.COMPOSITOR_OUTPUT])


def _users_links(output: Any) -> list[Any]:
    return [link for link in output.links if not rig.is_ours(link.to_node)]


def _source(node: Any) -> Any:
    links = node.inputs[0].links if node.inputs else ()
    return links[0].from_node if links else None


def _prune(skybox: Skybox, tree: Any, keep: set[str]) -> None:
    """Remove our nodes that are not in `keep` or have lost their place, but not another scene's."""
    ours = [node for node in tree.nodes if rig.is_ours(node)]
    for node in sorted(ours, key=lambda node: node.type == "R_LAYERS"):
        role, head = tags.role_of(node), node if node.type == "R_LAYERS" else _source(node)
        shows = getattr(head, "scene", None)
        if shows not in (skybox.scene, skybox.sky, None):
            continue
        on_level = shows == skybox.scene
        is_misplaced = on_level and (role == _SKY or (role == groups.HAZE and groups.OVER in keep))
        is_broken = shows is None or (node.type == "GROUP" and node.node_tree is None)
        if role not in keep or is_misplaced or is_broken:
            _dissolve(node)


def _dissolve(node: Any) -> None:
    tree, group = node.id_data, getattr(node, "node_tree", None)
    if group and _source(node):
        image = node.inputs[0].links[0].from_socket
        for output, before in zip(
            node.outputs, (image, image.node.outputs.get("Alpha")), strict=True
        ):
            for link in _users_links(output) if before else ():
                tree.links.new(before, link.to_socket)
    tree.nodes.remove(node)
    if group and not group.users:
        bpy.data.node_groups.remove(group)


def _sync_sky(skybox: Skybox, tree: Any) -> Any:
    """Keep the nodes that bring in the sky scene, and return the one that has its picture."""
    sky = tags.find((node for node in _render_nodes(tree) if node.scene == skybox.sky), _SKY)
    if sky is None:
        sky = _new_node(tree, "CompositorNodeRLayers", _SKY, "Skybox")
        sky.location = (0, min(node.location.y for node in tree.nodes) - 450)
    assign(sky, scene=skybox.sky, layer=skybox.layer(rig.RENDER).name, mute=not skybox.enabled)
    if skybox.sky_pass:
        depth = _fed_by(sky.outputs["Depth"], _DEPTH)
        if depth is None:
            depth = _new_node(tree, compat.COMPOSITOR_MATH, _DEPTH, "Skybox Depth")
            depth.operation, depth.location = (
                "MULTIPLY",
                (sky.location.x + 300, sky.location.y - 250),
            )
            tree.links.new(sky.outputs["Depth"], depth.inputs[0])
        assign(depth.inputs[1], default_value=skybox.magnification)
    return _insert_haze(skybox, sky) if skybox.is_hazy else sky


def _insert_haze(skybox: Skybox, source: Any) -> Any:
    haze = _insert(source, groups.HAZE)
    _connect(source.outputs["Mist"], haze.inputs["Mist"])
    _connect(compat.environment_pass(source), haze.inputs["Environment"])
    assign(haze.inputs["Color"], default_value=(*skybox.haze_color, 1))
    assign(haze.inputs["Amount"], default_value=skybox.haze_amount)
    assign(haze.inputs["Opaque"], default_value=float(not skybox.scene.render.film_transparent))
    return haze


def _insert(source: Any, role: str) -> Any:
    """The group through which all the user's links from the source's picture run."""
    tree, node = source.id_data, _fed_by(source.outputs["Image"], role)
    if node is None:
        group = groups.node_group(role)
        node = _new_node(tree, "CompositorNodeGroup", role, group.name)
        node.node_tree, node.location = group, (source.location.x + 300, source.location.y + 100)
        tree.links.new(source.outputs["Image"], node.inputs["Image"])
    assign(node, mute=False)
    for name in _PICTURE:
        for socket in [link.to_socket for link in _users_links(source.outputs[name])]:
            tree.links.new(node.outputs[name], socket)
    return node


def _fed_by(output: Any, role: str) -> Any:
    return tags.find((link.to_node for link in output.links), role)


def _new_node(tree: Any, kind: str, role: str, label: str) -> Any:
    node = tags.tag(tree.nodes.new(kind), role)
    node.name = node.label = label
    node.select = False
    return node


def _connect(output: Any, socket: Any) -> None:
    if [link.from_socket for link in socket.links if not link.is_muted] != [output]:
        for link in socket.links:
            output.id_data.links.remove(link)
        output.id_data.links.new(output, socket)


def _set_haze_passes(scene: Any, wanted: bool) -> None:
    for layer in scene.view_layers:
        ours = layer.get(_PASSES, "").split()
        if wanted:
            ours = [name for name in _HAZE_PASSES if name in ours or not getattr(layer, name)]
        assign(layer, **dict.fromkeys(ours, wanted))
        store(layer, _PASSES, " ".join(ours) if wanted else "")
