"""What would break the picture and cannot be put right without overruling the user."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bpy.types import Collection, ViewLayer

from ..properties import assign
from ..proxies.simulations import has_no_proxy
from ..rig import cameras, layers, parts
from ..rig.parts import Rig
from .planning import Analysis


class Problem(NamedTuple):
    message: str
    repair: Callable[[], None] | None = None


def find_problems(rig: Rig, analysis: Analysis) -> Iterator[Problem]:
    if not rig.enabled:
        return
    yield from _missing(rig, analysis)
    if analysis.plan.is_layered and analysis.cause:
        message = f"Layer mode may not give the true picture: {analysis.cause}. Use Automatic."
        yield Problem(message, lambda: assign(rig, mode="AUTO"))
    if analysis.plan.is_layered and rig.clipping != "FIT" and _cuts_scenery(analysis):
        yield Problem(
            "The clip planes may cut the scenery. Use Fit.", lambda: assign(rig, clipping="FIT")
        )
    if rig.haze and rig.is_workbench:
        yield Problem("There is no haze, because Workbench ignores the nodes of materials.")
    elif rig.haze:
        for obj in filter(has_no_proxy, analysis.plan.scenery.distinct):
            yield Problem(f'"{obj.name}" gets no haze, because it has particles that move.')


def _missing(rig: Rig, analysis: Analysis) -> Iterator[Problem]:
    scene, scenery, edited = rig.scene, rig.scenery, rig.layer(parts.EDIT)
    if not cameras.is_camera(scene.camera):
        spare = next(filter(cameras.is_camera, scene.objects), None)
        repair = (lambda: assign(scene, camera=spare)) if spare else None
        yield Problem("The scene has no active camera. Add or choose one.", repair)
    if scenery.hide_render or layers.find(edited, scenery).exclude:
        yield _switched_off(scenery, [edited])
    elif not analysis.bounds.extent:
        yield Problem(f'Collection "{scenery.name}" holds nothing that renders. Add scenery.')
    if not layers.layers_with_skybox(rig):
        yield _switched_off(rig.stage, parts.rendered_layers(scene))


def _switched_off(collection: Collection, view_layers: list[ViewLayer]) -> Problem:
    def show() -> None:
        collection.hide_render = False
        for layer in view_layers:
            layers.find(layer, collection).exclude = False

    return Problem(f'Collection "{collection.name}" is switched off for renders.', show)


def _cuts_scenery(analysis: Analysis) -> bool:
    planes = analysis.plan.planes
    views = analysis.bounds.views.items()
    return any(planes[c].near > view.near or planes[c].far < view.far for c, view in views)
