"""Situations in which a skybox must look like the scenery really scaled up.

Each case changes a Stage before its skybox is created. One that is a generator goes on afterwards.
"""

import inspect
import math
import random
from typing import NamedTuple

import bpy

from skysmith.core.scene import compat
from skysmith.core.scene.skybox.properties import copy_settings

from .skybox_scene import (
    FRAME,
    Stage,
    animate,
    error,
    gradient_world,
    material,
    mesh,
    paint,
    plug,
    render,
)

CASES = {}
# The compositor's Mix node, and Alpha Over's inputs.
MIX, BACKGROUND, FOREGROUND = (
    ("ShaderNodeMixRGB", 0, 1) if bpy.app.version >= (5, 0) else ("CompositorNodeMixRGB", 1, 2)
)


class Result(NamedTuple):
    is_layered: bool
    picture: object
    truth: object

    @property
    def error(self):
        return error(self.picture, self.truth)

    @property
    def worst(self):
        return abs(self.picture - self.truth).max()


def case(function):
    CASES[function.__name__] = function
    return function


def build(name, **settings):
    """The case's scene, and its skybox unless it is the real thing."""
    stage = Stage(**settings)
    steps = CASES[name](stage)
    if not inspect.isgenerator(steps):
        return stage, stage.finish()
    next(steps)
    stage.skybox = stage.finish()
    next(steps, None)
    return stage, stage.skybox


def measure(name, **settings):
    truth = render(build(name, real=True, **settings)[0].shown)
    stage, skybox = build(name, **settings)
    picture = render(stage.shown)
    return Result(skybox.is_layered, picture, truth)


def compositor(scene):
    """The tree, its Render Layers node and the input of its output node."""
    tree = compat.start_compositor(scene)
    nodes = {node.bl_idname: node for node in tree.nodes}
    return tree, nodes["CompositorNodeRLayers"], nodes[compat.COMPOSITOR_OUTPUT].inputs[0]


def pane(stage, surface):
    item = stage.shape("Pane", "plane", (1, -2, 3), (4, 3, 1), surface)
    item.rotation_euler.x = math.pi / 2
    return item


def clear_pane(stage, *colour):
    surface = material("ShaderNodeBsdfTransparent", Color=(*colour, 1))
    surface.surface_render_method = "BLENDED"
    # On a tiny frame, a blended surface overflows EEVEE's shadow maps.
    stage.scene.eevee.use_shadows = False
    pane(stage, surface)


def hang_mirror(stage):
    pane(stage, material("ShaderNodeBsdfPrincipled", Metallic=1, Roughness=0))


def night(stage):
    stage.sun.data.energy = 0.05
    stage.scene.world = gradient_world((0.02, 0.02, 0.05))
    stage.scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0.2


def full_size(stage):
    stage.options["mode"] = "FULL_SIZE"


# Set-up


@case
def moving_camera(stage):
    """The Stage as it comes."""


@case
def full_size_mode(stage):
    full_size(stage)


@case
def source_scale_origin_rotation(stage):
    stage.scale = 16
    stage.options |= {"origin": (1, -0.5, 0.1), "rotation": 0.6}


@case
def placement_changed_later(stage):
    if stage.real:
        source_scale_origin_rotation(stage)
    yield
    if not stage.real:
        stage.skybox.scale, stage.skybox.rotation = 16, 0.6
        stage.skybox.origin.location = (1, -0.5, 0.1)


@case
def modelled_full_size(stage):
    if not stage.real:
        stage.scale_up()
        stage.options["full_size"] = True


@case
def instances_and_modifiers(stage):
    row = stage.tower.modifiers.new("Row", "ARRAY")
    row.count, row.relative_offset_displace = 8, (1.5, 14, 0)
    kit = bpy.data.collections.new("Kit")
    stage.shape("Spire", "cone", (-3, 20, 3), (2, 2, 9), paint(0.8, 0.1, 0.6), kit)
    instance = stage.add("Instance", None, (-6, 25, 0), stage.scenery)
    instance.instance_type, instance.instance_collection = "COLLECTION", kit


@case
def geometry_nodes(stage):
    """Spires on the corners of a plane, far beyond the object's own bounds."""
    surface = paint(0.8, 0.1, 0.6)
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    scatter = plug(
        tree, "GeometryNodeInstanceOnPoints", tree.nodes.new("NodeGroupOutput").inputs[0]
    )
    plug(
        tree, "GeometryNodeMeshGrid", scatter.inputs["Points"], Size_X=150, Size_Y=300, Vertices_Y=2
    )
    painted = plug(tree, "GeometryNodeSetMaterial", scatter.inputs["Instance"], Material=surface)
    plug(tree, "GeometryNodeMeshCone", painted.inputs[0], Radius_Bottom=30, Depth=90)
    spires = stage.shape("Spires", "plane", (0, 0, 0), (1, 1, 1), surface, stage.scenery)
    spires.modifiers.new("Scatter", "NODES").node_group = tree


