"""One call of an operator, and the means to vary it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import torch
from torch import Tensor
from torch.utils import _pytree as pytree

from extlab.errors import UserError
from extlab.harness.layouts import lay_out
from extlab.harness.tensors import DTYPES, cast, is_inexact, name_of, replica

Function = Callable[..., Any]
Tensors = dict[str, Tensor]


@dataclass(frozen=True)
class Case:
    """The tensors of a call by name, and what to differentiate. No run ever changes them."""

    tensors: Tensors
    pack: Callable[[Tensors], Any]
    """Puts tensors back among the other arguments, giving ``(args, kwargs)``."""
    dtype: torch.dtype
    """The least precise dtype among the tensors."""
    label: str = "the example"
    needs: tuple[str, ...] = ()
    """The tensors that need gradients."""
    written: tuple[str, ...] = ()
    """The tensors that the operator is meant to change, which count as results."""
    uses: tuple[str, ...] | None = None
    """The outputs that get an incoming gradient; all of them by default."""
    incoming_layout: str = "contiguous"
    magnitude: float = 1.0
    """How far above unit scale the data is, and so its rounding errors."""
    speculative: bool = False
    """The values are made up, and may lie outside the operator's domain."""
    undefined: Mapping[str, Tensor] = field(default_factory=dict)
    """Masks of the elements of results that have no one right value."""

    @classmethod
    def of(cls, args: Sequence[Any], kwargs: Mapping[str, Any], names: Sequence[str]) -> Self:
        """Take a call apart. ``names`` are those of the positional arguments, as far as known."""
        labels = [names[i] if i < len(names) else f"args[{i}]" for i in range(len(args))]
        paths, spec = pytree.tree_flatten_with_path(dict(zip(labels, args, strict=True), **kwargs))
        leaves = {str(path[0].key) + pytree.keystr(path[1:]): leaf for path, leaf in paths}  # type: ignore[attr-defined]
        tensors = {name: leaf for name, leaf in leaves.items() if isinstance(leaf, Tensor)}
        for name, tensor in tensors.items():
            if tensor.layout != torch.strided or tensor.is_nested or tensor.is_meta:
                raise UserError(f"{name} must be a dense tensor that holds data")

        def pack(given: Tensors) -> Any:
            values = pytree.tree_unflatten(list((leaves | given).values()), spec)
            return [values[label] for label in labels], {key: values[key] for key in kwargs}

        dtypes = [t.dtype.to_real() for t in tensors.values() if is_inexact(t)]
        return cls(
            {name: t.detach().resolve_conj().resolve_neg() for name, t in tensors.items()},
            pack,
            dtype=max(dtypes, key=DTYPES.index, default=torch.float64),
            needs=tuple(name for name, t in tensors.items() if t.requires_grad),
        )

    @property
    def data(self) -> Tensors:
        """The real and complex tensors."""
        return {name: tensor for name, tensor in self.tensors.items() if is_inexact(tensor)}

    def vary(self, label: str, tensors: Tensors | None = None, **changes: Any) -> Self:
        """A case like this one, with some tensors or fields replaced."""
        return replace(self, label=label, tensors=self.tensors | (tensors or {}), **changes)

    def dense(self, dtype: torch.dtype | None = None) -> Self:
        """The same numbers, contiguous, and perhaps held in another dtype."""
        tensors = {
            k: (cast(t, dtype) if dtype else t).contiguous() for k, t in self.tensors.items()
        }
        return self.vary(self.label, tensors)

    def fresh(self) -> Tensors:
        """Copies to hand to an operator."""
        return {k: replica(t).requires_grad_(k in self.needs) for k, t in self.tensors.items()}

    def call(self, function: Function, tensors: Tensors) -> Tensors:
        """Call a function, and name its results."""
        args, kwargs = self.pack(tensors)
        results = {}
        for index, leaf in enumerate(leaves := pytree.tree_leaves(function(*args, **kwargs))):
            if isinstance(leaf, int | float):
                leaf = torch.tensor(leaf, dtype=torch.float64 if isinstance(leaf, float) else None)
            if isinstance(leaf, Tensor):
                results["output" if len(leaves) == 1 else f"output {index}"] = leaf
        return results | {f"{name} after the call": tensors[name] for name in self.written}

    def noise(self, like: Tensor, seed: int) -> Tensor:
        """Random numbers that are the same for the operator and for the float64 reference."""
        generator = torch.Generator().manual_seed(0xE17 + seed)
        wide = torch.complex128 if like.is_complex() else torch.float64
        values = torch.randn(like.shape, dtype=wide, generator=generator, device="cpu")
        return cast(values, self.dtype).to(like.device, like.dtype)

    def incoming(self, outputs: Tensors) -> Tensors:
        """A gradient for each output that is used."""
        return {
            name: lay_out(self.noise(output, seed), self.incoming_layout)
            for seed, (name, output) in enumerate(outputs.items())
            if is_inexact(output) and (self.uses is None or name in self.uses)
        }

    def __str__(self) -> str:
        def describe(name: str, t: Tensor) -> str:
            strides = "" if t.is_contiguous() else f" strides {list(t.stride())}"
            device = "" if t.is_cpu else f" on {t.device}"
            return f"{name} {name_of(t.dtype)}{list(t.shape)}{strides}{device}"

        return f"{self.label}: " + ", ".join(describe(*item) for item in self.tensors.items())
