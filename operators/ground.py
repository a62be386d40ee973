"""The ground that takes shadows."""

import bpy

from ..core.scene.skybox import get_skybox
from .sky import SkyOperator

WITH_SKYBOX = "The 3D skybox renders at full size with a ground, which hides scenery below it."


class SKYSMITH_OT_add_ground(SkyOperator):
    """Lay a floor under the selected objects that shows the sky and takes their shadows"""

    bl_idname = "skysmith.add_ground"
    bl_label = "Add Ground"

    def run(self, context: bpy.types.Context) -> str:
        from ..core.scene.world.api import add_ground

        had_raytracing = context.scene.eevee.use_raytracing
        add_ground(context.selected_objects or (), scene=context.scene)
        notes = ["Laid the ground."]
        notes += ["EEVEE's ray tracing is now on."] * (not had_raytracing)
        notes += [WITH_SKYBOX] * bool(get_skybox(context.scene))
        return " ".join(notes)


class SKYSMITH_OT_remove_ground(SkyOperator):
    """Remove the sky's ground"""

    bl_idname = "skysmith.remove_ground"
    bl_label = "Remove Ground"

    def run(self, context: bpy.types.Context) -> None:
        from ..core.scene.world.api import remove_ground

        remove_ground(context.scene)


register, unregister = bpy.utils.register_classes_factory(
    (SKYSMITH_OT_add_ground, SKYSMITH_OT_remove_ground)
)
