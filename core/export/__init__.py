"""Writing a sky as any map, in any layout, for any engine."""

from .plan import CONTENTS
from .saving import Written, save
from .target import TARGETS

__all__ = ["CONTENTS", "TARGETS", "Written", "save"]
