"""The sky's sun as a light, and back."""

import bpy

from ..core.scene.world import sky_world
from .sky import SkyOperator


class SKYSMITH_OT_extract_sun(SkyOperator):
    """Light the scene by a Sun light that follows the sky's sun, which stays visible"""

    bl_idname = "skysmith.extract_sun"
    bl_label = "Extract Sun"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        # A linked world cannot be changed, but the light that it has can join the scene.
        sky = sky_world.of(context.scene)
        return bool(sky and sky.sun_light) or super().poll(context)

    def run(self, context: bpy.types.Context) -> str:
        from ..core.scene.world.api import extract_sun

        sun = extract_sun(context.scene)
        return f"The sun is now the light {sun.name}"


class SKYSMITH_OT_restore_sun(SkyOperator):
    """Remove the sky's Sun light, and let the image's own sun light the scene again"""

    bl_idname = "skysmith.restore_sun"
    bl_label = "Put Sun Back"

    def run(self, context: bpy.types.Context) -> None:
        from ..core.scene.world.api import restore_sun

        restore_sun(context.scene)


register, unregister = bpy.utils.register_classes_factory(
    (SKYSMITH_OT_extract_sun, SKYSMITH_OT_restore_sun)
)
