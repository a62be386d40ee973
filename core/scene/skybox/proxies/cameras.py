"""What each camera needs: a sky camera, and a card that opens the level to it or a longer reach."""

from typing import Any, NamedTuple

import bmesh
import bpy
from bpy.types import ID, Collection, Material, Mesh, Object

from ... import compat, schema
from ...drivers import drive, follow
from ...nodes import Builder
from ..rig import cameras, parts
from ..rig.parts import PROXY, SHRINK, Rig
from . import loans
from .copies import new_proxy

CARD_DEPTH = 0.99
"""Where the card stands, as a share of Clip End."""
OTHER_RAYS = ("diffuse", "glossy", "transmission", "volume_scatter", "shadow")


class Planes(NamedTuple):
    """In the miniature's units. They hold while the camera is inside `path`, a box."""

    near: float
    far: float
    path: Any = None


def add_sky_cameras(
    rig: Rig, planes: dict[Object, Planes], space: Object, collection: Collection, sees_level: bool
) -> None:
    made = {}
    for camera in cameras.cameras_of(rig.scene):
        made[camera] = cameras.new_sky_camera(rig, camera, space, PROXY, collection)
        _set_clip_planes(made[camera], planes[camera], camera.data.clip_start / rig.magnification)
        if sees_level:
            # The level must be cut as its own camera cuts it.
            follow(made[camera].data, camera.data, "clip_start", SHRINK, rig.variables)
    loans.borrow(rig.sky, "camera", made.get(rig.scene.camera))
    for frame, camera in cameras.cuts(rig.scene):
        rig.sky.timeline_markers.new(camera.name, frame=frame).camera = made[camera]


def _set_clip_planes(camera: Any, planes: Planes, least: float) -> None:
    """They give way as far as the camera strays, as it may on a farm that moves it."""
    data = camera.data
    data.clip_start, data.clip_end = planes.near, planes.far
    ends = zip("xyz", *planes.path, strict=True) if planes.path is not None else ()
    strayed = "+".join(f"max(0, {a:.7g} - {axis}, {axis} - {b:.7g})" for axis, a, b in ends) or "0"
    for name, expression in (
        ("clip_start", f"max({min(least, planes.near):.7g}, {planes.near:.7g} - ({strayed}))"),
        ("clip_end", f"{planes.far:.7g} + {strayed}"),
    ):
        driver = drive(data, name, expression, {})
        for axis in "xyz":
            variable: Any = driver.variables.new()
            variable.name, variable.type = axis, "TRANSFORMS"
            variable.targets[0].id, variable.targets[0].transform_type = (
                camera,
                f"LOC_{axis.upper()}",
            )


def add_cards(rig: Rig, collection: Collection, encloses_level: bool) -> None:
    """In a holdout collection, a card just inside Clip End gives alpha 0 on opaque film."""
    cuts = [cut for cut in cameras.cuts(rig.scene) if not cut[1].hide_render]
    is_cycles = rig.engine == "CYCLES"
    # A depth buffer cannot tell the card from Clip End unless they are some steps apart.
    steps = "0" if is_cycles else "5e-7 / start"
    for camera in dict.fromkeys(camera for _, camera in cuts) or cameras.cameras_of(rig.scene)[:1]:
        kind, has_lens = camera.data.type, is_cycles and camera.data.dof.use_dof
        # Cycles' rays through the rim of a lens end a little short of a flat card.
        is_round = (is_cycles and kind == "PANO") or (
            has_lens and encloses_level and kind != "ORTHO"
        )
        depth = 0.9 if has_lens and not is_round else CARD_DEPTH
        mesh = _card_mesh(is_round)
        card: Any = parts.new_object(f"{camera.name} Card", PROXY, collection, mesh)
        card.parent = _unscaled(camera, collection)
        planes = {name: (camera.data, f"clip_{name}") for name in ("start", "end")}
        for index in range(3):
            drive(card, "scale", f"1 / (1 / ({depth} * end) + {steps})", planes, index)
        for ray in OTHER_RAYS:
            setattr(card, f"visible_{ray}", False)
        if cuts:
            _show_during_cuts(card, [(frame, one != camera) for frame, one in cuts])


def _unscaled(camera: Object, collection: Collection) -> Object:
    """An empty with the camera's axes. Copy Rotation gets a mirrored camera's wrong."""
    empty = parts.new_object(f"{camera.name} Axes", PROXY, collection)
    parts.copy_transforms(empty, camera)
    limit = empty.constraints.new("LIMIT_SCALE")
    for name in (f"{end}_{axis}" for end in ("min", "max") for axis in "xyz"):
        setattr(limit, name, 1)
        setattr(limit, f"use_{name}", True)
    return empty


def _card_mesh(is_round: bool) -> Mesh:
    mesh = schema.tag(bpy.data.meshes.new("Card (skybox)"), PROXY)
    mesh.materials.append(_holdout_material())
    if is_round:
        ball = bmesh.new()
        bmesh.ops.create_icosphere(ball, subdivisions=3, radius=1)
        ball.to_mesh(mesh)
        ball.free()
    else:
        # Wide enough for the shortest lens.
        corners = [(x, y, -1) for x, y in ((-99, -99), (99, -99), (99, 99), (-99, 99))]
        mesh.from_pydata(corners, [], [range(4)])
    return mesh


def _holdout_material() -> Material:
    """Cycles runs the shader of whatever is held out, and this one is the cheapest."""
    material = schema.tag(bpy.data.materials.new("Card (skybox)"), PROXY)
    nodes = Builder(compat.ensure_shader_tree(material))
    nodes.tree.nodes.clear()
    nodes.node("ShaderNodeOutputMaterial", {"Surface": nodes.node("ShaderNodeHoldout").outputs[0]})
    return material


def _show_during_cuts(card: Any, hidden_from: list[tuple[int, bool]]) -> None:
    drive(card, "hide_render", "frame", {})
    keys = card.animation_data.drivers.find("hide_render").keyframe_points
    for frame, is_hidden in hidden_from:
        # Half a frame early, for the steps of motion blur.
        keys.insert(frame - 0.5, is_hidden).interpolation = "CONSTANT"
    card.animation_data.drivers.find("hide_render").extrapolation = "CONSTANT"


def extend_clip_end(camera: Any, reach: float, collection: Collection) -> None:
    data = camera.data
    is_animated = compat.is_animated(data, "clip_end")
    if data.clip_end >= reach and not is_animated:
        return
    if not (is_animated or data.library or data.override_library):
        loans.borrow(data, "clip_end", reach)
        return
    # Such a value would not last, or not be saved. A proxy takes the camera's place.
    proxy = new_proxy(camera)
    proxy.data, schema.ProxyRecord(proxy).replaces = new_proxy(data), camera
    drive(proxy.data, "clip_end", f"max(own, {reach:.7g})", {"own": (data, "clip_end")})
    collection.objects.link(proxy)
    replace_camera(camera, proxy)


def replace_camera(old: ID, new: Object) -> None:
    for scene in (scene for scene in bpy.data.scenes if not scene.library):
        holders = [(one, "camera") for one in (scene, *scene.timeline_markers)]
        for holder, name in (*holders, *((x, "scene_camera") for x in compat.strips(scene))):
            if getattr(holder, name, None) == old:
                setattr(holder, name, new)
