"""Takes the user's scenery out of the level, and puts it back as it was."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy

from . import layers, rig
from .properties import assign, pointed_at, pointers

# On an object: the level's collections that it was taken from.
_HOMES = "skysmith_homes"
# On an object: other scenes that had it only through those collections, and now hold it directly.
_HOSTS = "skysmith_hosts"
# On a view layer: how it showed the scenery.
_SHOWN = "skysmith_scenery"
# On a collection: it was made to hold a selection.
_GATHERED = "skysmith_gathered"
_FLAGS = ("exclude", "holdout", "indirect_only")


class LayerFlags(NamedTuple):
    """How each view layer shows the skybox, and which of the scenery's collections are off."""

    stage: dict[str, dict[str, bool]]
    excluded: list[bool]


def gather(objects: Iterable[Any]) -> Any:
    """A new collection of `objects`."""
    collection = bpy.data.collections.new("Scenery")
    collection[_GATHERED] = True
    for item in objects:
        collection.objects.link(item)
    return collection


def other_homes(scene: Any, objects: Iterable[Any], scenery: Any) -> list[tuple[Any, Any]]:
    """(object, collection) wherever the level holds one of `objects` outside `scenery`."""
    members, inside = set(objects), _family(scenery) if scenery else set()
    outside = dict.fromkeys([scene.collection, *scene.collection.children_recursive])
    homes = (home for home in outside if home not in inside)
    return [(item, home) for home in homes for item in home.objects if item in members]


def take_from_level(skybox: rig.Skybox) -> None:
    """The collection stays where the user put it, and is only excluded."""
    scene, members = skybox.scene, set(skybox.scenery.all_objects)
    _carry_layer_flags(skybox)
    for layer in scene.view_layers:
        shown = [item for item in layer.objects if item in members]
        layer[_SHOWN] = {
            "excluded": pointers(
                b.collection for b in _scenery_branches(skybox, layer) if b.exclude
            ),
            "hidden": pointers(item for item in shown if item.hide_get(view_layer=layer)),
            "selected": pointers(item for item in shown if item.select_get(view_layer=layer)),
        }
    guests = {other: members.intersection(other.objects) for other in _other_scenes(scene)}
    for item, home in other_homes(scene, members, skybox.scenery):
        # A scene's root collection cannot be pointed at.
        pointer = {} if home == scene.collection else {"collection": home}
        item[_HOMES] = [*(known.to_dict() for known in item.get(_HOMES, ())), pointer]
        home.objects.unlink(item)
    for other, items in guests.items():
        for item in items.difference(other.objects):
            other.collection.objects.link(item)
            item[_HOSTS] = pointers([*pointed_at(item.get(_HOSTS, ())), other])
    keep_out_of_level(skybox)


def keep_out_of_level(skybox: rig.Skybox) -> None:
    for layer in skybox.scene.view_layers:
        for branch in _scenery_branches(skybox, layer):
            assign(branch, exclude=True)


def adopt_strays(skybox: rig.Skybox) -> None:
    """Whatever the user adds to the sky scene is scenery."""
    root, scenery = skybox.sky.collection, skybox.scenery
    for home in (root, skybox.collection(rig.EDIT), skybox.collection(rig.RENDER)):
        _move_users_data(home, scenery)
    if scenery not in root.children[:]:
        root.children.link(scenery)
    assign(layers.branch_of(skybox.layer(rig.RENDER), scenery), exclude=True)


def layer_flags(skybox: rig.Skybox) -> LayerFlags:
    edited = skybox.sky and skybox.layer(rig.EDIT)
    # Not found by identity: a full copy of the scene has a copy of the collection.
    roots = edited.layer_collection.children if edited else ()
    contents = next((root for root in roots if not rig.is_ours(root.collection)), None)
    return _flags(skybox.scene, skybox.stage, contents)


def set_layer_flags(skybox: rig.Skybox, flags: LayerFlags) -> None:
    for name, values in flags.stage.items():
        assign(layers.branch_of(skybox.scene.view_layers[name], skybox.stage), **values)
    edited = layers.branch_of(skybox.layer(rig.EDIT), skybox.scenery)
    for branch, exclude in zip(layers.branches(edited), flags.excluded, strict=False):
        assign(branch, exclude=exclude)


