"""All that we store in a .blend file: custom properties, read through typed records.

What we create is tagged with a role, so that it is found again whatever the user renames. The one
exception to this page is a skybox's settings, which drivers and panels read by name: see
`skybox/settings.py`.
"""

from collections.abc import Iterable
from copy import copy
from typing import Any, Generic, NotRequired, TypedDict, TypeVar

from bpy.types import ID, Collection, Object, Scene, World

from ..errors import SkysmithError

FORMAT_VERSION = 2

_ROLE = "skysmith_role"
_VERSION = "skysmith_version"

T = TypeVar("T")


def tag(data: T, role: str) -> T:
    """Mark a data-block, node or view layer as ours, and return it."""
    stamp = Stamp(data)
    stamp.role, stamp.version = role, FORMAT_VERSION
    return data


def role_of(data: Any) -> str | None:
    return None if data is None else data.get(_ROLE)


def tagged(candidates: Iterable[T]) -> list[T]:
    """Those with any role. Several times faster than asking each for its role."""
    stores: Iterable[Any] = candidates
    return [data for data in stores if _ROLE in data]


def find(candidates: Iterable[T], role: str) -> T | None:
    """The first of `candidates` with this role."""
    return next((data for data in candidates if role_of(data) == role), None)


def check_version(subject: str, version: int) -> None:
    if version > FORMAT_VERSION:
        raise SkysmithError(
            f"{subject} was saved by a newer Skysmith (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). It still renders. Update the add-on to change it."
        )


class Record:
    """A view of some of the custom properties of `store`."""

    def __init__(self, store: Any) -> None:
        self.store = store


class Field(Generic[T]):
    """One property of a record. Setting it to its default deletes it."""

    def __init__(self, key: str, default: T) -> None:
        self.key, self.default = key, default

    def __get__(self, record: Record, _owner: type) -> T:
        value = record.store.get(self.key)
        return copy(self.default) if value is None else _plain(value)

    def __set__(self, record: Record, value: T) -> None:
        if value != self.default:
            record.store[self.key] = value
        elif self.key in record.store:
            # Not `pop`, after which Blender goes on counting the users of what was pointed at.
            del record.store[self.key]


def _plain(value: Any) -> Any:
    """A copy that outlives the property: Blender frees the original when it is set again."""
    if isinstance(value, list):
        return [_plain(one) for one in value]
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return value.to_list() if hasattr(value, "to_list") else value


class Pointer(TypedDict, total=False):
    """Lists can hold data-blocks only inside groups."""

    data: Any


def pointers(blocks: Iterable[ID]) -> list[Pointer]:
    return [{"data": block} for block in blocks]


def pointed_at(stored: Iterable[Pointer]) -> list[Any]:
    """Those that still exist."""
    return [pointer["data"] for pointer in stored if pointer.get("data")]


class Stamp(Record):
    """On whatever we create."""

    role = Field[str | None](_ROLE, None)
    version = Field(_VERSION, 0)


# Worlds


class Detected(TypedDict):
    """A `Detection`, as panels show it."""

    options: dict[str, Any]
    label: str
    confidence: float
    reasons: list[str]
    notes: NotRequired[list[str]]


class Alternative(Detected):
    difference: str


class ImportRecord(TypedDict):
    """The files, the options and what was detected, so that an import can be made again."""

    paths: list[str]
    """As they were then. See `world/sources.py`."""
    checksums: NotRequired[list[str]]
    name: str
    texture: str
    size: int | None
    filter: NotRequired[str]
    colorspace: str | None
    overrides: dict[str, Any]
    has_faces: bool
    is_finished: NotRequired[bool]
    """The files hold no light above white."""
    detected: Detected
    alternatives: list[Alternative]


SUN_KEY = "skysmith_sun_key"


class WorldRecord(Record):
    # An ImportRecord as JSON, since properties cannot hold None. A baked sky has none.
    imported = Field("skysmith_origin", "null")
    # Its Sun light shines only under a world with this number: this one, or a copy.
    sun_key = Field(SUN_KEY, 0)
    # That of the image that the import made.
    checksum = Field("skysmith_checksum", "")
    # Fingerprints of the nodes without the controls, and of everything, as we left them.
    wiring = Field("skysmith_wiring", "")
    untouched = Field("skysmith_untouched", "")


class GroupRecord(Record):
    wiring = Field("skysmith_wiring", "")


class ImageRecord(Record):
    # Of the file that it was loaded from. An image that holds the user's pixels has none.
    checksum = Field("skysmith_checksum", "")
    colorspace = Field("skysmith_colorspace", "")
    # On a user's image that another sky replaced: its ImportRecord and its map's name, as JSON.
    set_aside = Field("skysmith_set_aside", "")


