"""A quick check of each lesson against the oracle. ``extlab test`` holds them to much more."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType

import torch

from extlab.bench.cases import Case, Settings
from extlab.bench.contenders import runs_on
from extlab.bench.verify import Verifier
from extlab.lessons import Lesson

CASES = [
    Case("relu", "training", {"N": 1_003}),
    Case("cell", "training", {"B": 5, "I": 7, "S": 19}),
    Case("sequence", "training", {"T": 11, "B": 5, "I": 7, "S": 19}),
]


@dataclass(frozen=True)
class Verdict:
    """How one lesson did in one place."""

    lesson: Lesson
    where: str
    ok: bool
    detail: str


def places(package: ModuleType) -> Iterator[tuple[str, ModuleType, str]]:
    """Where a lesson can run on this machine: a label, the operators, and their tensors' device."""
    on_gpu = torch.cuda.is_available() and runs_on(package, "cuda")
    if runs_on(package, "cpu"):
        yield "CPU", package, "cpu"
    elif not on_gpu:
        yield "emulated", package.emulated, "cpu"
    if on_gpu:
        yield "GPU", package, "cuda"


def check(lesson: Lesson) -> Iterator[Verdict]:
    """Compare the outputs and all gradients of each operator that the lesson offers."""
    try:
        targets = list(places(lesson.load()))
    except Exception as error:
        yield Verdict(lesson, "", False, f"does not import: {error}")
        return
    for where, operators, device in targets:
        settings = Settings(device, "float32", torch.get_num_threads(), seconds=0)
        errors = {}
        try:
            for case in CASES:
                if operator := getattr(operators, case.operator, None):
                    errors[case.operator] = Verifier(case, settings).check(operator)
            detail = f"{', '.join(errors)}: error {max(errors.values()):.0e}"
        except Exception as error:
            yield Verdict(lesson, where, False, f"{case.operator}: {error}")
        else:
            yield Verdict(lesson, where, True, detail)
