"""Keeps each scene's copy of the other filled, and visible to the right rays."""

from typing import Any

from .. import compat
from . import build, layers, rig
from .materials import Adapter
from .properties import assign
from .rig import Skybox
from .twins import Resizer, set_members, source_of

_BOUNCES = ("visible_glossy", "visible_transmission", "visible_diffuse", "visible_volume_scatter")


def sync_copies(skybox: Skybox, level: list[Any], thorough: bool) -> None:
    scenery = layers.scenery_objects(skybox)
    miniature, enlarged, shrunk = map(
        skybox.part, (rig.MINIATURE, rig.SCENERY_COPY, rig.LEVEL_COPY)
    )
    Resizer(Adapter(anchor=miniature), None, thorough).fill(rig.members_of(miniature), scenery)
    adapter = Adapter(rig.ENLARGE, skybox.variables, enlarged, is_close=not skybox.is_layered)
    enlarger = Resizer(adapter, shrunk, thorough)
    shrinker = Resizer(Adapter(rig.SHRINK, skybox.variables), enlarged, thorough)
    for resizer, objects, solids, lamps in (
        (enlarger, scenery, rig.SCENERY_COPY, rig.SCENERY_LAMPS),
        (shrinker, level, rig.LEVEL_COPY, rig.LEVEL_LAMPS),
    ):
        resizer.fill(rig.members_of(skybox.part(solids)), objects, lamps=False)
        resizer.fill(rig.members_of(skybox.part(lamps)), objects, lamps=True)
    _show_scenery(skybox)
    _show_level(skybox)


def free_scenery(skybox: Skybox) -> None:
    """Put the objects back for their stand-ins: Blender applies nothing to a shared mesh."""
    for role in (rig.MINIATURE, rig.SCENERY_COPY):
        twin = rig.members_of(skybox.part(role))
        members = [source_of(item) if rig.is_ours(item) else item for item in twin.objects]
        set_members(twin, filter(None, members))


def _show_scenery(skybox: Skybox) -> None:
    copy, is_previewed = skybox.part(rig.SCENERY_COPY), skybox.enabled and skybox.preview
    assign(copy, visible_shadow=skybox.shadows, **dict.fromkeys(_BOUNCES, skybox.reflections))
    for item in (copy, skybox.part(rig.SCENERY_LAMPS)):
        assign(item, hide_render=not skybox.enabled, hide_viewport=not is_previewed)


def _show_level(skybox: Skybox) -> None:
    copy, engine = skybox.part(rig.LEVEL_COPY), skybox.scene.render.engine
    # Workbench has no way to hide an object from the camera only.
    assign(copy, hide_render=engine == "BLENDER_WORKBENCH" or not skybox.level_shadows)
    assign(build.ghost_modifier(copy), show_render=engine == compat.EEVEE)
