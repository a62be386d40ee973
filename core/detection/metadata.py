"""What a file states about its layout."""

from math import atan, isfinite, pi, tau
from typing import Any

from ..formats.image import Image
from ..layouts import LAYOUTS, WHOLE, LayoutSpec, Region, note
from .result import Detection

LEVEL = 0.05
"""Degrees of pose that are not worth resampling for."""
FISHEYE = 12
"""The longest lens that draws a whole circle on 35 mm film, in millimetres."""


def stated(image: Image) -> Detection | None:
    height, width = image.pixels.shape[:2]
    return (
        _from_note(image.metadata.get("skysmith", ""), width / height)
        or _from_openexr(image.metadata, width / height)
        or _from_gpano(image.metadata, width / height)
    )


def has_fisheye_lens(image: Image) -> bool:
    """Phones and compact cameras have short lenses too, but give an equivalent or name none."""
    tags = image.metadata
    own = _number(tags, "Exif:FocalLength") if "Exif:LensModel" in tags else None
    return 0 < (_number(tags, "Exif:FocalLengthIn35mmFilm") or own or 0) <= FISHEYE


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
    tags = {name[6:]: value for name, value in metadata.items() if name.startswith("GPano:")}
    kind = str(tags.get("ProjectionType", "")).lower()
    span = _span(tags, aspect, kind == "cylindrical")
    if span is None and kind == "equirectangular" and abs(aspect - 2) < 0.02:
        span = WHOLE
    if span is None:
        return None
    pitch, roll = (_number(tags, f"Pose{angle}Degrees") or 0 for angle in ("Pitch", "Roll"))
    spec = LayoutSpec(
        "cylindrical" if kind == "cylindrical" else "latlong",
        projection="latlong",
        span=span,
        pose=(pitch, roll) if max(abs(pitch), abs(roll)) >= LEVEL else None,
    )
    return Detection(spec, reasons=("Its GPano metadata says so.",))


def _span(tags: dict[str, Any], aspect: float, is_cylinder: bool) -> Region | None:
    left, top, width, height = (
        _number(tags, f"CroppedArea{name}Pixels") or 0
        for name in ("Left", "Top", "ImageWidth", "ImageHeight")
    )
    full_width, full_height = (
        _number(tags, f"FullPano{n}Pixels") or 0 for n in ("Width", "Height")
    )
    # The figures stay as they were when a picture is scaled, and go stale when it is cropped.
    if not 0 < width <= full_width or abs(aspect * height / width - 1) > 0.02:
        return None
    if is_cylinder:
        # Here the top is counted down from the horizon.
        start, end = (0.5 + atan(row * tau / full_width) / pi for row in (top, top + height))
    elif 0 <= top < top + height <= full_height:
        start, end = top / full_height, (top + height) / full_height
    else:
        return None
    left %= full_width
    return left / full_width, start, (left + width) / full_width, end


def _number(tags: dict[str, Any], name: str) -> float | None:
    try:
        number = float(tags[name])
    except (KeyError, TypeError, ValueError):
        return None
    return number if isfinite(number) else None
