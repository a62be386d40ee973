"""The node groups that a sky's world is made of."""

from functools import partial
from math import pi, radians
from typing import Any

import numpy as np
from bpy.types import NodeOutputs, NodeSocket, NodeTree

from ...projections import Projection
from ...shader import atlas
from ..nodes import Builder, Socket, shared_group
from . import fingerprint, grading
from .sky_world import COLOR_CONTROLS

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


def _switch(name: str, description: str) -> Socket:
    return name, "Bool", {"description": description}


def _vector(name: str, description: str) -> Socket:
    return name, "Vector", {"description": description}


def _group(*definition: Any) -> NodeTree:
    fingerprint.stamp_group(group := shared_group(*definition))
    return group


def _is_seen(nodes: Builder) -> NodeSocket:
    return nodes.node("ShaderNodeLightPath", hide=True).outputs["Is Camera Ray"]


def is_eevee(nodes: Builder) -> NodeSocket:
    """Cycles has no Squeeze node, so it takes the value of the socket that this one feeds.

    A World Output for each engine would do too, but hides from EEVEE what is put into the other.
    """
    result = nodes.scalar("GREATER_THAN", 0, 0.5)
    squeeze = nodes.node("ShaderNodeSqueeze", {0: 10}, hide=True)
    nodes.feed(result.node.inputs[0], squeeze.outputs[0])
    return result


def look_up(projection: Projection) -> NodeTree:
    def build(nodes: Builder, inputs: NodeOutputs) -> list[NodeSocket]:
        direction = nodes.split(nodes.vector("NORMALIZE", inputs["Vector"]))
        formula = partial(atlas.look_up, projection)
        return [nodes.join(nodes.formula(formula, *direction, inputs["Face Size"]))]

    inputs = [VECTOR, _number("Face Size", 1, "Texels along a face's edge, without its border")]
    return _group(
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
        _switch("Ground", "Project the lower half of the sky onto a floor"),
        _number(
            "Height", 1.7, "How far above the ground the sky was photographed", subtype="DISTANCE"
        ),
        _number("Radius", 50, "Where the floor meets the dome of the sky", subtype="DISTANCE"),
        _vector("Center", "The point of the floor above which the sky was photographed"),
    ]
    return _group("Sky Backdrop", "backdrop_2", inputs, [VECTOR, BLUR], _build_backdrop)


def _build_backdrop(nodes: Builder, inputs: NodeOutputs) -> list[NodeSocket]:
    is_seen = _is_seen(nodes)
    ray = nodes.node("ShaderNodeTexCoord", hide=True).outputs["Generated"]
    eye = nodes.node(
        "ShaderNodeVectorTransform",
        {0: (0, 0, 0)},
        vector_type="POINT",
        convert_from="CAMERA",
        convert_to="WORLD",
        hide=True,
    ).outputs[0]
    eye = nodes.vector("SUBTRACT", eye, inputs["Center"])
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

    return _group("Sky Blur", "scatter", [VECTOR, BLUR], [VECTOR], build)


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
    ]

    def build(nodes: Builder, inputs: NodeOutputs) -> list[NodeSocket]:
        share = nodes.scalar("MIX", _is_seen(nodes), 1, inputs["Backdrop"])
        strength = nodes.scalar("MULTIPLY", share, inputs["Strength"])
        return [nodes.node("ShaderNodeBackground", {0: inputs["Color"], 1: strength}).outputs[0]]

    return _group("Sky Light", "light_2", inputs, [("Surface", "Shader", {})], build)


def grade() -> NodeTree:
    signed = {"min_value": -1, "subtype": "FACTOR"}
    controls = [
        _number("Warmth", 0, "From blue to orange", 1, **signed),
        _number("Tint", 0, "From green to magenta", 1, **signed),
        _number("Saturation", 1, "How colorful the sky is", 2, subtype="FACTOR"),
        _number("Contrast", 1, "How far light and dark lie from middle gray", 2, subtype="FACTOR"),
    ]
    inputs = [
        ("Color", "Color", {}),
        *controls,
        _switch("Own Backdrop", "Color what the camera sees apart from the light"),
        *((f"Backdrop {name}", kind, properties) for name, kind, properties in controls),
    ]
    return _group("Sky Color", "grade", inputs, [("Color", "Color", {})], _build_grade)


