"""trial.py ANSWER [ARCHITECTURE]: builds, loads and calls a tiny operator, beside ANSWER.

With an architecture, such as 8.0, a CUDA kernel is built too, and called if there is a GPU.
"""

import json
import os
import sys
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

answer, with_cuda = Path(sys.argv[1]), len(sys.argv) > 2
devices = ["cpu", "cuda"] if with_cuda and torch.cuda.is_available() else ["cpu"]
if with_cuda and "cuda" not in devices and not os.environ.get("TORCH_CUDA_ARCH_LIST"):
    os.environ["TORCH_CUDA_ARCH_LIST"] = sys.argv[2]

sources = ["twice.cpp", "twice_kernel.cu"] if with_cuda else ["twice.cpp"]
load(
    "extlab_doctor",
    [str(Path(__file__).with_name(source)) for source in sources],
    extra_cflags=["-DWITH_CUDA"] if with_cuda else [],
    build_directory=str(answer.parent),
    is_python_module=False,
)
for device in devices:
    x = torch.arange(5.0, device=device)
    torch.testing.assert_close(torch.ops.extlab_doctor.twice(x), 2 * x)
answer.write_text(json.dumps({"devices": devices}), encoding="utf-8")
