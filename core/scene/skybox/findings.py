"""What a survey finds, and the clip planes that follow from it. Lengths are the scenery's."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from . import cameras
from .properties import store
from .rig import Skybox, is_ours

# On a sky camera: how far away its farthest scenery lies.
REACH = "skysmith_reach"
# Room for what the survey cannot see: displacement, render-only detail, moves between frames.
MARGIN = 2.0
_EVERYWHERE = ((-1e30,) * 3, (1e30,) * 3)


class Range(NamedTuple):
    near: float
    far: float


@dataclass
class Findings:
    # The depths between which each of the level's cameras sees scenery.
    ranges: dict[Any, Range] = field(default_factory=dict)
    # Unity's measure of the scenery's size. Zero if nothing is drawn.
    extent: float = 0.0
    # The box that each camera stays in.
    paths: dict[Any, Any] = field(default_factory=dict)
    in_front: bool = False
    underneath: bool = False
    scenery_materials: set[Any] = field(default_factory=set)
    level_materials: set[Any] = field(default_factory=set)

    @property
    def unadapted(self) -> list[Any]:
        """The scenery's materials that are drawn as they are, not by a stand-in."""
        own = (material for material in self.scenery_materials if not is_ours(material))
        return sorted(own, key=lambda material: material.name)


def set_clip_planes(skybox: Skybox, findings: Findings) -> None:
    for camera, twin in cameras.pairs(skybox).items():
        if camera in findings.ranges:
            near, far = clip_planes(skybox, findings, camera)
            floor = min(near, camera.data.clip_start / skybox.magnification)
            path = findings.paths[camera] if skybox.clipping == "FIT" else _EVERYWHERE
            cameras.set_clip_planes(twin, floor, near, max(far, near * 1.001), path)
            store(twin, REACH, findings.ranges[camera].far)


def clip_planes(skybox: Skybox, findings: Findings, camera: Any) -> Range:
    if skybox.clipping == "MANUAL":
        return Range(*(end / skybox.magnification for end in (skybox.clip_start, skybox.clip_end)))
    if skybox.clipping == "UNITY":
        abs_max = findings.extent * 1.5
        return Range(abs_max / 3, abs_max)
    near, far = findings.ranges[camera]
    # An orthographic camera sees from a whole plane, and its depth is precise at any distance.
    clearance = 0 if camera.data.type == "ORTHO" else near / MARGIN
    return Range(max(clearance, camera.data.clip_start / skybox.magnification), far * MARGIN)
