"""The one resampler, for every pair of maps."""

from .convert import Conversion
from .edges import border_of
from .lookup import sample
from .plan import bands, sharing_plans
from .resize import fit, resize
from .source import Source

__all__ = ["Conversion", "Source", "bands", "border_of", "fit", "resize", "sample", "sharing_plans"]
