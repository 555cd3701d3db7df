"""relu for CPU and CUDA, on LibTorch's stable ABI."""

from ._library import has_cuda
from .functional import relu

__all__ = ["has_cuda", "relu"]
