"""A short test of the installed package."""

import pytest
import torch

import lltm_cuda

HAS_GPU = bool(lltm_cuda.build_info()["cuda"]) and torch.cuda.is_available()
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="needs a GPU and a build with CUDA")
pytestmark = pytest.mark.parametrize(
    ("ops", "device"),
    [
        pytest.param(lltm_cuda.emulated, "cpu", id="emulated"),
        pytest.param(lltm_cuda, "cuda", id="cuda", marks=needs_gpu),
    ],
)


def test_relu_is_pytorchs(ops, device):
    x = torch.tensor([-1.0, 0.0, 2.0, torch.nan] * 9, device=device, requires_grad=True)
    ours, theirs = ops.relu(x), torch.relu(x)
    torch.testing.assert_close(ours, theirs, equal_nan=True)
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), x) for y in (ours, theirs)))


def test_the_cell_follows_its_formula(ops, device):
    cell = ops.LLTMCell(5, 11, device=device)
    x, h, c = (torch.randn(3, n, device=device) for n in (5, 11, 11))
    zi, zo, zc = (torch.cat([h, x], 1) @ cell.weights.T + cell.bias).chunk(3, 1)
    new_c = c + torch.nn.functional.elu(zc) * zi.sigmoid()
    torch.testing.assert_close(cell(x, (h, c)), (new_c.tanh() * zo.sigmoid(), new_c))


def test_the_cells_gradients_match_finite_differences(ops, device):
    shapes = [(2, 3), (6, 5), (6,), (2, 2), (2, 2)]
    inputs = [torch.randn(s, dtype=torch.float64, device=device).requires_grad_() for s in shapes]
    assert torch.autograd.gradcheck(ops.lltm_cell, inputs)
