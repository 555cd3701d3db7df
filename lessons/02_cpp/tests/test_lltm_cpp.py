"""A short test of the installed package."""

import torch

import lltm_cpp


def test_relu_is_pytorchs():
    x = torch.tensor([-1.0, 0.0, 2.0, torch.nan] * 9, requires_grad=True)
    ours, theirs = lltm_cpp.relu(x), torch.relu(x)
    torch.testing.assert_close(ours, theirs, equal_nan=True)
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), x) for y in (ours, theirs)))


def test_the_cell_follows_its_formula():
    cell = lltm_cpp.LLTMCell(5, 11)
    x, h, c = (torch.randn(3, n) for n in (5, 11, 11))
    zi, zo, zc = (torch.cat([h, x], 1) @ cell.weights.T + cell.bias).chunk(3, 1)
    new_c = c + torch.nn.functional.elu(zc) * zi.sigmoid()
    torch.testing.assert_close(cell(x, (h, c)), (new_c.tanh() * zo.sigmoid(), new_c))


def test_the_cells_gradients_match_finite_differences():
    shapes = [(2, 3), (6, 5), (6,), (2, 2), (2, 2)]
    inputs = [torch.randn(s, dtype=torch.float64).requires_grad_() for s in shapes]
    assert torch.autograd.gradcheck(lltm_cpp.lltm_cell, inputs)
