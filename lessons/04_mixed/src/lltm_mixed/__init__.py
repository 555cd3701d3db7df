"""relu and the LLTM for CPU and GPU: one step at a time, or whole sequences."""

from . import _batching, _interrupt  # noqa: F401  (They register themselves.)
from ._library import build_info
from .cell_module import LLTMCell
from .functional import cpu_level, lltm, lltm_cell, relu
from .sequence_module import LLTM

__all__ = ["LLTM", "LLTMCell", "build_info", "cpu_level", "lltm", "lltm_cell", "relu"]
