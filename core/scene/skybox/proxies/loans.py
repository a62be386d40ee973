"""Settings that hold our value only during a render and in the saved file."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID

from ...schema import LenderRecord


def borrow(owner: ID, path: str, value: Any) -> None:
    theirs = owner.path_resolve(path)
    if theirs != value:
        _write(owner, path, value)
        values = {"path": path, "theirs": theirs, "ours": owner.path_resolve(path)}
        loan: Any = {key: value for key, value in values.items() if value is not None}
        LenderRecord(owner).loans += [loan]


def give_back_all() -> None:
    """A setting that no longer has our value was changed by the user, and stays so."""
    for owner in (*bpy.data.scenes, *bpy.data.cameras):
        record = LenderRecord(owner)
        if record.loans and not owner.library:
            for loan in reversed(record.loans):
                # The path is gone if the user deleted its view layer or collection.
                with suppress(ValueError):
                    if owner.path_resolve(loan["path"]) == loan.get("ours"):
                        _write(owner, loan["path"], loan.get("theirs"))
            record.loans = []


def _write(owner: ID, path: str, value: Any) -> None:
    parent, _, name = path.rpartition(".")
    setattr(owner.path_resolve(parent) if parent else owner, name, value)
