"""The LLTM over a sequence. `shapes` varies its length."""

import learner
import torch

from extlab import oracle

op = learner.watched(learner.function("lltm"))
reference = oracle.lltm
args = learner.lltm_arguments(3, 4, size=5)


def shapes(n: int) -> tuple[torch.Tensor, ...]:
    return learner.lltm_arguments(n, 2, size=5)
