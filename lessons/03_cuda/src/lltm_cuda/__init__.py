"""relu and the LLTM cell as CUDA operators. :mod:`lltm_cuda.emulated` needs no GPU."""

from . import emulated
from ._library import build_info
from .cell_module import LLTMCell
from .functional import lltm_cell, relu

__all__ = ["LLTMCell", "build_info", "emulated", "lltm_cell", "relu"]
