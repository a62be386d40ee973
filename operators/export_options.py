"""Properties that say what to bake and write, and the keywords that they become."""

from collections.abc import Generator
from math import degrees
from typing import TYPE_CHECKING, Any

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
)
from bpy.types import UILayout

from ..core.scene.skybox import level_scene
from .drawing import draw
from .properties import (
    ONCE,
    automatic_size_switch,
    chosen,
    filter_menu,
    menu,
    pitch_field,
    roll_field,
    rotation_field,
    size_field,
)

if TYPE_CHECKING:
    from ..core.environment import Environment

RENDERED = [
    ("WORLD", "World", "Render the world alone, whatever its nodes"),
    ("SKYBOX", "World and Skybox", "Render the world and the 3D skybox, without the level"),
    ("SCENE", "Whole Scene", "Render everything, with the scene's own engine and samples"),
]
FILE_TYPES = {
    "EXR": ("OpenEXR", "High dynamic range, lossless"),
    "HDR": ("Radiance HDR", "High dynamic range, read by nearly every engine"),
    "PNG": ("PNG", "Lossless; light above white is cut off"),
    "JPG": ("JPEG", "Small; light above white is cut off"),
    "TGA": ("Targa", "For Quake and Source; light above white is cut off"),
    "DDS": ("DDS", "A cubemap with mips, for Direct3D and Unreal"),
    "KTX2": ("KTX 2", "A cubemap with mips, for Vulkan, WebGPU and Bevy"),
    "ENV": ("Babylon.js Environment", "A small cubemap with its reflections and its light"),
    "VTF": ("Valve Texture", "Six textures and their materials, for Source"),
    "AUTO": ("Automatic", "What the engine loads, or else OpenEXR"),
}


class Bakes:
    resolution: IntProperty(
        name="Resolution",
        description="The edge of each rendered face",
        subtype="PIXEL",
        default=1024,
        min=4,
        max=8192,
    )
    viewpoint: EnumProperty(
        name="From",
        description="Where the scene is seen from",
        items=[
            ("CAMERA", "Camera", "The active camera's position"),
            ("CURSOR", "3D Cursor", "The 3D cursor's position"),
            ("POINT", "Point", "The position given below"),
        ],
    )
    location: FloatVectorProperty(
        name="Point", description="Where the scene is seen from", subtype="TRANSLATION"
    )
    skybox: BoolProperty(
        name="3D Skybox", description="Render the 3D skybox behind the scene", default=True
    )

    def draw_baking(self, layout: UILayout | None, include: str) -> None:
        draw(layout, self, "resolution", "viewpoint")
        if self.viewpoint == "POINT":
            layout.prop(self, "location")
        if include == "SCENE":
            layout.prop(self, "skybox")

    def baked(self, include: str) -> Generator[None, None, "Environment"]:
        from ..core.environment import Environment
        from ..core.scene import baking

        scene, faces = level_scene(), []
        location = {"CURSOR": scene.cursor.location, "POINT": self.location}.get(self.viewpoint)
        for face in baking.faces(scene, self.resolution, include, location, self.skybox):
            faces.append(face)
            yield None
        return Environment("cube", faces)


class WritesMaps:
    convention: menu(
        "engine", "Engine", "Write the file type, size, heading and order that this engine wants"
    )
    image_layout: menu("written_layout", "Layout", "Where the map lies in the image")
    file_type: EnumProperty(
        name="File Type",
        description="Used where the file's name has no extension",
        items=[(name, *row) for name, row in FILE_TYPES.items()],
        default="AUTO",
    )
    size: size_field()
    is_size_automatic: automatic_size_switch()
    overwrite: BoolProperty(
        name="Overwrite", description="Replace files that already exist", options=ONCE
    )
    projection: menu("projection", "Projection", "How the image wraps the sphere")
    content: EnumProperty(
        name="Content",
        description="The sky itself, or its light as an engine wants it",
        items=[
            ("SKY", "Sky", "The picture as it is"),
            ("IRRADIANCE", "Irradiance", "The light on a matte surface facing each way"),
            (
                "ROUGHNESS",
                "Roughness Mips",
                "Reflections for GGX roughness from 0 to 1, a mip each",
            ),
            ("HARMONICS", "Harmonics", "Three bands of spherical harmonics, as JSON"),
        ],
    )
    depth: EnumProperty(
        name="Depth",
        description="The type of each channel",
        items=[
            ("AUTO", "Automatic", "The smallest that loses nothing"),
            ("8", "8-bit", "sRGB"),
            ("16", "16-bit", "sRGB"),
            ("HALF", "Half Float", "Linear, up to 65,504"),
            ("FLOAT", "Float", "Linear"),
            ("RGB9E5", "RGB9E5", "High range in half the room of half floats. For DDS and KTX 2"),
            ("BC6H", "BC6H", "High range in an eighth of the room, with loss. For DDS and KTX 2"),
        ],
    )
    filter: filter_menu()
    rotation: rotation_field()
    pitch: pitch_field()
    roll: roll_field()
    exposure: FloatProperty(
        name="Exposure",
        description="Brighten the sky, in stops",
        min=-64,
        max=64,
        soft_min=-10,
        soft_max=10,
    )

    tonemap: EnumProperty(
        name="Tone Mapping",
        description="How 8 and 16 bits show light above white",
        items=[
            (
                "AUTO",
                "Automatic",
                "The scene's exposure and view transform. Converted files, and a world made of "
                "an 8- or 16-bit image, keep their colors",
            ),
            ("SCENE", "Scene", "The scene's exposure and view transform"),
            ("CLIP", "Clip", "Cut it off"),
            ("NEUTRAL", "Khronos PBR Neutral", "Keep colors, and fade only highlights"),
            ("ACES", "ACES", "A filmic curve with more contrast"),
            ("REINHARD", "Reinhard", "A soft curve that darkens everything a little"),
        ],
    )

    def source_type(self) -> str:
        return ".exr"

    def extension(self) -> str:
        from ..core.export.target import extension_for

        if self.content == "HARMONICS":
            return ".json"
        if self.file_type == "AUTO":
            return extension_for(
                self.source_type(), *map(chosen, (self.image_layout, self.convention))
            )
        return f".{self.file_type.lower()}"

    def tone_mapping(self, is_like_render: bool) -> Any:
        from ..core.scene.look import look_of

        if self.tonemap == "SCENE" or (self.tonemap == "AUTO" and is_like_render):
            return look_of(level_scene())
        return chosen(self.tonemap)

    def save_keywords(self) -> dict[str, Any]:
        menus = {
            name: chosen(getattr(self, name)) for name in ("convention", "projection", "depth")
        }
        return menus | {
            "layout": chosen(self.image_layout),
            "size": self.size or None,
            "content": "sky" if self.content == "HARMONICS" else self.content.lower(),
            **{name: degrees(getattr(self, name)) for name in ("rotation", "pitch", "roll")},
            "exposure": self.exposure,
            "filter": self.filter.lower(),
            "overwrite": self.overwrite,
        }

    def draw_writing(self, layout: UILayout | None) -> None:
        draw(layout, self, "convention", "image_layout", "file_type", "size", "overwrite")
        header, body = layout.panel("skysmith_more", default_closed=True)
        header.label(text="Advanced")
        if body:
            draw(body, self, "projection", "content", "depth", "filter")
            draw(body, self, "rotation", "pitch", "roll", "exposure", "tonemap")
