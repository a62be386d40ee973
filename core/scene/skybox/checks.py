"""What would break the picture and cannot be put right without overruling the user."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .. import compat
from . import cameras, causes, compositing, layers, materials, rig
from .findings import REACH, Findings, clip_planes
from .properties import assign
from .rig import Skybox
from .scenery import masked_parts


class Problem(NamedTuple):
    message: str
    repair: Callable[[], None] | None = None


def find_problems(skybox: Skybox, findings: Findings, cause: str) -> Iterator[Problem]:
    """`cause` is why a layer would look wrong, if it would."""
    if not skybox.enabled:
        return
    yield from _missing(skybox, findings)
    yield from _lost_in_instancing(skybox)
    yield from _misread_materials(skybox, findings)
    if cause and skybox.is_layered:
        message = f"Layer mode cannot give the true picture: {cause}. Use Automatic."
        yield Problem(message, lambda: assign(skybox, mode="AUTO"))
    if skybox.is_layered and _cuts_scenery(skybox, findings):
        message = "The clip planes may cut the scenery. Use Fit."
        yield Problem(message, lambda: assign(skybox, clipping="FIT"))
    if not skybox.is_layered:
        yield from _short_sighted_cameras(skybox)
    if skybox.haze and (obstacle := why_no_haze(skybox.scene)):
        yield Problem(f"There is no haze, because {obstacle}.")


def why_no_haze(scene: Any) -> str:
    if scene.render.engine == "BLENDER_WORKBENCH":
        return "Workbench has no Mist pass"
    if scene.world is None or scene.world.library:
        return "it needs a world that belongs to this file"
    if "Mist" in compositing.passes_in_use(scene):
        return "it needs the Mist pass, which the compositor already uses"
    return causes.why_not_composited(scene)


def _missing(skybox: Skybox, findings: Findings) -> Iterator[Problem]:
    scene, scenery = skybox.scene, skybox.scenery
    if not cameras.is_camera(scene.camera):
        spare = next(filter(cameras.is_camera, scene.objects), None)
        repair = (lambda: assign(scene, camera=spare)) if spare else None
        yield Problem("The scene has no active camera. Add or choose one.", repair)
    if scenery.hide_render or layers.branch_of(skybox.layer(rig.EDIT), scenery).exclude:
        message = f'Collection "{scenery.name}" is switched off for renders.'
        yield Problem(message, lambda: _show(scenery, [skybox.layer(rig.EDIT)]))
    elif not findings.extent:
        yield Problem(f'Collection "{scenery.name}" holds nothing that renders. Add scenery.')
    rendered = layers.rendered_layers(scene)
    if skybox.stage.hide_render or all(layers.branch_of(x, skybox.stage).exclude for x in rendered):
        message = f'Collection "{skybox.stage.name}" is switched off for renders.'
        yield Problem(message, lambda: _show(skybox.stage, rendered))


def _lost_in_instancing(skybox: Skybox) -> Iterator[Problem]:
    objects = [item for item in layers.scenery_objects(skybox) if not item.hide_render]
    if metaballs := [item.name for item in objects if item.type == "META"]:
        yield Problem(f'Metaball "{metaballs[0]}" does not show in a skybox. Convert it to a mesh.')
    if masked := [*(item.name for item in objects if item.is_holdout), *masked_parts(skybox)]:
        yield Problem(
            f'Holdout and Indirect Only do nothing to "{masked[0]}" in a skybox. '
            "Use a Holdout shader, or its objects' Ray Visibility."
        )


def _misread_materials(skybox: Skybox, findings: Findings) -> Iterator[Problem]:
    is_moved = skybox.rotation or not skybox.is_layered
    for material in findings.unadapted:
        if materials.reads_colour(material) or (is_moved and materials.reads_place(material)):
            yield Problem(
                f'Material "{material.name}" reads object colour or world position, which a skybox '
                "changes on objects that are instanced, light-linked or deformed by a parent. "
                "Use an attribute instead."
            )
            return


def _show(collection: Any, view_layers: list[Any]) -> None:
    collection.hide_render = False
    for layer in view_layers:
        layers.branch_of(layer, collection).exclude = False


def _cuts_scenery(skybox: Skybox, findings: Findings) -> bool:
    planes = {camera: clip_planes(skybox, findings, camera) for camera in findings.ranges}
    return skybox.clipping != "FIT" and any(
        planes[camera].near > seen.near or planes[camera].far < seen.far
        for camera, seen in findings.ranges.items()
    )


def _short_sighted_cameras(skybox: Skybox) -> Iterator[Problem]:
    """Those whose Clip End cannot be overridden, at least in the saved file."""
    for camera, twin in cameras.pairs(skybox).items():
        reach = twin.get(REACH, 0) * skybox.magnification
        lens = camera.data
        if lens.clip_end < reach and (lens.library or compat.is_animated(lens, "clip_end")):
            yield Problem(f'Camera "{camera.name}" cuts the scenery. Set Clip End to {reach:.0f}.')
