"""The node groups that a sky's world is made of."""

from functools import partial
from math import pi, radians
from typing import Any

import numpy as np
from bpy.types import NodeOutputs, NodeSocket, NodeTree

from ...projections import Projection
from ...shader import atlas
from ..nodes import Builder, Socket, shared_group

SPREAD = radians(3)
"""EEVEE gathers light from a coarse copy of the world, where a sun must span several texels."""
Scalar = Any
"""A number, or a symbol that is being traced into nodes."""
VECTOR: Socket = ("Vector", "Vector", {"hide_value": True})
BLUR: Socket = ("Blur", "Float", {"hide_value": True})


def _number(
    name: str, default: float, description: str, most: float = 1e9, **more: object
) -> Socket:
    limits = {"default_value": default, "min_value": 0, "max_value": most}
    return name, "Float", limits | {"description": description} | more


def look_up(projection: Projection) -> NodeTree:
    def build(nodes: Builder, inputs: NodeOutputs) -> list[NodeSocket]:
        direction = nodes.split(nodes.vector("NORMALIZE", inputs["Vector"]))
        formula = partial(atlas.look_up, projection)
        return [nodes.join(nodes.formula(formula, *direction, inputs["Face Size"]))]

    inputs = [VECTOR, _number("Face Size", 1, "Texels along a face's edge, without its border")]
    return shared_group(
        f"{projection.label} Look-up", f"look_up_{projection.name}", inputs, [VECTOR], build
    )


def backdrop() -> NodeTree:
    """Where the camera's rays look. All other rays go straight, so lighting is unchanged."""
    inputs = [
        _number(
            "Blur",
            0,
            "How far the backdrop is blurred. Lighting stays sharp",
            radians(45),
            subtype="ANGLE",
        ),
        (
            "Ground",
            "Bool",
            {"description": "Project the lower half of the sky onto a floor at height 0"},
        ),
        _number(
            "Height", 1.7, "How far above the ground the sky was photographed", subtype="DISTANCE"
        ),
        _number("Radius", 50, "Where the floor meets the dome of the sky", subtype="DISTANCE"),
    ]
    return shared_group("Sky Backdrop", "backdrop", inputs, [VECTOR, BLUR], _build_backdrop)


def _build_backdrop(nodes: Builder, inputs: NodeOutputs) -> list[NodeSocket]:
    is_seen = nodes.node("ShaderNodeLightPath", hide=True).outputs["Is Camera Ray"]
    ray = nodes.node("ShaderNodeTexCoord", hide=True).outputs["Generated"]
    eye = nodes.node(
        "ShaderNodeVectorTransform",
        {0: (0, 0, 0)},
        vector_type="POINT",
        convert_from="CAMERA",
        convert_to="WORLD",
        hide=True,
    ).outputs[0]
    landing = nodes.formula(
        _on_dome, *nodes.split(ray), *nodes.split(eye), inputs["Height"], inputs["Radius"]
    )
    grounded = nodes.vector("NORMALIZE", nodes.join(landing))
    direction = nodes.either(nodes.scalar("MULTIPLY", is_seen, inputs["Ground"]), grounded, ray)
    return [direction, nodes.scalar("MULTIPLY", is_seen, inputs["Blur"])]


def _on_dome(
    x: Scalar,
    y: Scalar,
    z: Scalar,
    eye_x: Scalar,
    eye_y: Scalar,
    eye_z: Scalar,
    height: Scalar,
    radius: Scalar,
) -> list[Scalar]:
    """Where a ray meets the floor or the dome, as seen from where the sky was photographed."""
    above = eye_z - height
    along = eye_x * x + eye_y * y + above * z
    inside = radius * radius - (eye_x * eye_x + eye_y * eye_y + above * above)
    to_dome = np.sqrt(np.maximum(along * along + inside, 0)) - along
    to_floor = np.maximum(eye_z, 1e-3) / np.maximum(-z, 1e-6)
    # From outside the dome there is nothing to stand on, so the sky is far away again.
    reach = np.where(inside > 0, np.minimum(to_dome, to_floor), 1e7)
    return [x * reach + eye_x, y * reach + eye_y, z * reach + above]


def scatter() -> NodeTree:
    """Each sample looks somewhere else, and the render's averaging does the blurring."""

    def build(nodes: Builder, inputs: NodeOutputs) -> list[NodeSocket]:
        noise = nodes.node("ShaderNodeTexWhiteNoise", {0: inputs["Vector"]}, hide=True)
        offset = nodes.join(nodes.formula(_in_ball, *nodes.split(noise.outputs["Color"])))
        scattered = nodes.vector(
            "ADD", inputs["Vector"], nodes.vector("SCALE", offset, inputs["Blur"])
        )
        return [
            nodes.either(
                nodes.scalar("GREATER_THAN", inputs["Blur"], 0), scattered, inputs["Vector"]
            )
        ]

    return shared_group("Sky Blur", "scatter", [VECTOR, BLUR], [VECTOR], build)


