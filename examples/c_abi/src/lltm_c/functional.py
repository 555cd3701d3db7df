"""The operators, as typed Python functions."""

from torch import Tensor

from . import cell_operator, relu_operator


def relu(x: Tensor) -> Tensor:
    """``max(x, 0)``, like :func:`torch.relu`: NaN stays NaN, and the gradient at 0 is 0."""
    y: Tensor = relu_operator.relu(x)
    return y


def lltm_cell(
    input: Tensor, weights: Tensor, bias: Tensor, h: Tensor, c: Tensor
) -> tuple[Tensor, Tensor]:
    """One step of the LLTM. Returns the new ``(h, c)``.

    ``input`` is (B, I), ``weights`` (3S, S+I), ``bias`` (3S,) or (1, 3S), ``h`` and ``c`` (B, S).
    """
    h, c, _ = cell_operator.forward(input, weights, bias, h, c)
    return h, c
