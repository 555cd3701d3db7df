"""How close the pointwise CUDA kernels come to the speed of a device-to-device copy."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.profiler import ProfilerActivity, profile

from extlab.bench.cases import Case, Settings
from extlab.bench.compare import recording_failure
from extlab.bench.contenders import Contender
from extlab.bench.problem import Problem
from extlab.bench.results import Comparison, Timing
from extlab.bench.timing import Entry, interleave, quartiles
from extlab.bench.verify import Verifier

# The (B, S) arrays that each kernel reads and writes.
ARRAYS_MOVED = {"gates_forward_kernel": 4 + 2, "gates_backward_kernel": 6 + 4}
PROFILED_CALLS = 20


def kernel_times(call: Callable[[], Any]) -> list[tuple[str, float]]:
    """The name and the seconds of each kernel that some calls launch."""
    torch.cuda.synchronize()
    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]) as profiler:
        for _ in range(PROFILED_CALLS):
            call()
        torch.cuda.synchronize()
    on_device = [e for e in profiler.events() or [] if e.device_type.name == "CUDA"]
    return [(event.name, event.time_range.elapsed_us() / 1e6) for event in on_device]


def samples_of(kernel: str, launches: Sequence[tuple[str, float]]) -> list[float]:
    """One kernel's times. The profiler's names are whole C++ signatures."""
    samples = [seconds for name, seconds in launches if kernel in name]
    # A record may be dropped. More than one a call would overstate the rate.
    if not PROFILED_CALLS // 2 <= len(samples) <= PROFILED_CALLS:
        raise RuntimeError(f"the profiler saw {len(samples)} launches in {PROFILED_CALLS} calls")
    return samples


def compare_with_copy(
    case: Case, settings: Settings, relus: Sequence[Contender], cells: Sequence[Contender]
) -> Comparison:
    """Time relu with events, and the cells' fused kernels with the profiler."""
    comparison = Comparison(case)
    B, _, S = case.shape
    array_bytes = B * S * getattr(torch, settings.dtype).itemsize

    # Four arrays in and four out, so that the copy moves about as much as the fused kernels.
    relu = Verifier(Case("relu", "inference", {"N": 4 * B * S}), settings)
    source, moved = relu.problem.inputs[0], 8 * array_bytes
    target = torch.empty_like(source)
    entries = [Entry("copy", "ceiling", lambda: target.copy_(source), moved)]
    for contender in relus:
        name = f"{contender.name} relu"
        with recording_failure(comparison, name, contender.role):
            error, call = relu.check(contender.operator), relu.problem.bind(contender.operator)
            entries.append(Entry(name, contender.role, call, moved, error))
    comparison.timings = interleave(entries, settings)

    # A float32 sum over this many rows, as the weights' gradient is, is no fair test of a kernel.
    cell = Verifier(Case("cell", "training", {**case.sizes, "B": min(B, 1024)}), settings)
    problem = Problem.make(case, settings)
    for contender in cells:
        with recording_failure(comparison, contender.name, contender.role):
            error, call = cell.check(contender.operator), problem.bind(contender.operator)
            call()
            launches = kernel_times(call)
            for kernel, arrays in ARRAYS_MOVED.items():
                name, samples = f"{contender.name} {kernel}", samples_of(kernel, launches)
                times, work = quartiles(samples), arrays * array_bytes
                comparison.timings.append(Timing(name, "lesson", *times, len(samples), error, work))
    return comparison
