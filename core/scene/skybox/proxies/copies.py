"""Copies of only those data-blocks that have to differ, and of what leads to them."""

from collections.abc import Iterable
from typing import Any, TypeVar

from bpy.types import ID, Object

from ... import schema
from ..references import references
from ..rig import parts

Data = TypeVar("Data", bound=ID)

# What stands between an instancer and the objects that take its color.
_INSTANCED = ("OBJECT", "COLLECTION", "PARTICLE", "NODETREE")


def new_proxy(data: Data) -> Data:
    """It keeps the name that Blender gives it, as renaming thousands takes seconds."""
    proxy: Any = schema.tag(data.copy(), parts.PROXY)
    proxy.use_fake_user = False
    if proxy.asset_data:
        proxy.asset_clear()
    return proxy


class Copier:
    """A subclass says what differs, and how. Everything else stands for itself."""

    def __init__(self, pool: dict[Any, Any] | None = None) -> None:
        """Copiers with one `pool` share the copies that come out the same."""
        self._pool = {} if pool is None else pool
        self.root: Any = None
        self.copies: dict[Any, Any] = {}
        self._known: dict[Any, Any] = {}

    def differs(self, data: Any) -> bool:
        raise NotImplementedError

    def adjust(self, proxy: Any, original: Any) -> None:
        """Called for every copy, once it points at the copies of its own parts."""
        raise NotImplementedError

    def variant(self) -> Any:
        """What about `root`, the object being copied, makes its instances differ from others'."""
        return None

    def signature(self, data: Any) -> Any:
        """Equal among copiers that would adjust `data` alike."""
        return self

    def for_empty_slot(self) -> Any:
        return None

    def objects(self, originals: Iterable[Object]) -> dict[Object, Object]:
        return {obj: self.root_of(obj) for obj in originals}

    def root_of(self, obj: Object) -> Object:
        """For an object that is in the scene itself, not inside an instance."""
        self.root = obj
        return self.of(obj)

    def of(self, data: Any) -> Any:
        if data is None:
            return self.for_empty_slot()
        key = (data, self.variant()) if data.id_type in _INSTANCED else data
        if key not in self._known:
            # Ends a loop of references.
            self._known[key] = data
            self._known[key] = self._derive(data)
        return self._known[key]

    def _derive(self, data: Any) -> Any:
        targets = {target: self.of(target) for target, _ in references(data)}
        if not self.differs(data) and all(old == new for old, new in targets.items()):
            return data
        key = (data, self.signature(data), *targets.values())
        if key not in self._pool:
            self._pool[key] = self._copy(data, targets)
        self.copies[data] = self._pool[key]
        return self._pool[key]

    def _copy(self, data: Any, targets: dict[Any, Any]) -> Any:
        proxy = new_proxy(data)
        for target, point_at in list(references(proxy)):
            if targets.get(target, target) != target:
                point_at(targets[target])
        if isinstance(proxy, Object) and proxy.rigid_body:
            _follow_simulation(proxy, data)
        self.adjust(proxy, data)
        return proxy


def _follow_simulation(proxy: Any, original: Object) -> None:
    """Blender adds the copy of a rigid body to the simulation."""
    for collection in proxy.users_collection:
        collection.objects.unlink(proxy)
    parts.copy_transforms(proxy, original)
