"""What every Skysmith operator shares."""

from typing import Literal

import bpy

from ..core.errors import SkysmithError

Status = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]


class SkysmithOperator(bpy.types.Operator):
    """Runs `run`, and turns a user's fault into one report and no undo step."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: bpy.types.Context) -> str | None:
        """Do the work, and return what to tell the user."""
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> Status:
        try:
            message = self.run(context)
        except SkysmithError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if message:
            self.report({"INFO"}, message)
        return {"FINISHED"}
