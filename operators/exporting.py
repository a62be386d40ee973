"""File > Export > Environment, converting files, and baking."""

import os
from functools import partial
from operator import eq
from pathlib import Path
from typing import TYPE_CHECKING, cast

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from ..core.errors import SkysmithError
from ..core.scene.skybox import level_scene
from ..core.scene.world import sky_world
from ..core.worker import temporary_folder
from .base import Status
from .drawing import draw, draw_files, draw_text
from .export_options import FILE_TYPES, RENDERED, Bakes, WritesMaps
from .import_options import ChoosesFiles
from .long import LongOperator, Steps
from .properties import chosen, texture_menu

LEAST_RESOLUTION = 256


class SKYSMITH_OT_export_environment(ExportHelper, WritesMaps, Bakes, LongOperator):
    """Write the sky, or a render of the world or the scene, as any map for any engine"""

    bl_idname = "skysmith.export_environment"
    bl_label = "Export Environment"
    bl_options = {"PRESET"}

    if TYPE_CHECKING:  # The stubs lack ExportHelper's properties.
        filepath: str
        check_existing: bool

    source: EnumProperty(
        name="Source",
        description="What to export",
        items=[
            (
                "IMAGE",
                "Sky Image",
                "What the world shows: its files while it is as imported, or else a render",
            ),
            *RENDERED,
        ],
    )

    @property
    def filename_ext(self) -> str:
        return self.extension()

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        name = bpy.path.clean_name(context.scene.world.name) if context.scene.world else "sky"
        self.filepath = str(Path(self.filepath or name).with_name(name + self.extension()))
        self._extension = self.extension()
        return cast(Status, super().invoke(context, event))

    def check(self, context: bpy.types.Context) -> bool:
        """Keep the name's extension and the File Type menu in step, whichever was changed."""
        typed = Path(self.filepath).suffix[1:].upper()
        is_from_menu = getattr(self, "_extension", self.extension()) != self.extension()
        if not is_from_menu and typed in FILE_TYPES and typed != self.extension()[1:].upper():
            self.file_type = typed
        self._extension = self.extension()
        # A typed extension stands, even one that the menu lacks.
        return (is_from_menu or not typed) and super().check(context)

    def draw(self, context: bpy.types.Context) -> None:
        draw(self.layout, self, "source")
        if self.source != "IMAGE":
            self.draw_baking(self.layout, self.source)
        self.layout.separator()
        self.draw_writing(self.layout)
        try:
            draw_files(self.layout, self._files())
        except SkysmithError as error:
            draw_text(self.layout, str(error), context.region.width, "ERROR")

    def _files(self) -> list[Path]:
        import numpy as np

        from ..core.export.saving import files
        from ..core.sphere_map import SphereMap

        # Only how many bits the sky has can change the names.
        sky = SphereMap("cube", np.zeros((6, 1, 1, 3), "u1" if self._is_8_bit() else "f4"))
        return files(sky, self._path(), **self.save_keywords())

    def _path(self) -> Path:
        path = Path(bpy.path.abspath(self.filepath))
        if not path.name or self.filepath.endswith(("/", os.sep)):
            raise SkysmithError("No file was named. Type a name to export to.")
        return path if path.suffix else path.with_suffix(self.extension())

    def _is_8_bit(self) -> bool:
        sky = sky_world.of()
        return bool(self.source == "IMAGE" and sky and sky.image and not sky.image.is_float)

    def _is_finished(self) -> bool:
        """Such a picture has been tone mapped already, though Blender may hold it as floats."""
        sky = sky_world.of()
        record = sky.record if sky and self.source == "IMAGE" else None
        return bool(record and record.get("is_finished")) or self._is_8_bit()

    def source_type(self) -> str:
        return ".png" if chosen(self.convention) and self._is_8_bit() else ".exr"

    def steps(self) -> Steps:
        from ..core.scene.world import exporting

        path, keywords = self._path(), self.save_keywords()
        self._files()  # What cannot be written is refused before a long render.
        keywords["tonemap"] = self.tone_mapping(is_like_render=not self._is_finished())
        if hasattr(self, "_extension") and self.check_existing and not self.overwrite:
            # The file browser has warned of this one name, and the user went on.
            keywords["overwrite"] = partial(eq, Path(bpy.path.abspath(self.filepath)))
        sky = sky_world.of()
        if self.source == "IMAGE" and sky and exporting.shows_its_files(sky):
            written = yield exporting.from_files(sky, path, **keywords)
        else:
            if self.source == "IMAGE":
                self._match_detail(level_scene().world)
                keywords = exporting.like_its_files(sky, path, keywords)
            environment = yield from self.baked("WORLD" if self.source == "IMAGE" else self.source)
            written = yield partial(environment.save, path, **keywords)
        self.warn(written[0].name, written.warnings)
        return f"Wrote {written[0].name}" + f" and {len(written) - 1} more" * (len(written) > 1)

    def _match_detail(self, world: bpy.types.World | None) -> None:
        """Render an image as finely as it is, unless a script's resolution sets the file's size."""
        from ..core.scene.baking import detail

        is_given = self.properties.is_property_set("resolution", ghost=False)
        if (own := detail(world)) and (self.size or not is_given):
            least = min(self.size or LEAST_RESOLUTION, LEAST_RESOLUTION)
            self.resolution = max(own, self.resolution if is_given else least)


