"""The operators, as typed Python functions."""

import torch
from torch import Tensor

from . import _library

_library.load()
_relu = torch.ops.lltm_cuda.relu.default
_lltm_cell = torch.ops.lltm_cuda.lltm_cell.default


def relu(x: Tensor) -> Tensor:
    """``max(x, 0)``, as :func:`torch.relu`, for a floating-point CUDA tensor."""
    y: Tensor = _relu(x)
    return y


def lltm_cell(
    input: Tensor, weights: Tensor, bias: Tensor, h: Tensor, c: Tensor
) -> tuple[Tensor, Tensor]:
    """One step of the LLTM, on a GPU. Returns the new ``(h, c)``.

    ``input`` is (B, I), ``weights`` (3S, S+I), ``bias`` (3S,) or (1, 3S), ``h`` and ``c`` (B, S).
    """
    state: tuple[Tensor, Tensor] = _lltm_cell(input, weights, bias, h, c)
    return state
