"""Why a sky layer might not give the right picture. Each function yields causes, in words."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Material, Object, Scene

from ... import compat
from .. import shaders
from ..proxies.materials import can_absorb_only
from ..rig import compositor, layers, parts
from ..rig.parts import Rig
from . import safety

Users = dict[Any, Any]
"""Data-blocks, each with an object that uses it."""


def other_viewers(level: Scene) -> list[tuple[Scene, Any]]:
    """(scene, camera or None) wherever a render shows the level without the level's compositor."""
    found: list[tuple[Scene, Any]] = []
    for scene in (scene for scene in bpy.data.scenes if not parts.is_ours(scene)):
        strips = (strip for strip in compat.strips(scene) if getattr(strip, "scene", None) == level)
        found += [(scene, strip.scene_camera) for strip in strips]
        if scene != level and level in layers.backgrounds(scene):
            found.append((scene, scene.camera))
        elif (
            scene != level
            and level in composited_by(scene)
            and not _shares_compositor(scene, level)
        ):
            found.append((scene, None))
    return found


def composited_by(scene: Scene) -> list[Scene]:
    is_on = scene.render.use_compositing and compat.uses_compositor_tree(scene)
    nodes = compositor.render_nodes(compat.compositor_tree(scene)) if is_on else ()
    return [node.scene for node in nodes if node.scene and not node.mute]


def _shares_compositor(scene: Scene, level: Scene) -> bool:
    return compat.compositor_tree(scene) == compat.compositor_tree(level)


def no_layer_possible(rig: Rig) -> Iterator[str]:
    """Blender would not render or composite a sky layer at all."""
    scene = rig.scene
    tree: Any = compat.compositor_tree(scene)
    if scene.render.use_single_layer:
        yield "Render Single Layer is on"
    if not (scene.render.use_compositing and compat.uses_compositor_tree(scene)):
        yield "compositing is off"
    elif tree.library:
        yield "the compositor's nodes are linked from another file"
    elif not compositor.level_nodes(scene):
        yield "the compositor has no Render Layers node for this scene"
    elif not any(n.bl_idname == compat.COMPOSITOR_OUTPUT and not n.mute for n in tree.nodes):
        yield "the compositor has no output node"
    elif not compositor.is_spliced(rig):
        yield "the compositor's nodes can be updated only in Object Mode"
    if rig.is_workbench and compat.is_animated(scene, "render.film_transparent"):
        yield "Workbench needs transparent film for a layer, and that is keyed"
    for viewer, _ in other_viewers(scene):
        yield f'scene "{viewer.name}" shows this one'


def in_settings(rig: Rig) -> Iterator[str]:
    scene, render = rig.scene, rig.scene.render
    cycles: Any = getattr(scene, "cycles", None)
    if rig.engine not in ("CYCLES", compat.EEVEE, "BLENDER_WORKBENCH"):
        yield "the render engine is not one of Blender's own"
    if render.use_multiview:
        yield "stereoscopy is on"
    if render.use_freestyle:
        yield "Freestyle is on"
    if compat.writes_multilayer(scene):
        yield "a multilayer EXR stores the layers from before compositing"
    if rig.is_eevee and scene.eevee.use_raytracing:
        yield "EEVEE's ray tracing reflects and refracts only what is in the same render"
    if render.film_transparent and rig.engine == "CYCLES" and cycles.film_transparent_glass:
        yield "Transparent Glass is on"
    if rig.engine == "CYCLES" and cycles.use_fast_gi:
        yield "Fast GI reaches a fixed distance"
    if shaders.closures(scene.world, "Volume"):
        yield f'world "{scene.world.name}" has a volume'
    yield from _in_compositor(scene)
    yield from _in_view_layers(rig)


def _in_compositor(scene: Scene) -> Iterator[str]:
    for node in compositor.level_nodes(scene):
        for output in node.outputs:
            if (
                output.enabled
                and output.is_linked
                and output.name not in ("Alpha", *compositor.MERGED)
            ):
                yield f"the compositor uses the {output.name} pass"
    for node in shaders.connected_nodes(compat.compositor_tree(scene)):
        if node.bl_idname == "CompositorNodeCryptomatteV2" and node.source == "RENDER":
            yield "the compositor uses a Cryptomatte"
        elif node.type == "R_LAYERS" and node.id_data != compat.compositor_tree(scene):
            yield f'node group "{node.id_data.name}" holds a Render Layers node'


