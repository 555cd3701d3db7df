"""``torch.ops.lltm_c.relu`` and its backward operator."""

from typing import Any

import torch
from torch import Tensor

from ._library import call, compute_dtype
from .backward_checks import check_like, refuse_double_backward
from .checks import check_dtype, refuse_forward_mode


def laid_out_like(tensor: Tensor, model: Tensor) -> Tensor:
    """``tensor`` with the dtype and strides of ``model``, which is dense: C sees flat arrays."""
    if tensor.dtype == model.dtype and tensor.stride() == model.stride():
        return tensor
    return torch.empty_like(model).copy_(tensor)


# [relu]
@torch.library.custom_op("lltm_c::relu", mutates_args=(), device_types=("cpu", "cuda"))
def relu(x: Tensor) -> Tensor:
    refuse_forward_mode("relu")
    check_dtype("relu", "x", x)
    y = torch.empty_like(x, dtype=compute_dtype(x))
    call("lltm_relu", (y.numel(),), laid_out_like(x, y), y)
    return y.to(x.dtype)


@relu.register_fake
def fake(x: Tensor) -> Tensor:
    return torch.empty_like(x)


# [/relu]


@torch.library.custom_op("lltm_c::relu_backward", mutates_args=(), device_types=("cpu", "cuda"))
def relu_backward(grad: Tensor, y: Tensor) -> Tensor:
    refuse_forward_mode("relu_backward")
    check_dtype("relu_backward", "y", y)
    check_like("relu_backward", "grad", grad, y)
    grad_x = torch.empty_like(y, dtype=compute_dtype(y))
    arrays = laid_out_like(grad, grad_x), laid_out_like(y, grad_x), grad_x
    call("lltm_relu_backward", (y.numel(),), *arrays)
    return grad_x.to(y.dtype)


@relu_backward.register_fake
def fake_backward(grad: Tensor, y: Tensor) -> Tensor:
    return torch.empty_like(y)


def setup_context(ctx: Any, inputs: tuple[Tensor], output: Tensor) -> None:
    ctx.save_for_backward(output)


def backward(ctx: Any, grad: Tensor) -> Tensor:
    grad_x: Tensor = relu_backward(grad, *ctx.saved_tensors)
    return grad_x


relu.register_autograd(backward, setup_context=setup_context)
relu_backward.register_autograd(refuse_double_backward)