def _in_ball(u: Scalar, v: Scalar, w: Scalar) -> list[Scalar]:
    """A point in the unit ball, likelier near its centre, for three random numbers."""
    height, radius = u * 2 + -1, np.sqrt(w)
    ring = np.sqrt(1 - height * height) * radius
    return [ring * np.cos(v * (2 * pi)), ring * np.sin(v * (2 * pi)), height * radius]


def light() -> NodeTree:
    inputs = [
        ("Color", "Color", {}),
        _number("Strength", 1, "How brightly the sky lights the scene and shows behind it"),
        _number("Backdrop", 1, "How brightly the camera sees the sky. Lighting is unchanged"),
        ("EEVEE Color", "Color", {"hide_value": True}),
    ]

    def build(nodes: Builder, inputs: NodeOutputs) -> list[NodeSocket]:
        is_seen = nodes.node("ShaderNodeLightPath", hide=True).outputs["Is Camera Ray"]
        backdrop = nodes.scalar(
            "MULTIPLY", is_seen, nodes.scalar("SUBTRACT", inputs["Backdrop"], 1)
        )
        strength = nodes.scalar("MULTIPLY_ADD", backdrop, inputs["Strength"], inputs["Strength"])
        colors = (inputs["Color"], inputs["EEVEE Color"])
        return [
            nodes.node("ShaderNodeBackground", {0: color, 1: strength}).outputs[0]
            for color in colors
        ]

    return shared_group(
        "Sky Light", "light", inputs, [("Surface", "Shader", {}), ("EEVEE", "Shader", {})], build
    )


def sun() -> NodeTree:
    """Cuts the sun out of the sky, and where it is still needed, paints it back wide and smooth.

    That is for a Sun light to take its place, for a blurred backdrop that it would only speckle,
    and for EEVEE, which loses much of a small, hot sun's light.
    """
    inputs = [
        ("Color", "Color", {}),
        VECTOR,
        ("Scatter", "Vector", {"hide_value": True}),
        BLUR,
        ("Direction", "Vector", {"description": "Towards the sun, before the sky is turned"}),
        _number("Cone", 0, "How far from its centre the sun reaches", pi, subtype="ANGLE"),
        ("Ceiling", "Vector", {"description": "The brightest colour that is still sky"}),
        ("Irradiance", "Vector", {"description": "The light of all that is brighter"}),
        ("Extracted", "Bool", {"description": "A Sun lamp gives this light instead"}),
    ]
    outputs: list[Socket] = [("Color", "Color", {}), ("EEVEE Color", "Color", {})]
    return shared_group("Sky Sun", "sun", inputs, outputs, _build_sun)


def _build_sun(nodes: Builder, inputs: NodeOutputs) -> list[NodeSocket]:
    is_seen = nodes.node("ShaderNodeLightPath", hide=True).outputs["Is Camera Ray"]
    straight, scattered = (
        nodes.vector("DISTANCE", nodes.vector("NORMALIZE", inputs[name]), inputs["Direction"])
        for name in ("Vector", "Scatter")
    )
    capped = nodes.vector("MINIMUM", inputs["Color"], inputs["Ceiling"])
    sunless = nodes.either(
        nodes.scalar("LESS_THAN", scattered, inputs["Cone"]), capped, inputs["Color"]
    )
    glow, *choices = nodes.formula(
        _sun_shares, straight, inputs["Blur"], is_seen, inputs["Extracted"]
    )
    disc = nodes.vector("SCALE", inputs["Irradiance"], glow)
    return [
        nodes.vector(
            "ADD",
            nodes.either(is_cut, sunless, inputs["Color"]),
            nodes.vector("SCALE", disc, is_painted),
        )
        for is_cut, is_painted in (choices[:2], choices[2:])
    ]


def _sun_shares(
    distance: Scalar, blur: Scalar, is_seen: Scalar, is_extracted: Scalar
) -> list[Scalar]:
    """A smooth disc of unit light; then whether to cut and to paint, for Cycles and for EEVEE."""
    is_blurred, is_lighting = blur > 0, 1 - is_seen
    radius = np.where(is_blurred, blur, SPREAD)
    inside = np.maximum(1 - distance * distance / (radius * radius), 0)
    glow = inside * inside * (3 / pi) / (radius * radius)
    is_replaced = is_lighting * is_extracted
    return [
        glow,
        is_replaced + is_blurred,
        is_blurred,
        is_lighting + is_blurred,
        is_lighting - is_replaced + is_blurred,
    ]