@case
def empty_nodes_modifiers(stage):
    for obj in (stage.crate, stage.tower):
        obj.modifiers.new("Empty", "NODES")


def instancer(stage, kit, location, home=None):
    made = stage.add("Instance", None, location, home)
    made.instance_type, made.instance_collection = "COLLECTION", kit
    return made


@case
def instances_hidden_from_rays(stage):
    """Each kit also has an instance that every ray sees."""
    for home, size in ((None, 1), (stage.scenery, 0.5)):
        kit = bpy.data.collections.new("Kit")
        stage.shape("Block", "cube", (0, 0, 1), (size, size, 3 * size), paint(0.8, 0.1, 0.6), kit)
        for x, ray in ((-2, "shadow"), (1, "camera"), (3, None)):
            made = instancer(stage, kit, (x, 6, 0), home)
            made.visible_shadow, made.visible_camera = ray != "shadow", ray != "camera"


@case
def instances_hidden_from_rays_full_size(stage):
    instances_hidden_from_rays(stage)
    full_size(stage)


@case
def billboards(stage):
    """One turns by itself, and one with its parent."""
    stage.options |= {"origin": (1, -1, 0), "rotation": 0.2}
    card = stage.shape("Card", "plane", (-1, 5, 1.5), (1, 1, 1), paint(0.8, 0, 0.6), stage.scenery)
    holder = stage.add("Holder", None, (3, 5, 1.5), stage.scenery)
    child = stage.shape("Child", "plane", (0, 0, 1), (1, 1, 1), paint(0, 0.8, 0.6), stage.scenery)
    child.parent, child.matrix_parent_inverse.translation.x = holder, 0.5
    for obj, kind in ((card, "TRACK_TO"), (holder, "DAMPED_TRACK")):
        track = obj.constraints.new(kind)
        track.target, track.track_axis = stage.camera, "TRACK_Z"


@case
def hidden_in_viewport(stage):
    spire = stage.shape(
        "Spire", "cone", (0, 90, 9), (20, 9, 50), paint(0.8, 0.1, 0.6), stage.scenery
    )
    spire.hide_viewport = True


@case
def moving_scenery(stage):
    ship = stage.shape(
        "Ship", "ball", (0, 0, 0), (0.3, 0.3, 0.15), paint(0.8, 0.1, 0.6), stage.scenery
    )
    animate(ship, "location", (-0.8, 3, 0.9), (0, 0.5, 0.5))


@case
def terrain_under_level(stage):
    stage.floor.scale = (4, 4, 0.1)
    stage.shape("Sea", "plane", (0, 0, -0.04), (30, 30, 1), paint(0.5, 0.6, 0.3), stage.scenery)


@case
def terrain_in_layer_mode(stage):
    terrain_under_level(stage)
    stage.options["mode"] = "LAYER"


@case
def terrain_meets_level(stage):
    stage.floor.scale = (4, 4, 0.1)
    stage.shape("Sea", "plane", (0, 0, -0.003), (30, 30, 1), paint(0.5, 0.6, 0.3), stage.scenery)


@case
def terrain_overlaps_level(stage):
    terrain_meets_level(stage)
    stage.shape(
        "Dune", "ball", (0.1, 0, -0.03), (0.15, 0.2, 0.06), paint(0.8, 0.6, 0.3), stage.scenery
    )


@case
def level_beyond_clip_end(stage):
    """The camera cuts the wall off, and the sky must show in its place."""
    stage.shape(
        "Wall", "cube", (0, 110, 9), (40, 1, 9), paint(0.9, 0, 0)
    ).visible_camera = not stage.real


@case
def modifier_only_in_renders(stage):
    row = stage.tower.modifiers.new("Row", "ARRAY")
    row.count, row.relative_offset_displace, row.show_viewport = 8, (-9, 90, 2), False
    stage.tower.scale.x = 1


@case
def nodes_only_in_renders(stage):
    geometry_nodes(stage)
    tree = bpy.data.node_groups["Scatter"]
    hidden = plug(
        tree, "FunctionNodeBooleanMath", tree.nodes["Instance on Points"].inputs["Selection"]
    )
    hidden.operation = "NOT"
    plug(tree, "GeometryNodeIsViewport", hidden.inputs[0])


@case
def scenery_shown_later(stage):
    spire = stage.shape(
        "Spire", "cone", (0, 90, 9), (20, 9, 50), paint(0.8, 0.1, 0.6), stage.scenery
    )
    for frame, is_hidden in ((1, True), (6, False), (8, True)):
        spire.hide_render = spire.hide_viewport = is_hidden
        for name in ("hide_render", "hide_viewport"):
            spire.keyframe_insert(name, frame=frame)


