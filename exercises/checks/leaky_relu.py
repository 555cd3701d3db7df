"""leaky_relu, with its default slope and with a negative one, which hides the sign of x."""

import learner
import torch
from torch.nn import functional as F

leaky_relu = learner.function("leaky_relu")


@learner.watched
def op(x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    return leaky_relu(x), leaky_relu(x, -2.0)


def reference(x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    return F.leaky_relu(x, 0.01), F.leaky_relu(x, -2.0)


args = (torch.randn(5, 7),)


def shapes(n: int) -> tuple[torch.Tensor]:
    return (torch.randn(n),)
