"""The options that several commands share, and the keywords that they become."""

import shlex
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from ..export import CONTENTS, TARGETS
from ..export.tone_mapping import CURVES
from ..formats.sanitize import ENCODINGS
from ..formats.writer import DEPTHS
from ..layouts import CONVENTIONS, LAYOUTS
from ..projections import PROJECTIONS
from ..sphere_map import FILTERS


def _one_of(choices: Any, what: str) -> dict[str, Any]:
    return {
        "choices": list(choices),
        "type": str.lower,
        "metavar": "NAME",
        "help": f"{what}: %(choices)s",
    }


def _numbers(names: str, what: str) -> dict[str, Any]:
    words = tuple(names.split())
    return {"type": float, "nargs": len(words) or "+", "metavar": words or "N", "help": what}


READING: dict[str, tuple[str, dict[str, Any]]] = {
    "layout": ("--from", _one_of(LAYOUTS, "its layout")),
    "convention": ("--from-convention", _one_of(CONVENTIONS, "its order of faces")),
    "projection": ("--from-projection", _one_of(PROJECTIONS, "its map")),
    "fov": (
        "--from-fov",
        {"type": float, "metavar": "DEGREES", "help": "its lens's field of view"},
    ),
    "faces": (
        "--faces",
        {"metavar": "TEXT", "help": "the face in each cell, as in 'R L U1 Dm F B'"},
    ),
    "crop": (
        "--crop",
        _numbers("LEFT TOP RIGHT BOTTOM", "the part that holds the map, as fractions"),
    ),
    "span": ("--span", _numbers("LEFT TOP RIGHT BOTTOM", "the part of a lat-long that it covers")),
    "grid": ("--grid", _numbers("", "the lines between uneven columns, then rows, as fractions")),
    "lenses": ("--lenses", _numbers("X Y R TURN CURVE " * 2, "a dual fisheye's two circles")),
    "pose": ("--pose", _numbers("PITCH ROLL", "the camera's tilt in degrees, which is undone")),
    "heading": (
        "--heading",
        {"type": float, "metavar": "DEGREES", "help": "its turn for an engine, which is undone"},
    ),
    "mirror": ("--mirror", {"action": BooleanOptionalAction, "help": "exchange left and right"}),
    "remove_bleed": (
        "--remove-bleed",
        {"action": BooleanOptionalAction, "help": "replace lines that filler has bled into"},
    ),
    "colorspace": ("--colorspace", _one_of(ENCODINGS, "its colour space")),
}
WRITING: dict[str, tuple[str, dict[str, Any]]] = {
    "layout": ("--to", _one_of(TARGETS, "the layout")),
    "convention": ("--convention", _one_of(CONVENTIONS, "the engine or convention")),
    "projection": ("--projection", _one_of(PROJECTIONS, "the map")),
    "size": (
        "--size",
        {"type": int, "metavar": "N", "help": "one face's edge, or a lat-long's height"},
    ),
    "fov": ("--fov", {"type": float, "metavar": "DEGREES", "help": "a lens's field of view"}),
    "rotation": (
        "--rotation",
        {
            "type": float,
            "metavar": "DEGREES",
            "help": "turn the sky anticlockwise, seen from above",
        },
    ),
    "pitch": ("--pitch", {"type": float, "metavar": "DEGREES", "help": "raise the sky's front"}),
    "roll": ("--roll", {"type": float, "metavar": "DEGREES", "help": "lower the sky's right"}),
    "exposure": ("--exposure", {"type": float, "metavar": "STOPS", "help": "brighten the sky"}),
    "filter": ("--filter", _one_of(FILTERS, "how texels are blended; nearest keeps pixel art")),
    "tonemap": ("--tonemap", _one_of(CURVES, "how 8 and 16 bits show light above white")),
    "depth": ("--depth", _one_of(DEPTHS, "the type of each channel")),
    "content": ("--content", _one_of(CONTENTS, "the sky, or its light for an engine")),
    "overwrite": ("--overwrite", {"action": "store_true", "help": "replace files that exist"}),
}


def add_reading(parser: ArgumentParser) -> None:
    _add(parser, "the input (detected unless given)", READING)


def add_writing(parser: ArgumentParser) -> None:
    _add(parser, "the output", WRITING)


def keywords(options: Namespace, table: dict[str, tuple[str, dict[str, Any]]]) -> dict[str, Any]:
    given = {key: getattr(options, flag[2:].replace("-", "_")) for key, (flag, _) in table.items()}
    return {key: value for key, value in given.items() if value is not None}


def as_flags(reading: dict[str, Any]) -> str:
    """Keywords of `load`, as they are typed here."""
    words = []
    for name, value in reading.items():
        values = () if value is True else value if isinstance(value, tuple) else (value,)
        words += [
            READING[name][0],
            *(f"{one:.5g}" if isinstance(one, float) else str(one) for one in values),
        ]
    return shlex.join(words)


def _add(parser: ArgumentParser, title: str, table: dict[str, tuple[str, dict[str, Any]]]) -> None:
    group = parser.add_argument_group(title)
    for flag, settings in table.values():
        group.add_argument(flag, **settings)
