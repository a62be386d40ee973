"""What a skybox is made of, and how its parts are found.

level scene                        sky scene
  scenery (excluded)                 Edit layer:   scenery; the origin, showing the level
  stage: SCENERY_COPY, _LAMPS        Render layer: MINIATURE, LEVEL_COPY, _LAMPS, cameras
"""

from typing import Any

import bpy

from .. import tags
from .settings import Choice, Colour, Number, Setting

# On the level: pointers to the sky scene, origin, scenery and stage, and the last sync's findings.
RECORD = "skysmith_skybox"
# On the sky scene: the level that it belongs to. A duplicated level finds another scene here.
LEVEL = "skysmith_level"
# On an object that instances by a modifier: the collection that it shows.
MEMBERS = "skysmith_members"
# On a stand-in or its material: a digest of what it was copied from.
STATE = "skysmith_state"

PREFIX = "skybox_"
SKY = "skybox_scene"
STAGE = "skybox_stage"
ORIGIN = "skybox_origin"
EDIT = "skybox_edit"
RENDER = "skybox_render"
MINIATURE = "skybox_miniature"
SCENERY_COPY = "skybox_scenery_copy"
SCENERY_LAMPS = "skybox_scenery_lamps"
LEVEL_COPY = "skybox_level_copy"
LEVEL_LAMPS = "skybox_level_lamps"
CAMERA = "skybox_camera"
FOCUS = "skybox_focus"
PART = "skybox_part"

# Driver expressions, in `Skybox.variables`: the scenery's units to the level's, and back.
ENLARGE = "(max(scale, 0.001) / shrunk_by)"
SHRINK = "(shrunk_by / max(scale, 0.001))"


class Skybox:
    """A scene's 3D skybox. Changed settings reach the next render by themselves."""

    scale = Number(32.0, "How many times larger the scenery looks than its miniature", min=1e-3)
    rotation = Number(0.0, "Turn the scenery about the level's Z axis", subtype="ANGLE", step=100)
    shrunk_by = Number(1.0, "The scale at which full-size scenery keeps its size", min=1e-3)
    enabled = Setting(True, "Show the skybox in renders and in the viewport")
    preview = Setting(True, "Show the scenery around the level in the viewport")
    mode = Choice(
        "How the scenery gets into the picture",
        ("AUTO", "Automatic", "As a layer, or full size where a layer would look wrong"),
        ("LAYER", "Layer", "With its own camera, always behind the level"),
        ("FULL_SIZE", "Full Size", "Enlarged, in the level's own render"),
    )
    reflections = Setting(True, "Show the scenery in mirrors and glass, and let it bounce light")
    shadows = Setting(True, "Let the scenery cast shadows on the level")
    level_shadows = Setting(
        True, "Let the level cast shadows on the scenery. Switch off to render a heavy level faster"
    )
    clipping = Choice(
        "How the sky camera's clip planes are chosen",
        ("FIT", "Fit", "Around the scenery, as seen from the camera's whole path"),
        ("UNITY", "Unity", "From absMax / 3 to absMax, as in Unity. Cuts nearer scenery"),
        ("MANUAL", "Manual", "At the distances below"),
    )
    clip_start = Number(
        100.0, "Nearer scenery is cut, in level units", min=1e-6, subtype="DISTANCE"
    )
    clip_end = Number(1e5, "Farther scenery is cut, in level units", min=1e-6, subtype="DISTANCE")
    samples = Number(0, "Render samples for the sky layer. 0 follows the level's", min=0, max=2**24)
    sky_pass = Setting(False, "Add the sky's own picture and depth to the compositor")
    haze = Setting(False, "Fade the scenery into a colour with distance")
    haze_color = Colour((0.55, 0.65, 0.8), "What the scenery fades into", min=0.0, subtype="COLOR")
    haze_start = Number(200.0, "Where haze begins, in level units", min=0.0, subtype="DISTANCE")
    haze_end = Number(5e3, "Where haze is thickest, in level units", min=0.0, subtype="DISTANCE")
    haze_amount = Number(
        0.8, "How much the thickest haze hides", min=0.0, max=1.0, subtype="FACTOR"
    )

    def __init__(self, scene: Any) -> None:
        self.scene = scene

    @property
    def record(self) -> Any:
        return self.scene[RECORD]

    @property
    def sky(self) -> Any:
        """The scene in which the miniature is rendered and edited."""
        return self.record.get("sky")

    @property
    def origin(self) -> Any:
        """The empty that marks the level's origin in the miniature, and holds the settings."""
        return self.record.get("origin")

    @property
    def scenery(self) -> Any:
        """The user's collection."""
        return self.record.get("scenery")

    @property
    def stage(self) -> Any:
        """The collection that stands for the skybox in the level's view layers."""
        return self.record.get("stage")

    @property
    def full_size_reason(self) -> str:
        """Why the scenery is drawn full size, as of the last sync. Empty if it is a layer."""
        return self.record.get("full_size_reason", "")

    @property
    def problems(self) -> list[str]:
        """What would break the picture, as of the last sync."""
        return self.record.get("problems", "").splitlines()

    @property
    def is_measured(self) -> bool:
        """Whether the mode and the clip planes have been chosen yet."""
        return bool(self.record.get("is_measured"))

    @property
    def is_layered(self) -> bool:
        return self.enabled and not self.full_size_reason

    @property
    def is_hazy(self) -> bool:
        """Whether haze is both wanted and possible."""
        return bool(self.record.get("is_hazy"))

    @property
    def magnification(self) -> float:
        """Level units per unit of the scenery as it was modelled."""
        return self.scale / self.shrunk_by

    @property
    def variables(self) -> dict[str, tuple[Any, str]]:
        """For ENLARGE and SHRINK."""
        return {name: (self.origin, f'["{name}"]') for name in ("scale", "shrunk_by")}

    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SETTINGS}

    def layer(self, role: str) -> Any:
        """The sky scene's EDIT or RENDER view layer."""
        return tags.find(self.sky.view_layers, role)

    def collection(self, role: str) -> Any:
        """What only the sky scene's EDIT or RENDER view layer shows."""
        return tags.find(self.sky.collection.children, role)

    def part(self, role: str) -> Any:
        """One of the rig's objects."""
        homes = (self.stage, self.collection(RENDER), self.collection(EDIT))
        return tags.find((item for home in homes if home for item in home.objects), role)