def empty_stage(skybox: rig.Skybox) -> None:
    """Keep what the user has put into the rig's collection in the level."""
    _move_users_data(skybox.stage, skybox.scene.collection)


def return_to_level(skybox: rig.Skybox) -> None:
    """Undo `take_from_level`, once the sky scene is gone."""
    scene, scenery = skybox.scene, skybox.scenery
    others = (other for other in rig.editable_skyboxes() if other.scene != scene)
    if scenery and all(other.scenery != scenery for other in others):
        _return_objects(scene, scenery)
        if _GATHERED in scenery:
            for child in scenery.children:
                scene.collection.children.link(child)
            bpy.data.collections.remove(scenery)
        elif scenery.users == 1:
            # Only the record holds the collection, so it would be lost on saving.
            scene.collection.children.link(scenery)
    for layer in scene.view_layers:
        _show_as_before(skybox, layer)
        layer.pop(_SHOWN, None)


def masked_parts(skybox: rig.Skybox) -> list[str]:
    """The collections inside the scenery that a view layer holds out or shows only indirectly."""
    view_layers = (*layers.rendered_layers(skybox.scene), skybox.layer(rig.EDIT))
    inner = (b for layer in view_layers for b in _scenery_branches(skybox, layer))
    masked = (b for b in inner if b.collection != skybox.scenery and (b.holdout or b.indirect_only))
    return [branch.name for branch in masked]


def _other_scenes(scene: Any) -> list[Any]:
    return [
        one for one in bpy.data.scenes if one != scene and not (one.library or rig.is_ours(one))
    ]


def _family(collection: Any) -> set[Any]:
    return {collection, *collection.children_recursive}


def _scenery_branches(skybox: rig.Skybox, layer: Any) -> list[Any]:
    family = _family(skybox.scenery) if skybox.scenery else set()
    return [b for b in layers.branches(layer.layer_collection) if b.collection in family]


def _carry_layer_flags(skybox: rig.Skybox) -> None:
    """View layers go on treating the skybox as they treated the scenery, unless all hid it."""
    found = (layers.branch_of(layer, skybox.scenery) for layer in skybox.scene.view_layers)
    shown = next((branch for branch in found if branch and not branch.exclude), None)
    if shown:
        set_layer_flags(skybox, _flags(skybox.scene, skybox.scenery, shown))


def _flags(scene: Any, collection: Any, contents: Any) -> LayerFlags:
    found = {layer.name: layers.branch_of(layer, collection) for layer in scene.view_layers}
    return LayerFlags(
        {name: {flag: getattr(b, flag) for flag in _FLAGS} for name, b in found.items() if b},
        [branch.exclude for branch in layers.branches(contents)] if contents else [],
    )


def _move_users_data(source: Any, target: Any) -> None:
    for old, new in ((source.objects, target.objects), (source.children, target.children)):
        for item in [item for item in old if not rig.is_ours(item) and item != target]:
            if item not in new[:]:
                new.link(item)
            old.unlink(item)


def _return_objects(scene: Any, scenery: Any) -> None:
    # What was added to a collection that is about to go has no home of its own.
    homeless = set(scenery.objects) if _GATHERED in scenery else set()
    returning = defaultdict(list)
    for item in scenery.all_objects:
        for pointer in item.get(_HOMES, [{}] if item in homeless else []):
            returning[pointer.get("collection") or scene.collection].append(item)
        item.pop(_HOMES, None)
        for host in pointed_at(item.get(_HOSTS, ())):
            if item in host.collection.objects[:]:
                host.collection.objects.unlink(item)
        item.pop(_HOSTS, None)
    for home, items in returning.items():
        present = set(home.objects)
        for item in dict.fromkeys(item for item in items if item not in present):
            home.objects.link(item)


def _show_as_before(skybox: rig.Skybox, layer: Any) -> None:
    shown = layer.get(_SHOWN, {})
    excluded, hidden, selected = (
        set(pointed_at(shown.get(key, ()))) for key in ("excluded", "hidden", "selected")
    )
    for branch in _scenery_branches(skybox, layer):
        assign(branch, exclude=branch.collection in excluded)
    layer.update()
    for item in layer.objects[:]:
        if item in hidden:
            item.hide_set(True, view_layer=layer)
        elif item in selected:
            item.select_set(True, view_layer=layer)
