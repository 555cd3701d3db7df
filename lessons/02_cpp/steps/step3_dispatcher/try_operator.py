"""Builds relu.cpp, and reaches each of its three kernels."""

from pathlib import Path

import torch
from torch.utils.cpp_extension import load

source = Path(__file__).with_name("relu.cpp")
folder = source.parent / "build"
folder.mkdir(exist_ok=True)
# [load]
load(
    "first_operator",
    [str(source)],
    extra_cflags=["-O2", "-DAT_PER_OPERATOR_HEADERS"],
    build_directory=str(folder),
    is_python_module=False,
)
relu = torch.ops.first.relu.default
# [/load]

x = torch.tensor([-1.0, 0.0, 2.0], requires_grad=True)
print("CPU:     ", relu(x.detach()))
print("Meta:    ", relu(torch.empty(10**6, 10**6, device="meta")).shape)
(grad,) = torch.autograd.grad(relu(x).sum(), x)
print("Autograd:", grad)
assert torch.equal(relu(x), x.relu()) and grad.tolist() == [0, 0, 1]

for test, result in torch.library.opcheck(relu, (torch.randn(5, 7).t().requires_grad_(),)).items():
    print(f"{test}: {result}")
