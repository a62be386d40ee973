"""Properties that several operators have."""

from functools import cache
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from ..core.shader.textures import TEXTURES

Items = list[tuple[str, str, str]]
# An override that was right for one file is wrong for the next.
ONCE = {"SKIP_SAVE"}


@cache  # Blender needs the strings of a dynamic menu to stay alive.
def _items(table: str) -> Items:
    """The core's tables need NumPy, so they are read when first shown."""
    from ..core.formats.sanitize import ENCODINGS
    from ..core.layouts import CONVENTIONS, LAYOUTS
    from ..core.projections import PROJECTIONS

    if table == "engine":
        return _engines_first(_items("convention"))
    rows: Any = {
        "layout": LAYOUTS,
        "written_layout": LAYOUTS,
        "projection": PROJECTIONS,
        "convention": CONVENTIONS,
        "colorspace": ENCODINGS,
    }[table]
    if table == "written_layout":
        rows = {name: layout for name, layout in rows.items() if layout.is_exportable}
    labels = {name: getattr(row, "label", row) for name, row in rows.items()}
    automatic = ("AUTO", "Automatic", "Let Skysmith decide")
    return [
        automatic,
        *((name.upper(), label, f'"{name}" in scripts') for name, label in labels.items()),
    ]


def _engines_first(conventions: Items) -> Items:
    """An item with no identifier heads a column of the menu."""
    from ..core.export.presets import PRESETS

    automatic, *rows = conventions
    engines = sorted(row for row in rows if row[0].lower() in PRESETS)
    others = [row for row in rows if row not in engines]
    return [automatic, ("", "Engines", ""), *engines, ("", "Other Conventions", ""), *others]


def menu(table: str, name: str, description: str, **more: Any) -> Any:
    return EnumProperty(
        items=lambda _self, _context: _items(table), name=name, description=description, **more
    )


def chosen(value: str) -> str | None:
    return None if value == "AUTO" else value.lower()


def texture_menu(has_auto: bool = True) -> Any:
    names = [name for name in TEXTURES if has_auto or name != "auto"]
    return EnumProperty(
        name="Texture",
        description="How the world stores the sky",
        items=[(name.upper(), *TEXTURES[name]) for name in names],
    )


def filter_menu(**more: Any) -> Any:
    return EnumProperty(
        name="Filter",
        description="How the sky's texels are blended",
        items=[
            ("LINEAR", "Linear", "Smoothly"),
            ("NEAREST", "Nearest", "Not at all, which keeps pixel art crisp"),
        ],
        **more,
    )


def size_field(**more: Any) -> Any:
    return IntProperty(
        name="Size",
        description="One face's edge, or a lat-long's height. 0 keeps the sky's detail",
        subtype="PIXEL",
        min=0,
        soft_max=8192,
        **more,
    )


def automatic_size_switch() -> Any:
    """Goes with `size_field`, and shows its 0 as a word."""

    def is_automatic(operator: Any) -> bool:
        return not operator.size

    return BoolProperty(
        name="Automatic",
        description="Keep the sky's detail",
        get=is_automatic,
        set=lambda operator, is_on: setattr(operator, "size", 0 if is_on else 1024),
        options={"HIDDEN", "SKIP_PRESET", "SKIP_SAVE"},
    )


def rotation_field(**more: Any) -> Any:
    return FloatProperty(
        name="Rotation",
        description="Turn the sky anticlockwise, as seen from above",
        subtype="ANGLE",
        step=100,
        **more,
    )


def pitch_field(**more: Any) -> Any:
    return FloatProperty(
        name="Pitch", description="Raise the sky's front", subtype="ANGLE", step=10, **more
    )


def roll_field(**more: Any) -> Any:
    return FloatProperty(
        name="Roll", description="Lower the sky's right", subtype="ANGLE", step=10, **more
    )
