"""The lesson's own short test. It needs nothing but the installed package."""

import pytest
import torch
from torch.nn.functional import elu

import lltm_python


def cell_arguments(B=3, I=4, S=5):
    torch.manual_seed(0)
    shapes = [(B, I), (3 * S, S + I), (3 * S,), (B, S), (B, S)]
    return [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]


def test_relu_matches_pytorch_at_zero_and_nan():
    x = torch.tensor([-1.0, 0.0, 2.0, torch.nan], requires_grad=True)
    ours, theirs = lltm_python.relu(x), torch.relu(x)
    torch.testing.assert_close(ours, theirs, equal_nan=True)
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), x) for y in (ours, theirs)))


def test_the_cell_follows_its_formula():
    input, weights, bias, h, c = cell_arguments()
    zi, zo, zc = (torch.cat([h, input], dim=1) @ weights.T + bias).chunk(3, dim=1)
    new_c = c + elu(zc) * zi.sigmoid()
    expected = new_c.tanh() * zo.sigmoid(), new_c
    torch.testing.assert_close(lltm_python.lltm_cell(input, weights, bias, h, c), expected)


def test_first_and_second_derivatives_match_finite_differences():
    assert torch.autograd.gradcheck(lltm_python.lltm_cell, cell_arguments(2, 2, 2))
    assert torch.autograd.gradgradcheck(lltm_python.lltm_cell, cell_arguments(2, 2, 2))


def test_a_sequence_is_its_steps():
    model, input, state = lltm_python.LLTM(4, 5), torch.randn(3, 2, 4), None
    output, (_, c_n) = model(input)
    for step, expected in zip(input, output, strict=True):
        state = model.layers[0](step, state)
        torch.testing.assert_close(state[0], expected)
    torch.testing.assert_close(state[1], c_n[0])


def test_a_wrong_shape_is_named():
    input, weights, *rest = cell_arguments()
    with pytest.raises(RuntimeError, match=r"expected weights .* \[15, 9\], but got \[4, 9\]"):
        lltm_python.lltm_cell(input, weights[:4], *rest)
