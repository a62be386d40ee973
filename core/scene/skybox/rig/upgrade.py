"""Opens skyboxes that were saved in format 1.

The settings, the origin and the scenery's records are unchanged. The other parts are rebuilt like
damaged ones, so all that is left is to give back what that format borrowed.
"""

from typing import Any

import bpy

from ... import schema
from .parts import Rig


def from_version_1(rig: Rig) -> None:
    """Call before the old parts are removed."""
    ours, old = _clip_ends(rig), schema.Version1Record(rig.record.store)
    for owner in (rig.scene, *schema.pointed_at(old.overridden)):
        record = schema.Version1Record(owner)
        for path, value in record.held.items():
            if path == "clip_end" and not any(abs(owner.clip_end / end - 1) < 1e-4 for end in ours):
                continue
            parent, _, name = path.rpartition(".")
            setattr(owner.path_resolve(parent) if parent else owner, name, value)
        record.held = {}
    for layer in rig.scene.view_layers:
        record = schema.Version1Record(layer)
        for name in record.passes.split():
            setattr(layer, name, False)
        record.passes = ""
    old.overridden, old.is_hazy = [], False


def _clip_ends(rig: Rig) -> list[float]:
    """What Clip End may have been extended to. Any other value is an edit of the user's."""
    objects: Any = rig.sky.objects if rig.sky else bpy.data.objects
    reaches = (schema.Version1Record(obj).reach for obj in objects)
    return [2 * reach * rig.magnification for reach in reaches if reach]
