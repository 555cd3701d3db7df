"""What both ways of building share: ``setup.py`` and ``jit.py``."""

import sys
from pathlib import Path

import paddle

CSRC = Path(__file__).resolve().parent / "csrc"
WITH_CUDA = paddle.is_compiled_with_cuda()

NAMES = ["relu.cpp", "cell.cpp", *(["cuda/kernels.cu"] if WITH_CUDA else [])]
SOURCES = [str(CSRC / name) for name in NAMES]
NVCC_FLAGS = ["-std=c++20", "-O3"]
CXX_FLAGS = ["/std:c++20", "/O2"] if sys.platform == "win32" else ["-std=c++20", "-O3"]
CXX_FLAGS += ["-DPADDLE_NO_PYTHON"]  # Operators need no pybind11, which is slow to compile.
