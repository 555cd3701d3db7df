"""One step of the LLTM. The example's bias is (3S,), and that of `shapes` is (1, 3S)."""

import learner
import torch

from extlab import oracle

op = learner.watched(learner.function("lltm_cell"))
reference = oracle.lltm_cell
args = learner.lltm_arguments(learner.SIZES.get("batch", 4), size=learner.SIZES.get("size", 5))


def shapes(n: int) -> tuple[torch.Tensor, ...]:
    input, weights, bias, h, c = learner.lltm_arguments(n, size=n)
    return input, weights, bias.unsqueeze(0), h, c
