"""Keeps the rig out of glTF exports, which by default hold every scene, and what is excluded."""

from typing import Any

import bpy

from ... import schema
from ..rig import parts


class ExportHook:
    """The exporter looks for this in each add-on, as `glTF2ExportUserExtension`."""

    def gather_tree_filter_tag_hook(self, tree: Any, settings: Any) -> None:
        scene = bpy.context.scene
        rig = parts.rig_of(scene)
        if schema.role_of(scene) == parts.SKY:
            for node in tree.nodes.values():
                # Exported by itself, the sky scene gives the miniature.
                node.keep_tag &= settings["gltf_active_scene"] and not _is_in_rig(tree, node)
        elif rig and rig.scenery:
            scenery = {obj for obj in rig.scenery.all_objects if obj.type != "CAMERA"}
            for node in tree.nodes.values():
                root = _root(tree, node).blender_object
                is_preview = schema.role_of(node.blender_object) == parts.PART
                if root in scenery or is_preview or (parts.is_ours(root) and not rig.enabled):
                    node.keep_tag = False

    def gather_gltf_extensions_hook(self, gltf: Any, _settings: Any) -> None:
        skies = {scene.name for scene in bpy.data.scenes if schema.role_of(scene) == parts.SKY}
        if kept := [scene for scene in gltf.scenes if scene.nodes or scene.name not in skies]:
            active = gltf.scenes[gltf.scene or 0]
            gltf.scenes[:], gltf.scene = kept, kept.index(active) if active in kept else 0


def _root(tree: Any, node: Any) -> Any:
    return _root(tree, tree.nodes[node.parent_uuid]) if node.parent_uuid else node


def _is_in_rig(tree: Any, node: Any) -> bool:
    return parts.is_ours(_root(tree, node).blender_object)
