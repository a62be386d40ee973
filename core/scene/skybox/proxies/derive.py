"""Derives a skybox's proxies, and takes them all away again."""

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ... import compat, schema
from ..cast import Cast
from ..rig import compositor, layers, parts, scenery, sky_scene
from ..rig.parts import ENLARGE, PROXY, SHRINK, Rig
from . import cameras, instances, loans
from .haze import Haze
from .placement import Placement

_BOUNCES = ("visible_glossy", "visible_transmission", "visible_diffuse", "visible_volume_scatter")


@dataclass
class Plan:
    """How a skybox is to be rendered."""

    scenery: Cast
    level: Cast
    is_layered: bool = False
    # Each layer holds the other out, so that no pixel is traced twice and the two add up.
    is_disjoint: bool = False
    # No part of the level is ever as far off as Clip End.
    sees_whole_level: bool = False
    planes: dict[Any, cameras.Planes] = field(default_factory=dict)
    # The Clip End that each camera needs to see the scenery at full size.
    reaches: dict[Any, float] = field(default_factory=dict)


def derive(rig: Rig, plan: Plan, shows_sky: bool = False) -> None:
    """`shows_sky` is for a render of the sky scene itself, which then shows the level too."""
    proxies = rig.record.proxies = parts.new_collection("Skybox Proxies", PROXY, rig.stage)
    proxies.hide_viewport = True
    _hide_from_level(rig)
    compositor.set_mode(rig, plan.is_layered, plan.is_disjoint)
    if not rig.enabled:
        return
    haze = Haze(rig) if rig.haze and not rig.is_workbench else None
    if plan.is_layered or rig.sky_pass or shows_sky:
        _fill_sky(rig, plan, haze, sees_level=plan.is_disjoint or shows_sky)
    if not plan.is_layered:
        _enlarge(rig, plan, haze, proxies)
        for camera, reach in plan.reaches.items():
            cameras.extend_clip_end(camera, reach, proxies)
    elif rig.is_workbench:
        # Workbench has no holdouts.
        loans.borrow(rig.scene, "render.film_transparent", True)
    else:
        _hold_out(rig.scene, proxies)
        cameras.add_cards(rig, proxies, plan.sees_whole_level)
        _enlarge(rig, plan, haze, proxies)


def release() -> None:
    """Put the whole file back at rest. This only removes, so it is safe outside an undo step."""
    loans.give_back_all()
    for rig in parts.editable_rigs():
        if proxies := rig.record.proxies:
            scenery.rescue(proxies, rig.scene.collection)
            rig.record.proxies = None
            if rig.instance:
                rig.instance.hide_render = False
            if rig.sky and parts.level_of(rig.sky) == rig.scene:
                rig.sky.timeline_markers.clear()
                rig.sky.animation_data_clear()
                rig.sky.pop(schema.SKY_UNIT, None)
    if made := [data for data in parts.our_data() if _is_proxy(data)]:
        for proxy in made:
            if camera := schema.ProxyRecord(proxy).replaces:
                cameras.replace_camera(proxy, camera)
        bpy.data.batch_remove(made)
        compat.refresh_view_layers()


def _is_proxy(data: Any) -> bool:
    stamp = schema.Stamp(data)
    return stamp.role == PROXY and stamp.version <= schema.FORMAT_VERSION


def _hide_from_level(rig: Rig) -> None:
    """The preview, and the miniature itself in any view layer that shows it."""
    rig.instance.hide_render = True
    family = layers.family(rig.scenery)
    for index, layer in enumerate(rig.scene.view_layers):
        for path, shown in layers.walk(
            layer.layer_collection, f"view_layers[{index}].layer_collection"
        ):
            if shown.collection in family:
                loans.borrow(rig.scene, f"{path}.exclude", True)


def _hold_out(scene: Scene, collection: Collection) -> None:
    """EEVEE takes a holdout for instances only from their collection."""
    for layer in scene.view_layers:
        layers.find(layer, collection).holdout = True


def _anchor(rig: Rig, name: str, collection: Collection, **placing: str) -> Object:
    anchor = parts.new_object(name, PROXY, collection)
    rig.place(anchor, **placing)
    return anchor


def _enlarge(rig: Rig, plan: Plan, haze: Haze | None, collection: Collection) -> None:
    """The scenery in the level: itself, or for shadows, reflections and what it hides."""
    is_seen = rig.reflections or not plan.is_layered
    placement = Placement(
        _anchor(rig, "Skybox Scenery", collection, size=ENLARGE, turn="turn", shift=f"-{ENLARGE}"),
        is_resized=True,
        is_holdout=plan.is_layered,
        fog_absorbs=plan.is_disjoint,
        haze=haze if is_seen else None,
        is_eevee=rig.is_eevee,
    )
    members = instances.instance(placement, plan.scenery)
    bounces = {} if rig.is_eevee else dict.fromkeys(_BOUNCES, rig.reflections)
    instances.show(placement.anchor, members, rig.is_eevee, visible_shadow=rig.shadows, **bounces)


def _fill_sky(rig: Rig, plan: Plan, haze: Haze | None, sees_level: bool) -> None:
    sky = parts.new_collection("Skybox Miniature", PROXY, rig.collection(parts.RENDER))
    shrunk = parts.new_collection("Skybox Level", PROXY, rig.collection(parts.RENDER))
    sky_scene.animate_render_settings(rig)
    loans.borrow(rig.sky, "world", rig.scene.world)
    index = rig.sky.view_layers.find(rig.layer(parts.RENDER).name)
    loans.borrow(rig.sky, f"view_layers[{index}].use_sky", True)
    _show_miniature(rig, plan, haze, sky)
    space = _anchor(rig, "Skybox Level", shrunk, size=SHRINK, shift="1")
    cameras.add_sky_cameras(rig, plan.planes, space, sky, sees_level)
    if rig.is_workbench:
        return
    placement = Placement(
        space, True, is_holdout=True, fog_absorbs=plan.is_disjoint, is_eevee=rig.is_eevee
    )
    if not rig.level_shadows:
        level = parts.link_all(parts.new_collection("Skybox Level", PROXY), plan.level.distinct)
        lights = instances.sifted(level, lights=True).objects[:]
        instances.show(space, instances.instance(placement, Cast(lights)))
        return
    members = instances.instance(placement, plan.level)
    instances.show(space, members, rig.is_eevee, visible_camera=sees_level)
    if plan.is_disjoint:
        _hold_out(rig.sky, shrunk)


def _show_miniature(rig: Rig, plan: Plan, haze: Haze | None, collection: Collection) -> None:
    if not (haze or rig.rotation or compat.is_animated(rig.origin, '["rotation"]')):
        parts.link_all(collection, plan.scenery.objects)
        return
    # The scenery is turned rather than the sky camera, which would turn the world too.
    anchor = _anchor(rig, "Skybox Miniature", collection, turn="turn")
    placement = Placement(anchor, is_resized=False, haze=haze, is_eevee=rig.is_eevee)
    instances.show(anchor, instances.instance(placement, plan.scenery))
