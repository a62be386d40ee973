"""Where a map's faces lie in files, for import and export alike."""

from .conventions import CONVENTIONS, Convention
from .layout import LAYOUTS, Arrangement, Layout, Placement
from .spec import WHOLE, LayoutSpec, Region

__all__ = [
    "CONVENTIONS",
    "LAYOUTS",
    "WHOLE",
    "Arrangement",
    "Convention",
    "Layout",
    "LayoutSpec",
    "Placement",
    "Region",
]
