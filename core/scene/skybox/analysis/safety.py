"""Which nodes and drivers are known to give the same result in the sky scene as in the level."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Scene

from ... import compat, schema
from ...drivers import reads_only_world
from .. import shaders

# Shader nodes that know nothing of the camera's distance or the scene, or that proxies adjust.
_SAFE = {
    f"ShaderNode{name}"
    for names in (
        "AddShader MixShader Background Emission Holdout EeveeSpecular SubsurfaceScattering",
        "BsdfAnisotropic BsdfDiffuse BsdfGlass BsdfHair BsdfHairPrincipled BsdfMetallic",
        "BsdfPrincipled BsdfRefraction BsdfSheen BsdfToon BsdfTranslucent BsdfTransparent",
        "VolumeAbsorption VolumeCoefficients VolumeInfo VolumePrincipled VolumeScatter",
        "TexBrick TexChecker TexEnvironment TexGabor TexGradient TexIES TexImage TexMagic",
        "TexNoise TexSky TexVoronoi TexWave TexWhiteNoise RadialTiling",
        "AmbientOcclusion Bevel Fresnel HairInfo LayerWeight NewGeometry ObjectInfo ParticleInfo",
        "PointInfo RGB Tangent UVMap Value VertexColor Wireframe Group",
        "Blackbody BrightContrast Clamp FloatCurve Gamma HueSaturation Invert MapRange Math Mix",
        "MixRGB RGBCurve RGBToBW ShaderToRGB Squeeze ValToRGB Wavelength",
        "CombineColor CombineHSV CombineRGB CombineXYZ SeparateColor SeparateHSV SeparateRGB",
        "SeparateXYZ Bump Displacement Mapping Normal NormalMap VectorCurve VectorDisplacement",
        "VectorMath VectorRotate",
    )
    for name in names.split()
} | {"NodeReroute", "NodeGroupInput"}
# Nodes that are safe but for these outputs.
_DISTANCES = {
    "ShaderNodeCameraData": ("View Z Depth", "View Distance"),
    "ShaderNodeLightPath": ("Ray Length",),
    "ShaderNodeTexCoord": ("Camera",),
}


def unsafe_uses(data: Any) -> Iterator[str]:
    """What a data-block does that is not known to be safe, in words that follow its name."""
    is_shaded = data.id_type in ("MATERIAL", "WORLD", "LIGHT")
    tree = compat.shader_tree(data) if is_shaded else None
    for node in _unsafe_nodes(tree):
        yield f"uses a {node.bl_label} node"
    for owner in filter(None, (data, tree, getattr(data, "shape_keys", None))):
        animation = getattr(owner, "animation_data", None)
        if animation and not all(_is_safe_driver(curve.driver) for curve in animation.drivers):
            yield "has a driver that may read the scene"


def _unsafe_nodes(tree: Any) -> Iterator[Any]:
    for node in dict.fromkeys(link.from_node for link in tree.links) if tree else ():
        if not (node.mute or _is_safe(node)):
            yield node
        elif not (node.mute or _is_idle_backdrop(node)):
            yield from _unsafe_nodes(getattr(node, "node_tree", None))


def _is_safe(node: Any) -> bool:
    if node.bl_idname in _DISTANCES:
        return not any(node.outputs[name].is_linked for name in _DISTANCES[node.bl_idname])
    if node.bl_idname == "ShaderNodeAttribute":
        return node.attribute_type in ("GEOMETRY", "OBJECT")
    if node.bl_idname == "ShaderNodeVectorTransform":
        return node.vector_type == "NORMAL" or (
            node.vector_type == "VECTOR" and "OBJECT" not in (node.convert_from, node.convert_to)
        )
    return node.bl_idname in _SAFE


def _is_idle_backdrop(node: Any) -> bool:
    """Our own worlds read the camera's position, but only to project the ground."""
    if schema.role_of(getattr(node, "node_tree", None)) not in ("backdrop", "backdrop_2"):
        return False
    ground = node.inputs["Ground"]
    is_keyed = compat.is_animated(node.id_data, ground.path_from_id("default_value"))
    return not (is_keyed or shaders.is_used(ground))


def _is_safe_driver(driver: Any) -> bool:
    is_arithmetic = driver.type != "SCRIPTED" or driver.is_simple_expression
    return is_arithmetic and all(map(_is_safe_variable, driver.variables))


def _is_safe_variable(variable: Any) -> bool:
    """The sky scene's graph sees a level's custom properties, but not its keys or its frame."""
    if variable.type == "CONTEXT_PROP":
        # The two scenes share their world.
        return reads_only_world(variable)
    scenes = (target for target in variable.targets if isinstance(target.id, Scene))
    return all(
        target.data_path.startswith("[") and not compat.is_animated(target.id, target.data_path)
        for target in scenes
    )
