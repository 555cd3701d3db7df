"""Which kernels lesson 02's operators have, and which operators one call reaches."""

import torch

import lltm_cpp  # noqa: F401  (Importing it registers the operators.)

KEYS = ["AutocastCPU", "CompositeImplicitAutograd", "Autograd", "CPU", "CUDA", "Meta"]

for name in ["lltm_cell", "lltm_cell_forward"]:
    op = getattr(torch.ops.lltm_cpp, name).default
    print(
        f"{name}:",
        *(key for key in KEYS if op.has_kernel_for_dispatch_key(getattr(torch.DispatchKey, key))),
    )
