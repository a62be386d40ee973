"""The public functions that change a sky without reading files."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object, Scene, World
from mathutils import Vector

from ...errors import SkysmithError
from .. import rendering, schema
from ..skybox import level_scene, sync_skybox
from . import adopting, fingerprint, ground, images, refitting, sky_world, sun_light, upgrading

SOLIDS = ("MESH", "CURVES", "POINTCLOUD", "VOLUME")


def extract_sun(scene: Scene | None = None) -> Object:
    """Light the scene by a Sun light in place of the sky's sun, which stays visible.

    A sun that is only painted has no light to give up, so its Sun light adds to the sky's.
    """
    scene = level_scene(scene)
    if (linked := sky_world.of(scene)) and linked.world.library and sun_light.own_light(linked):
        return sun_light.take_over(scene, linked)
    sky = sky_world.editable(scene)
    refitting.refit(scene, sky)
    if not sky.has_sun:
        raise SkysmithError(
            "This sky has no sun: no one small source stands out from the rest, and an 8-bit "
            "image would have to show a round, white spot. Add a Sun light by hand."
        )
    with fingerprint.carried_over(sky):
        sun = sun_light.take_over(scene, sky)
    if sky.has_painted_sun:
        ground.follow(sky)
    _finish(scene)
    return sun


def restore_sun(scene: Scene | None = None) -> None:
    """Take `extract_sun` back."""
    scene = level_scene(scene)
    sky = upgrading.upgraded(sky_world.editable(scene))
    with fingerprint.carried_over(sky):
        sun_light.put_back(sky)
    if sky.has_painted_sun:
        ground.follow(sky)
    sync_skybox(scene)


def adopt_world(scene: Scene | None = None) -> World:
    """Give the controls to the scene's world, or fit them again after its nodes were changed."""
    scene = level_scene(scene)
    sky_world.check_version(scene)
    sky = sky_world.editable(scene) if sky_world.of(scene) else adopting.adopt(scene.world)
    refitting.refit(scene, sky)
    _finish(scene)
    return sky.world


def add_ground(
    under: Sequence[Object] = (),
    location: Sequence[float] = (0, 0, 0),
    scene: Scene | None = None,
) -> Object:
    """Lay a floor that shows the sky and takes shadows: under these objects, or at `location`."""
    scene = level_scene(scene)
    sky = upgrading.upgraded(sky_world.editable(scene))
    if len(location) != 3 or not np.isfinite(location).all():
        raise SkysmithError("The ground's location must be three numbers.")
    images.layout_of(sky)  # It raises if the image is missing.
    upgrading.complete(sky)
    foot = _foot_of(scene, [obj for obj in under if not schema.role_of(obj)])
    with fingerprint.carried_over(sky):
        floor = ground.add(scene, sky, Vector(location) if foot is None else foot)
    _finish(scene)
    return floor


def remove_ground(scene: Scene | None = None) -> None:
    """Take `add_ground` back."""
    scene = level_scene(scene)
    sky = sky_world.editable(scene)
    with fingerprint.carried_over(sky):
        ground.remove(scene, sky)
    sync_skybox(scene)


def _foot_of(scene: Scene, objects: Sequence[Object]) -> Vector | None:
    """Under the middle of these objects and their children, level with their lowest point."""
    chosen = {part for obj in objects for part in (obj, *obj.children_recursive)}
    graph, boxes = rendering.evaluate(scene), []
    for instance in graph.object_instances:
        shown, owner = instance.object, instance.parent if instance.is_instance else instance.object
        if owner.original in chosen and shown.type in SOLIDS:
            points = np.array(shown.bound_box)
            if shown.type == "MESH" and (vertices := shown.data.vertices):
                points = np.empty((len(vertices), 3), np.float32)
                vertices.foreach_get("co", points.ravel())
            matrix = np.array(instance.matrix_world)
            points = points @ matrix[:3, :3].T + matrix[:3, 3]
            boxes += [points.min(axis=0), points.max(axis=0)]
    if not boxes:
        return None
    low, high = np.min(boxes, axis=0), np.max(boxes, axis=0)
    return Vector((*(low + high)[:2] / 2, low[2]))


def _finish(scene: Scene) -> None:
    """Scripts read what drivers set."""
    rendering.evaluate(scene)
    sync_skybox(scene)