def _in_view_layers(rig: Rig) -> Iterator[str]:
    lights = set()
    for layer in layers.layers_with_skybox(rig):
        shown = list(layers.rendered(layer.layer_collection))
        for one in shown:
            if one.holdout or (one.indirect_only and one.collection == rig.stage):
                yield f'view layer "{layer.name}" masks collection "{one.name}"'
        filters = (layer.use_sky, layer.use_solid, layer.use_strand, layer.use_volumes)
        if layer.material_override or layer.world_override or not all(filters):
            yield f'view layer "{layer.name}" has an override or a filter'
        lights.add(frozenset(obj for obj in layers.objects_in(shown) if obj.type == "LIGHT"))
    if len(lights) > 1:
        yield "the view layers have different lights"


def in_objects(rig: Rig, scenery: Users, level: Users) -> Iterator[str]:
    scene, is_eevee = rig.scene, rig.is_eevee
    is_simulated = scene.rigidbody_world and scene.rigidbody_world.enabled
    for obj in _of_kind(Object, scenery | level):
        if is_simulated and obj.rigid_body and obj.rigid_body.type == "ACTIVE":
            yield f'"{obj.name}" is a rigid body, and is simulated in one scene only'
        if obj.type == "LIGHT_PROBE" and is_eevee and obj in level:
            yield f'light probe "{obj.name}" has to see the scenery'
        # Lights are shadow catchers by default, to no effect here.
        if obj.type != "LIGHT" and (obj.is_shadow_catcher or (obj.is_holdout and obj in level)):
            yield f'"{obj.name}" is a holdout or a shadow catcher'
    for material in _of_kind(Material, level):
        if any(node.type == "HOLDOUT" for node in shaders.used_nodes(material)):
            yield f"{_named(material, level)} is a holdout"
    # The level's lights shine in the sky scene too.
    lights = {
        data: user
        for data, user in level.items()
        if "LIGHT" in (data.id_type, getattr(data, "type", ""))
    }
    yield from _unsafe(scenery | lights)


def not_disjoint(rig: Rig, scenery: Users, level: Users) -> Iterator[str]:
    """Why the level might not hold the scenery out exactly where it is drawn itself."""
    scene = rig.scene
    if rig.engine != "CYCLES":
        yield "the engine"
    if scene.render.film_transparent or compat.is_animated(scene, "render.film_transparent"):
        yield "transparent film"
    if scene.render.use_border and not scene.render.use_crop_to_border:
        yield "a region, outside which the film is clear"
    if rig.samples or rig.sky_pass or rig.clipping != "FIT" or not rig.level_shadows:
        yield "the skybox's settings"
    if len(layers.layers_with_skybox(rig)) > 1 or any(
        x.indirect_only for x in layers.level_collections(rig)
    ):
        yield "view layers"
    for data in scenery | level:
        if isinstance(data, Material) and shaders.is_fog(data) and not can_absorb_only(data):
            yield "an unknown volume"
        elif isinstance(data, Material) and any(
            n.type == "HOLDOUT" for n in shaders.used_nodes(data)
        ):
            yield "a holdout"
        elif data.id_type == "VOLUME" and not (
            data.render.space == "WORLD" and any(data.materials)
        ):
            yield "a volume without a proxy"
        elif data.id_type == "NODETREE" and any("ActiveCamera" in n.bl_idname for n in data.nodes):
            yield "nodes that read the camera"
        elif data.id_type == "OBJECT" and data.type in ("META", "GPENCIL", "GREASEPENCIL"):
            yield "an object that holdouts miss"
    yield from _unsafe(level)


def in_front_of_sky(rig: Rig, level: Users, in_front: list[Object]) -> Iterator[str]:
    """What only disjoint layers get right."""
    for material in _of_kind(Material, level):
        if shaders.tints_what_is_behind(material):
            yield f"{_named(material, level)} tints what is behind it"
    fogs = set(filter(shaders.is_fog, bpy.data.materials))
    for obj in in_front:
        if rig.is_workbench or shaders.holds_fog(obj, fogs):
            yield f'"{obj.name}" reaches into the level, or between it and the camera'


def _unsafe(users: Users) -> Iterator[str]:
    for data in users:
        yield from (f"{_named(data, users)} {use}" for use in safety.unsafe_uses(data))


def _of_kind(kind: type, users: Users) -> list[Any]:
    return [data for data in users if isinstance(data, kind)]


def _named(data: Any, users: Users) -> str:
    kind, user = data.id_type.lower().replace("nodetree", "node group"), users[data]
    return f'{kind} "{data.name}"' + ("" if user == data else f' of "{user.name}"')
