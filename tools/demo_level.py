"""The demo's scene: a terrace by a lake, and mountains modelled at 1/32. And a product to light."""

import importlib
import math
import random
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import bmesh
import bpy
from mathutils import Matrix, Vector, noise

SKY_ROTATION = -113
HAZE = {
    "haze": True,
    "haze_color": (0.5, 0.6, 0.78),
    "haze_start": 50,
    "haze_end": 1500,
    "haze_amount": 0.55,
}


def build_level(scene: Any) -> None:
    stone, home = _material("Stone", (0.55, 0.48, 0.4), 0.8), scene.collection
    for x in range(-5, 4):
        for y in range(-6, 7):
            _solid(home, "Slab", stone, (x * 1.5, y * 1.5, -0.5), (1.46, 1.46, 1))
    for y in (-7.5, -4.5, 4.5, 7.5):
        _solid(home, "Column", stone, (4.4, y, 1.9), (0.55, 0.55, 3.8), sides=24)
        for height in (0.12, 3.8):
            _solid(home, "Block", stone, (4.4, y, height), (0.8, 0.8, 0.24))
    for y in (-6, 6):
        _solid(home, "Beam", stone, (4.4, y, 4.12), (0.7, 4.2, 0.4))
    _solid(home, "Plinth", stone, (1.5, -2.2, 0.25), (1.1, 1.1, 0.5))
    ball = bmesh.new()
    bmesh.ops.create_uvsphere(ball, u_segments=48, v_segments=24, radius=0.6)
    chrome = _material("Chrome", (0.95, 0.85, 0.7), 0.02, metallic=1)
    _object(home, "Ball", ball, chrome, is_smooth=True).location = (1.5, -2.2, 1.1)

    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    home.objects.link(scene.camera)
    scene.camera.data.lens, scene.camera.data.clip_end = 24, 3000
    scene.camera.rotation_euler = (math.radians(92), 0, math.radians(-90))
    for frame, y in ((1, 0.4), (scene.frame_end, -3)):
        scene.camera.location = (-6.5, y, 1.9)
        scene.camera.keyframe_insert("location", frame=frame)


def build_scenery(scene: Any) -> Any:
    """The whole range fits in 60 metres."""
    scenery = bpy.data.collections.new("Scenery")
    scene.collection.children.link(scenery)
    water = _material("Water", (0.01, 0.04, 0.05), 0.06)
    _solid(scenery, "Lake", water, (0, 0, -0.15), (60, 60, 0.2))
    land = bmesh.new()
    bmesh.ops.create_grid(land, x_segments=260, y_segments=260, size=30)
    for vertex in land.verts:
        vertex.co.z = _height(vertex.co)
    _object(scenery, "Mountains", land, _mountain_material(), is_smooth=True)

    forest, dice = bmesh.new(), random.Random(3)
    for _ in range(14000):
        spot = Vector((dice.uniform(4, 22), dice.uniform(-20, 20), 0))
        spot.z, size = _height(spot), dice.uniform(0.14, 0.28)
        if 0.02 < spot.z < 0.7 + noise.noise(spot * 0.5):
            place = Matrix.Translation(spot + Vector((0, 0, size / 2)))
            bmesh.ops.create_cone(
                forest, segments=5, radius1=size / 4, radius2=0, depth=size, matrix=place
            )
    _object(scenery, "Forest", forest, _material("Fir", (0.02, 0.06, 0.025), 0.9))
    return scenery


def build_product(scene: Any) -> None:
    """A glazed vase and a brass ball, selected."""
    outline = [(0.001, 0.0)]
    for step in range(41):
        belly = math.exp(-(((step - 12) / 12) ** 2))
        outline.append((0.03 + 0.1 * belly + 0.025 * (step / 40) ** 8, step * 0.009))
    outline += [(0.048, 0.36), (0.025, 0.3)]
    vase = bmesh.new()
    points = [vase.verts.new((radius, 0, height)) for radius, height in outline]
    edges = [vase.edges.new(pair) for pair in pairwise(points)]
    turn = {"axis": (0, 0, 1), "angle": 2 * math.pi, "steps": 64, "use_merge": True}
    bmesh.ops.spin(vase, geom=points + edges, **turn)
    _object(scene.collection, "Vase", vase, _material("Glaze", (0.01, 0.08, 0.3), 0.08), True)
    ball, place = bmesh.new(), Matrix.Translation((0.21, -0.1, 0.07))
    bmesh.ops.create_uvsphere(ball, u_segments=48, v_segments=24, radius=0.07, matrix=place)
    _object(scene.collection, "Ball", ball, _material("Brass", (0.9, 0.65, 0.3), 0.1, 1), True)
    for item in scene.objects:
        item.select_set(True)

    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.data.lens, scene.camera.location = 32, (0.06, -1.05, 0.3)
    scene.camera.rotation_euler = (math.radians(85), 0, 0)


