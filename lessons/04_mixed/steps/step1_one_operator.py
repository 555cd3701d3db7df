"""One name, a kernel for each device, and what the package was built with."""

import torch

import lltm_mixed

built = lltm_mixed.build_info()
print(f"PyTorch {built['torch']}; CUDA toolkit: {built['cuda']}")

# [devices]
for device in ["cpu", "meta"] + (["cuda"] if torch.cuda.is_available() else []):
    model = lltm_mixed.LLTM(32, 128, num_layers=2, device=device)
    output, (h_n, c_n) = model(torch.randn(50, 16, 32, device=device))
    print(f"{output.device}: output {list(output.shape)}, h_n {list(h_n.shape)}")
# [/devices]

try:  # The meta device stands in for a GPU that the weights were never moved to.
    lltm_mixed.LLTM(32, 128)(torch.randn(50, 16, 32, device="meta"))
except RuntimeError as error:
    print(error)