SETTINGS = {name: value for name, value in vars(Skybox).items() if isinstance(value, Setting)}


def is_ours(data: Any) -> bool:
    return (tags.role_of(data) or "").startswith(PREFIX)


def level_of(scene: Any) -> Any:
    """The scene itself, or for a sky scene the level that it serves."""
    return scene.get(LEVEL) or scene


def skybox_of(scene: Any) -> Skybox | None:
    return Skybox(scene) if RECORD in scene else None


def editable_skyboxes() -> list[Skybox]:
    return [Skybox(scene) for scene in bpy.data.scenes if RECORD in scene and not scene.library]


def members_of(instancer: Any) -> Any:
    return instancer.instance_collection or instancer.get(MEMBERS)


def new_object(name: str, role: str, home: Any, data: Any = None) -> Any:
    created = tags.tag(bpy.data.objects.new(name, data), role)
    home.objects.link(created)
    return created


def new_collection(name: str, role: str = PART) -> Any:
    return tags.tag(bpy.data.collections.new(name), role)


def private_copy(data: Any) -> Any:
    copy = tags.tag(data.copy(), PART)
    copy.name, copy.use_fake_user = f"{data.name} (skybox)", False
    return copy


def discard(*roots: Any) -> None:
    """Delete those of `roots` that we made, with everything of ours that they hold."""
    doomed, pending = set(), list(roots)
    while pending:
        data = pending.pop()
        if is_ours(data) and data not in doomed:
            doomed.add(data)
            pending += _held_by(data)
    if doomed:
        bpy.data.batch_remove(doomed)


def _held_by(data: Any) -> list[Any]:
    match data.id_type:
        case "SCENE":
            return list(data.collection.children)
        case "COLLECTION":
            return list(data.objects)
        case "OBJECT":
            groups = [getattr(modifier, "node_group", None) for modifier in data.modifiers]
            materials = [slot.material for slot in data.material_slots]
            return [data.data, members_of(data), *groups, *materials]
        case "MATERIAL":
            return _held_by(data.node_tree)
        case "NODETREE":
            held = (
                getattr(node, name, None) for node in data.nodes for name in ("node_tree", "object")
            )
            return [part for part in held if tags.role_of(part) == PART]
    return []
