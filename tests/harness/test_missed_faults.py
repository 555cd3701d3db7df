"""A check that cannot fail proves nothing: each one has wrong operators that it must catch."""

import pytest
import torch

import extlab
from extlab.harness.catalogue import CATALOGUE, GROUPS
from extlab.harness.checks import CHECKS
from harness.wrong_operators import RIGHT, WRONG, arguments, reference


@pytest.mark.parametrize(
    ("name", "op"), [pytest.param(name, op, id=f"{name}: {fault}") for name, fault, op in WRONG]
)
def test_the_check_catches_the_fault(name, op):
    report = extlab.check(op, reference, arguments(), shapes=arguments, only=name)
    assert not report.ok, report
    assert report[name].findings[0].input
    assert report[name].cause


def test_every_check_has_a_wrong_operator():
    """Those for the CUDA checks are in test_streams.py."""
    assert {name for name, _, _ in WRONG} | set(GROUPS["cuda"]) == set(CATALOGUE) == set(CHECKS)


def test_the_right_operator_passes_the_same_checks():
    may_refuse = ("forward-mode", "func-grad", "cuda")
    report = extlab.check(
        RIGHT, reference, arguments(), shapes=arguments, require="all", skip=may_refuse
    )
    assert report.ok, report


def test_float32_is_caught_where_it_only_rounds_the_input():
    report = extlab.check(
        lambda x: x.float().relu().to(x.dtype), torch.relu, arguments()[:1], only="dtypes"
    )
    assert [result.name for result in report.failures] == ["float64"]


def test_a_fault_on_channels_last_alone_is_caught():
    def op(x):
        return x.relu() + x.is_contiguous(memory_format=torch.channels_last)

    report = extlab.check(op, torch.relu, (torch.randn(2, 3, 4, 5),), only="layouts")
    assert "channels-last" in report["layouts"].findings[0].input


def test_a_fault_with_an_unused_output_is_caught():
    class Pair(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.set_materialize_grads(False)
            return 2 * x, 3 * x

        @staticmethod
        def backward(ctx, first, second):
            return 2 * first + 3 * second

    report = extlab.check(Pair.apply, lambda x: (2 * x, 3 * x), arguments()[:1], skip="compiler")
    assert [result.name for result in report.failures] == ["gradient-subsets"]


def test_a_wrong_index_is_caught():
    report = extlab.check(
        lambda x: x.argmin(1), lambda x: x.argmax(1), arguments()[:1], only="values"
    )
    assert not report.ok


def test_strict_counts_the_silent_zero_of_torch_func_jvp():
    lenient = extlab.check(RIGHT, reference, arguments(), only="forward-mode")
    assert lenient.ok
    assert "silently wrong" in lenient["forward-mode"].note
    assert not extlab.check(RIGHT, reference, arguments(), only="forward-mode", strict=True).ok


def test_strict_allows_half_precision_only_twice_the_plain_error():
    def op(x, y):
        return (reference(x.float(), y.float()) * 1.002).to(x.dtype)

    assert extlab.check(op, reference, arguments(), only="float16").ok
    assert not extlab.check(op, reference, arguments(), only="float16", strict=True).ok
