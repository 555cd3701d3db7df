"""The CUDA kernels' own source, run on CPU tensors by the emulator.

It is for finding mistakes without a GPU. It is very slow, and says nothing of a GPU's speed.
"""

import torch
from torch import Tensor

from . import cell_module

_relu = torch.ops.lltm_cuda.emulated_relu.default
_lltm_cell = torch.ops.lltm_cuda.emulated_lltm_cell.default

__all__ = ["LLTMCell", "lltm_cell", "relu"]


def relu(x: Tensor) -> Tensor:
    """:func:`lltm_cuda.relu`, emulated."""
    y: Tensor = _relu(x)
    return y


def lltm_cell(
    input: Tensor, weights: Tensor, bias: Tensor, h: Tensor, c: Tensor
) -> tuple[Tensor, Tensor]:
    """:func:`lltm_cuda.lltm_cell`, emulated."""
    state: tuple[Tensor, Tensor] = _lltm_cell(input, weights, bias, h, c)
    return state


class LLTMCell(cell_module.LLTMCell):
    """:class:`lltm_cuda.LLTMCell`, emulated."""

    function = staticmethod(lltm_cell)
