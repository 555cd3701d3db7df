"""A tall batch is cut into one part for each thread, which the contract's sizes rarely are."""

import pytest
import torch

import extlab
import lltm_cpp
import lltm_mixed
from extlab import oracle

pytestmark = pytest.mark.parametrize(
    "package",
    [
        pytest.param(lltm_cpp, id="02", marks=pytest.mark.lesson("02")),
        pytest.param(lltm_mixed, id="04", marks=pytest.mark.lesson("04")),
    ],
)
B, I, S = 1001, 3, 5


@pytest.fixture
def inputs():
    """Arguments for three uneven parts."""
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    torch.manual_seed(0)
    weights = torch.randn(3 * S, S + I) / (S + I) ** 0.5
    yield [torch.randn(B, I), weights, torch.randn(1, 3 * S), *torch.randn(2, B, S)]
    torch.set_num_threads(before)


def test_the_parts_pass_the_harness(package, inputs):
    report = extlab.check(package.lltm_cell, oracle.lltm_cell, inputs, skip=["compile"])
    assert report.ok, str(report)


def test_workers_need_not_share_the_callers_modes(package, inputs):
    want = oracle.lltm_cell(*inputs)
    with torch.inference_mode():
        torch.testing.assert_close(package.lltm_cell(*[x.clone() for x in inputs]), want)
    with torch.no_grad():
        got = package.lltm_cell(*[x.clone().requires_grad_() for x in inputs])
    torch.testing.assert_close(got, want)
    assert not any(y.requires_grad for y in got)
