"""Checks that vary the inputs: their dtype, layout, size and values."""

import torch
from torch import Tensor

from extlab.errors import UserError
from extlab.harness.case import Case
from extlab.harness.layouts import LAYOUTS, REPEATING
from extlab.harness.procedures import Procedure, forward
from extlab.harness.report import Finding, summarize
from extlab.harness.subject import Skipped, Subject, Verdicts
from extlab.harness.tensors import cast, name_of

# Past 2, each is one odd step beyond a vector, a warp or a block.
SIZES = (0, 1, 2, 7, 33, 131, 1031)
# Sizes stop growing once the arguments hold this many elements.
ENOUGH_ELEMENTS = 20_000


def values(subject: Subject) -> Verdicts:
    yield from subject.compare(subject.example, forward)


def in_dtype(subject: Subject, dtype: torch.dtype) -> Verdicts:
    example = subject.example
    if not example.data:
        raise Skipped("no argument is a floating-point tensor")
    if dtype.itemsize == 2 and any(t.is_complex() for t in example.data.values()):
        raise Skipped("complex numbers have no half precision")
    # Widening alone would give numbers that float32 holds exactly, and so hide its use.
    tensors = {k: cast(cast(t, torch.float64) * (1 - 1e-8), dtype) for k, t in example.data.items()}
    case = example.vary(f"in {name_of(dtype)}", tensors, dtype=dtype, speculative=True)
    yield from subject.compare(case, may_refuse=dtype != example.dtype)


def layouts(subject: Subject) -> Verdicts:
    example = subject.example.dense()
    for kind, layout in LAYOUTS.items():
        repeats = kind in REPEATING
        changed = {
            name: result
            for name, tensor in example.tensors.items()
            if (result := layout(tensor)) is not None and not (repeats and name in example.written)
        }
        choices = {name: {name: tensor} for name, tensor in changed.items()}
        if len(changed) > 1:
            choices["every tensor"] = changed
        for name, tensors in choices.items():
            case = example.vary(f"{name} {kind}", tensors, speculative=repeats)
            verdicts = list(subject.compare(case))
            if not (any(verdicts) and repeats and _values_are_to_blame(subject, case, verdicts)):
                yield from verdicts


def _values_are_to_blame(subject: Subject, case: Case, verdicts: list[Finding | None]) -> bool:
    """Repeated values make ties and singular matrices, which are not the layout's fault."""
    if subject.standard.strict:
        return False

    def on_reference(procedure: Procedure) -> Procedure:
        return lambda _, case: procedure(subject.reference_in(case.dtype), case)

    reference_fails_alike = list(subject.compare(case, wrap=on_reference)) == verdicts
    return reference_fails_alike or any(subject.compare(case.dense()))


def shapes(subject: Subject) -> Verdicts:
    if subject.shapes is None:
        raise Skipped("pass shapes, a function from a size to arguments")
    for n in SIZES:
        try:
            args = subject.shapes(n)
        except Exception as error:
            if n == 0:
                continue  # Some arguments, such as indices, cannot be made for an empty tensor.
            raise UserError(f"shapes({n}) raised {summarize(error)}") from error
        case = subject.case(f"shapes({n})", args)
        yield from subject.compare(case)
        if sum(tensor.numel() for tensor in case.tensors.values()) > ENOUGH_ELEMENTS:
            return


def extremes(subject: Subject) -> Verdicts:
    example = subject.example.dense()
    zeros = {name: torch.zeros_like(tensor) for name, tensor in example.data.items()}
    if zeros:
        yield from subject.compare(example.vary("all zeros", zeros, speculative=True))
    large = 1000.0 if example.dtype == torch.float64 else 100.0  # exp() overflows at 710 or 89.
    for name, tensor in example.data.items():
        # Unequal values, because an operator may break ties as it likes.
        spread = 1 + example.noise(tensor, seed=300).abs() / 16
        position = torch.arange(tensor.numel(), device=tensor.device).view(tensor.shape)
        chosen = (position % 3 == 0) | (position == tensor.numel() - 1)
        for value in (0.0, -1e-4, large, -large):
            label = f"a third of {name} {'near' if value else 'at'} {value:g}"
            varied = {name: torch.where(chosen, value * spread, tensor)}
            magnitude = max(1.0, abs(value))
            case = example.vary(label, varied, speculative=True, magnitude=magnitude)
            yield from subject.compare(case)


def nan(subject: Subject) -> Verdicts:
    example = subject.example.dense()
    for name, tensor in example.data.items():
        # The first element meets the vector loop, and the last one its tail.
        for place, index in (("first", 0), ("last", -1)) if tensor.numel() else ():
            mask = _only(tensor, index)
            case = example.vary(
                f"NaN in the {place} element of {name}",
                {name: tensor.masked_fill(mask, torch.nan)},
                undefined={f"gradient of {name}": mask},  # The derivative at NaN is a convention.
            )
            yield from subject.compare(case)


def _only(like: Tensor, index: int) -> Tensor:
    mask = like.new_zeros(like.numel(), dtype=torch.bool)
    mask[index] = True
    return mask.view(like.shape)
