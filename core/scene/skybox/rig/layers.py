"""Walking the collections of a view layer."""

from collections.abc import Container, Iterable, Iterator
from itertools import chain

from bpy.types import Collection, LayerCollection, Object, Scene, ViewLayer

from ... import schema
from . import parts
from .parts import Rig

DRAWN = {
    *("MESH", "CURVE", "CURVES", "SURFACE", "META", "FONT"),
    *("POINTCLOUD", "VOLUME", "GPENCIL", "GREASEPENCIL"),
}


def walk(root: LayerCollection, path: str = "") -> Iterator[tuple[str, LayerCollection]]:
    """A layer collection and all those under it, parents first, with their data paths."""
    yield path, root
    for index, child in enumerate(root.children):
        yield from walk(child, f"{path}.children[{index}]")


def layer_collections(layer: ViewLayer) -> list[LayerCollection]:
    return [found for _, found in walk(layer.layer_collection)]


def find(layer: ViewLayer, collection: Collection) -> LayerCollection | None:
    """How a view layer shows a collection, or None if the collection is not in its scene."""
    return next((one for one in layer_collections(layer) if one.collection == collection), None)


def rendered(root: LayerCollection) -> Iterator[LayerCollection]:
    if not root.collection.hide_render:
        if not root.exclude:
            yield root
        for child in root.children:
            yield from rendered(child)


def objects_in(shown: Iterable[LayerCollection]) -> list[Object]:
    """The user's objects in some collections, each once."""
    collections = (one.collection for one in shown)
    users = (collection for collection in collections if not _is_proxy(collection))
    unique = dict.fromkeys(chain.from_iterable(collection.objects[:] for collection in users))
    for obj in parts.ours_among(unique):
        del unique[obj]
    return list(unique)


def rendered_collections(scene: Scene) -> list[LayerCollection]:
    return [one for layer in scene.view_layers for one in rendered(layer.layer_collection)]


def layers_with_skybox(rig: Rig) -> list[ViewLayer]:
    return [
        layer
        for layer in parts.rendered_layers(rig.scene)
        if any(one.collection == rig.stage for one in rendered(layer.layer_collection))
    ]


def level_collections(rig: Rig) -> list[LayerCollection]:
    """All that renders beside the skybox."""
    view_layers = [*layers_with_skybox(rig), *(s.view_layers[0] for s in backgrounds(rig.scene))]
    scenery = family(rig.scenery)
    shown = (one for layer in view_layers for one in rendered(layer.layer_collection))
    return [one for one in shown if one.collection not in scenery]


def scenery_collections(rig: Rig) -> list[LayerCollection]:
    """Whatever is on in Edit Miniature, in the scenery's collection or beside it."""
    return list(rendered(rig.layer(parts.EDIT).layer_collection))


def scenery_objects(rig: Rig) -> list[Object]:
    return [obj for obj in objects_in(scenery_collections(rig)) if obj.type != "CAMERA"]


def level_objects(rig: Rig) -> list[Object]:
    shown = objects_in(level_collections(rig))
    return [obj for obj in shown if obj.type != "CAMERA"]


def backgrounds(scene: Scene) -> list[Scene]:
    return (
        [scene.background_set, *backgrounds(scene.background_set)] if scene.background_set else []
    )


def family(collection: Collection | None) -> set[Collection]:
    return {collection, *collection.children_recursive} if collection else set()


def has_ancestor(obj: Object, among: Container[Object]) -> bool:
    return obj.parent is not None and (obj.parent in among or has_ancestor(obj.parent, among))


def instanced_by(obj: Object) -> Collection | None:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def is_drawn(obj: Object) -> bool:
    return obj.type in DRAWN or instanced_by(obj) is not None


def _is_proxy(collection: Collection) -> bool:
    return schema.role_of(collection) == parts.PROXY
