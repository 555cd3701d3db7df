"""Tries a build of relu.cpp: python try_it.py FOLDER, the folder that holds the module."""

import importlib
import sys
from collections.abc import Callable

import torch  # First: it loads the libraries that the module needs.
from torch import Tensor


def try_relu(relu: Callable[[Tensor], Tensor]) -> None:
    x = torch.tensor([-1.0, 0.0, 2.0, torch.nan])
    print(relu(x))
    for each in (x, torch.randn(5, 7).t(), torch.empty(0)):
        torch.testing.assert_close(relu(each), each.relu(), equal_nan=True)
    print("grad_fn:", relu(x.requires_grad_()).grad_fn)


if __name__ == "__main__":
    sys.path[:0] = sys.argv[1:]
    try_relu(importlib.import_module("first_relu").relu)
