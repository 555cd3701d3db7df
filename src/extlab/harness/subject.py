"""An operator, its reference and the example call: all that a check works with."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from extlab.errors import UserError
from extlab.harness.case import Case, Function, Tensors
from extlab.harness.comparison import Expected, Standard
from extlab.harness.procedures import Procedure, backward, forward
from extlab.harness.report import Finding, summarize
from extlab.harness.tensors import identical, rms

# A check yields one verdict for each case that it judges: a finding, or None for a pass.
Verdicts = Iterator[Finding | None]


class Unsupported(Exception):
    """The operator refuses the capability with an error."""


class Skipped(Exception):
    """The check does not apply."""


class Subject:
    """Runs cases through an operator and its reference, and compares the results."""

    def __init__(
        self,
        op: Function,
        reference: Function,
        args: Sequence[Any] | Tensor,
        kwargs: Mapping[str, Any] | None = None,
        *,
        shapes: Callable[[int], Sequence[Any] | Tensor] | None = None,
        strict: bool = False,
        tolerance: float | None = None,
    ) -> None:
        for name, function in {"op": op, "reference": reference, "shapes": shapes or op}.items():
            if not callable(function):
                raise UserError(f"{name} must be a function, but is a {type(function).__name__}")
        if tolerance is not None and not (isinstance(tolerance, float | int) and 0 < tolerance < 1):
            raise UserError(f"tolerance must be a number between 0 and 1, but is {tolerance!r}")
        if not isinstance(kwargs or {}, Mapping):
            raise UserError(f"kwargs must be a dict, but is a {type(kwargs).__name__}")
        self.op, self.reference, self.shapes = op, reference, shapes
        self.standard = Standard(strict, tolerance)
        self.kwargs = dict(kwargs or {})
        self.announce: Callable[[Case], None] = lambda case: None
        self.compares_gradients = True

        given = self._take_apart(args)
        self.asks_for_gradients = bool(given.needs)
        self.example = self._study(given)
        results = self._oracle(self.example, backward) or {}
        self._typical = {name: rms(result) for name, result in results.items()}
        self._special = _count_special(results)

    def case(self, label: str, args: Sequence[Any] | Tensor) -> Case:
        """A case with other arguments, differentiated like the example."""
        case = self._take_apart(args)
        needs = tuple(name for name in self.example.needs if name in case.data)
        return case.vary(label, needs=needs, written=self.example.written)

    @cached_property
    def no_backward(self) -> str | None:
        """Why the operator has no backward pass to check, if it has none."""
        case = self.example
        self.announce(case)
        try:
            results = backward(self.op, case)
        except Exception as error:
            phrases = ("not implemented", "not supported", "no autograd formula")
            refused = any(phrase in str(error).lower() for phrase in phrases)
            return summarize(error) if refused or isinstance(error, NotImplementedError) else None
        if self.asks_for_gradients or any(result.requires_grad for result in results.values()):
            return None
        return "no output is connected to autograd"

    @property
    def differentiates(self) -> bool:
        """Whether checks cover the backward pass as well."""
        return bool(self.example.needs) and self.compares_gradients and not self.no_backward

    def need_gradients(self) -> None:
        """End a check that makes no sense without a backward pass."""
        if not self.example.needs:
            raise Skipped("the reference is not differentiable")
        if not self.compares_gradients:
            raise Skipped("gradients is skipped")
        if self.no_backward:
            raise Unsupported(self.no_backward)

    def compare(
        self,
        case: Case,
        *procedures: Procedure,
        wrap: Callable[[Procedure], Procedure] = lambda procedure: procedure,
        may_refuse: bool = False,
    ) -> Verdicts:
        """Judge a case, in inference and training by default. If the reference fails, say nothing.

        ``wrap`` changes the procedure for the operator alone. With ``may_refuse``, an error raises
        :class:`Unsupported` and is not a finding.
        """
        for procedure in procedures or ([forward, backward] if self.differentiates else [forward]):
            self.announce(case)
            # The operator goes first, or its unwritten memory might hold the reference's answer.
            got: Tensors | Exception
            try:
                got = wrap(procedure)(self.op, case)
            except Exception as error:
                got = error
            oracle = self._oracle(case, procedure)
            if oracle is None or (case.speculative and _count_special(oracle) > self._special):
                return
            if isinstance(got, Exception):
                if may_refuse:
                    raise Unsupported(summarize(got)) from got
                yield Finding(str(case), f"raised {summarize(got)}")
                return
            yield (finding := self._judge(case, got, oracle, self._plain(case, procedure)))
            if finding:
                return

    def _judge(self, case: Case, got: Tensors, oracle: Tensors, plain: Tensors) -> Finding | None:
        if got.keys() != oracle.keys():
            return Finding(str(case), f"gave {list(got) or 'no tensor'}, expected {list(oracle)}")
        mismatches = {}
        for name, result in got.items():
            result, truth, rounded = result.detach(), oracle[name].detach(), plain.get(name)
            rounded = rounded.detach() if rounded is not None else None
            if rounded is not None and rounded.shape != truth.shape:
                rounded = None  # The size depends on the values, as with unique().
            if name in case.undefined:
                result, truth = (t.masked_fill(case.undefined[name], 0) for t in (result, truth))
            expected = Expected(truth, rounded, self._typical.get(name, 0.0))
            if mismatch := self.standard.judge(result, expected, case.dtype, case.magnitude):
                mismatches[name] = mismatch
        if not mismatches:
            return None
        (name, first), *others = mismatches.items()
        also = f" (also wrong: {', '.join(name for name, _ in others)})" if others else ""
        return Finding(str(case), f"{name} {first.problem}{also}", first.error)

    def reference_in(self, dtype: torch.dtype) -> Function:
        """The reference, with its parameters in this dtype if it is a module."""
        if isinstance(self.reference, nn.Module):
            return copy.deepcopy(self.reference).to(dtype)
        return self.reference

    def _oracle(self, case: Case, procedure: Procedure) -> Tensors | None:
        try:
            return procedure(self.reference_in(torch.float64), case.dense(torch.float64))
        except Exception:
            return None

    def _plain(self, case: Case, procedure: Procedure) -> Tensors:
        narrower = torch.float32 if case.dtype == torch.float64 else None
        try:
            return procedure(self.reference_in(narrower or case.dtype), case.dense(narrower))
        except Exception:
            return {}  # PyTorch itself lacks many operators in half precision.

    def _take_apart(self, args: Sequence[Any] | Tensor) -> Case:
        args = (args,) if isinstance(args, Tensor) else args
        if not isinstance(args, tuple | list):
            raise UserError(f"args must be a tuple of arguments, but is a {type(args).__name__}")
        return Case.of(args, self.kwargs, _parameters(self.reference) or _parameters(self.op))

    def _study(self, case: Case) -> Case:
        """Learn from the reference which tensors are written, and which are differentiable."""
        if not case.tensors:
            raise UserError("args holds no tensor")
        wide = case.vary(case.label, needs=()).dense(torch.float64)
        inputs = wide.fresh()
        try:
            outputs = wide.call(self.reference_in(torch.float64), inputs)
        except Exception as error:
            raise UserError(f"the reference fails in float64: {summarize(error)}") from error
        written = tuple(k for k, t in inputs.items() if not identical(t, wide.tensors[k]))
        if not outputs and not written:
            raise UserError("the reference returns no tensor and changes none")

        def is_differentiable(name: str) -> bool:
            results = self._oracle(case.vary(case.label, needs=(name,)), backward) or {}
            return any(result.requires_grad for result in results.values())

        needs = tuple(filter(is_differentiable, case.needs or case.data))
        return case.vary(case.label, needs=needs, written=written)


def _count_special(results: Tensors) -> int:
    return sum(int((~result.isfinite()).sum()) for result in results.values())


def _parameters(function: Function) -> list[str]:
    """The names of the positional parameters, where Python knows them."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