def odds_and_ends(stage, home, size):
    """One of each way to get something drawn."""
    surface, kit = paint(0.8, 0.1, 0.6), bpy.data.collections.new("Kit")
    spire = stage.shape("Spire", "cone", (0, 0, 0), (1, 1, 1), surface, kit)
    text = stage.add("Text", bpy.data.curves.new("Text", "FONT"), (-2, 5, 1.5), home)
    text.data.materials.append(surface)
    text.rotation_euler.x, text.data.extrude = math.pi / 2, 0.1
    grid = stage.shape("Grid", "plane", (1, 6, 1), (0.6, 0.6, 0.6), surface, home)
    grid.instance_type = "VERTS"
    stage.shape("Pin", "cube", (0, 0, 0), (0.2, 0.2, 0.5), paint(0.1, 0.7, 0.7), home).parent = grid
    field = stage.shape("Field", "plane", (-1, 7, 0.5), (2, 1, 1), surface, home)
    particles = field.modifiers.new("Trees", "PARTICLE_SYSTEM").particle_system.settings
    particles.type, particles.count, particles.render_type = "HAIR", 9, "OBJECT"
    particles.instance_object, particles.particle_size = spire, 0.1 * size
    unseen = stage.shape("Unseen", "ball", (0, 3, 2), (0.4, 0.4, 0.4), surface, home)
    unseen.visible_camera = False
    stage.shape("Off", "ball", (1, 3, 1), (1, 1, 1), surface, home).hide_render = True


@case
def odd_scenery(stage):
    odds_and_ends(stage, stage.scenery, stage.size)


@case
def odd_level(stage):
    odds_and_ends(stage, stage.scene.collection, 1)


@case
def metaball(stage):
    ball = stage.add("Blob", bpy.data.metaballs.new("Blob"), (0, 6, 1.5), stage.scenery)
    ball.data.elements.new().radius = 1.5
    ball.data.resolution = ball.data.render_resolution = 0.2
    ball.data.materials.append(paint(0.8, 0.1, 0.6))


@case
def metaball_full_size(stage):
    metaball(stage)
    full_size(stage)


@case
def indirect_only_scenery(stage):
    blockers = bpy.data.collections.new("Blockers")
    stage.scenery.children.link(blockers)
    stage.shape("Cloud", "cube", (0, 5, 2), (3, 1, 1), paint(1, 0, 0), blockers)
    bpy.context.view_layer.layer_collection.children["Scenery"].children[0].indirect_only = True


@case
def holdout_scenery(stage):
    stage.shape(
        "Matte", "cube", (0, 5, 2), (1, 1, 1), paint(0.8, 0.8, 0.8), stage.scenery
    ).is_holdout = True


@case
def keyed_placement(stage):
    """The scale is 32 at the frame that is compared."""
    yield
    if not stage.real:
        for frame, scale in ((1, 8.0), (FRAME, 32.0)):
            stage.skybox.scale = scale
            stage.skybox.origin.keyframe_insert('["scale"]', frame=frame)
        stage.skybox.scale = 8


@case
def fifty_kilometres(stage):
    """Two faces 20 m apart at 50 km. The real thing needs a near plane that cuts the level."""
    stage.floor.hide_render = stage.crate.hide_render = True
    for item in stage.scenery.objects[:]:
        bpy.data.objects.remove(item)
    for distance, colour in ((1560.6, (0.9, 0, 0)), (1560, (0, 0.9, 0)), (1561.2, (0.9, 0, 0))):
        wall = stage.shape(
            "Wall", "plane", (0, distance, 0), (700, 400, 1), paint(*colour), stage.scenery
        )
        wall.rotation_euler.x = math.pi / 2
    if stage.real:
        stage.camera.data.clip_start, stage.camera.data.clip_end = 1e4, 1e5


@case
def denoised(stage):
    """Not every build has the denoiser, so this shows the passes that guide it instead."""
    yield
    stage.scene.view_layers[0].cycles.denoising_store_passes = True
    tree, layers, output = compositor(stage.scene)
    mix = plug(tree, MIX, output)
    guides = plug(tree, MIX, mix.inputs[2])
    mix.inputs[0].default_value = guides.inputs[0].default_value = 0.5
    tree.links.new(layers.outputs["Image"], mix.inputs[1])
    for index, name in enumerate(("Denoising Normal", "Denoising Albedo"), 1):
        tree.links.new(layers.outputs.get(name) or layers.outputs["Image"], guides.inputs[index])


@case
def graded(stage):
    tree, layers, output = compositor(stage.scene)
    tree.links.new(
        layers.outputs["Image"], plug(tree, "CompositorNodeInvert", output).inputs["Color"]
    )


# Cameras


@case
def parented_camera(stage):
    crane = stage.camera.parent = stage.add("Crane", None, (0, 0, 0))
    crane.scale = (1.2, 1.2, 1.2)
    animate(crane, "rotation_euler", (0, 0, 0), (0, 0.1, 1))


@case
def constrained_camera(stage):
    stage.camera.constraints.new("TRACK_TO").target = stage.crate


@case
def mirrored_camera(stage):
    stage.camera.scale = (-3, 3, 3)


@case
def render_region(stage):
    settings = stage.scene.render
    settings.use_border, settings.border_min_x, settings.border_max_y = True, 0.25, 0.75


