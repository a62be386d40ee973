"""The OpenGL and Vulkan format numbers by which KTX 1 and KTX 2 name their pixels."""

from . import pixel_formats as pf
from .container import Container

ADVICE = (
    "Use the images it was made from, or turn it into PNG or EXR files with `ktx extract --all` "
    "from Khronos's KTX-Software."
)

VULKAN_FORMATS = {
    code: stored
    for codes, stored in (
        ((2,), pf.A4B4G4R4),
        ((4,), pf.B5G6R5),
        ((5,), pf.R5G6B5),
        ((6,), pf.A1B5G5R5),
        ((8,), pf.B5G5R5A1),
        ((9, 15), pf.GREY8),
        ((23, 29), pf.RGB8),
        ((30, 36), pf.BGR8),
        ((37, 43, 51, 57), pf.RGBA8),
        ((44, 50), pf.BGRA8),
        ((58,), pf.B10G10R10A2),
        ((64,), pf.R10G10B10A2),
        ((70,), pf.GREY16),
        ((76,), pf.GREY16F),
        ((84,), pf.RGB16),
        ((90,), pf.RGB16F),
        ((91,), pf.RGBA16),
        ((97,), pf.RGBA16F),
        ((100,), pf.GREY32F),
        ((106,), pf.RGB32F),
        ((109,), pf.RGBA32F),
        ((122,), pf.R11G11B10F),
        ((123,), pf.RGB9E5),
        ((131, 132, 133, 134), pf.BC1),
        ((135, 136), pf.BC2),
        ((137, 138), pf.BC3),
        ((139,), pf.BC4),
        ((143,), pf.BC6H),
        ((144,), pf.BC6H_SIGNED),
        ((145, 146), pf.BC7),
    )
    for code in codes
}
VULKAN_SRGB = {15, 29, 36, 43, 50, 57, 132, 134, 136, 138, 146}
VULKAN_REFUSED = (
    ("Basis Universal data", range(1)),
    ("BC5 normal-map blocks", range(141, 143)),
    ("ETC2 blocks", range(147, 157)),
    ("ASTC blocks", range(157, 185)),
    ("PVRTC blocks", range(1000054000, 1000054008)),
    ("ASTC blocks", range(1000066000, 1000066014)),
)

GL_INTERNAL_FORMATS = {
    code: stored
    for codes, stored in (
        ((0x83F0, 0x83F1, 0x8C4C, 0x8C4D), pf.BC1),
        ((0x83F2, 0x8C4E), pf.BC2),
        ((0x83F3, 0x8C4F), pf.BC3),
        ((0x8DBB,), pf.BC4),
        ((0x8E8C, 0x8E8D), pf.BC7),
        ((0x8E8E,), pf.BC6H_SIGNED),
        ((0x8E8F,), pf.BC6H),
    )
    for code in codes
}
GL_SRGB = {*range(0x8C40, 0x8C50), 0x8E8D}
GL_REFUSED = (
    ("PVRTC blocks", range(0x8A54, 0x8A58)),
    ("PVRTC blocks", range(0x8C00, 0x8C04)),
    ("ETC1 blocks", range(0x8D64, 0x8D65)),
    ("BC5 normal-map blocks", range(0x8DBD, 0x8DBF)),
    ("ETC2 blocks", range(0x9270, 0x927A)),
    ("ASTC blocks", range(0x93B0, 0x93EA)),
)
GL_CHANNELS = {
    0x1903: "L",
    0x1907: "RGB",
    0x1908: "RGBA",
    0x1909: "L",
    0x190A: "LA",
    0x80E0: "BGR",
    0x80E1: "BGRA",
    0x8C3A: "RGB",  # Some versions of Filament's cmgen give the internal format here too.
}
GL_TYPES = {0x1401: "u1", 0x1403: "<u2", 0x1406: "<f4", 0x140B: "<f2", 0x8D61: "<f2"}
GL_PACKED_TYPES = {
    (0x8033, "RGBA"): pf.A4B4G4R4,
    (0x8034, "RGBA"): pf.A1B5G5R5,
    (0x8363, "RGB"): pf.B5G6R5,
    (0x8367, "RGBA"): pf.RGBA8,
    (0x8367, "BGRA"): pf.BGRA8,
    (0x8368, "RGBA"): pf.R10G10B10A2,
    (0x8368, "BGRA"): pf.B10G10R10A2,
    (0x8C3A, "RGB"): pf.R11G11B10F,  # Filament's cmgen gives the internal format as the type.
    (0x8C3B, "RGB"): pf.R11G11B10F,
    (0x8C3E, "RGB"): pf.RGB9E5,
}


def vulkan_format(file: Container, code: int) -> pf.PixelFormat:
    if code not in VULKAN_FORMATS:
        names = (name for name, codes in VULKAN_REFUSED if code in codes)
        raise file.unsupported(next(names, f"pixels of Vulkan format {code}"), ADVICE)
    return VULKAN_FORMATS[code]


def gl_format(file: Container, gl_type: int, channels: int, internal: int) -> pf.PixelFormat:
    order = GL_CHANNELS.get(channels, "")
    if internal in GL_INTERNAL_FORMATS:
        return GL_INTERNAL_FORMATS[internal]
    if (gl_type, order) in GL_PACKED_TYPES:
        return GL_PACKED_TYPES[gl_type, order]
    if order and gl_type in GL_TYPES:
        return pf.plain(GL_TYPES[gl_type], order)
    names = (name for name, codes in GL_REFUSED if internal in codes)
    raise file.unsupported(next(names, f"pixels of OpenGL format {internal:#x}"))
