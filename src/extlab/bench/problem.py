"""The tensors of one case, and how an operator is called on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from extlab.bench.cases import Case, Settings

Operator = Callable[..., Any]


@dataclass(frozen=True)
class Problem:
    """Inputs, and for training the gradient that arrives at each output."""

    inputs: Sequence[Tensor]
    grads: Sequence[Tensor]

    @classmethod
    def make(cls, case: Case, settings: Settings) -> "Problem":
        """Seeded data of unit scale, with weights on the scale of a fresh module's."""
        generator = torch.Generator(settings.device).manual_seed(0)
        dtype = getattr(torch, settings.dtype)

        def normal(*size: int, std: float = 1.0) -> Tensor:
            empty = torch.empty(size, dtype=dtype, device=settings.device)
            return empty.normal_(std=std, generator=generator)

        outputs: list[tuple[int, ...]]
        if case.operator == "relu":
            inputs, outputs = [normal(case.sizes["N"])], [(case.sizes["N"],)]
        else:
            B, I, S = case.shape
            T = [case.sizes["T"]] if case.operator == "lltm" else []
            std = (3 * S) ** -0.5
            parameters = normal(3 * S, S + I, std=std), normal(3 * S, std=std)
            inputs = [normal(*T, B, I), *parameters, normal(B, S), normal(B, S)]
            outputs = [(*T, B, S)] + [(B, S)] * (2 if T else 1)
        if case.mode == "inference":
            return cls(inputs, [])
        return cls([x.requires_grad_() for x in inputs], [normal(*size) for size in outputs])

    def in_float64(self) -> "Problem":
        """The same values, for the oracle."""
        inputs = [x.detach().double().requires_grad_(x.requires_grad) for x in self.inputs]
        return Problem(inputs, [grad.double() for grad in self.grads])

    def bind(self, operator: Operator) -> Callable[[], Any]:
        """The call that is timed: forward, and for training every input's gradient."""
        inputs, grads = self.inputs, self.grads
        if grads:
            return lambda: torch.autograd.grad(operator(*inputs), inputs, grads)
        return lambda: operator(*inputs)

    def solve(self, operator: Operator) -> list[Tensor]:
        """Everything that the timed call computes: the outputs, then the gradients."""
        with torch.inference_mode(not self.grads):
            result = operator(*self.inputs)
        outputs = [result] if isinstance(result, Tensor) else list(result)
        grads = torch.autograd.grad(outputs, self.inputs, self.grads) if self.grads else ()
        return [tensor.detach() for tensor in (*outputs, *grads)]