def set_up_render(scene: Any, width: int, samples: int) -> None:
    scene.render.engine, scene.cycles.samples = "CYCLES", samples
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 20
    scene.cycles.max_bounces, scene.cycles.sample_clamp_indirect = 4, 4
    scene.cycles.caustics_reflective = False
    # Debian's builds have no denoiser.
    scene.cycles.use_denoising = importlib.import_module("_cycles").with_openimagedenoise
    scene.view_settings.look = "AgX - Medium High Contrast"


def _height(point: Vector) -> float:
    distance = point.xy.length
    shore = min(max((distance - 7 - 3 * noise.noise(point * 0.2)) / 16, 0), 1)
    ridges = noise.ridged_multi_fractal(point.xy.to_3d() * 0.11, 0.9, 2.1, 7, 0.95, 2)
    # The range is low towards the sun, so that it reaches the terrace.
    gap = min(max(point.xy.normalized().x + 0.25, 0.1), 1)
    return shore**1.4 * gap * (0.6 + 3 * ridges) - 0.1


def _mountain_material() -> Any:
    material = _material("Mountain", (0, 0, 0), 0.9)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    kinds = ("TexCoord", "SeparateXYZ", "TexNoise", "Math", "ValToRGB")
    place, axes, rough, height, ramp = (nodes.new(f"ShaderNode{kind}") for kind in kinds)
    height.operation, height.inputs[1].default_value = "MULTIPLY_ADD", 0.11
    rough.inputs["Scale"].default_value, rough.inputs["Detail"].default_value = 1.5, 6
    links.new(place.outputs["Object"], axes.inputs[0])
    links.new(place.outputs["Object"], rough.inputs["Vector"])
    links.new(axes.outputs["Z"], height.inputs[0])
    links.new(rough.outputs[0], height.inputs[2])
    links.new(height.outputs[0], ramp.inputs[0])
    links.new(ramp.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])
    grass, snow = ramp.color_ramp.elements
    grass.position, grass.color, snow.position = 0.55, (0.06, 0.1, 0.03, 1), 0.92
    for position in (0.68, 0.88):
        ramp.color_ramp.elements.new(position).color = (0.13, 0.11, 0.1, 1)
    return material


def _material(name: str, colour: Sequence[float], roughness: float, metallic: float = 0) -> Any:
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*colour, 1)
    inputs["Roughness"].default_value, inputs["Metallic"].default_value = roughness, metallic
    return material


def _solid(
    home: Any,
    name: str,
    material: Any,
    centre: Sequence[float],
    size: Sequence[float],
    sides: int = 0,
) -> None:
    shape, place = bmesh.new(), Matrix.LocRotScale(centre, None, size)
    if sides:
        bmesh.ops.create_cone(
            shape, segments=sides, radius1=0.5, radius2=0.43, depth=1, matrix=place
        )
    else:
        bmesh.ops.create_cube(shape, size=1, matrix=place)
        bmesh.ops.bevel(shape, geom=shape.edges, offset=0.02, affect="EDGES")
    _object(home, name, shape, material)


def _object(home: Any, name: str, shape: Any, material: Any, is_smooth: bool = False) -> Any:
    mesh = bpy.data.meshes.new(name)
    shape.to_mesh(mesh)
    shape.free()
    mesh.materials.append(material)
    if is_smooth:
        mesh.shade_smooth()
    item = bpy.data.objects.new(name, mesh)
    home.objects.link(item)
    return item