def _build_grade(nodes: Builder, inputs: NodeOutputs) -> list[NodeSocket]:
    is_own = nodes.scalar("MULTIPLY", _is_seen(nodes), inputs["Own Backdrop"])
    values = [
        nodes.scalar("MIX", is_own, inputs[name], inputs[f"Backdrop {name}"])
        for name in COLOR_CONTROLS
    ]
    (is_used,) = nodes.formula(_is_graded, *values)
    graded = nodes.join(nodes.formula(grading.graded, *nodes.split(inputs["Color"]), *values))
    return [nodes.either(is_used, graded, inputs["Color"])]


def _is_graded(warmth: Scalar, tint: Scalar, saturation: Scalar, contrast: Scalar) -> list[Scalar]:
    return [abs(warmth) + abs(tint) + abs(saturation - 1) + abs(contrast - 1) > 0]


def sun() -> NodeTree:
    """Cuts the sun out of the sky, and where it is still needed, paints it back wide and smooth.

    That is for a Sun light to take its place, for a blurred backdrop that it would only speckle,
    and for EEVEE, which loses much of a small, hot sun's light. The paint is scaled by the ratio
    of Color to Reference, so it follows the user's grading between the texture and this node.
    """
    inputs = [
        ("Color", "Color", {}),
        VECTOR,
        ("Scatter", "Vector", {"hide_value": True}),
        BLUR,
        _vector("Direction", "Towards the sun, before the sky is turned"),
        _number("Cone", 0, "How far from its centre the sun reaches", pi, subtype="ANGLE"),
        _vector("Ceiling", "The brightest colour that is still sky"),
        _vector("Irradiance", "The light of all that is brighter"),
        _switch("Extracted", "A Sun light gives this light instead"),
        ("Reference", "Vector", {"hide_value": True}),
        _vector("Measured", "The sun's light after the world's other nodes, for the Sun light"),
        _number("Light Strength", 1, "Multiplies the strength of the Sun light"),
        (
            "Light Color",
            "Color",
            {"default_value": (1, 1, 1, 1), "description": "Multiplies the Sun light's color"},
        ),
    ]
    return _group("Sky Sun", "sun_2", inputs, [("Color", "Color", {})], _build_sun)


def _build_sun(nodes: Builder, inputs: NodeOutputs) -> list[NodeSocket]:
    # Plain products and sums, which Cycles folds away when a factor is a constant 0.
    times, plus = partial(nodes.scalar, "MULTIPLY"), partial(nodes.scalar, "ADD")
    above, unless = partial(nodes.scalar, "GREATER_THAN"), partial(nodes.scalar, "SUBTRACT", 1)
    color, reference = inputs["Color"], inputs["Reference"]
    straight, scattered = (
        nodes.vector("DISTANCE", nodes.vector("NORMALIZE", inputs[name]), inputs["Direction"])
        for name in ("Vector", "Scatter")
    )
    has_sun, is_lighting = above(inputs["Cone"], 0), unless(_is_seen(nodes))
    is_spread = times(is_lighting, times(is_eevee(nodes), unless(inputs["Extracted"])))
    is_painted = times(plus(is_spread, above(inputs["Blur"], 0)), has_sun)
    is_replaced = times(times(is_lighting, inputs["Extracted"]), has_sun)
    is_cut = times(plus(is_painted, is_replaced), above(inputs["Cone"], scattered))
    cut = nodes.either(is_cut, nodes.vector("MINIMUM", color, inputs["Ceiling"]), color)

    floor = nodes.vector("SCALE", inputs["Ceiling"], 1e-3)
    ratio = nodes.vector("DIVIDE", *(nodes.vector("ADD", one, floor) for one in (color, reference)))
    has_reference = above(nodes.vector("DISTANCE", reference, (0, 0, 0)), 0)
    (glow,) = nodes.formula(_disc, straight, inputs["Blur"])
    disc = nodes.vector("SCALE", inputs["Irradiance"], glow)
    disc = nodes.either(has_reference, nodes.vector("MULTIPLY", disc, ratio), disc)
    return [nodes.either(is_painted, nodes.vector("ADD", cut, disc), cut)]


def _disc(distance: Scalar, blur: Scalar) -> list[Scalar]:
    """Smooth, and of unit light."""
    radius = np.where(blur > 0, blur, SPREAD)
    inside = np.maximum(1 - distance * distance / (radius * radius), 0)
    return [inside * inside * (3 / pi) / (radius * radius)]
