"""Why a file does not open. Only a file of a known, readable format is called damaged."""

import re
from pathlib import Path

from ..errors import SkysmithError
from .oiio import oiio

# How each format begins, its name, and the OpenImageIO reader that it needs.
OPTIONAL = (
    (rb"....ftyp(avi[fs]|mif1.{4,20}avif)", "AVIF", "heif"),
    (rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)", "HEIC", "heif"),
    (rb"\xff\x0a|....JXL ", "JPEG XL", "jpegxl"),
    (rb"....jP  |\xff\x4f\xff\x51", "JPEG 2000", "jpeg2000"),
    (rb"GIF8", "GIF", "gif"),
    (rb"RIFF....WEBP", "WebP", "webp"),
    (rb"8BPS", "Photoshop", "psd"),
)
USUAL = rb"\x89PNG|\xff\xd8|v/1\x01|#\?|II[*+]\0|MM\0[*+]|BM|P[1-6Ff]\s|SDPX|XPDS"
CONVERT = "Convert it to PNG or EXR."
FOREIGN = (
    (
        rb"version https://git-lfs",
        "a Git LFS pointer, not the image itself",
        "Run `git lfs pull` in its repository, or download the raw file.",
    ),
    (rb"[./]*(\.git)?/annex/objects/", "a git-annex pointer", "Run `git annex get` on it."),
    (rb"(?i)\s*<(!doctype html|html)", "a web page, not an image", "Download the raw file."),
    (rb"(?i)\s*(<\?xml.{,400})?<svg", "an SVG drawing", CONVERT),
    (rb"PK\x03\x04|Rar!|7z\xbc\xaf|\x1f\x8b|\x34\x12\xaa\x55", "an archive", "Unpack it first."),
    (rb"....ftyp|\x1a\x45\xdf\xa3", "a video", "Save one frame of it as an image."),
    (rb"%YAML|UnityFS", "a Unity asset", "Choose the image that it was made from."),
    (rb"GDST|GST[2L]|\[gd_resource", "a Godot resource", "Choose the image that it was made from."),
    (rb"\xc1\x83\x2a\x9e", "an Unreal asset", "Export it from the editor as HDR or EXR."),
    (rb"sB", "a Basis Universal texture, which Skysmith cannot read", CONVERT),
    (rb"\x13\xab\xa1\x5c", "an ASTC texture, which Skysmith cannot read", CONVERT),
    (rb"PVR\x03|.{44}PVR!", "a PowerVR texture, which Skysmith cannot read", CONVERT),
    (rb"Hx\0", "a Crunch texture, which Skysmith cannot read", CONVERT),
    (rb"II\xbc", "a JPEG XR image, which Skysmith cannot read", CONVERT),
    (rb"qoif", "a QOI image, which Skysmith cannot read", CONVERT),
    (rb"gimp xcf", "a GIMP document", "Export it as PNG or EXR."),
)


def unreadable(path: Path, head: bytes, problem: str) -> SkysmithError:
    detail = problem.strip().partition("\n")[0][:160].rstrip(". ")
    readers = oiio.get_string_attribute("input_format_list").split(",")
    is_usual = bool(re.match(USUAL, head))
    for start, name, reader in OPTIONAL:
        if re.match(start, head, re.DOTALL):
            # These readers have optional codecs, and gaps, so their failure proves no damage.
            fault = f"cannot decode it ({detail})" if reader in readers else "has no reader for it"
            return SkysmithError(
                f"{path.name} is in the format {name}, and this build of OpenImageIO {fault}. "
                + CONVERT
            )
    for start, what, advice in () if is_usual else FOREIGN:
        if re.match(start, head, re.DOTALL):
            return SkysmithError(f"{path.name} is {what}. {advice}")
    # TGA has no signature.
    if not (is_usual or path.suffix.lower() == ".tga"):
        return SkysmithError(
            f"{path.name} is not an image of any format that Skysmith reads. If it is a whole "
            "image, convert it to PNG or EXR."
        )
    if re.search(r"(?i)(unknown|unsupported|invalid) compression|not configured", problem):
        return SkysmithError(
            f"{path.name} uses a compression that this build of OpenImageIO lacks ({detail}). "
            "Save it with ZIP compression."
        )
    return SkysmithError(
        f"{path.name} is truncated or damaged ({detail}). Download or export it again."
    )
