"""An operator for ``extlab check``: softplus, with a mistake that gradcheck does not find."""

from typing import Any

import torch
from torch import Tensor


# [file]
@torch.library.custom_op("example::softplus", mutates_args=())
def op(x: Tensor) -> Tensor:
    return torch.logaddexp(x, x.new_zeros(()), out=torch.empty_like(x))


def setup_context(ctx: Any, inputs: tuple[Tensor], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def backward(ctx: Any, grad: Tensor) -> Tensor:
    x: Tensor = ctx.saved_tensors[0]
    return grad * x.exp() / (1 + x.exp())


op.register_fake(lambda x: torch.empty_like(x))
op.register_autograd(backward, setup_context=setup_context)


def reference(x: Tensor) -> Tensor:
    return -torch.nn.functional.logsigmoid(-x)


def shapes(n: int) -> tuple[Tensor]:
    return (torch.randn(3, n),)


args = shapes(20)
# [/file]
