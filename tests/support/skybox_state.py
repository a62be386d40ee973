"""What a file holds, in forms that can be compared."""

import bpy

from skysmith.core.scene import compat, schema
from skysmith.core.scene.skybox.rig import layers, parts

KINDS = (
    *("scenes", "collections", "objects", "meshes", "cameras", "lights", "materials"),
    *("node_groups", "worlds"),
)


def everything():
    return [data for kind in KINDS for data in getattr(bpy.data, kind)]


def ours():
    return [data for data in everything() if parts.is_ours(data)]


def proxies():
    return [data for data in everything() if schema.role_of(data) == parts.PROXY]


def snapshot():
    """Everything that a skybox touches."""
    state = {kind: sorted(getattr(bpy.data, kind).keys()) for kind in KINDS}
    for data in (*bpy.data.scenes, *bpy.data.objects, *bpy.data.cameras, *bpy.data.worlds):
        state[repr(data)] = [key for key in data.keys() if key.startswith("skysmith")]  # noqa: SIM118
    state["homes"] = {obj.name: list(map(repr, obj.users_collection)) for obj in bpy.data.objects}
    state["clipping"] = [(lens.clip_start, lens.clip_end) for lens in bpy.data.cameras]
    for scene in bpy.data.scenes:
        tree = compat.uses_compositor_tree(scene) and compat.compositor_tree(scene)
        links = tree and sorted((repr(x.from_socket), repr(x.to_socket)) for x in tree.links)
        state[scene.name] = (scene.render.film_transparent, tree and tree.nodes.keys(), links)
        for layer in scene.view_layers:
            if not parts.is_ours(layer):
                layer.update()
            state[scene.name, layer.name] = (
                list(layer.keys()),
                (layer.use_pass_mist, layer.use_pass_environment),
                [(one.name, one.exclude) for one in layers.layer_collections(layer)],
                {
                    x.name: (x.hide_get(view_layer=layer), x.select_get(view_layer=layer))
                    for x in layer.objects
                },
            )
    return state


def users_work(with_data=True):
    """What the user has made and set, as text. Reads only, and ignores the rig."""
    rows = []
    for scene in (scene for scene in bpy.data.scenes if not parts.is_ours(scene)):
        names = [getattr(data, "name", None) for data in (scene.camera, scene.world)]
        settings = (scene.render.film_transparent, scene.render.compositor_device)
        rows.append((scene.name, names, settings))
    for obj in (obj for obj in bpy.data.objects if not parts.is_ours(obj)):
        homes = sorted(one.name for one in obj.users_collection if not parts.is_ours(one))
        if not homes:
            continue
        place = [round(value, 4) for row in obj.matrix_basis for value in row]
        materials = [slot.material for slot in obj.material_slots]
        looks = [one and (one.name, len(one.node_tree.nodes)) for one in materials]
        values = [getattr(obj.data, name, None) for name in ("name", "users", "clip_end", "energy")]
        rows.append((obj.name, homes, place, *(looks, values) * with_data, obj.hide_render))
    return tuple(sorted(map(repr, rows)))