class SunNodeRecord(Record):
    """On a world's sun node."""

    # The image's SunFit as JSON.
    fit = Field("skysmith_fit", "")
    # Where the sun is after all that moves the picture, but for the Rotation control.
    towards = Field[list[float]]("skysmith_towards", [0, 0, 1])
    angle = Field("skysmith_angle", 0.0)


SHINES = "skysmith_shines"
"""On an extracted sun, for its world's driver, which reads 0 once the light is deleted."""


class SunLightRecord(Record):
    """On the object of an extracted sun."""

    world = Field[World | None]("skysmith_world", None)
    # What we last set. Any difference is the user's.
    angle = Field("skysmith_angle", 0.0)
    rotation = Field[list[float]]("skysmith_rotation", [])
    # We hid it, because the present sky has no sun.
    is_idle = Field("skysmith_idle", False)


class GroundRecord(Record):
    """On a ground object."""

    world = Field[World | None]("skysmith_world", None)
    # Whether we switched these on for it.
    started_projection = Field("skysmith_projection", False)
    started_raytracing = Field("skysmith_raytracing", False)


# The 3D skybox

SKYBOX = "skysmith_skybox"
"""On a level: the group that holds its `SkyboxRecord`."""


class SkyboxRecord(Record):
    version = Field("version", 1)
    sky = Field[Scene | None]("sky", None)
    origin = Field[Object | None]("origin", None)
    scenery = Field[Collection | None]("scenery", None)
    stage = Field[Collection | None]("stage", None)
    # Set only during a render and in the saved file.
    proxies = Field[Collection | None]("proxies", None)
    # The settings and the origin's location as JSON, in case the origin is deleted.
    spare_settings = Field("spare_settings", "{}")
    started_compositor = Field("started_compositor", False)
    # The name of the view layer that Edit Miniature goes back to.
    edited_from = Field("edited_from", "")
    # The haze settings that were fitted to the scene, as JSON. Any other value is the user's.
    fitted_haze = Field("fitted_haze", "{}")
    # What the scenery was shrunk by and where to, and the empty that does it.
    shrink_scale = Field("shrink_scale", 1.0)
    shrink_origin = Field[list[float]]("shrink_origin", [])
    shrink_parent = Field[Object | None]("shrink_parent", None)
    # The last analysis, for panels and scripts. Lengths are the level's.
    is_measured = Field("is_measured", False)
    full_size_reason = Field("full_size_reason", "")
    problems = Field("problems", "")
    clip_planes = Field[list[float]]("clip_planes", [])
    # Beyond this, in the miniature's units, the camera sees no scenery.
    reach = Field("reach", 0.0)


class SkySceneRecord(Record):
    """On a sky scene. A duplicated level finds another scene here."""

    level = Field[Scene | None]("skysmith_level", None)


class Home(TypedDict, total=False):
    """Empty for a scene's root collection, which cannot be pointed at."""

    collection: Collection


class SceneryRecord(Record):
    """On the scenery's objects and collection."""

    # The level's collections that an object was taken from.
    homes = Field[list[Home]]("skysmith_homes", [])
    # Scenes that need it and had it only through the scenery, and now hold it directly.
    hosts = Field[list[Pointer]]("skysmith_hosts", [])
    # The collection was made to hold a selection, and goes when the skybox does.
    is_gathered = Field("skysmith_gathered", False)


class ViewLayerRecord(Record):
    """On a level's view layer: what of the scenery was "excluded", "hidden" and "selected"."""

    shown = Field[dict[str, list[Pointer]]]("skysmith_scenery", {})


class Loan(TypedDict, total=False):
    """A setting that holds our value for a render. A missing value is an empty pointer."""

    path: str
    theirs: Any
    ours: Any


class LenderRecord(Record):
    """On the data-block that lent, so that the record travels with it when it is appended."""

    loans = Field[list[Loan]]("skysmith_loans", [])


class ProxyRecord(Record):
    """On a proxy object."""

    # The camera that it replaces in the level's render.
    replaces = Field[Object | None]("skysmith_replaces", None)


SKY_UNIT = "skysmith_unit"
"""On a sky scene, for shaders: how many level units its own unit is, less one."""

PROXY_COLOR = "skysmith_color"
PROXY_IDENTITY = "skysmith_identity"
"""On a proxy object, for shaders: what Object Info gave for its original."""


class Version1Record(Record):
    """What format 1 kept on scenes, cameras, worlds and view layers. See `skybox/rig/upgrade`."""

    # In a level's record: what has borrowed settings, and whether haze was possible.
    overridden = Field[list[Pointer]]("overridden", [])
    is_hazy = Field("is_hazy", False)
    # The user's values of borrowed settings, by path.
    held = Field[dict[str, Any]]("skysmith_held", {})
    # The passes that were switched on for haze, with spaces between.
    passes = Field("skysmith_passes", "")
    # On a sky camera: how far its scenery reached, in the miniature's units.
    reach = Field("skysmith_reach", 0.0)
