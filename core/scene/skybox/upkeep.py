"""Takes rigs apart, and rebuilds those that were duplicated or damaged."""

import json

import bpy

from .. import tags
from . import build, compositing, editing, layers, overrides, rig, scenery
from .properties import store
from .rig import Skybox


def ensure_own_rig(skybox: Skybox) -> bool:
    """Give the scene a whole rig of its own. False if it turns out to have no skybox."""
    is_duplicate = _is_duplicate(skybox)
    # New Scene > Copy Settings brings the record along, but none of the collections.
    if skybox.scenery is None or (is_duplicate and not _has_stage(skybox)):
        dismantle(skybox)
        return False
    if is_duplicate or not build.is_intact(skybox):
        _rebuild(skybox)
    return True


def remember_settings(skybox: Skybox) -> None:
    """Keep a spare set, in case the origin is deleted."""
    spare = skybox.settings() | {"location": skybox.origin.location[:]}
    store(skybox.record, "spare_settings", json.dumps(spare))


def dismantle(skybox: Skybox) -> None:
    scene = skybox.scene
    if skybox.scenery and build.is_intact(skybox) and not _is_duplicate(skybox):
        scenery.adopt_strays(skybox)
    _remove_parts(skybox)
    scenery.return_to_level(skybox)
    del scene[rig.RECORD]


def discard_orphans() -> None:
    """Delete the sky scenes whose level was deleted, and the materials whose slot was."""
    _discard_unused_materials()
    in_use = {skybox.sky for skybox in rig.editable_skyboxes()}
    skies = (sky for sky in bpy.data.scenes if tags.role_of(sky) == rig.SKY and not sky.library)
    for sky in [sky for sky in skies if sky not in in_use and not sky.get(rig.LEVEL)]:
        if len(bpy.data.scenes) > 1 and not editing.windows_showing(sky):
            rig.discard(sky)


def _discard_unused_materials() -> None:
    """Blender goes on counting the users that a cleared slot had."""
    if ours := set(filter(rig.is_ours, bpy.data.materials)):
        used = {slot.material for item in bpy.data.objects for slot in item.material_slots}
        rig.discard(*ours - used)


def _is_duplicate(skybox: Skybox) -> bool:
    return skybox.sky is not None and skybox.sky.get(rig.LEVEL) not in (skybox.scene, None)


def _has_stage(skybox: Skybox) -> bool:
    return layers.branch_of(skybox.scene.view_layers[0], skybox.stage) is not None


def _rebuild(skybox: Skybox) -> None:
    if skybox.origin:
        remember_settings(skybox)
    settings = json.loads(skybox.record["spare_settings"])
    shown = scenery.layer_flags(skybox)
    _remove_parts(skybox)
    build.build(skybox, settings, settings["location"])
    scenery.set_layer_flags(skybox, shown)
    compositing.start(skybox)


def _remove_parts(skybox: Skybox) -> None:
    """Remove the scene's own parts, and let go of those that it shares with its original."""
    scene, sky, stage = skybox.scene, skybox.sky, skybox.stage
    overrides.release(skybox)
    if stage:
        scenery.empty_stage(skybox)
    if sky and sky.get(rig.LEVEL) != scene:
        compositing.claim(scene, sky.get(rig.LEVEL))
    compositing.stop(skybox)
    if _is_duplicate(skybox):
        _leave_original(skybox, Skybox(sky[rig.LEVEL]))
    else:
        # Duplicates that still share these parts get their own first.
        for other in rig.editable_skyboxes():
            if other.scene != scene and other.sky == sky and _is_duplicate(other):
                ensure_own_rig(other)
        for window in editing.windows_showing(sky):
            window.scene = scene
        rig.discard(sky, stage, skybox.origin)
    for name in ("sky", "stage", "origin", "is_measured"):
        skybox.record.pop(name, None)
    # What was in a part that the user deleted.
    rig.discard(*(data for data in (*bpy.data.collections, *bpy.data.objects) if not data.users))
    _discard_unused_materials()


def _leave_original(skybox: Skybox, original: Skybox) -> None:
    stage = skybox.stage
    if stage is None:
        return
    if stage != original.stage:
        # A full copy has its own stage and objects, but their contents are the original's.
        meshes = (item.data for item in stage.objects if item.data and item.data.users == 1)
        bpy.data.batch_remove([stage, *stage.objects, *meshes])
    elif stage in skybox.scene.collection.children[:]:
        skybox.scene.collection.children.unlink(stage)
