"""What the emulator does not support does not compile."""

import subprocess
from pathlib import Path

import pytest

from binaries import find_tool

pytestmark = pytest.mark.lesson("03")
CSRC = Path(__file__).parents[2] / "lessons/03_cuda/csrc"
REFUSED = {
    "atomicAdd(x, 1.0f);": "atomicAdd",
    "__shfl_xor_sync(0xFFFFFFFF, *x, 1);": "__shfl_xor_sync",
    "__shfl_down_sync(0xFFFF, *x, 1);": "constant expression",
    "extern __shared__ float memory[];": "conflict",
    "__shared__ float tile[12289]; tile[threadIdx.x] = *x;": "larger-than",
}


def compile_kernel(body):
    source = f'#include "emulator/emulator.h"\n__global__ void kernel(float* x) {{ {body} }}\n'
    command = [find_tool("g++"), "-std=c++20", "-fsyntax-only", f"-I{CSRC}", "-xc++", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True)


def test_what_is_supported_compiles():
    done = compile_kernel("__shared__ float t[12288]; *x = __shfl_down_sync(0xFFFFFFFF, t[0], 1);")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("body", REFUSED)
def test_the_rest_does_not(body):
    done = compile_kernel(body)
    assert done.returncode != 0
    assert REFUSED[body] in done.stderr
