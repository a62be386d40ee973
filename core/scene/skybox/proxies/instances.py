"""Shows one scene's objects in the other, at its size."""

from itertools import chain
from typing import Any

import bpy
from bpy.types import Collection, Object

from ... import compat, schema
from ...nodes import Builder
from ..cast import Cast
from ..references import users_of
from ..rig import layers, parts
from ..rig.parts import PROXY, Rig
from .batches import add_nodes, batches
from .copies import new_proxy
from .placement import Placement
from .scratch import evaluator


def instance(placement: Placement, cast: Cast) -> Collection:
    """What to instance at the placement's anchor."""
    shown = placement.objects(obj for obj in cast.distinct if obj.type != "LIGHT_PROBE")
    needs_links = placement.copies or (placement.is_eevee and not placement.is_holdout)
    light_links = _light_links() if needs_links else {}
    rest, linked_objects = dict(cast.examples), set(chain(*light_links.values()))
    for batch, members in list(batches(cast, shown, linked_objects)):
        shown[batch] = batch
        for obj in members:
            del rest[obj]
    for obj, example in rest.items():
        shown[obj] = obj if shown[example] == example else placement.root_of(obj)
    for linked, states in light_links.items():
        for obj, state in states.items():
            proxy = placement.copies.get(obj)
            if obj in shown and placement.is_eevee and not placement.is_holdout:
                proxy = placement.copies[obj] = _stand_apart(placement, shown.pop(obj))
            if proxy and proxy not in linked.objects[:]:
                # Deleting the proxy takes it out of the list again.
                linked.objects.link(proxy)
                linked.collection_objects[-1].light_linking.link_state = state
    return parts.link_all(_new_collection(placement.anchor.name), shown.values())


def show(anchor: Object, members: Collection, is_eevee: bool = False, **visibility: bool) -> None:
    """Instance a collection, hidden from some rays. Its lights shine all the same."""
    if all(visibility.values()):
        _instancer(anchor, members)
        return
    _instancer(anchor, sifted(members, lights=True))
    solids = (_merged_instancer if is_eevee else _instancer)(anchor, sifted(members, lights=False))
    for name, is_visible in visibility.items():
        setattr(solids, name, is_visible)


def sifted(collection: Collection, lights: bool) -> Collection:
    """Only the lights or only the rest, in collection instances too."""
    kept = _new_collection(collection.name)
    kept.instance_offset = collection.instance_offset
    kits: dict[Collection, Collection | None] = {}
    for obj in collection.all_objects:
        if (kit := layers.instanced_by(obj)) and kit not in kits:
            is_lit = any(data.id_type == "LIGHT" for data in users_of([kit]))
            kits[kit] = sifted(kit, lights) if is_lit else None
        if kit and kits[kit]:
            kept.objects.link(proxy := new_proxy(obj))
            proxy.instance_collection = kits[kit]
        elif (obj.type == "LIGHT") == lights:
            kept.objects.link(obj)
    return kept


def with_masks(rig: Rig, cast: Cast) -> Cast:
    """Instances ignore Holdout and Indirect Only inside them, so those become proxies' own."""
    shown = layers.scenery_collections(rig)
    indirect = set(
        layers.objects_in(one for one in shown if one.indirect_only and rig.engine == "CYCLES")
    )
    held_out = set(layers.objects_in(one for one in shown if one.holdout))
    held_out |= {obj for obj in cast.distinct if obj.is_holdout}
    either = indirect | held_out
    masked: dict[Any, Any] = {obj: new_proxy(obj) for obj in cast.objects if obj in either}
    for obj, proxy in masked.items():
        if obj in held_out and hasattr(obj.data, "materials"):
            proxy.data = new_proxy(obj.data)
            proxy.data.materials.clear()
            proxy.data.materials.append(_holdout_material())
        else:
            proxy.visible_camera = False
    return cast.replacing(masked)


def with_metaballs_as_meshes(rig: Rig, cast: Cast) -> Cast:
    """Blender gives a metaball a surface only where it is in the scene itself."""
    if not (balls := [obj for obj in cast.distinct if obj.type == "META"]):
        return cast
    with evaluator(rig.scene, balls) as at:
        graph = at(rig.scene.frame_current)
        meshes = {x: bpy.data.meshes.new_from_object(x.evaluated_get(graph)) for x in balls}
    surfaces = {}
    for ball, mesh in meshes.items():
        surface = surfaces[ball] = bpy.data.objects.new(
            f"{ball.name} (skybox)", schema.tag(mesh, PROXY)
        )
        parts.copy_transforms(schema.tag(surface, PROXY), ball)
        surface.color = ball.color
    return cast.replacing(surfaces)


def _new_collection(name: str) -> Collection:
    return parts.new_collection(name, PROXY)


def _instancer(anchor: Object, members: Collection) -> Object:
    """Not the anchor itself: proxies follow that, and an instancer waits for what it shows."""
    # Naming a full collection makes Blender search it, in time that grows with its size squared.
    outer = _new_collection(members.name)
    instancer = parts.new_instancer(members.name, PROXY, anchor.users_collection[0], outer)
    outer.children.link(members)
    instancer.parent = anchor
    return instancer


def _merged_instancer(anchor: Object, members: Collection) -> Object:
    """EEVEE takes ray visibility from each instanced object. Passing through any node that edits
    geometry, even none of it, turns them into instances of this object's own geometry."""
    mesh = schema.tag(bpy.data.meshes.new(members.name), PROXY)
    merged = parts.new_object(members.name, PROXY, anchor.users_collection[0], mesh)
    merged.parent = anchor
    nodes = Builder(add_nodes(merged))
    geometry = nodes.node("GeometryNodeCollectionInfo", {0: members}).outputs[0]
    edited = nodes.node("GeometryNodeSetPointRadius", {0: geometry, "Selection": False})
    nodes.node("NodeGroupOutput", {0: edited.outputs[0]})
    return merged


def _holdout_material() -> Any:
    material = schema.tag(bpy.data.materials.new("Holdout (skybox)"), PROXY)
    nodes = Builder(compat.ensure_shader_tree(material))
    surface = nodes.tree.get_output_node("ALL").inputs["Surface"]
    is_seen = nodes.node("ShaderNodeLightPath").outputs["Is Camera Ray"]
    inputs = {
        0: is_seen,
        1: surface.links[0].from_socket,
        2: nodes.node("ShaderNodeHoldout").outputs[0],
    }
    nodes.feed(surface, nodes.node("ShaderNodeMixShader", inputs).outputs[0])
    return material


def _light_links() -> dict[Collection, dict[Object, Any]]:
    """Each list of receivers or blockers, with whether it includes or excludes each object."""
    emitters = (obj.light_linking for obj in bpy.data.objects)
    lists = {x for links in emitters for x in (links.receiver_collection, links.blocker_collection)}
    found: dict[Collection, dict[Object, Any]] = {}
    for linked in (one for one in lists if one and not one.library):
        members: list[Any] = [
            *(child.all_objects for child in linked.children),
            *([x] for x in linked.objects),
        ]
        links: Any = (*linked.collection_children, *linked.collection_objects)
        found[linked] = {
            obj: link.light_linking.link_state
            for objects, link in zip(members, links, strict=True)
            for obj in objects
            if not parts.is_ours(obj)
        }
    return found


def _stand_apart(placement: Placement, obj: Any) -> Object:
    """EEVEE takes an instance's light links from its instancer, so this is no instance."""
    proxy = new_proxy(obj)
    parts.copy_transforms(proxy, placement.anchor, "BEFORE_FULL")
    placement.anchor.users_collection[0].objects.link(proxy)
    return proxy
