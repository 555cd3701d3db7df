"""Gates at 0, just under 0 and ±100 give the oracle's gradients. NaN goes where its NaN goes."""

import itertools

import pytest
import torch

from contract.implementations import NAMES, assert_agrees, each_dtype, each_target

GATES = (0.0, -1e-4, 100.0, -100.0, 0.5)


@each_dtype()
@each_target("lltm_cell", "lltm")
def test_every_combination_of_special_gates(target, dtype):
    """Without weights, the bias is the gates. Each is tried alone, so no large one hides it."""
    subject = target.subject(dtype)
    others = torch.tensor(list(itertools.product(GATES, repeat=2))).T  # (2, S)
    S = others.shape[1]
    input, weights, _, h, c = target.arguments(dtype, T=2, B=2, S=S)
    for candidate in GATES:
        bias = torch.cat([*others, torch.full((S,), candidate)]).to(input)
        args = [input, torch.zeros_like(weights), bias, h, c]
        assert_agrees(subject, subject.case(f"candidate gate {candidate}", args))


@each_dtype(torch.float64, torch.float32)
@each_target()
def test_zeros_and_large_values_in_each_argument(target, dtype):
    # Not strict: large inputs cancel in the matrix product, and the limits are for unit scale.
    target.require("extremes", target.arguments(dtype), strict=False)


@each_dtype()
@each_target("relu")
def test_relu_is_exactly_pytorchs(target, dtype):
    info = torch.finfo(dtype)
    special = [
        0.0,
        -0.0,
        info.tiny,
        -info.tiny,
        info.max,
        info.min,
        torch.inf,
        -torch.inf,
        torch.nan,
    ]
    # Repeated, so that each value meets both the vector loop and its tail.
    x = torch.tensor(special * 15, dtype=dtype, device=target.device, requires_grad=True)
    for value in (3.0, torch.inf, torch.nan):
        results = []
        for function in (target.function, target.reference):
            y = function(x)
            results.append((y, *torch.autograd.grad(y, x, torch.full_like(x, value))))
        torch.testing.assert_close(*results, rtol=0, atol=0, equal_nan=True)


@each_dtype()
@each_target("lltm_cell", "lltm")
@pytest.mark.parametrize("name", NAMES)
def test_nan_goes_where_the_oracles_goes(target, name, dtype):
    subject = target.subject(dtype)
    tensor = subject.example.tensors[name]
    # In weights and bias, these three places belong to the three gates.
    for index in (0, tensor.numel() // 2, -1):
        spoilt = tensor.clone()
        spoilt.view(-1)[index] = torch.nan
        assert_agrees(subject, subject.example.vary(f"NaN in {name} at {index}", {name: spoilt}))


@each_target("lltm_cell")
def test_nan_in_an_unused_output_reaches_no_gradient(target):
    subject = target.subject()
    bias = subject.example.tensors["bias"].clone()
    bias.view(3, -1)[1] = torch.nan  # The output gate, which only h depends on.
    case = subject.example.vary("only c is used", {"bias": bias}, uses=("output 1",))
    assert_agrees(subject, case)
