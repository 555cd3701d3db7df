"""Lesson 04's operators, written in ONNX's own. An ONNX runtime cannot call our library."""

from collections.abc import Callable
from typing import Any

import torch
from onnxscript import opset18 as op

import lltm_mixed  # noqa: F401  (Importing it registers the operators.)

Value = Any  # A value in the ONNX graph. Calling `op` on one adds a node.


# [cell]
def lltm_cell(input: Value, weights: Value, bias: Value, h: Value, c: Value) -> tuple[Value, Value]:
    """The arguments and results are those of the operator's schema."""
    gates = op.Gemm(op.Concat(h, input, axis=1), weights, bias, transB=1)  # (B, 3S)
    z_input, z_output, z_candidate = op.Split(gates, axis=1, num_outputs=3)
    new_c = op.Add(c, op.Mul(op.Elu(z_candidate), op.Sigmoid(z_input)))
    return op.Mul(op.Tanh(new_c), op.Sigmoid(z_output)), new_c


def relu(x: Value) -> Value:
    """ONNX has this one already."""
    return op.Relu(x)


TRANSLATIONS: dict[Callable[..., Any], Callable[..., Any]] = {
    torch.ops.lltm_mixed.lltm_cell.default: lltm_cell,
    torch.ops.lltm_mixed.relu.default: relu,
}
# [/cell]
