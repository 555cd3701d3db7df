"""Deciding whether one result is close enough to the reference's."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from extlab.harness.tensors import DTYPES, cast, is_inexact, name_of, rms

# The error that is always accepted, as a share of the reference's norm.
LIMITS = {
    torch.float64: 1e-12,
    torch.float32: 1e-5,
    torch.float16: 4 * torch.finfo(torch.float16).eps,
    torch.bfloat16: 4 * torch.finfo(torch.bfloat16).eps,
}
HALVES = (torch.float16, torch.bfloat16)


@dataclass(frozen=True)
class Expected:
    """What one result should be."""

    oracle: Tensor
    """From the reference in float64."""
    plain: Tensor | None
    """From the reference in the case's dtype (float32 for float64): what rounding costs here."""
    typical: float
    """The result's size on the example. It stands in where cancellation leaves the oracle tiny."""


@dataclass(frozen=True)
class Mismatch:
    """How a result differs, in words that follow its name, and by how much."""

    problem: str
    error: float | None = None


@dataclass(frozen=True)
class Standard:
    """How much error to accept. See :func:`extlab.check` for the two settings."""

    strict: bool = False
    tolerance: float | None = None

    def judge(
        self, got: Tensor, expected: Expected, dtype: torch.dtype, magnitude: float = 1.0
    ) -> Mismatch | None:
        """Compare a result that was computed from data of this dtype and magnitude."""
        oracle, plain = expected.oracle, expected.plain
        if mismatch := _compare_kinds(got, expected, dtype):
            return mismatch
        if not is_inexact(got):
            # Rounding may move an argmax, so the reference's choice in this dtype is right too.
            wrong = (got != oracle) & (True if plain is None else got != plain)
            return Mismatch(f"differs {_where(wrong, got, oracle)}") if wrong.any() else None

        dtype = max(dtype, got.dtype.to_real(), key=DTYPES.index)
        # The oracle overflows to infinity wherever the result's dtype must.
        wrong = ~_same_special(got, oracle.to(got.dtype))
        if plain is not None and dtype != torch.float64 and not self.strict:
            wrong &= ~_same_special(got, plain)
        if wrong.any():
            return Mismatch(f"differs in NaN or infinity {_where(wrong, got, oracle)}")

        difference = cast(got, torch.float64) - oracle
        scale = max(rms(oracle[got.isfinite()]), expected.typical)
        error, allowed = rms(difference), self._allow(expected, dtype, scale, magnitude)
        # Finite numbers can be too far apart for their difference to be finite.
        if error <= allowed and not (difference.isinf() & got.isfinite() & oracle.isfinite()).any():
            return None
        sizes = difference.abs().nan_to_num(nan=0)
        where = _where(sizes > min(allowed, float(sizes.max()) / 2), got, oracle, sizes)
        if scale == 0 or not math.isfinite(error / scale):
            return Mismatch(f"should be zero, but is not {where}")
        problem = f"has a relative error of {error / scale:.1e} (limit {allowed / scale:.1e}),"
        return Mismatch(f"{problem} {where}", error / scale)

    def _allow(
        self, expected: Expected, dtype: torch.dtype, scale: float, magnitude: float
    ) -> float:
        """The largest root mean square of the difference."""
        share = LIMITS[torch.float32 if self.strict and dtype in HALVES else dtype]
        share = max(min(share * magnitude, 0.1), self.tolerance or 0)
        rounding = 0.0 if expected.plain is None else rms(expected.plain - expected.oracle)
        if dtype == torch.float64:
            rounding *= torch.finfo(torch.float64).eps / torch.finfo(torch.float32).eps
        factor = 2 if dtype in HALVES else 0 if self.strict else 8
        underflow = 2.0**-24 if dtype == torch.float16 else torch.finfo(dtype).tiny
        return max(share * scale, factor * rounding, underflow)


def _compare_kinds(got: Tensor, expected: Expected, dtype: torch.dtype) -> Mismatch | None:
    oracle, plain = expected.oracle, expected.plain
    if got.shape != oracle.shape:
        return Mismatch(f"has shape {list(got.shape)}, expected {list(oracle.shape)}")
    if got.device != oracle.device:
        return Mismatch(f"is on {got.device}, expected {oracle.device}")
    dtypes = [cast(oracle.new_empty(0), dtype).dtype]
    dtypes.append(oracle.dtype if plain is None or dtype == torch.float64 else plain.dtype)
    if got.dtype not in dtypes:
        return Mismatch(f"has dtype {name_of(got.dtype)}, expected {name_of(dtypes[0])}")
    return None


def _same_special(a: Tensor, b: Tensor) -> Tensor:
    """Where both are finite, both are NaN, or both are the same infinity."""
    return (a.isfinite() & b.isfinite()) | (a.isnan() & b.isnan()) | (a == b)


def _where(wrong: Tensor, got: Tensor, oracle: Tensor, sizes: Tensor | None = None) -> str:
    """Count the wrong elements, and quote the worst or else the first."""
    position = (wrong.int() if sizes is None else sizes).flatten().argmax()
    index = tuple(int(i) for i in torch.unravel_index(position, got.shape)) if got.dim() else ()
    values = f"{got[index].item():.9g}, expected {oracle[index].item():.9g}"
    return f"in {int(wrong.sum())} of {got.numel()} elements; {list(index)} is {values}"