@case
def zoom_and_shift(stage):
    animate(stage.camera.data, "lens", 20, 60)
    animate(stage.camera.data, "shift_x", 0, 0.2)
    stage.camera.data.shift_y, stage.camera.data.sensor_fit = 0.1, "VERTICAL"


@case
def depth_of_field(stage):
    focus = stage.camera.data.dof
    focus.use_dof, focus.focus_distance, focus.aperture_fstop = True, 10, 0.04


@case
def depth_of_field_on_transparent_film(stage):
    depth_of_field(stage)
    stage.scene.render.film_transparent = True


@case
def depth_of_field_beyond_clip_end(stage):
    depth_of_field(stage)
    level_beyond_clip_end(stage)


@case
def focus_object(stage):
    depth_of_field(stage)
    stage.camera.data.dof.focus_distance, stage.camera.data.dof.focus_object = 1, stage.crate


@case
def motion_blur(stage):
    stage.scene.render.use_motion_blur, stage.scene.render.motion_blur_shutter = True, 1


@case
def orthographic(stage):
    stage.camera.data.type, stage.camera.data.ortho_scale = "ORTHO", 300


@case
def panoramic(stage):
    stage.camera.data.type, stage.camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"


@case
def marker_cuts(stage):
    second = stage.new_camera("Second", (8, 2, 3), heading=1.5)
    for frame, camera in ((1, stage.camera), (5, second)):
        stage.scene.timeline_markers.new("Cut", frame=frame).camera = camera


@case
def camera_added_later(stage):
    yield
    stage.scene.camera = stage.new_camera("Later", (8, 2, 3), heading=1.5)
    stage.scene.camera.data.clip_end = stage.camera.data.clip_end


@case
def long_flight(stage):
    animate(stage.camera, "location", (0, -10, 2), (-25, 100, 70))
    stage.floor.hide_render = stage.crate.hide_render = True


@case
def persistent_data(stage):
    """Cycles keeps the first render's scene, from which the proxies have gone."""
    stage.scene.render.use_persistent_data = True
    yield
    render(frame=1)
    stage.tower.location.x = -1


@case
def keyed_clip_end(stage):
    if not stage.real:
        animate(stage.camera.data, "clip_end", 60, 90)


@case
def keyed_clip_end_full_size(stage):
    keyed_clip_end(stage)
    full_size(stage)


# Light


@case
def world_and_sun_replaced(stage):
    yield
    stage.scene.world = world = gradient_world((0.8, 0.4, 0.2))
    bpy.data.objects.remove(stage.sun)
    sun = stage.lamp("Driven", "SUN", (0, 0, 0))
    sun.rotation_euler.x = 1
    world["turn"] = 0.0
    sun.driver_add("rotation_euler", 2).driver.expression = "-frame / 8"
    sun.data.driver_add("energy").driver.expression = "frame / 2"


@case
def scenery_lamps(stage):
    night(stage)
    size, home = stage.size, stage.scenery
    power = {"energy": 60 * size**2}
    stage.lamp("Point", "POINT", (1.2, 3, 1), home, shadow_soft_size=0.1 * size, **power)
    stage.lamp("Area", "AREA", (-2, 9, 5), home, size=2 * size, color=(1, 0.5, 0.2), **power)


@case
def scenery_lamps_full_size(stage):
    scenery_lamps(stage)
    full_size(stage)


@case
def instanced_lamps_full_size(stage):
    night(stage)
    kit = bpy.data.collections.new("Kit")
    stage.lamp("Point", "POINT", (0, 0, 1), kit, energy=60 * stage.size**2)
    stage.shape("Post", "cube", (0, 0.5, 0), (0.1, 0.1, 1), paint(0.8, 0.8, 0.8), kit)
    instance = stage.add("Instance", None, (-1.2, 3, 0), stage.scenery)
    instance.instance_type, instance.instance_collection = "COLLECTION", kit
    full_size(stage)


@case
def level_lamp_on_scenery(stage):
    night(stage)
    lamp = stage.lamp("Searchlight", "SPOT", (0, 11, 5), energy=8e5, spot_size=1.5)
    lamp.rotation_euler.x = 1.7


@case
def scenery_fog(stage):
    density = 0.3 / stage.size
    fog = material("ShaderNodeVolumeAbsorption", "Volume", Density=density, Color=(1, 0.5, 0.2, 1))
    stage.shape("Fog", "cube", (0, 7, 1), (6, 2, 2), fog, stage.scenery)


@case
def scenery_fog_full_size(stage):
    scenery_fog(stage)
    full_size(stage)


def shade_hills(stage, kind, output, grouped=False):
    """Colour the hills by one node's output. Returns the node, and the socket that it feeds."""
    surface = paint(1, 1, 1)
    tree, socket = surface.node_tree, surface.node_tree.nodes["Diffuse BSDF"].inputs["Color"]
    if grouped:
        group = plug_group(socket)
        tree, socket = group, group.nodes.new("NodeGroupOutput").inputs[0]
    node = tree.nodes.new(kind)
    tree.links.new(node.outputs[output], socket)
    for item in stage.scenery.objects:
        item.data.materials[0] = surface
    return node, socket


