"""relu and the LLTM cell as PyTorch operators, from a C library that knows nothing of PyTorch."""

from .cell_module import LLTMCell
from .functional import lltm_cell, relu

__all__ = ["LLTMCell", "lltm_cell", "relu"]
