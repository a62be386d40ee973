"""Takes the user's scenery out of the level, and puts it back as it was."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection, LayerCollection, Object, Scene, ViewLayer

from ... import compat
from ...schema import Home, SceneryRecord, ViewLayerRecord, pointed_at, pointers
from ..properties import assign
from ..references import users_of
from . import cameras, layers, parts
from .parts import Rig

_FLAGS = ("exclude", "holdout", "indirect_only")


class LayerFlags(NamedTuple):
    """How each view layer shows the skybox, and how the scenery's own collections are shown."""

    stage: dict[str, dict[str, bool]]
    contents: list[dict[str, bool]]


def gather(scene: Scene, objects: list[Object]) -> Collection:
    """A new collection of `objects`. Kits come whole, since they must keep their objects."""
    collection, whole = bpy.data.collections.new("Scenery"), whole_kits(scene, objects)
    SceneryRecord(collection).is_gathered = True
    for kit in whole.difference(*(one.children for one in whole)):
        collection.children.link(kit)
    inside = set(collection.all_objects)
    return parts.link_all(collection, (obj for obj in objects if obj not in inside))


def kits(scene: Scene) -> set[Collection]:
    """The scene's collections that objects instance, scatter or cut with."""
    users = [x for x in bpy.data.objects if x.modifiers or layers.instanced_by(x)]
    users = [obj for obj in users if not parts.is_ours(obj)]
    operands = (getattr(one, "collection", None) for obj in users for one in obj.modifiers)
    return users_of([*users, *filter(None, operands)]).keys() & layers.family(scene.collection)


def whole_kits(scene: Scene, objects: list[Object]) -> set[Collection]:
    """The kits that render in the level, and hold nothing but some of `objects`."""
    shown, members = {one.collection for one in layers.rendered_collections(scene)}, set(objects)
    return {kit for kit in kits(scene) & shown if kit.all_objects and members >= {*kit.all_objects}}


def other_homes(
    scene: Scene, objects: Iterable[Object], scenery: Collection | None
) -> list[tuple[Object, Collection]]:
    """(object, collection) wherever the level holds one of `objects` outside `scenery` and kits."""
    members, inside = set(objects), layers.family(scenery)
    everywhere = dict.fromkeys([scene.collection, *scene.collection.children_recursive])
    outside = (collection for collection in everywhere if collection not in inside)
    found = [(obj, home) for home in outside for obj in home.objects if obj in members]
    kept = kits(scene) if found else ()
    return [(obj, home) for obj, home in found if home not in kept]


def take_from_level(rig: Rig) -> None:
    """The collection stays where the user put it, and is only excluded."""
    members = set(rig.scenery.all_objects)
    # View layers go on treating the skybox as they treated the scenery, unless all hid it.
    found = (layers.find(layer, rig.scenery) for layer in rig.scene.view_layers)
    if shown := next((one for one in found if one and not one.exclude), None):
        set_layer_flags(rig, _flags(rig.scene, rig.scenery, shown))
    for layer in rig.scene.view_layers:
        present = [obj for obj in layer.objects if obj in members]
        ViewLayerRecord(layer).shown = {
            "excluded": pointers(one.collection for one in _in_layer(rig, layer) if one.exclude),
            "hidden": pointers(obj for obj in present if obj.hide_get(view_layer=layer)),
            "selected": pointers(obj for obj in present if obj.select_get(view_layer=layer)),
        }
    keep_out_of_level(rig)


def keep_out_of_level(rig: Rig) -> None:
    scene, everything = rig.scene, rig.scenery.all_objects
    members = {obj for obj in everything if obj.type != "CAMERA"}
    for camera in set(cameras.cameras_of(scene)).intersection(everything):
        if not other_homes(scene, [camera], rig.scenery):
            _host(camera, scene)
    if homes := other_homes(scene, members, rig.scenery):
        others = (one for one in bpy.data.scenes if one != scene and not parts.is_ours(one))
        guests = {one: members.intersection(one.objects) for one in others if not one.library}
        for obj, home in homes:
            pointer: Home = {} if home == scene.collection else {"collection": home}
            SceneryRecord(obj).homes += [pointer]
            home.objects.unlink(obj)
        for host, objects in guests.items():
            for obj in objects.difference(host.objects):
                _host(obj, host)
    for layer in scene.view_layers:
        for shown in _in_layer(rig, layer):
            assign(shown, exclude=True)


def strays(rig: Rig) -> list[tuple[Collection, Any]]:
    """(collection, object or collection) for what the user has put beside the scenery."""
    if rig.sky is None:
        return []
    homes = filter(None, (rig.sky.collection, *map(rig.collection, (parts.EDIT, parts.RENDER))))
    return [(home, data) for home in homes for data in _users_data(home) if data != rig.scenery]


def adopt_strays(rig: Rig) -> None:
    """Whatever the user adds to the sky scene is scenery."""
    for home, data in strays(rig):
        rig.record.scenery = rig.scenery or gather(rig.scene, [])
        _move(data, home, rig.scenery)


