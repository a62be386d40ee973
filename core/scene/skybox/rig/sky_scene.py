"""Keeps the sky scene rendering as the level does."""

from typing import Any

from ... import compat
from ...drivers import drive, follow
from ..properties import assign, copy_settings
from . import layers, parts
from .parts import Rig

# Cycles is an add-on, and its groups are gone when it is switched off.
_GROUPS = ("render", "eevee", "cycles", "cycles_curves", "display")
_OWN = {"use_compositing", "use_sequencer", "use_single_layer"}
# Driven rather than copied, because a farm without the add-on may change them.
_FOLLOWED = (
    "render.motion_blur_shutter",
    "cycles.seed",
    "cycles.film_exposure",
    "cycles.adaptive_threshold",
)
# In the level's value and the skybox's own count. A second full frame has to be paid for, and
# open sky and distant scenery converge early.
_SAMPLES = {
    "cycles.samples": "own if own else level",
    "cycles.adaptive_min_samples": "level if level else 16",
    "eevee.taa_render_samples": "own if own else max(level / 4, min(level, 16))",
}


def copy_render_settings(rig: Rig) -> None:
    """Only numbers and switches, which undo need not know of."""
    scene, sky = rig.scene, rig.sky
    assign(sky, frame_start=scene.frame_start, frame_end=scene.frame_end)
    for group in (group for group in _GROUPS if hasattr(scene, group)):
        copy_settings(getattr(scene, group), getattr(sky, group), _OWN, 1 / rig.magnification)
    assign(sky.display_settings, display_device=scene.display_settings.display_device)
    # Which looks there are depends on the view transform.
    looks = ("view_transform", "look", "exposure", "gamma")
    assign(sky.view_settings, **{name: getattr(scene.view_settings, name) for name in looks})
    copy_settings(scene.eevee.ray_tracing_options, sky.eevee.ray_tracing_options)
    _copy_workbench_shading(scene.display.shading, sky.display.shading)
    layer = rig.layer(parts.RENDER)
    shown = next(iter(layers.layers_with_skybox(rig)), scene.view_layers[0])
    assign(layer, use=True, use_pass_z=rig.sky_pass, samples=0 if rig.samples else shown.samples)
    if hasattr(layer, "cycles"):
        names = ("use_denoising", "denoising_store_passes")
        assign(layer.cycles, **{name: getattr(shown.cycles, name) for name in names})
    assign(rig.layer(parts.EDIT), use=False)
    layer.update_render_passes()


def _copy_workbench_shading(source: Any, target: Any) -> None:
    # Which studio lights can be chosen depends on the kind of light.
    assign(target, light=source.light)
    copy_settings(source, target, {"type", "studio_light", "render_pass", "wireframe_color_type"})
    if source.light != "FLAT":
        assign(target, studio_light=source.studio_light)


def animate_render_settings(rig: Rig) -> None:
    """For a render. The sky scene's graph does not evaluate the level's keys, so it shares them."""
    scene, level = rig.scene, rig.scene.animation_data
    sky: Any = rig.sky.animation_data_create()
    if level:
        sky.action = level.action
        if getattr(level, "action_slot", None):
            sky.action_slot = level.action_slot
        for curve in level.drivers:
            if curve.data_path.partition(".")[0] in _GROUPS:
                sky.drivers.from_existing(src_driver=curve)
    for path in (path for path in (*_FOLLOWED, *_SAMPLES) if hasattr(scene, path.split(".")[0])):
        is_keyed = compat.is_animated(scene, path)
        if path in _SAMPLES and (rig.samples or not is_keyed):
            variables = {"own": (rig.origin, '["samples"]'), "level": (scene, path)}
            drive(rig.sky, path, _SAMPLES[path], variables)
        elif not is_keyed:
            follow(rig.sky, scene, path)