class SKYSMITH_OT_convert_environments(ChoosesFiles, WritesMaps, LongOperator):  # type: ignore[misc]
    """Convert sky files, or a whole folder of them, without importing them"""

    bl_idname = "skysmith.convert_environments"
    bl_label = "Convert Environments"
    bl_options = {"PRESET"}

    output: StringProperty(
        name="Save In",
        description="The folder to write to. A plain name is a folder beside the chosen files",
        default="converted",
    )

    def draw(self, context: bpy.types.Context) -> None:
        advice = "Select some skies, or none to convert the whole folder."
        draw_text(self.layout, advice, context.region.width, "INFO")
        draw(self.layout, self, "output")
        self.draw_writing(self.layout)

    def steps(self) -> Steps:
        from ..core.export import batch

        paths = [Path(path) for path in self.paths()]
        if not paths:
            raise SkysmithError("No file was chosen. Choose some skies, or their folder.")
        folder = Path(
            paths[0] if paths[0].is_dir() else paths[0].parent, bpy.path.abspath(self.output)
        )
        keywords = self.save_keywords() | {"tonemap": self.tone_mapping(is_like_render=False)}
        # An engine may take each sky's own file type.
        is_open = (
            keywords["convention"] and self.file_type == "AUTO" and self.content != "HARMONICS"
        )
        name = "{name}" + ("" if is_open else self.extension())
        outcomes = yield partial(batch.convert, paths, folder / name, **keywords)
        failures = [str(outcome.error) for outcome in outcomes if outcome.error]
        summary = (
            f"Converted {len(outcomes) - len(failures)} of {len(outcomes)} skies into {folder}"
        )
        for outcome in outcomes:
            self.warn(outcome.source.name, outcome.warnings)
        if unsure := sum(bool(one.detection and not one.detection.is_sure) for one in outcomes):
            summary += f"; the layout of {unsure} is unsure (see the Info editor)"
        if failures:
            raise SkysmithError("\n".join([summary, *failures]))
        return summary


class SKYSMITH_OT_bake_world(Bakes, LongOperator):
    """Render the world, the skybox or the whole scene into a new world texture"""

    bl_idname = "skysmith.bake_world"
    bl_label = "Bake to World"
    bl_options = {"UNDO"}

    source: EnumProperty(name="Source", description="What to render", items=RENDERED)
    texture: texture_menu(has_auto=False)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Status:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Bake")

    def draw(self, _context: bpy.types.Context) -> None:
        draw(self.layout, self, "source", "texture")
        self.draw_baking(self.layout, self.source)

    def steps(self) -> Steps:
        from ..core.scene.world import importing, preparing

        environment = yield from self.baked(self.source)
        with temporary_folder() as folder:
            prepared = yield partial(
                preparing.from_environment, folder, environment, "Baked Sky", self.texture
            )
            return f"Baked into the world {importing.install(level_scene(), prepared).name}"


def _menu_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(
        SKYSMITH_OT_export_environment.bl_idname, text="Environment (.exr, .hdr, .dds, ...)"
    )


_register, _unregister = bpy.utils.register_classes_factory(
    (SKYSMITH_OT_export_environment, SKYSMITH_OT_convert_environments, SKYSMITH_OT_bake_world)
)


def register() -> None:
    _register()
    bpy.types.TOPBAR_MT_file_export.append(_menu_entry)  # type: ignore[arg-type]


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_menu_entry)  # type: ignore[arg-type]
    _unregister()
