"""Layouts that a file states outright."""

from typing import Any

from ..formats.image import Image
from ..layouts import LAYOUTS, LayoutSpec, note
from .result import Detection


def stated(image: Image) -> Detection | None:
    height, width = image.pixels.shape[:2]
    return (
        _from_note(image.metadata.get("skysmith", ""), width / height)
        or _from_openexr(image.metadata, width / height)
        or _from_gpano(image.metadata, width / height)
    )


def _from_note(text: str, aspect: float) -> Detection | None:
    if not (spec := note.parse(text)):
        return None
    # Other programs keep a description when they crop or convert the picture.
    if abs(aspect / (1 if spec.layout == "faces" else LAYOUTS[spec.layout].aspect) - 1) > 0.02:
        return None
    return Detection(spec, reasons=("Skysmith wrote the file and recorded its layout in it.",))


def _from_openexr(metadata: dict[str, Any], aspect: float) -> Detection | None:
    if metadata.get("format") != "openexr" or "Environment" not in metadata.get(
        "textureformat", ""
    ):
        return None
    # The shape tells the two kinds apart, as exrenvmap may leave its input's kind in the attribute.
    reasons = ("It has OpenEXR's envmap attribute.",)
    if aspect > 1:
        return Detection(LayoutSpec("latlong", "openexr", "latlong"), reasons=reasons)
    column = LayoutSpec("strip_vertical", "openexr")
    return Detection(column, reasons=reasons) if aspect == 1 / 6 else None


def _from_gpano(metadata: dict[str, Any], aspect: float) -> Detection | None:
    names = (
        "CroppedAreaLeft",
        "CroppedAreaTop",
        "CroppedAreaImageWidth",
        "CroppedAreaImageHeight",
        "FullPanoWidth",
        "FullPanoHeight",
    )
    try:
        left, top, width, height, full_width, full_height = (
            int(metadata[f"GPano:{name}Pixels"]) for name in names
        )
    except (KeyError, ValueError):
        return None
    is_sane = 0 < width <= full_width and 0 <= top < top + height <= full_height
    # The figures stay as they were when a picture is scaled, and go stale when it is cropped.
    if not is_sane or abs(aspect * height / width - 1) > 0.02:
        return None
    span = (
        left / full_width,
        top / full_height,
        (left + width) / full_width,
        (top + height) / full_height,
    )
    spec = LayoutSpec("latlong", projection="latlong", span=span)
    return Detection(spec, reasons=("Its GPano metadata says so.",))
