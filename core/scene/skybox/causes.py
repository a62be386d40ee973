"""Finds what a sky layer under the level would get wrong."""

from collections.abc import Iterator
from typing import Any

from .. import compat
from . import compositing, layers, materials, shaders
from .findings import Findings
from .rig import Skybox


def why_not_layered(skybox: Skybox, findings: Findings, level: list[Any]) -> str:
    """The first cause, or nothing."""
    causes = (
        *_in_settings(skybox.scene),
        *_in_view_layers(skybox),
        *_in_level(skybox.scene, findings, level),
    )
    return why_impossible(skybox.scene) or next(iter(causes), "")


def why_wasteful(skybox: Skybox, findings: Findings) -> str:
    """Why a layer would take much longer for the same picture, or nothing.

    Cycles would trace all the ground that the level hides, and gains no depth precision by it.
    """
    wants_layer = skybox.samples or skybox.sky_pass or skybox.clipping != "FIT"
    wants_layer = wants_layer or any(map(materials.reads_place, findings.unadapted))
    if findings.underneath and skybox.scene.render.engine == "CYCLES" and not wants_layer:
        return "ground runs under the level, which Cycles renders faster that way"
    return ""


def why_impossible(scene: Any) -> str:
    """Why Blender would not render or composite a sky layer at all, or nothing."""
    return (
        "Render Single Layer is on" if scene.render.use_single_layer else why_not_composited(scene)
    )


def why_not_composited(scene: Any) -> str:
    if not (scene.render.use_compositing and compat.uses_compositor_tree(scene)):
        return "compositing is off"
    if compat.compositor_tree(scene).library:
        return "the compositor's nodes are linked from another file"
    if not compositing.level_nodes(scene):
        return "the compositor has no Render Layers node for this scene"
    if not compositing.has_output(scene):
        return "the compositor has no output node"
    return ""


def _in_settings(scene: Any) -> Iterator[str]:
    render = scene.render
    if render.engine not in ("CYCLES", compat.EEVEE, "BLENDER_WORKBENCH"):
        yield "the render engine is not one of Blender's own"
    if render.use_multiview:
        yield "stereoscopy is on"
    if render.use_freestyle:
        yield "Freestyle is on"
    if compat.writes_multilayer(scene):
        yield "a multilayer EXR stores the layers from before compositing"
    for name in compositing.passes_in_use(scene):
        yield f"the compositor uses the {name} pass"
    if render.engine == compat.EEVEE and scene.eevee.use_raytracing:
        yield "EEVEE's ray tracing reflects and refracts only what is in the same render"
    if (
        render.engine == "CYCLES"
        and render.film_transparent
        and scene.cycles.film_transparent_glass
    ):
        yield "Transparent Glass is on"
    if scene.rigidbody_world and scene.rigidbody_world.enabled:
        yield "rigid bodies are simulated in one scene only"
    if shaders.has_volume(scene.world):
        yield "the world has a volume"


def _in_view_layers(skybox: Skybox) -> Iterator[str]:
    rendered = layers.rendered_layers(skybox.scene)
    for layer in rendered:
        shown = list(layers.rendered_branches(layer.layer_collection))
        stage = next((branch for branch in shown if branch.collection == skybox.stage), None)
        if stage is None or stage.indirect_only:
            yield f'view layer "{layer.name}" leaves the skybox out'
        if any(branch.holdout for branch in shown):
            yield f'view layer "{layer.name}" has a holdout collection'
        if (
            layer.material_override
            or layer.world_override
            or not (layer.use_sky and layer.use_solid and layer.use_strand and layer.use_volumes)
        ):
            yield f'view layer "{layer.name}" has an override or a filter'
    if len(rendered) > 1 and len({_lamps_in(layer) for layer in rendered}) > 1:
        yield "the view layers are lit by different lamps"


def _lamps_in(layer: Any) -> frozenset[Any]:
    shown = layers.rendered_objects([layer.layer_collection])
    return frozenset(item for item in shown if item.type == "LIGHT")


def _in_level(scene: Any, findings: Findings, level: list[Any]) -> Iterator[str]:
    if findings.in_front:
        yield "scenery reaches into the level, or between it and the camera"
    for item in (item for item in level if not item.hide_render):
        # Lamps are shadow catchers by default, to no effect here.
        if item.type != "LIGHT" and (item.is_holdout or item.is_shadow_catcher):
            yield f'"{item.name}" is a holdout or a shadow catcher'
        elif item.type == "VOLUME":
            yield f'"{item.name}" is a volume'
        elif item.type == "LIGHT_PROBE" and scene.render.engine == compat.EEVEE:
            yield f'light probe "{item.name}" has to see the scenery'
    for material in sorted(findings.level_materials, key=lambda material: material.name):
        if shaders.has_volume(material):
            yield f'material "{material.name}" has a volume'
        elif shaders.tints_what_is_behind(material):
            yield f'material "{material.name}" tints what is behind it'
        elif shaders.holds_out(material):
            yield f'material "{material.name}" is a holdout'
