"""A small level with scenery, built either as a miniature or really scaled up, and its render."""

import math
import tempfile
from pathlib import Path

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

from skysmith.core.scene import compat
from skysmith.core.scene.skybox import create_skybox

ENGINES = {"cycles": "CYCLES", "eevee": compat.EEVEE, "workbench": "BLENDER_WORKBENCH"}
FRAME = 7
SMALL = {"width": 36, "samples": 8}


class Stage:
    """Builds the scene in a new file. Scenery is described in miniature, whichever is built."""

    def __init__(self, engine="cycles", real=False, width=48, samples=16, is_adaptive=True):
        bpy.ops.wm.read_homefile(use_empty=True)
        self.scene, self.real = bpy.context.scene, real
        self.scale, self.options, self.shrink = 32, {}, False
        self.shown = self.scene
        self.scenery = bpy.data.collections.new("Scenery")
        self.scene.collection.children.link(self.scenery)
        self._set_up_render(ENGINES[engine], width, samples)
        self.scene.cycles.use_adaptive_sampling = is_adaptive
        self._build_level()
        self._build_scenery()

    def _set_up_render(self, engine, width, samples):
        scene, render = self.scene, self.scene.render
        render.engine, render.dither_intensity = engine, 0
        render.resolution_x, render.resolution_y = width, width * 2 // 3
        scene.cycles.samples = scene.eevee.taa_render_samples = samples
        scene.cycles.use_denoising, scene.cycles.device = False, "CPU"
        # Software OpenGL takes seconds to fill the usual ones.
        scene.eevee.gi_cubemap_resolution, scene.eevee.shadow_pool_size = "128", "256"
        scene.view_settings.view_transform = "Standard"
        scene.frame_end = 10

    def _build_level(self):
        self.scene.world = gradient_world((0.15, 0.3, 0.8))
        self.sun = self.lamp("Sun", "SUN", (0, 0, 30), energy=3)
        self.sun.rotation_euler = (0.9, 0, 0.8)
        self.floor = self.shape("Floor", "cube", (0, 0, -0.1), (12, 12, 0.1), paint(0.4, 0.4, 0.4))
        self.crate = self.shape("Crate", "cube", (-3, 3, 1), (1, 1, 1), paint(0.7, 0.2, 0.1))
        self.camera = self.scene.camera = self.new_camera("Camera", (-4, -10, 2))
        animate(self.camera, "location", (-4, -10, 2), (5, -8, 3))
        animate(self.camera, "rotation_euler", (1.6, 0, -0.1), (1.62, 0, 0.2))

    def _build_scenery(self):
        rock, grass = paint(0.35, 0.25, 0.2), paint(0.1, 0.4, 0.1)
        for index in range(12):
            angle, distance = index * math.tau / 12 + 0.2, 9 + 5 * (index % 3)
            place = (distance * math.cos(angle), distance * math.sin(angle), 1)
            size = (2.5, 2.5, 1.5 + index % 4)
            self.shape(f"Hill {index}", "cone", place, size, (rock, grass)[index % 2], self.scenery)
        self.tower = self.shape(
            "Tower", "cube", (0.4, 4, 0.4), (0.2, 0.2, 0.8), paint(0.8, 0.7, 0.5), self.scenery
        )

    def scatter_rocks(self, count):
        for index in range(count):
            place = (index % 70 * 3, 9 + index // 70 * 3, 0)
            self.add(f"Rock {index}", mesh("cone"), place, self.scenery)

    def add(self, name, data, location, home=None):
        item = bpy.data.objects.new(name, data)
        item.location = location
        (home or self.scene.collection).objects.link(item)
        return item

    def shape(self, name, kind, location, size, material, home=None):
        item = self.add(name, mesh(kind), location, home)
        item.scale = size
        item.data.materials.append(material)
        return item

    def lamp(self, name, kind, location, home=None, **settings):
        light = bpy.data.lights.new(name, kind)
        for setting, value in settings.items():
            setattr(light, setting, value)
        return self.add(name, light, location, home)

    def new_camera(self, name, location, heading=0):
        camera = self.add(name, bpy.data.cameras.new(name), location)
        camera.rotation_euler = (1.6, 0, heading)
        camera.data.lens, camera.data.clip_end = 24, 100
        return camera

    @property
    def size(self):
        """What one unit of the miniature measures in the scene being built."""
        return self.scale if self.real or self.shrink else 1

    def finish(self):
        """Create the skybox, or scale the scenery up by hand."""
        if self.real or self.shrink:
            self.scale_up()
        if self.real:
            return None
        self.options |= {"shrink": True} if self.shrink else {}
        return create_skybox(self.scenery, self.scale, **self.options)

    def scale_up(self):
        """Lamps and fog are the caller's to build at `size`."""
        placement = (self.options.get("rotation", 0), self.options.get("origin", (0, 0, 0)))
        scale_up(self.scenery, self.scale, *placement)
        for camera in bpy.data.cameras:
            camera.clip_end = max(camera.clip_end, 20_000 if self.real else 0)


def scale_up(scenery, scale, rotation, origin):
    parent = bpy.data.objects.new("Scaled", None)
    turn, shift = Matrix.Rotation(rotation, 4, "Z"), Matrix.Translation(-Vector(origin))
    parent.matrix_basis = Matrix.Scale(scale, 4) @ turn @ shift
    for item in scenery.all_objects[:]:
        if item.parent is None:
            item.parent = parent
            if item.type == "LIGHT":
                item.scale /= scale
    scenery.objects.link(parent)


def mesh(kind):
    shape = bmesh.new()
    if kind == "cube":
        bmesh.ops.create_cube(shape, size=2)
    elif kind == "cone":
        bmesh.ops.create_cone(shape, cap_ends=True, segments=7, radius1=1, radius2=0, depth=2)
    elif kind == "ball":
        bmesh.ops.create_icosphere(shape, subdivisions=3, radius=1)
    else:
        bmesh.ops.create_grid(shape, x_segments=1, y_segments=1, size=1)
    data = bpy.data.meshes.new(kind)
    shape.to_mesh(data)
    shape.free()
    return data


def material(kind, socket="Surface", **inputs):
    """A material of one node. Underscores in the names of `inputs` stand for spaces."""
    created = bpy.data.materials.new(kind.removeprefix("ShaderNode"))
    tree = compat.ensure_shader_tree(created)
    tree.nodes.clear()
    plug(tree, kind, tree.nodes.new("ShaderNodeOutputMaterial").inputs[socket], **inputs)
    return created


def plug(tree, kind, socket, **inputs):
    node = tree.nodes.new(kind)
    for name, value in inputs.items():
        node.inputs[name.replace("_", " ")].default_value = value
    tree.links.new(node.outputs[0], socket)
    return node


def paint(*colour):
    created = material("ShaderNodeBsdfDiffuse", Color=(*colour, 1))
    created.diffuse_color = (*colour, 1)
    return created


def gradient_world(colour):
    """Brighter towards +X, so that a world turned the wrong way shows."""
    world = bpy.data.worlds.new("World")
    world.cycles.sampling_method, world.cycles.sample_map_resolution = "MANUAL", 64
    world.probe_resolution = "128"
    tree = compat.ensure_shader_tree(world)
    socket = tree.nodes["Background"].inputs["Color"]
    shade = plug(tree, "ShaderNodeVectorMath", socket)
    shade.operation = "MULTIPLY_ADD"
    shade.inputs[1].default_value, shade.inputs[2].default_value = (0.1, 0.05, 0.1), colour
    plug(tree, "ShaderNodeTexCoord", shade.inputs[0])
    return world


def animate(struct, name, first, last):
    for frame, value in ((10, last), (1, first)):
        setattr(struct, name, value)
        struct.keyframe_insert(name, frame=frame)


def render(scene=None, frame=FRAME):
    """What F12 shows, as premultiplied RGBA from 0 to 255."""
    scene = scene or bpy.context.scene
    # The operator takes the frame from the window's scene, whichever scene it renders.
    bpy.context.scene.frame_set(frame)
    bpy.ops.render.render(scene=scene.name)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "render.png")
        bpy.data.images["Render Result"].save_render(str(path), scene=scene)
        return read_png(path)


def read_png(path):
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)
    bpy.data.images.remove(image)
    pixels[..., :3] *= pixels[..., 3:]
    return pixels * 255


def error(picture, truth):
    """Mean absolute difference, of the colours or of alpha, whichever is worse."""
    difference = np.abs(picture - truth)
    return max(difference[..., :3].mean(), difference[..., 3].mean())
