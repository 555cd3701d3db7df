"""Checks of what the compiler is told about an operator, and what it makes of that."""

import logging
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch._ops import OpOverload
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from extlab.harness.case import Case, Function, Tensors
from extlab.harness.layouts import lay_out
from extlab.harness.procedures import Procedure, forward, gradients
from extlab.harness.report import Finding
from extlab.harness.subject import Skipped, Subject, Unsupported, Verdicts
from extlab.harness.tensors import replica

STATIC_TESTS = ("test_schema", "test_faketensor")
ALL_TESTS = (*STATIC_TESTS, "test_autograd_registration", "test_aot_dispatch_dynamic")
NO_FAKE_KERNEL = ("no fake impl", "UnsupportedOperatorException", "DynamicOutputShapeException")


class Recorder(TorchDispatchMode):
    """Keeps the first call of each custom operator, however deep in Python or C++ it is made."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: dict[OpOverload, Any] = {}
        self.in_backward = False

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        def keep(t: Tensor) -> Tensor:
            return replica(t).requires_grad_(t.requires_grad and not self.in_backward)

        if func.namespace not in ("aten", "prim", "prims", "profiler") and func not in self.calls:
            self.calls[func] = tree_map_only(Tensor, keep, (args, kwargs or {}))
        return func(*args, **(kwargs or {}))


def record(op: Function, case: Case) -> dict[OpOverload, Any]:
    """The custom operators behind a forward and a backward pass, with their arguments."""
    inputs, recorder = case.fresh(), Recorder()
    with recorder:
        outputs = case.call(op, inputs)
        recorder.in_backward = True
        gradients(inputs, outputs, case.incoming(outputs))
    return recorder.calls


def opcheck(subject: Subject) -> Verdicts:
    example = subject.example
    example = example.vary(example.label, needs=example.needs if subject.differentiates else ())
    subject.announce(example)
    calls = record(subject.op, example)
    if not calls:
        raise Skipped("it calls no custom operator that is registered with torch.library")
    yield from _run_opcheck(example, calls, ALL_TESTS)

    # A fake kernel's strides are most often wrong for input that is not contiguous.
    tensors = {name: lay_out(tensor, "transposed") for name, tensor in example.tensors.items()}
    case = example.vary("every tensor transposed", tensors, incoming_layout="transposed")
    subject.announce(case)
    try:
        calls = record(subject.op, case)
    except Exception:
        return  # The layout checks report this.
    yield from _run_opcheck(case, calls, STATIC_TESTS)


def _run_opcheck(case: Case, calls: dict[OpOverload, Any], tests: tuple[str, ...]) -> Verdicts:
    refusal = None
    for operator, (args, kwargs) in calls.items():
        outcomes = torch.library.opcheck(
            operator, args, kwargs, test_utils=tests, raise_exception=False
        )
        problems = []
        for test, error in outcomes.items():
            if error == "SUCCESS":
                continue
            text = " ".join(f"{type(error).__name__}: {error}".split())
            if any(phrase in text for phrase in NO_FAKE_KERNEL):
                refusal = f"{operator} has no usable fake kernel"
            else:
                problems.append(f"{operator} fails {test}: {text[:500]}")
        yield Finding(str(case), problems[0]) if problems else None
    if refusal:
        raise Unsupported(refusal)


def compiled(subject: Subject) -> Verdicts:
    """aot_eager traces forward and backward as inductor does, but needs no C++ compiler."""
    op = subject.op

    def call(*args: Any, **kwargs: Any) -> Any:
        return op(*args, **kwargs)

    # A code object of its own, because the compiler limits how often it compiles each one.
    unique = types.FunctionType(call.__code__.replace(), globals(), closure=call.__closure__)
    function = torch.compile(unique, backend="aot_eager", fullgraph=True, dynamic=True)

    def wrap(procedure: Procedure) -> Procedure:
        return lambda _, case: procedure(function, case)

    yield from subject.compare(subject.example.vary("torch.compile"), wrap=wrap, may_refuse=True)


class Wrapper(torch.nn.Module):
    """torch.export takes only modules."""

    def __init__(self, function: Callable[[Tensors], Tensors]) -> None:
        super().__init__()
        self.function = function

    def forward(self, tensors: Tensors) -> Tensors:
        return self.function(tensors)


def exported(subject: Subject) -> Verdicts:
    def run(op: Function, case: Case) -> Tensors:
        # Other values than the ones compared, so that a value frozen into the graph shows.
        traced = case.vary("", {name: t * 0.75 for name, t in case.data.items()}).dense().fresh()
        module = Wrapper(lambda tensors: case.call(op, tensors))
        # Without strict, a kernel that is not an operator would be handed null pointers.
        with _without_logging():
            program = torch.export.export(module, (traced,), strict=True)
        results: Tensors = program.module()(case.fresh())
        return results

    case = subject.example.dense().vary("torch.export", needs=())
    yield from subject.compare(case, forward, wrap=lambda _: run, may_refuse=True)


@contextmanager
def _without_logging() -> Iterator[None]:
    """A refusal is logged as well as raised, and the report already has it."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(before)
