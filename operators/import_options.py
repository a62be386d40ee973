"""Properties that say what to read and how, and the keywords that they become."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    StringProperty,
)
from bpy.types import UILayout
from bpy_extras.io_utils import ImportHelper

from ..core.formats.extensions import READABLE
from .drawing import draw
from .properties import (
    ONCE,
    automatic_size_switch,
    chosen,
    filter_menu,
    menu,
    size_field,
    texture_menu,
)


class ChoosesFiles(ImportHelper):
    # Blender's own is remembered, so the next import would take it for a dropped file.
    filepath: StringProperty(
        name="File",
        description="An image, any one face of a cube, or a folder",
        subtype="FILE_PATH",
        options={"SKIP_PRESET", *ONCE},
    )
    directory: StringProperty(
        name="Folder",
        description="The folder of the chosen files",
        subtype="DIR_PATH",
        options={"HIDDEN", *ONCE},
    )
    files: CollectionProperty(
        name="Files",
        description="The chosen files",
        type=bpy.types.OperatorFileListElement,
        options={"HIDDEN", *ONCE},
    )
    filter_glob: StringProperty(
        default=";".join(f"*{extension}" for extension in READABLE), options={"HIDDEN"}
    )

    def paths(self) -> list[str]:
        names = [file.name for file in self.files if file.name]
        folder = self.directory or Path(self.filepath).parent
        paths = [str(Path(folder, name)) for name in names] or [self.filepath or self.directory]
        return [bpy.path.abspath(path) for path in paths if path]


class ChoosesTexture:
    texture: texture_menu()
    size: size_field(options=ONCE)
    filter: filter_menu(options=ONCE)
    is_size_automatic: automatic_size_switch()

    def texture_keywords(self) -> dict[str, Any]:
        return {
            "texture": self.texture.lower(),
            "size": self.size or None,
            "filter": self.filter.lower(),
        }


class OverridesDetection:
    # An operator's `layout` is what it draws into.
    image_layout: menu("layout", "Layout", "Where the map lies in the image", options=ONCE)
    convention: menu(
        "convention", "Convention", "Whose order of faces the image follows", options=ONCE
    )
    projection: menu("projection", "Projection", "How the image wraps the sphere", options=ONCE)
    faces: StringProperty(
        name="Faces",
        description="What each cell holds, in order: R, L, U, D, F or B, then m if mirrored, "
        "then its quarter turns anticlockwise. For example: R L U1 Dm F B",
        options=ONCE,
    )
    fov: FloatProperty(
        name="Field of View",
        description="Of a lens, or of a cylinder from top to bottom, in degrees. 0 is automatic",
        min=0,
        max=360,
        options=ONCE,
    )
    crop: FloatVectorProperty(
        name="Crop",
        description="Left, top, right and bottom of the map, such as a ball in a "
        "photograph, as fractions of the image",
        size=4,
        default=(0, 0, 1, 1),
        min=0,
        max=1,
        precision=3,
        step=1,
        options=ONCE,
    )
    mirror: BoolProperty(name="Mirror", description="Exchange left and right", options=ONCE)
    remove_bleed: BoolProperty(
        name="Remove Bleed",
        description="Replace the lines of a face that filler or the next cell has smeared into",
        default=True,
        options=ONCE,
    )
    colorspace: menu("colorspace", "Color Space", "What the image's numbers mean", options=ONCE)

    def overrides(self) -> dict[str, Any]:
        menus = {
            name: chosen(getattr(self, name)) for name in ("convention", "projection", "colorspace")
        }
        given = menus | {
            "layout": chosen(self.image_layout),
            "faces": self.faces,
            "fov": self.fov,
            "mirror": self.mirror,
        }
        given["crop"] = None if tuple(self.crop) == (0, 0, 1, 1) else tuple(self.crop)
        given = {name: value for name, value in given.items() if value}
        return given if self.remove_bleed else given | {"remove_bleed": False}

    def show_overrides(self, given: dict[str, Any]) -> None:
        self.remove_bleed = given.get("remove_bleed", True)
        for name, value in given.items():
            if value and name not in ("span", "grid", "lenses", "pose", "heading"):
                is_menu = name in ("layout", "convention", "projection", "colorspace")
                setattr(
                    self,
                    name.replace("layout", "image_layout"),
                    value.upper() if is_menu else value,
                )

    def draw_overrides(self, layout: UILayout | None) -> None:
        header, body = layout.panel("skysmith_overrides", default_closed=True)
        header.label(text="Overrides")
        if body:
            draw(body, self, "image_layout", "convention", "projection", "faces", "fov", "crop")
            draw(body, self, "mirror", "remove_bleed", "colorspace")
