"""Everything that differs between the Blender versions we support, 4.2 to 5.x."""

from typing import Any

import bpy
from bpy.types import ID, FCurve, Light, Material, Modifier, NodeTree, Scene, World

# From 5.0 the compositor is a node group that scenes can share, built largely from shader nodes.
_GROUP_COMPOSITOR = bpy.app.version >= (5, 0)

EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
COMPOSITOR_MATH = "ShaderNodeMath" if _GROUP_COMPOSITOR else "CompositorNodeMath"
COMPOSITOR_OUTPUT = "NodeGroupOutput" if _GROUP_COMPOSITOR else "CompositorNodeComposite"
# Before 4.3 no handler tells of an append.
HAS_IMPORT_HANDLER = hasattr(bpy.app.handlers, "blend_import_post")
# From 5.0 the window may free F12's GPU context just as a second scene finishes rendering.
MAY_LOSE_RENDER_CONTEXT = bpy.app.version >= (5, 0)
# What Cycles shades a surface with that has no material. EEVEE's is always Principled.
CYCLES_DEFAULT_SHADER = f"ShaderNodeBsdf{'Principled' if bpy.app.version >= (5, 0) else 'Diffuse'}"
# From 5.0 an output's kind must be chosen before its file format.
STILL_IMAGE = {"media_type": "IMAGE"} if bpy.app.version >= (5, 0) else {}


def refresh_view_layers() -> None:
    """5.x leaves view layers stale until asked, and crashes if it starts rendering a stale one."""
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            _ = layer.active_layer_collection


def shader_tree(owner: Material | World | Light | None) -> NodeTree | None:
    """The nodes that a material, world or light renders with, or None."""
    if owner is None or (bpy.app.version < (5, 0) and not owner.use_nodes):
        return None
    return owner.node_tree


def ensure_shader_tree(owner: Material | World) -> NodeTree:
    """Make a material or world render with nodes, and return them."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    assert owner.node_tree
    return owner.node_tree


def compositor_tree(scene: Scene) -> NodeTree | None:
    """The scene's compositor nodes, in use or not, or None."""
    return getattr(scene, "compositing_node_group" if _GROUP_COMPOSITOR else "node_tree")


def uses_compositor_tree(scene: Scene) -> bool:
    return compositor_tree(scene) is not None and (_GROUP_COMPOSITOR or scene.use_nodes)


def start_compositor(scene: Scene) -> NodeTree:
    """Give a scene that uses no compositor nodes a tree that passes the render through."""
    if not _GROUP_COMPOSITOR:
        scene.use_nodes = True
        tree: Any = compositor_tree(scene)
        tree.nodes.clear()
    else:
        tree = bpy.data.node_groups.new("Compositing", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        scene.compositing_node_group = tree
    layers, output = tree.nodes.new("CompositorNodeRLayers"), tree.nodes.new(COMPOSITOR_OUTPUT)
    layers.scene = scene
    layers.layer = next(
        (layer for layer in scene.view_layers if layer.use), scene.view_layers[0]
    ).name
    output.location.x = 600
    tree.links.new(layers.outputs["Image"], output.inputs[0])
    return tree


def stop_compositor(scene: Scene) -> None:
    """Undo `start_compositor`. Before 5.0 a scene's tree can only be switched off."""
    if not _GROUP_COMPOSITOR:
        scene.use_nodes = False
        return
    tree, scene.compositing_node_group = scene.compositing_node_group, None
    if tree and not tree.users:
        bpy.data.node_groups.remove(tree)


def unshare_compositor(scene: Scene) -> None:
    """Give a duplicated scene a compositor tree of its own."""
    tree = compositor_tree(scene)
    if tree and any(compositor_tree(other) == tree for other in bpy.data.scenes if other != scene):
        scene.compositing_node_group = tree.copy()


def writes_multilayer(scene: Scene) -> bool:
    return scene.render.image_settings.file_format == "OPEN_EXR_MULTILAYER"


def has_fixed_power(light: Light) -> bool:
    """Whether a lamp's power stays the same as it grows. From 4.5 that can be switched off."""
    return getattr(light, "normalize", True)


def animation_curves(owner: ID) -> list[FCurve]:
    """The curves of keys and drivers. From 4.4 an action keeps its curves in slots."""
    animation = getattr(owner, "animation_data", None)
    if animation is None:
        return []
    strips = (strip for track in animation.nla_tracks for strip in track.strips)
    curves = list(animation.drivers)
    for user in (user for user in (animation, *strips) if user.action):
        holders = [user.action]
        if bpy.app.version >= (4, 4):
            keyed = (strip for layer in user.action.layers for strip in layer.strips)
            holders = [strip.channelbag(user.action_slot) for strip in keyed if user.action_slot]
        curves += [curve for holder in holders if holder for curve in holder.fcurves]
    return curves


def is_animated(owner: ID, path: str) -> bool:
    return any(curve.data_path == path for curve in animation_curves(owner))


def node_inputs(modifier: Modifier) -> list[tuple[Any, str | None, str]]:
    """A Geometry Nodes modifier's inputs, as (holder, attribute, key). Before 5.2 they are custom
    properties, and have no attribute."""
    if not hasattr(modifier, "properties"):
        return [(modifier, None, key) for key in modifier.keys()]  # noqa: SIM118
    if modifier.properties is None:
        return []
    inputs = modifier.properties.inputs
    sockets = (getattr(inputs, rna.identifier) for rna in inputs.bl_rna.properties)
    return [(socket, "value", "") for socket in sockets if hasattr(socket, "value")]


def strips(scene: Scene) -> list[Any]:
    """All the strips of the sequencer, which were called sequences before 4.4."""
    name = "strips_all" if bpy.app.version >= (4, 4) else "sequences_all"
    return list(getattr(scene.sequence_editor, name, ()))


def drop_hidden_copies(owner: Any, prefix: str) -> None:
    """Blender 5 keeps a second, hidden copy of the custom properties in a file from Blender 4.
    Its pointers would keep data alive for good."""
    if bpy.app.version >= (5, 0) and (hidden := owner.bl_system_properties_get()) is not None:
        for key in [key for key in hidden.keys() if key.startswith(prefix)]:  # noqa: SIM118
            del hidden[key]