def plug_group(socket):
    group = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    group.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    node = socket.id_data.nodes.new("ShaderNodeGroup")
    node.node_tree = group
    socket.id_data.links.new(node.outputs[0], socket)
    return group


def checker(socket, scale):
    """Put a chequer between a socket and the coordinates that feed it."""
    coordinates = socket.links[0].from_socket
    node = plug(socket.id_data, "ShaderNodeTexChecker", socket, Scale=scale, Color2=(0, 0, 0, 1))
    socket.id_data.links.new(coordinates, node.inputs["Vector"])
    return node


@case
def object_colours(stage):
    shade_hills(stage, "ShaderNodeObjectInfo", "Color", grouped=True)
    animate(stage.tower, "color", (1, 0, 0, 1), (0, 1, 0, 1))
    yield
    for index in range(12):
        bpy.data.objects[f"Hill {index}"].color = (index % 2, 0.1, 1 - index % 2, 1)


@case
def object_colours_full_size(stage):
    full_size(stage)
    yield from object_colours(stage)


@case
def random_colours(stage):
    """Turned, so that the scenery is an instance, and every object has a proxy."""
    shade_hills(stage, "ShaderNodeObjectInfo", "Random")
    stage.options["rotation"] = 0.2


@case
def coloured_instances_full_size(stage):
    shade_hills(stage, "ShaderNodeObjectInfo", "Color")
    kit = bpy.data.collections.new("Kit")
    stage.shape("Spire", "cone", (0, 0, 1), (0.5, 0.5, 1), stage.tower.active_material, kit)
    for x, colour in ((-1, (1, 0, 0, 1)), (1.5, (0, 0, 1, 1))):
        instance = stage.add("Instance", None, (x, 4, 0), stage.scenery)
        instance.instance_type, instance.instance_collection, instance.color = (
            "COLLECTION",
            kit,
            colour,
        )
    full_size(stage)


@case
def view_distance(stage):
    _, socket = shade_hills(stage, "ShaderNodeCameraData", "View Distance")
    distance = socket.links[0].from_socket
    socket.id_data.links.new(
        distance, plug(socket.id_data, "ShaderNodeMapRange", socket, From_Max=900).inputs[0]
    )


@case
def world_reads_scene(stage):
    tree, stage.scene["sky"] = stage.scene.world.node_tree, (0.7, 0.2, 0.1)
    node = plug(tree, "ShaderNodeAttribute", tree.nodes["Background"].inputs["Color"])
    node.attribute_type, node.attribute_name = "VIEW_LAYER", "sky"


@case
def driver_reads_scene(stage):
    stage.scene["lift"] = 1.0
    driver = stage.tower.driver_add("location", 2).driver
    variable = driver.variables.new()
    variable.type, variable.targets[0].data_path = "CONTEXT_PROP", '["lift"]'
    driver.expression = variable.name


@case
def light_linking_full_size(stage):
    shade_hills(stage, "ShaderNodeObjectInfo", "Color")
    stage.sun.light_linking.receiver_collection = bpy.data.collections.new("Lit")
    stage.sun.light_linking.receiver_collection.objects.link(stage.tower)
    full_size(stage)


@case
def keyed_fog_full_size(stage):
    scenery_fog_full_size(stage)
    density = bpy.data.objects["Fog"].active_material.node_tree.nodes[-1].inputs["Density"]
    animate(density, "default_value", 0.0, 0.5 / stage.size)


@case
def projected_texture(stage):
    node, socket = shade_hills(stage, "ShaderNodeTexCoord", "Object")
    node.object = stage.add("Projector", None, (0.3, 5.2, 0.1), stage.scenery)
    stage.options |= {"rotation": 0.3, "origin": (0.5, 0, 0.1)}
    checker(socket, 0.6)


@case
def projected_texture_full_size(stage):
    projected_texture(stage)
    full_size(stage)


@case
def snow_line_full_size(stage):
    _, socket = shade_hills(stage, "ShaderNodeNewGeometry", "Position", grouped=True)
    pattern = checker(socket, 5)
    full_size(stage)
    yield
    pattern.inputs["Scale"].default_value = 0.6 / stage.size


@case
def bumps_full_size(stage):
    node, socket = shade_hills(stage, "ShaderNodeTexWave", 1)
    tree, height = node.id_data, socket.links[0].from_socket
    bump = plug(tree, "ShaderNodeBump", socket.node.inputs["Normal"], Distance=0.4 * stage.size)
    tree.links.remove(socket.links[0])
    tree.links.new(height, bump.inputs["Height"])
    node.inputs["Scale"].default_value = 1
    full_size(stage)


@case
def mirror(stage):
    hang_mirror(stage)


@case
def mirror_with_probe(stage):
    hang_mirror(stage)
    probe = stage.add("Probe", bpy.data.lightprobes.new("Probe", "SPHERE"), (1, -3, 3))
    probe.data.influence_distance, probe.data.clip_end = 9, 20_000


