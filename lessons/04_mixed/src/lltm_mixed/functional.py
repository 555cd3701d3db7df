"""The operators, as typed Python functions."""

import torch
from torch import Tensor

from . import _library

_library.load()
_relu = torch.ops.lltm_mixed.relu.default
_lltm_cell = torch.ops.lltm_mixed.lltm_cell.default
_lltm = torch.ops.lltm_mixed.lltm.default


def relu(x: Tensor) -> Tensor:
    """``max(x, 0)``, as :func:`torch.relu`, for a floating-point tensor."""
    y: Tensor = _relu(x)
    return y


def lltm_cell(
    input: Tensor, weights: Tensor, bias: Tensor, h: Tensor, c: Tensor
) -> tuple[Tensor, Tensor]:
    """One step of the LLTM. Returns the new ``(h, c)``.

    ``input`` is (B, I), ``weights`` (3S, S+I), ``bias`` (3S,) or (1, 3S), ``h`` and ``c`` (B, S).
    """
    state: tuple[Tensor, Tensor] = _lltm_cell(input, weights, bias, h, c)
    return state


def lltm(
    input: Tensor, weights: Tensor, bias: Tensor, h: Tensor, c: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The LLTM over a whole sequence. Returns ``(output, h_n, c_n)``.

    ``input`` is (T, B, I), and ``output``, (T, B, S), holds every step's ``h``. The other arguments
    are as for :func:`lltm_cell`. With T = 0 the output is empty, and the state is copied.
    """
    results: tuple[Tensor, Tensor, Tensor] = _lltm(input, weights, bias, h, c)
    return results


def cpu_level() -> str:
    """The instruction set that the CPU kernels are using: ``DEFAULT``, ``AVX2`` or ``AVX512``."""
    return str(torch.ops.lltm_mixed.cpu_level())
