"""Turning a sky so that its sun, or else its brightest part, lies in a given direction."""

from math import asin, atan2
from typing import Any

import numpy as np
from bpy.types import Depsgraph
from mathutils import Euler, Matrix, Vector
from mathutils.interpolate import poly_3d_calc

from ...projections import texels
from .. import schema
from . import images
from .sky_world import SkyWorld


def key_light(sky: SkyWorld) -> Vector:
    """Towards the sky's main light, before the Rotation control turns it."""
    if sky.has_sun:
        return Vector(schema.SunNodeRecord(sky.node("sun")).towards)
    coarse = images.read(sky).convert("cube", 16)
    directions = texels.directions(coarse.projection, coarse.shape).reshape(-1, 3)
    brightness = coarse.linear().sum(axis=-1).ravel()
    is_near = directions @ directions[brightness.argmax()] > 0.95
    return Vector((brightness * is_near) ** 2 @ directions).normalized()


def azimuth(direction: Vector) -> float:
    return atan2(direction.y, direction.x)


def elevation(direction: Vector) -> float:
    return asin(max(min(direction.normalized().z, 1), -1))


def aimed(start: Euler, light: Vector, target: Vector, may_tilt: bool) -> Euler:
    """The sky's rotation that brings `light` round to `target`, and with `may_tilt` up to it."""
    result = start.copy()
    result.z += (azimuth(target) - azimuth(start.to_matrix() @ light) + np.pi) % (2 * np.pi) - np.pi
    if not may_tilt:
        return result
    turn: Matrix = result.to_matrix()
    tilt = (turn @ light).rotation_difference(target).to_matrix()
    return (tilt @ turn).to_euler("XYZ", result)


def mirrored_ray(graph: Depsgraph, origin: Vector, ray: Vector) -> Vector | None:
    """Where a ray goes after the first surface, by the normal that shading uses."""
    is_hit, point, normal, index, obj, matrix = graph.scene.ray_cast(graph, origin, ray)
    if not is_hit:
        return None
    mesh: Any = obj.evaluated_get(graph).data
    if obj.type == "MESH" and 0 <= index < len(mesh.polygons):
        face = mesh.polygons[index]
        corners = [mesh.vertices[number].co for number in face.vertices]
        weights = poly_3d_calc(corners, (matrix.inverted_safe() @ point)[:])
        normals = (mesh.corner_normals[loop].vector for loop in face.loop_indices)
        smooth = sum((one * weight for one, weight in zip(normals, weights, strict=True)), Vector())
        normal = (matrix.inverted_safe().transposed().to_3x3() @ smooth).normalized()
    return ray.reflect(normal)
