"""The CPU kernels follow PyTorch's choice of instruction set, which is made at run time."""

import torch
from step3_whole_sequence import arguments, plain_loop

import lltm_mixed

print("built for:", *lltm_mixed.build_info()["cpu_levels"])
print(f"PyTorch uses {torch.backends.cpu.get_cpu_capability()}, we use {lltm_mixed.cpu_level()}")
args = arguments(T=10, B=14, I=32, S=100)
torch.testing.assert_close(lltm_mixed.lltm(*args), plain_loop(*args))
print("the results agree with plain PyTorch")
