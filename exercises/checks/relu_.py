"""The in-place relu, called as a model would: on an intermediate result that is then read again."""

import learner
import torch

relu_ = learner.function("relu_")


def op(x: torch.Tensor) -> torch.Tensor:
    y = x - 0.5
    relu_(y)
    return 2 * y


def reference(x: torch.Tensor) -> torch.Tensor:
    return 2 * torch.relu(x.detach() - 0.5)


args = (torch.randn(4, 16),)
