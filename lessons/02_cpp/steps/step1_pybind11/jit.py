"""The first way to build relu.cpp: just in time, from the program that uses it."""

from pathlib import Path

from torch.utils.cpp_extension import load
from try_it import try_relu

# [load]
source = Path(__file__).with_name("relu.cpp")
folder = source.parent / "build" / "jit"  # By default, a cache in your home folder.
folder.mkdir(parents=True, exist_ok=True)
first_relu = load("first_relu", [str(source)], extra_cflags=["-O2"], build_directory=str(folder))
# [/load]

try_relu(first_relu.relu)