@case
def glass(stage):
    surface = material("ShaderNodeBsdfGlass", Roughness=0)
    stage.shape("Glass", "ball", (1, -2, 2.5), (2.5, 2.5, 2.5), surface)


@case
def ray_traced_pane(stage):
    surface = material("ShaderNodeBsdfRefraction", Roughness=0, IOR=1.1)
    surface.use_raytrace_refraction = stage.scene.eevee.use_raytracing = True
    pane(stage, surface)


@case
def shadow_on_level(stage):
    stage.shape("Cliff", "cube", (3, -3, 2), (1, 1, 4), paint(0.3, 0.3, 0.3), stage.scenery)


# What plain Alpha Over gets wrong


@case
def world_volume(stage):
    tree = stage.scene.world.node_tree
    socket = tree.nodes["World Output"].inputs["Volume"]
    glow = {"Emission_Strength": 0.002, "Emission_Color": (0.9, 0.6, 0.3, 1)}
    plug(tree, "ShaderNodeVolumePrincipled", socket, Density=0.003, Color=(0, 0, 0, 1), **glow)
    # The world is seen through as much of its volume as the camera's range holds.
    stage.camera.data.clip_end = 20_000


@case
def level_fog(stage):
    fog = material("ShaderNodeVolumeAbsorption", "Volume", Density=0.3, Color=(1, 0.5, 0.2, 1))
    stage.shape("Fog", "cube", (0, 0, 3.1), (4, 1.9, 3), fog)


@case
def level_mist(stage):
    mist = material("ShaderNodeVolumePrincipled", "Volume", Density=0.15)
    stage.shape("Mist", "cube", (0, 0, 3.1), (4, 1.9, 3), mist)


@case
def level_tinted_mist(stage):
    mist = material("ShaderNodeVolumeScatter", "Volume", Density=0.2, Color=(0.3, 0.6, 1, 1))
    stage.shape("Mist", "cube", (0, 0, 3.1), (4, 1.9, 3), mist)


@case
def scenery_fog_round_level(stage):
    inputs = {"Density": 1.5 / stage.size, "Color": (1, 0.5, 0.2, 1)}
    fog = material("ShaderNodeVolumeAbsorption", "Volume", **inputs)
    stage.shape("Fog", "cube", (0, 0.1, 0), (0.5, 0.25, 0.2), fog, stage.scenery)


@case
def grey_transparency(stage):
    clear_pane(stage, 0.5, 0.5, 0.5)


@case
def tinted_transparency(stage):
    yield
    clear_pane(stage, 1, 0.2, 0.2)


@case
def scenery_in_front(stage):
    stage.shape(
        "Rock", "cone", (0, -0.05, 0.05), (0.08, 0.08, 0.08), paint(0.8, 0.1, 0.6), stage.scenery
    )


@case
def holdout(stage):
    pane(stage, paint(1, 1, 1)).is_holdout = True
    stage.scene.render.film_transparent = True


@case
def compositing_off(stage):
    yield
    stage.scene.render.use_compositing = False


@case
def no_compositor_output(stage):
    tree, _, output = compositor(stage.scene)
    tree.nodes.remove(output.node)


@case
def render_single_layer(stage):
    yield
    stage.scene.render.use_single_layer = True


# Output


@case
def transparent_film(stage):
    yield
    stage.scene.render.film_transparent = True


@case
def keyed_film(stage):
    for frame, is_transparent in ((FRAME, True), (1, False)):
        stage.scene.render.film_transparent = is_transparent
        stage.scene.render.keyframe_insert("film_transparent", frame=frame)


def other_scene(stage):
    other = stage.shown = bpy.data.scenes.new("Other")
    for group in ("render", "cycles", "eevee", "view_settings"):
        copy_settings(getattr(stage.scene, group), getattr(other, group), {"look"})
    other.world, other.camera = stage.scene.world, stage.camera
    return other


@case
def composited_elsewhere(stage):
    yield
    compositor(other_scene(stage))[1].scene = stage.scene


@case
def background_scene(stage):
    yield
    other = other_scene(stage)
    other.background_set, other.camera = stage.scene, stage.camera.copy()
    other.camera.data = stage.camera.data.copy()
    other.collection.objects.link(other.camera)


@case
def sequencer_strip(stage):
    yield
    editor = other_scene(stage).sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    strip = strips.new_scene("Level", stage.scene, 1, 1)
    strip.scene_camera = stage.new_camera("Strip", (8, 2, 3), heading=1.5)
    strip.scene_camera.data.clip_end = stage.camera.data.clip_end


@case
def two_view_layers(stage):
    """A foreground layer without the scenery, over a background layer with it."""
    scene, props = stage.scene, bpy.data.collections.new("Props")
    scene.render.film_transparent = True
    scene.collection.children.link(props)
    stage.shape("Prop", "ball", (2, -2, 2), (1, 1, 1), paint(0.9, 0.8, 0.1), props)
    back, front = scene.view_layers[0], scene.view_layers.new("Front")
    back.layer_collection.children["Props"].exclude = True
    front.layer_collection.children["Scenery"].exclude = True
    tree, layers, output = compositor(scene)
    over = plug(tree, "CompositorNodeAlphaOver", output)
    tree.links.new(layers.outputs["Image"], over.inputs[BACKGROUND])
    plug(tree, "CompositorNodeRLayers", over.inputs[FOREGROUND]).layer = front.name


