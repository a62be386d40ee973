"""Everything that differs between the Blender versions we support, 4.2 to 5.x."""

from typing import Any

import bpy

# From 5.0 the compositor is a node group that scenes can share, built largely from shader nodes.
_GROUP_COMPOSITOR = bpy.app.version >= (5, 0)

EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
COMPOSITOR_MATH = "ShaderNodeMath" if _GROUP_COMPOSITOR else "CompositorNodeMath"
COMPOSITOR_MIX = "ShaderNodeMixRGB" if _GROUP_COMPOSITOR else "CompositorNodeMixRGB"
COMPOSITOR_OUTPUT = "NodeGroupOutput" if _GROUP_COMPOSITOR else "CompositorNodeComposite"
# Alpha Over's inputs.
BACKGROUND, FOREGROUND = (0, 1) if _GROUP_COMPOSITOR else (1, 2)


def refresh_view_layers() -> None:
    """5.x leaves view layers stale until asked, and crashes if it starts rendering a stale one."""
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            _ = layer.active_layer_collection


def shader_tree(owner: Any) -> Any:
    """The nodes that a material, world or light renders with, or None."""
    if owner is None or (bpy.app.version < (5, 0) and not owner.use_nodes):
        return None
    return owner.node_tree


def ensure_shader_tree(owner: Any) -> Any:
    """Make a material or world render with nodes, and return them."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree


def compositor_tree(scene: Any) -> Any:
    """The scene's compositor nodes, in use or not, or None."""
    return scene.compositing_node_group if _GROUP_COMPOSITOR else scene.node_tree


def uses_compositor_tree(scene: Any) -> bool:
    return compositor_tree(scene) is not None and (_GROUP_COMPOSITOR or scene.use_nodes)


def start_compositor(scene: Any) -> Any:
    """Give a scene that uses no compositor nodes a tree that passes the render through."""
    if not _GROUP_COMPOSITOR:
        scene.use_nodes = True
        tree = scene.node_tree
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


def stop_compositor(scene: Any) -> None:
    """Undo `start_compositor`. Before 5.0 a scene's tree can only be switched off."""
    if not _GROUP_COMPOSITOR:
        scene.use_nodes = False
        return
    tree, scene.compositing_node_group = scene.compositing_node_group, None
    if not tree.users:
        bpy.data.node_groups.remove(tree)


def unshare_compositor(scene: Any) -> None:
    """Give a duplicated scene a compositor tree of its own."""
    tree = compositor_tree(scene)
    if tree and any(compositor_tree(other) == tree for other in bpy.data.scenes if other != scene):
        scene.compositing_node_group = tree.copy()


def environment_pass(render_layers: Any) -> Any:
    """The Environment output of a Render Layers node, whose name was shortened before 5.0."""
    return next(output for output in render_layers.outputs if output.name.startswith("Env"))


def writes_multilayer(scene: Any) -> bool:
    return scene.render.image_settings.file_format == "OPEN_EXR_MULTILAYER"


def has_fixed_power(light: Any) -> bool:
    """Whether a lamp's power stays the same as it grows. From 4.5 that can be switched off."""
    return getattr(light, "normalize", True)


# From 5.0 an output's kind must be chosen before its file format.
STILL_IMAGE = {"media_type": "IMAGE"} if bpy.app.version >= (5, 0) else {}


def is_animated(owner: Any, path: str) -> bool:
    """Whether a property has keys or a driver. From 4.4 an action keeps its curves in slots."""
    animation = owner.animation_data
    if animation is None:
        return False
    holders = [animation.action] if animation.action else []
    if holders and bpy.app.version >= (4, 4):
        strips = (strip for layer in animation.action.layers for strip in layer.strips)
        slot = animation.action_slot
        holders = [strip.channelbag(slot) for strip in strips] if slot else []
    curves = [*animation.drivers, *(curve for held in holders if held for curve in held.fcurves)]
    return any(curve.data_path == path for curve in curves)


def node_inputs(modifier: Any) -> Any:
    """What holds a modifier's inputs as custom properties. In 5.2 they are ordinary ones."""
    return modifier if modifier.type == "NODES" and not hasattr(modifier, "properties") else {}
