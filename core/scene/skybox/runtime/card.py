"""A view's picture and depth on a quad, drawn with haze."""

from functools import cache
from typing import Any

import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix, Vector

_CORNERS = ((0, 0), (1, 0), (0, 1), (1, 1))

_VERTEX_SOURCE = """
void main() {
    uv = corner;
    direction = ray;
    gl_Position = view_projection * vec4(position, 1.0);
    gl_Position.z = gl_Position.w;
}"""
# The picture is ready for display, and the viewport's overlay encodes it once more. Where it has no
# depth it holds only overlays, such as the grid.
_FRAGMENT_SOURCE = """
void main() {
    float z = texelFetch(depth, ivec2(uv * vec2(textureSize(depth, 0))), 0).r;
    float away = length(direction) * unproject.y / (2.0 * z - 1.0 + unproject.x);
    float fade = z < 1.0 ? haze.a * clamp((away - ramp.x) / ramp.y, 0.0, 1.0) : 0.0;
    vec4 seen = z < 1.0 ? texture(image, uv) : vec4(0.0);
    vec3 rgb = seen.rgb / max(seen.a, 1e-4);
    rgb = mix(rgb / 12.92, pow((rgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, rgb));
    color = has_image ? vec4(mix(rgb, haze.rgb, fade), 1.0) * seen.a : vec4(haze.rgb, 1.0) * fade;
}"""


class Card:
    """Takes the depth from the active framebuffer. With no `image`, it draws the haze alone."""

    def __init__(self, view: Any, projection: Matrix, image: Any = None) -> None:
        *_, width, height = area = gpu.state.viewport_get()
        depths = gpu.state.active_framebuffer_get().read_depth(*area)
        self.depth = gpu.types.GPUTexture((width, height), format="R32F", data=depths)
        self.image, self.unproject = image, projection[2][2:]
        to_view = projection.inverted()
        points = [to_view @ Vector((2 * u - 1, 2 * v - 1, 0.5, 1)) for u, v in _CORNERS]
        vertices: Any = {
            "position": [view.view_matrix.inverted() @ (point.xyz / point.w) for point in points],
            "ray": [point.xyz / point.z for point in points],
            "corner": _CORNERS,
        }
        self.quad = batch_for_shader(_shader(), "TRI_STRIP", vertices)

    def draw(self, view: Any, haze: tuple[float, ...], ramp: tuple[float, float]) -> None:
        """`haze` is its color and amount, and `ramp` its start and length."""
        shader = _shader()
        shader.bind()
        shader.uniform_float("view_projection", view.perspective_matrix)
        for name, value in (("haze", haze), ("ramp", ramp), ("unproject", self.unproject)):
            shader.uniform_float(name, value)
        shader.uniform_bool("has_image", [self.image is not None])
        shader.uniform_sampler("depth", self.depth)
        shader.uniform_sampler("image", self.image or self.depth)
        gpu.state.blend_set("ALPHA_PREMULT")
        gpu.state.depth_test_set("LESS_EQUAL" if self.image else "NONE")
        self.quad.draw(shader)
        gpu.state.depth_test_set("NONE")
        gpu.state.blend_set("NONE")


def forget_shader() -> None:
    _shader.cache_clear()


@cache
def _shader() -> Any:
    between: Any = gpu.types.GPUStageInterfaceInfo("skysmith_card")
    between.smooth("VEC2", "uv")
    between.smooth("VEC3", "direction")
    info: Any = gpu.types.GPUShaderCreateInfo()
    constants = {"view_projection": "MAT4", "haze": "VEC4", "ramp": "VEC2", "unproject": "VEC2"}
    for name, kind in (*constants.items(), ("has_image", "BOOL")):
        info.push_constant(kind, name)
    for slot, name in enumerate(("image", "depth")):
        info.sampler(slot, "FLOAT_2D", name)
    for slot, (kind, name) in enumerate(
        (("VEC3", "position"), ("VEC3", "ray"), ("VEC2", "corner"))
    ):
        info.vertex_in(slot, kind, name)
    info.vertex_out(between)
    info.fragment_out(0, "VEC4", "color")
    info.vertex_source(_VERTEX_SOURCE)
    info.fragment_source(_FRAGMENT_SOURCE)
    return gpu.shader.create_from_info(info)
