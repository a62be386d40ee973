"""Renders of a world, as arrays."""

import math
import tempfile
from pathlib import Path

import bpy
import numpy as np

from skysmith.core.formats import reader
from skysmith.core.scene import compat

ENGINES = {"cycles": "CYCLES", "eevee": compat.EEVEE}


def add(name, data, location=(0, 0, 0), rotation=(0, 0, 0)):
    item = bpy.data.objects.new(name, data)
    item.location, item.rotation_euler = location, [math.radians(angle) for angle in rotation]
    bpy.context.scene.collection.objects.link(item)
    return item


def render(engine, width, height, samples=1, seed=0):
    """Scene-linear pixels, top row first. By default each is taken at its centre alone."""
    scene = bpy.context.scene
    settings, cycles = scene.render, scene.cycles
    settings.engine, settings.resolution_percentage = ENGINES[engine], 100
    settings.resolution_x, settings.resolution_y = width, height
    cycles.samples = scene.eevee.taa_render_samples = samples
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.filter_width, settings.filter_size, cycles.seed = 0.01, 0, seed
    settings.image_settings.file_format, settings.image_settings.color_depth = "OPEN_EXR", "32"
    with tempfile.TemporaryDirectory() as folder:
        settings.filepath = str(Path(folder, "render.exr"))
        bpy.ops.render.render(write_still=True)
        return reader.read(Path(settings.filepath)).pixels


def backdrop(*arguments, **settings):
    """Nothing is lit, and the importance map would take far longer than the picture."""
    bpy.context.scene.world.cycles.sampling_method = "NONE"
    return render(*arguments, **settings)


def panorama(height=64, location=(0, 0, 0), **settings):
    """The lat-long that Cycles's panoramic camera sees."""
    lens = bpy.data.cameras.new("Panorama")
    lens.type, lens.panorama_type = "PANO", "EQUIRECTANGULAR"
    bpy.context.scene.camera = add("Panorama", lens, location, rotation=(90, 0, -90))
    return backdrop("cycles", 2 * height, height, **settings)


def wide_view(engine, rotation, size=96, location=(0, 0, 0), **settings):
    """A view of 130 degrees, as EEVEE has no panoramic camera, and each pixel's direction."""
    lens = bpy.data.cameras.new("Wide")
    lens.angle = math.radians(130)
    camera = bpy.context.scene.camera = add("Wide", lens, location, rotation)
    across = ((np.arange(size) + 0.5) / size * 2 - 1) * math.tan(lens.angle / 2)
    local = np.stack(np.broadcast_arrays(across, -across[:, None], -1), axis=-1)
    directions = local @ np.array(camera.rotation_euler.to_matrix()).T
    directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
    return backdrop(engine, size, size, **settings), directions


def ground(engine, samples=64, seed=0):
    """A white matte floor seen from above: its pixels are the irradiance over pi."""
    if "Floor" not in bpy.data.objects:
        mesh = bpy.data.meshes.new("Floor")
        mesh.from_pydata([(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)], [], [range(4)])
        mesh.materials.append(bpy.data.materials.new("White"))
        tree = compat.ensure_shader_tree(mesh.materials[0])
        matte = tree.nodes.new("ShaderNodeBsdfDiffuse")
        matte.inputs["Color"].default_value = (1, 1, 1, 1)
        tree.links.new(matte.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
        add("Floor", mesh)
    bpy.context.scene.camera = add("Above", bpy.data.cameras.new("Above"), (0, 0, 3))
    return render(engine, 32, 32, samples, seed)


def studio_light(name):
    folder = bpy.utils.system_resource("DATAFILES", path="studiolights/world")
    return Path(folder, f"{name}.exr")


def census():
    """Every data-block in the file, to show that nothing was added or lost."""
    kinds = [getattr(bpy.data, name) for name in dir(bpy.data)]
    blocks = [
        one for kind in kinds if isinstance(kind, bpy.types.bpy_prop_collection) for one in kind
    ]
    return sorted({(one.id_type, one.name) for one in blocks if one.name != "Render Result"})


def graded(source, value=0.2):
    """Put a node of the user's after an output, which darkens all that it feeds."""
    tree, targets = source.id_data, [link.to_socket for link in source.links]
    node = tree.nodes.new("ShaderNodeHueSaturation")
    node.inputs["Value"].default_value = value
    tree.links.new(source, node.inputs["Color"])
    for target in targets:
        tree.links.new(node.outputs[0], target)
    return node
