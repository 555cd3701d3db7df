"""``torch.ops.lltm_python.relu``: the smallest complete operator."""

from typing import Any

import torch
from torch import Tensor

from .checks import check_dtype, refuse_forward_mode


# [relu]
@torch.library.custom_op("lltm_python::relu", mutates_args=())
def relu(x: Tensor) -> Tensor:
    refuse_forward_mode("relu")
    return torch.clamp_min(x, 0, out=allocate(x))


@relu.register_fake
def allocate(x: Tensor) -> Tensor:
    """The real kernel allocates through the fake one, so their strides cannot differ."""
    check_dtype("relu", "x", x)
    return torch.empty_like(x)


def setup_context(ctx: Any, inputs: tuple[Tensor], output: Tensor) -> None:
    ctx.save_for_backward(output)


def backward(ctx: Any, grad: Tensor) -> Tensor:
    (y,) = ctx.saved_tensors
    return torch.where(y <= 0, 0, grad)  # Not `y > 0`: a NaN passes its gradient on.


relu.register_autograd(backward, setup_context=setup_context)
# [/relu]


def batched(info: Any, in_dims: tuple[int], x: Tensor) -> tuple[Tensor, int]:
    """To a pointwise operator, vmap's dimension is one more like any other."""
    return relu(x), in_dims[0]


relu.register_vmap(batched)