@case
def two_view_layers_mixed(stage):
    """Both layers show the scenery."""
    second = stage.scene.view_layers.new("Second")
    tree, layers, output = compositor(stage.scene)
    mix = plug(tree, MIX, output)
    mix.inputs[0].default_value = 0.5
    tree.links.new(layers.outputs["Image"], mix.inputs[1])
    plug(tree, "CompositorNodeRLayers", mix.inputs[2]).layer = second.name


@case
def haze(stage):
    """The real thing fades each of the scenery's materials by its distance from the camera."""
    colour, start, end, amount = (0.9, 0.8, 0.7), 100, 500, 0.9
    stage.options |= {"haze": True, "haze_color": colour, "haze_amount": amount}
    stage.options |= {"haze_start": start, "haze_end": end}
    surfaces = {material for material in bpy.data.materials if stage.real} - {
        item.active_material for item in stage.scene.collection.objects
    }
    for surface in surfaces:
        tree, surface.cycles.emission_sampling = surface.node_tree, "NONE"
        socket = tree.nodes["Material Output"].inputs["Surface"]
        shader = socket.links[0].from_socket
        mix = plug(tree, "ShaderNodeMixShader", socket)
        tree.links.new(shader, mix.inputs[1])
        plug(tree, "ShaderNodeEmission", mix.inputs[2], Color=(*colour, 1))
        ramp = plug(tree, "ShaderNodeMapRange", mix.inputs[0], From_Min=start, From_Max=end)
        seen = plug(tree, "ShaderNodeMath", ramp.inputs["To Max"])
        seen.operation, seen.inputs[1].default_value = "MULTIPLY", amount
        rays = plug(tree, "ShaderNodeMath", seen.inputs[0])
        rays.operation, path = "MAXIMUM", plug(tree, "ShaderNodeLightPath", rays.inputs[0])
        tree.links.new(path.outputs["Is Glossy Ray"], rays.inputs[1])
        distance = tree.nodes.new("ShaderNodeCameraData").outputs["View Distance"]
        tree.links.new(distance, ramp.inputs["Value"])


@case
def haze_full_size(stage):
    haze(stage)
    full_size(stage)


@case
def haze_with_keyed_scale(stage):
    haze(stage)
    yield from keyed_placement(stage)


@case
def crowd(stage, default=None):
    """Enough rocks to be batched: with a mesh each or one for all, with a material or none."""
    chance, red, blue = random.Random(3), paint(0.8, 0.1, 0.1), paint(0.1, 0.1, 0.8)
    tree = red.node_tree
    position = tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"]
    tree.links.new(position, tree.nodes["Diffuse BSDF"].inputs["Color"])
    checker(tree.nodes["Diffuse BSDF"].inputs["Color"], 5 / stage.size)
    holder = stage.add("Holder", None, (0, 0.5, 0), stage.scenery)
    holder.scale.x = 1.5
    for slots in ([red], [blue, red], [default, blue], [default] if default else []):
        shape = mesh("cone")
        for surface in slots:
            shape.materials.append(surface)
        shape.polygons.foreach_set("material_index", [index % 2 for index in range(8)])
        for index in range(40):
            place = [chance.uniform(*ends) for ends in ((-3, 3), (4, 7), (0, 3))]
            place[1] *= chance.choice((-1, 1))
            rock = stage.add("Rock", shape.copy() if index % 2 else shape, place, stage.scenery)
            rock.parent, rock.visible_shadow = holder, index < 20
            rock.rotation_euler = [chance.random() for _ in range(3)]
            rock.scale = (0.2, chance.choice((-0.2, 0.2)), 0.3)
    hang_mirror(stage)
    bpy.data.objects["Pane"].scale /= 2.5


def default_material(stage):
    """What a surface without one looks like. The real thing needs it, to put haze on."""
    is_diffuse = stage.scene.render.engine == "CYCLES" and bpy.app.version < (5, 0)
    kind = "ShaderNodeBsdfDiffuse" if is_diffuse else "ShaderNodeBsdfPrincipled"
    return material(kind) if stage.real else None


@case
def crowd_in_haze(stage):
    crowd(stage, default_material(stage))
    haze(stage)


@case
def crowd_in_haze_full_size(stage):
    crowd_in_haze(stage)
    full_size(stage)


@case
def haze_on_odd_scenery(stage):
    odd_scenery(stage)
    haze(stage)


@case
def haze_in_mirror(stage):
    hang_mirror(stage)
    haze(stage)


@case
def haze_on_scattered_nodes(stage):
    geometry_nodes(stage)
    haze(stage)


