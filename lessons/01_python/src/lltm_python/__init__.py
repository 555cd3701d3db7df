"""relu and the LLTM as PyTorch operators, written in Python."""

from .cell_module import LLTMCell
from .functional import lltm, lltm_cell, relu
from .sequence_module import LLTM

__all__ = ["LLTM", "LLTMCell", "lltm", "lltm_cell", "relu"]
