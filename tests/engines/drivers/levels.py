"""Runs inside Blender: exports the demo level twice, and renders what each should look like.

In "flat" the level, the scenery and the sky each glow in one colour. "lit" is the demo.
Their truth owes nothing to the skybox: there the scenery is really enlarged, in the one scene.
"""

import json
import runpy
import sys
from math import radians
from pathlib import Path

import bpy
from mathutils import Euler, Matrix, Vector

ROOT = Path(__file__).resolve().parents[3]
sys.path += [str(ROOT / "tools"), str(ROOT / "tests")]
runpy.run_path(str(ROOT / "tests" / "conftest.py"))

import demo_level  # noqa: E402

import skysmith  # noqa: E402
from skysmith.core.scene import compat  # noqa: E402
from support.rendering import studio_light  # noqa: E402

FOLDER = Path(sys.argv[-1])
POSES = [
    ((-6.5, 0.4, 1.9), (92, 0, -90)),
    ((-12, -9, 6), (80, 0, -55)),
    ((2, 14, 3), (88, 8, -150)),
]
SCALE, ORIGIN, TURN = 32, (0.8, -0.5, 0.02), radians(25)
HAZE = {"haze_color": (0, 0.2, 0), "haze_start": 5, "haze_end": 100, "haze_amount": 0.8}


def glow(owner, color):
    tree = compat.ensure_shader_tree(owner)
    if owner.id_type == "WORLD":
        tree.nodes["Background"].inputs["Color"].default_value = (*color, 1)
        return owner
    inputs = tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Emission Color"].default_value = (
        (0, 0, 0, 1),
        (*color, 1),
    )
    inputs["Emission Strength"].default_value, inputs["Metallic"].default_value = 1, 1
    owner.cycles.emission_sampling = "NONE"
    return owner


def build(name):
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    demo_level.build_level(scene)
    scenery = demo_level.build_scenery(scene)
    scene.camera.animation_data_clear()
    scene.camera.location, scene.camera.data.clip_end = POSES[0][0], 40
    scene.name = 'A "level"\\ </title> [x]\né'
    demo_level.set_up_render(scene, 320, 1 if name == "flat" else 6)
    scene.render.resolution_y, scene.render.dither_intensity = 180, 0
    scene.view_settings.view_transform, scene.cycles.use_denoising = "Standard", False
    if name == "lit":
        skysmith.import_environment(studio_light("sunrise"), rotation=-113, strength=0.6)
        return scene, scenery
    scene.cycles.filter_width, scene.world = 0.01, glow(bpy.data.worlds.new("Blue"), (0, 0, 1))
    red, green = (glow(bpy.data.materials.new("Flat"), color) for color in ((1, 0, 0), (0, 1, 0)))
    for obj in (obj for obj in scene.objects if obj.type == "MESH"):
        obj.data.materials[0] = green if obj.name in scenery.objects else red
    return scene, scenery


def render_truth(name, scene, scenery):
    place = (
        Matrix.Rotation(TURN, 4, "Z") @ Matrix.Scale(SCALE, 4) @ Matrix.Translation(-Vector(ORIGIN))
    )
    for obj in scenery.objects:
        obj.matrix_basis = place @ obj.matrix_basis
    scene.camera.data.clip_end = 1e5
    for number, (position, angles) in enumerate(POSES[: 3 if name == "flat" else 1]):
        scene.camera.location, scene.camera.rotation_euler = position, list(map(radians, angles))
        scene.render.filepath = str(FOLDER / f"{name}_{number}.png")
        bpy.ops.render.render(write_still=True)


def view(position, angles):
    turn = Euler(list(map(radians, angles))).to_matrix()
    vectors = {"position": position, "forward": -turn.col[2], "up": turn.col[1]}
    return {name: (x, z, -y) for name, (x, y, z) in vectors.items()}


skysmith.register()
(FOLDER / "views.json").write_text(json.dumps([view(*pose) for pose in POSES]))
for name in ("flat", "lit"):
    scene, scenery = build(name)
    skysmith.create_skybox(
        scenery, SCALE, origin=ORIGIN, rotation=TURN, haze=name == "flat", **HAZE
    )
    for engine in ("godot", "threejs"):
        # Godot's second level goes into the project of the first.
        folder = FOLDER / "godot" if (engine, name) == ("godot", "flat") else FOLDER / engine / name
        skysmith.export_level(folder, engine, sky_size=8 if name == "flat" else 128)
    skysmith.remove_skybox()
    render_truth(name, scene, scenery)