@case
def haze_on_bare_nodes(stage):
    """Meshes that nodes make with no material, which later nodes find by that or by their order."""
    tree = bpy.data.node_groups.new("Bare", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    last = tree.nodes.new("NodeGroupOutput").inputs[0]
    if default := default_material(stage):
        last = plug(tree, "GeometryNodeReplaceMaterial", last, New=default).inputs[0]
    row = plug(tree, "GeometryNodeJoinGeometry", last).inputs[0]

    def at(x):
        return plug(tree, "GeometryNodeTransform", row, Translation=(x, 7, 1.5)).inputs[0]

    plug(tree, "GeometryNodeMeshCone", plug(tree, "GeometryNodeSetMaterial", at(-3)).inputs[0])
    painted = plug(tree, "GeometryNodeReplaceMaterial", at(-1), New=paint(0.8, 0.1, 0.6))
    plug(tree, "GeometryNodeMeshUVSphere", painted.inputs[0])
    pipe = plug(tree, "GeometryNodeCurveToMesh", at(1))
    plug(tree, "GeometryNodeCurvePrimitiveLine", pipe.inputs[0])
    plug(tree, "GeometryNodeCurvePrimitiveCircle", pipe.inputs[1])
    first_six = plug(tree, "GeometryNodeSeparateGeometry", at(3))
    first_six.domain = "FACE"
    below = plug(tree, "ShaderNodeMath", first_six.inputs[1])
    below.operation, below.inputs[1].default_value = "LESS_THAN", 6
    plug(tree, "GeometryNodeInputIndex", below.inputs[0])
    pair = plug(tree, "GeometryNodeJoinGeometry", first_six.inputs[0]).inputs[0]
    plug(tree, "GeometryNodeMeshIcoSphere", plug(tree, "GeometryNodeTransform", pair).inputs[0])
    plug(tree, "GeometryNodeMeshCube", pair)
    plug(tree, "GeometryNodeMeshCone", plug(tree, "GeometryNodeTransform", pair).inputs[0])
    made = stage.add("Made", mesh("plane"), (0, 0, 0), stage.scenery)
    made.modifiers.new("Bare", "NODES").node_group = tree
    haze(stage)


@case
def haze_on_a_simulation(stage):
    """It is played, and not baked."""
    tree = bpy.data.node_groups.new("Drift", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    end = plug(tree, "GeometryNodeSimulationOutput", tree.nodes.new("NodeGroupOutput").inputs[0])
    step = plug(tree, "GeometryNodeTransform", end.inputs["Geometry"], Translation=(-1, 0, 0.1))
    start = tree.nodes.new("GeometryNodeSimulationInput")
    start.pair_with_output(end)
    tree.links.new(start.outputs["Geometry"], step.inputs[0])
    plug(tree, "NodeGroupInput", start.inputs["Geometry"])
    stage.tower.modifiers.new("Drift", "NODES").node_group = tree
    haze(stage)
    yield
    for frame in range(1, FRAME):
        stage.scene.frame_set(frame)


@case
def no_haze_yet_on_baked_particles(stage):
    """Gravity and speeds are the same in any unit, so both builds are full size."""
    stage.shrink, stage.scene.gravity = True, (0, 0, 0)
    stage.options |= {"haze": True, "haze_amount": 0}
    system = stage.tower.modifiers.new("Birds", "PARTICLE_SYSTEM").particle_system
    birds = system.settings
    birds.count, birds.frame_end, birds.normal_factor, birds.particle_size = 12, 2, 200, 9
    birds.render_type, birds.instance_object = "OBJECT", stage.crate
    yield
    with bpy.context.temp_override(point_cache=system.point_cache):
        bpy.ops.ptcache.bake(bake=True)


@case
def no_haze_yet_on_bare_scenery(stage):
    for obj in stage.scenery.objects:
        obj.data.materials.clear()
    stage.options |= {"haze": True, "haze_amount": 0}


# Scenery that is modelled at full size, and shrunk


def shrunk(stage):
    """Call first: the scenery is then described at full size in both builds."""
    stage.shrink = True


@case
def shrunk_lights_and_keys(stage):
    shrunk(stage)
    scenery_lamps(stage)
    moving_scenery(stage)
    light = bpy.data.lights["Point"]
    animate(light, "energy", 0.0, light.energy)


@case
def shrunk_fog(stage):
    shrunk(stage)
    scenery_fog(stage)


@case
def shrunk_textures(stage):
    """The level shares the material."""
    shrunk(stage)
    _, socket = shade_hills(stage, "ShaderNodeNewGeometry", "Position", grouped=True)
    checker(socket, 0.6 / stage.size)
    stage.crate.data.materials[0] = stage.tower.active_material


@case
def shrunk_bumps(stage):
    shrunk(stage)
    bumps_full_size(stage)
    del stage.options["mode"]


@case
def shrunk_odd_scenery(stage):
    shrunk(stage)
    odd_scenery(stage)


@case
def shrunk_particles_with_their_source(stage):
    """What they instance is scaled with the rest, so their own size stays."""
    shrunk_odd_scenery(stage)
    bpy.data.particles[0].instance_object, bpy.data.particles[0].particle_size = stage.tower, 0.2