def rescue(source: Collection, target: Collection) -> None:
    """Move what the user has put into a collection of ours, which is about to go."""
    for data in _users_data(source):
        _move(data, source, target)


def layer_flags(rig: Rig) -> LayerFlags:
    edited = rig.layer(parts.EDIT)
    # Not found by identity: a full copy of the scene has a copy of the collection.
    roots = edited.layer_collection.children if edited else ()
    contents = next((root for root in roots if not parts.is_ours(root.collection)), None)
    return _flags(rig.scene, rig.stage, contents)


def set_layer_flags(rig: Rig, flags: LayerFlags) -> None:
    for name, values in flags.stage.items():
        assign(layers.find(rig.scene.view_layers[name], rig.stage), **values)
    # The scenery's own flags have gone to the stage.
    inner = _in_layer(rig, rig.layer(parts.EDIT))[1:]
    for shown, values in zip(inner, flags.contents[1:], strict=False):
        assign(shown, **values)


def return_to_level(rig: Rig) -> None:
    """Undo `take_from_level`, once the sky scene is gone."""
    scene, scenery = rig.scene, rig.scenery
    others = (other for other in parts.editable_rigs() if other.scene != scene)
    is_last = scenery and all(other.scenery != scenery for other in others)
    if is_last:
        _return_objects(scene, scenery)
        _return_collections(scene, scenery)
        compat.refresh_view_layers()
    for layer in scene.view_layers:
        _show_as_before(rig, layer)
    if is_last and SceneryRecord(scenery).is_gathered:
        bpy.data.collections.remove(scenery)


def _host(obj: Object, scene: Scene) -> None:
    scene.collection.objects.link(obj)
    SceneryRecord(obj).hosts += pointers([scene])


def _in_layer(rig: Rig, layer: ViewLayer) -> list[LayerCollection]:
    family = layers.family(rig.scenery)
    return [one for one in layers.layer_collections(layer) if one.collection in family]


def _flags(scene: Scene, collection: Collection, contents: LayerCollection | None) -> LayerFlags:
    def of(shown: LayerCollection) -> dict[str, bool]:
        return {flag: getattr(shown, flag) for flag in _FLAGS}

    found = {layer.name: layers.find(layer, collection) for layer in scene.view_layers}
    return LayerFlags(
        {name: of(shown) for name, shown in found.items() if shown},
        [of(shown) for _, shown in layers.walk(contents)] if contents else [],
    )


def _users_data(collection: Collection) -> list[Any]:
    return [data for data in (*collection.objects, *collection.children) if not parts.is_ours(data)]


def _move(data: Any, source: Collection, target: Collection) -> None:
    kind = "objects" if isinstance(data, Object) else "children"
    if data not in getattr(target, kind)[:]:
        getattr(target, kind).link(data)
    getattr(source, kind).unlink(data)


def _return_objects(scene: Scene, scenery: Collection) -> None:
    # What was added to a collection that is about to go has no home of its own.
    homeless = set(scenery.objects) if SceneryRecord(scenery).is_gathered else set()
    returning = defaultdict(list)
    for obj in scenery.all_objects[:]:
        record = SceneryRecord(obj)
        homes = [home.get("collection") or scene.collection for home in record.homes]
        for home in homes or [scene.collection] * (obj in homeless):
            returning[home].append(obj)
        for host in pointed_at(record.hosts):
            if obj in host.collection.objects[:]:
                host.collection.objects.unlink(obj)
        record.homes, record.hosts = [], []
    in_level = layers.family(scene.collection)
    for home, objects in returning.items():
        # A collection that was deleted from the level lives on while these records point at it.
        home = home if home in in_level else scene.collection
        present = set(home.objects)
        for obj in dict.fromkeys(obj for obj in objects if obj not in present):
            home.objects.link(obj)


def _return_collections(scene: Scene, scenery: Collection) -> None:
    in_level = layers.family(scene.collection)
    if SceneryRecord(scenery).is_gathered:
        for child in scenery.children:
            if not any(child in home.children[:] for home in in_level - {scenery}):
                scene.collection.children.link(child)
    elif scenery not in in_level and scenery.users == 1:
        # Only the record holds the collection, so it would be lost on saving.
        scene.collection.children.link(scenery)


def _show_as_before(rig: Rig, layer: ViewLayer) -> None:
    record = ViewLayerRecord(layer)
    excluded, hidden, selected = (
        set(pointed_at(record.shown.get(key, ()))) for key in ("excluded", "hidden", "selected")
    )
    record.shown = {}
    for shown in _in_layer(rig, layer):
        assign(shown, exclude=shown.collection in excluded)
    layer.update()
    for obj in layer.objects[:]:
        if obj in hidden:
            obj.hide_set(True, view_layer=layer)
        elif obj in selected:
            obj.select_set(True, view_layer=layer)
