"""What can be known of the compiled CUDA kernels without a GPU."""

import functools
import re

import pytest
import torch

import lltm_cuda
import lltm_mixed
from binaries import find_tool, library_of, output_of

KERNELS = ["relu", "relu_backward", "gates_forward", "gates_backward", "column_sum"]
DOUBLE_PRECISION = re.compile(r"\b(DADD|DMUL|DFMA|DSETP|DMNMX)\b|\.F64|MUFU\.\w*64H")


@pytest.fixture(
    params=[
        pytest.param(lltm_cuda, id="03", marks=pytest.mark.lesson("03")),
        pytest.param(lltm_mixed, id="04", marks=pytest.mark.lesson("04")),
    ]
)
def package(request):
    if not request.param.build_info()["cuda"]:
        pytest.skip("built without CUDA; ./extlab --cuda test runs this")
    return request.param


@functools.cache
def cuobjdump(package, *options):
    return output_of(find_tool("cuobjdump"), *options, library_of(package))


def architectures(package):
    names = package.build_info()["cuda_architectures"]
    return ["sm_" + name.removesuffix("+PTX").replace(".", "") for name in names]


def kernels(package):
    """(architecture, kernel, template arguments, machine code), for every instance."""
    found = []
    for arch in architectures(package):
        parts = re.split(r"Function : (\S+)", cuobjdump(package, "-sass", "-arch", arch))
        for mangled, code in zip(parts[1::2], parts[2::2], strict=True):
            name, arguments = re.search(r"\d([a-z_]+)_kernelI(.+?)EEv", mangled).groups()
            found.append((arch, name, arguments, code))
        assert {name for where, name, *_ in found if where == arch} == set(KERNELS)
    return found


def test_every_operator_has_a_cuda_kernel(package):
    prefix = f"{package.__name__}::"
    names = [name for name in torch._C._dispatch_get_all_op_names() if name.startswith(prefix)]
    names = [name for name in names if not re.search(r"emulated_|cpu_level|::lltm_cell$", name)]
    assert len(names) >= 4  # lltm_cell has no kernel of its own: it calls lltm_cell_forward.
    for name in names:
        assert re.search(
            r"^CUDA: registered at .*register\.cpp", torch._C._dispatch_dump(name), re.M
        )


def test_no_kernel_spills_or_uses_local_memory(package):
    usage = re.findall(r"STACK:(\d+) SHARED:\d+ LOCAL:(\d+)", cuobjdump(package, "-res-usage"))
    assert len(usage) == len(kernels(package))
    assert set(usage) == {("0", "0")}
    for arch, name, arguments, code in kernels(package):
        assert not re.search(r"\b(LDL|STL)\b", code), (arch, name, arguments)


def test_the_vector_paths_move_128_bits(package):
    packed = [k for k in kernels(package) if re.search(r"Li[248]E", k[2])]
    assert len(packed) == 4 * 4 * len(architectures(package))  # Kernels, dtypes.
    for arch, name, arguments, code in packed:
        accesses = re.findall(r"\b(?:LDG|STG)\.\S+", code)
        wide = {access[:3] for access in accesses if ".128" in access}
        assert wide == {"LDG", "STG"}, (arch, name, arguments)
        if name.startswith("gates"):  # They have no tail, so nothing else is narrower.
            assert all(".128" in access for access in accesses), (arch, name, arguments)


def test_only_the_double_kernels_hold_double_precision(package):
    for arch, name, arguments, code in kernels(package):
        is_double = arguments.startswith("d")
        assert bool(DOUBLE_PRECISION.search(code)) == is_double, (arch, name, arguments)


def test_no_cell_kernel_has_lost_its_mathematics(package):
    # Undefined behaviour lets nvcc delete it: as for bfloat16 on sm_75, without relaxed constexpr.
    for arch, name, arguments, code in kernels(package):
        if name.startswith("gates"):
            assert ("DFMA" if arguments.startswith("d") else "MUFU.EX2") in code, (arch, arguments)


def test_ptx_is_there_if_it_was_asked_for(package):
    asked = any(name.endswith("+PTX") for name in package.build_info()["cuda_architectures"])
    assert (".ptx" in cuobjdump(package, "-lptx")) == asked
