"""Godot's project and scene files. Their paths are relative, so the folder can go anywhere."""

import json
from math import pi, radians
from typing import Any

import numpy as np

from ...formats.color import encode
from .records import Level, Light, Triple

TONEMAPS = {"AgX": 4, "ACES 1.3": 3, "ACES 2.0": 3, "Filmic": 2}
LIGHTS = {"sun": "DirectionalLight3D", "point": "OmniLight3D", "spot": "SpotLight3D"}
SKY, DEPTH_FOG, ALWAYS = 2, 1, 4


class Code(str):
    """A value that is written as it is. Any other text is quoted."""


def _project(level: Level) -> str:
    return "config_version=5\n\n" + "".join(
        [
            _section(
                "application", {"config/name": level.name, "run/main_scene": "res://main.tscn"}
            ),
            _section("rendering", {"anti_aliasing/quality/msaa_3d": 2}),
        ]
    )


def _main(level: Level) -> str:
    camera = level.camera
    return _scene(
        {"PackedScene level": "level.tscn", "Script fly": "fly_camera.gd"},
        _node("Main", "Node3D", None),
        _instance("Level", "level"),
        _node(
            "Camera",
            "Camera3D",
            transform=_transform(camera.position, camera.forward, camera.up),
            current=True,
            fov=camera.fov,
            near=camera.near,
            far=camera.far,
            script=Code('ExtResource("fly")'),
        ),
    )


def _level(level: Level) -> str:
    return _scene(
        {"PackedScene model": "level.glb", "PackedScene skybox": "skybox.tscn", **_SKY_FILES},
        _environment(
            tonemap_mode=TONEMAPS.get(level.view_transform, 0), tonemap_exposure=level.exposure
        ),
        _node("Level", "Node3D", None),
        _node("WorldEnvironment", "WorldEnvironment", environment=Code('SubResource("world")')),
        _instance("Model", "model"),
        *_lights(level.lights, ".", min(level.camera.far, 100)),
        _instance("Skybox3D", "skybox"),
    )


def _skybox(level: Level) -> str:
    miniature, haze = level.miniature, level.miniature.haze
    suns = [light for light in level.lights if light.type == "sun"]
    return _scene(
        {"Script script": "skybox_3d.gd", "PackedScene model": "miniature.glb", **_SKY_FILES},
        _environment(fog_mode=DEPTH_FOG, fog_sky_affect=0.0),
        _node(
            "Skybox3D",
            "Node3D",
            None,
            script=Code('ExtResource("script")'),
            magnification=miniature.scale,
            origin=_call("Vector3", miniature.origin),
            heading=radians(miniature.rotation),
            near=miniature.near,
            far=miniature.far,
            haze_color=_color(haze.color),
            haze_start=haze.start,
            haze_end=haze.end,
            haze_amount=haze.amount,
        ),
        _node(
            "View",
            "SubViewport",
            own_world_3d=True,
            use_hdr_2d=True,
            render_target_update_mode=ALWAYS,
        ),
        _node("Camera", "Camera3D", "View", environment=Code('SubResource("world")'), current=True),
        *_lights(suns, "View", miniature.far / miniature.scale / 2),
        _node("Miniature", "Node3D", "View"),
        _instance("Model", "model", "View/Miniature"),
        *_lights(miniature.lights, "View/Miniature", 0),
    )


FILES = {
    "project.godot": _project,
    "main.tscn": _main,
    "level.tscn": _level,
    "skybox.tscn": _skybox,
}
_SKY_FILES = {"Texture2D sky": "sky.hdr", "Shader shader": "skybox_3d.gdshader"}


def _environment(**more: Any) -> str:
    resources = {
        "ShaderMaterial panorama": {
            "shader": Code('ExtResource("shader")'),
            "shader_parameter/panorama": Code('ExtResource("sky")'),
        },
        "Sky sky": {"sky_material": Code('SubResource("panorama")')},
        "Environment world": {"background_mode": SKY, "sky": Code('SubResource("sky")'), **more},
    }
    return "".join(
        _section('sub_resource type="{}" id="{}"'.format(*key.split()), values)
        for key, values in resources.items()
    )


def _lights(lights: list[Light], parent: str, shadow_distance: float) -> list[str]:
    nodes = []
    for number, light in enumerate(lights, 1):
        falloff = {
            f"{'omni' if light.type == 'point' else 'spot'}_{name}": value
            for name, value in (("range", light.range), ("attenuation", 2.0))
        }
        shape = {
            "sun": {"shadow_enabled": True, "directional_shadow_max_distance": shadow_distance},
            "point": falloff,
            "spot": falloff
            | {"spot_angle": light.angle / 2, "spot_angle_attenuation": 0.1 + light.blend},
        }[light.type]
        up = (0, 1, 0) if abs(light.direction[1]) < 0.9 else (1, 0, 0)
        nodes.append(
            _node(
                f"{light.type.title()}{number}",
                LIGHTS[light.type],
                parent,
                transform=_transform(light.position, light.direction, up),
                light_color=_color(light.color),
                # An energy of 1 makes a white surface white.
                light_energy=light.intensity * max(1, *light.color) / pi,
                **shape,
            )
        )
    return nodes


def _scene(files: dict[str, str], *sections: str) -> str:
    resources = (
        '[ext_resource type="{}" id="{}" path="{}"]\n'.format(*key.split(), path)
        for key, path in files.items()
    )
    return "".join(["[gd_scene format=3]\n\n", *resources, "\n", *sections])


def _node(name: str, kind: str, parent: str | None = ".", **values: Any) -> str:
    return _section(
        f'node name="{name}" type="{kind}"' + f' parent="{parent}"' * bool(parent), values
    )


def _instance(name: str, scene: str, parent: str = ".") -> str:
    return _section(f'node name="{name}" parent="{parent}" instance=ExtResource("{scene}")', {})


def _section(heading: str, values: dict[str, Any]) -> str:
    lines = (f"{name} = {_value(value)}\n" for name, value in values.items())
    return f"[{heading}]\n{''.join(lines)}\n"


def _value(value: Any) -> str:
    if isinstance(value, Code):
        return value
    return json.dumps(
        float(f"{value:.7g}") if isinstance(value, float) else value, ensure_ascii=False
    )


def _call(kind: str, numbers: Any) -> Code:
    return Code(f"{kind}({', '.join(f'{number:.7g}' for number in numbers)})")


def _color(linear: Triple) -> Code:
    """Godot's colours are sRGB."""
    light = np.array(linear, np.float32) / np.float32(max(1, *linear))
    return _call("Color", [*encode(light, "linear", np.uint16) / 65535, 1])


def _transform(position: Triple, forward: Triple, up: Triple) -> Code:
    right = np.cross(forward, up) / np.linalg.norm(np.cross(forward, up))
    basis = np.transpose([right, np.cross(right, forward), np.negative(forward)])
    return _call("Transform3D", [*basis.flat, *position])
