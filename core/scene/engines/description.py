"""Reads from the scene all that a `Level` holds."""

from math import atan, degrees, pi
from typing import Any

from bpy.types import Depsgraph, Scene
from mathutils import Color, Matrix, Vector

from ...export.level import Camera, Haze, Level, Light, Miniature, Triple, y_up
from .. import schema
from ..skybox import Skybox, sync
from ..world.sky_world import SUN_ROLE

# Far over near. A 24-bit depth buffer still tells surfaces apart at this ratio.
DEPTH_RANGE = 1e4
# Irradiance below which a light may be cut off.
FAINTEST = 0.002
WIDEST_SPOT = 170


def describe(skybox: Skybox, lights: list[Light], miniature_lights: list[Light]) -> Level:
    scene, turn = skybox.scene, Matrix.Rotation(skybox.rotation, 3, "Z")
    near, far = _clip_planes(skybox)
    haze = Haze(
        _rec709(skybox.haze_color),
        skybox.haze_start,
        max(skybox.haze_end, skybox.haze_start + 1e-3),
        skybox.haze_amount * skybox.haze,
    )
    # A sun has no place, so wherever it is kept it shines on both.
    suns = [
        light._replace(direction=y_up(turn @ _z_up(light.direction)))
        for light in miniature_lights
        if light.type == "sun"
    ]
    miniature = Miniature(
        skybox.magnification,
        y_up(skybox.origin.location),
        degrees(skybox.rotation),
        near,
        far,
        haze,
        [light for light in miniature_lights if light.type != "sun"],
    )
    view = scene.view_settings
    return Level(
        scene.name, _camera(scene), lights + suns, miniature, view.view_transform, 2**view.exposure
    )


def _clip_planes(skybox: Skybox) -> tuple[float, float]:
    """In level units. Fitted planes suit the camera's path, but a player roams the level."""
    with sync.analysed(skybox) as (analysis, _):
        bounds, planes = analysis.bounds, analysis.plan.planes.get(skybox.scene.camera)
    if skybox.clipping == "MANUAL":
        return skybox.clip_start, max(skybox.clip_end, skybox.clip_start * 1.001)
    near, far = planes[:2] if planes else (0, 4 * bounds.extent or 1)
    if skybox.clipping == "FIT" or not planes:
        far += bounds.level_reach
        near = max(near - bounds.level_reach, min(near or far, far / DEPTH_RANGE))
    return near * skybox.magnification, far * skybox.magnification


def _camera(scene: Scene) -> Camera:
    if not (scene.camera and scene.camera.type == "CAMERA"):
        return Camera((0, 1.7, 0), (1, 0, 0), (0, 1, 0), 50, 0.1, 1000)
    lens: Any = scene.camera.data
    scene.view_layers[0].update()
    place, turn, _ = scene.camera.matrix_world.decompose()
    top, bottom, *_ = lens.view_frame(scene=scene)
    fov = degrees(2 * atan((top.y - bottom.y) / 2 / -top.z)) if lens.type == "PERSP" else 50
    forward, up = (y_up(turn @ Vector(axis)) for axis in ((0, 0, -1), (0, 1, 0)))
    return Camera(y_up(place), forward, up, fov, lens.clip_start, lens.clip_end)


def lights_in(graph: Depsgraph) -> list[Light]:
    """Instanced ones too. Engines have no area lights, so those become wide spots."""
    return [
        _light(one.object, one.matrix_world)
        for one in graph.object_instances
        if one.object.type == "LIGHT"
        and one.object.data.energy > 0
        and not one.object.hide_render
        and (one.parent or one.object).original.visible_get(view_layer=graph.view_layer)
    ]


def _light(obj: Any, matrix: Matrix) -> Light:
    light, kind = obj.data, obj.data.type
    tint = light.temperature_color if getattr(light, "use_temperature", False) else (1, 1, 1)
    power = light.energy * 2 ** getattr(light, "exposure", 0)
    intensity = max(power, 0) / {"SUN": 1, "AREA": pi}.get(kind, 4 * pi)
    angle, blend = (degrees(light.spot_size), light.spot_blend) if kind == "SPOT" else (180, 1)
    return Light(
        {"SUN": "sun", "POINT": "point"}.get(kind, "spot"),
        _rec709([channel * share for channel, share in zip(light.color, tint, strict=True)]),
        intensity,
        y_up((matrix.to_3x3() @ Vector((0, 0, -1))).normalized()),
        y_up(matrix.translation),
        (intensity / FAINTEST) ** 0.5,
        min(angle, WIDEST_SPOT),
        blend,
        is_from_sky=schema.role_of(obj.original) == SUN_ROLE,
    )


def _rec709(color: Any) -> Triple:
    red, green, blue = Color(color).from_scene_linear_to_rec709_linear()[:]
    return max(red, 0), max(green, 0), max(blue, 0)


def _z_up(vector: Triple) -> Vector:
    return Vector((vector[0], -vector[2], vector[1]))
