"""Keeps the sky scene rendering as the level does."""

from typing import Any

from ..drivers import drive, follow
from . import rig
from .properties import assign, copy_settings
from .rig import Skybox

_OWN_RENDER_SETTINGS = {"use_compositing", "use_sequencer", "use_single_layer", "film_transparent"}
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
_SKIPPED = _OWN_RENDER_SETTINGS | {path.partition(".")[2] for path in (*_FOLLOWED, *_SAMPLES)}


def sync_settings(skybox: Skybox) -> None:
    scene, sky, shrink = skybox.scene, skybox.sky, 1 / skybox.magnification
    assign(sky, world=scene.world, frame_start=scene.frame_start, frame_end=scene.frame_end)
    for group in ("render", "eevee", "cycles", "cycles_curves", "display"):
        # Cycles is an add-on, and can be switched off.
        if hasattr(scene, group):
            copy_settings(getattr(scene, group), getattr(sky, group), _SKIPPED, shrink)
    copy_settings(scene.eevee.ray_tracing_options, sky.eevee.ray_tracing_options)
    _copy_workbench_shading(scene.display.shading, sky.display.shading)
    _add_drivers(skybox)
    layer = skybox.layer(rig.RENDER)
    assign(layer, use=True, use_pass_z=skybox.sky_pass)
    assign(layer, use_pass_mist=skybox.haze, use_pass_environment=skybox.haze)
    assign(skybox.layer(rig.EDIT), use=False)


def sync_film(skybox: Skybox) -> None:
    """Haze needs the scenery apart from the world, and adds the world back itself."""
    transparent = skybox.scene.render.film_transparent or skybox.is_hazy
    assign(skybox.sky.render, film_transparent=transparent)


def _copy_workbench_shading(source: Any, target: Any) -> None:
    # Which studio lights can be chosen depends on the kind of light.
    assign(target, light=source.light)
    copy_settings(source, target, {"type", "studio_light", "render_pass", "wireframe_color_type"})
    if source.light != "FLAT":
        assign(target, studio_light=source.studio_light)


def _add_drivers(skybox: Skybox) -> None:
    scene, sky = skybox.scene, skybox.sky
    driven = {curve.data_path for curve in sky.animation_data.drivers} if sky.animation_data else ()
    for path in (*_FOLLOWED, *_SAMPLES):
        if path in driven or not hasattr(scene, path.partition(".")[0]):
            continue
        if path in _SAMPLES:
            variables = {"own": (skybox.origin, '["samples"]'), "level": (scene, path)}
            drive(sky, path, _SAMPLES[path], variables)
        else:
            follow(sky, scene, path)
