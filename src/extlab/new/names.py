"""What a project may be called. Its name is a folder, a package, a namespace and a CMake target."""

import keyword
import re
import sys

from extlab.errors import UserError

LONGEST = 48  # Build folders repeat the name, and Windows ends a path at 260 characters.

_TAKEN = {
    "is a Python keyword": " ".join(keyword.kwlist),
    "would shadow a module of Python's standard library": " ".join(sys.stdlib_module_names),
    "would shadow PyTorch or a package that it needs": """
        torch torchgen functorch torchvision torchaudio triton numpy sympy mpmath networkx jinja2
        markupsafe fsspec filelock typing_extensions optree nvidia cuda pybind11""",
    "would shadow a tool that builds or tests it": """
        pip setuptools wheel packaging pathspec cmake ninja scikit_build_core pytest py pluggy
        iniconfig pygments conftest sitecustomize usercustomize extlab""",
    "would shadow one of its own folders": "src csrc tests build dist",
    "is PyTorch's own under torch.ops": """
        aten prim prims c10 c10d c10d_functional coor debug_mode_ops debugprims export flex_lib fsdp
        higher_order import_module inductor inductor_prims load_library loaded_libraries mempool mkl
        mkldnn mkldnn_prepacked onednn onnx onnx_symbolic prepacked profiler quantization
        quantized quantized_decomposed rngprims sparse static_runtime streams symm_mem tr_c10d""",
    "is reserved by CMake or by a compiler": """
        all clean help install test package package_source edit_cache rebuild_cache preinstall
        depend list_install_components debug optimized general m dl rt pthread linux unix i386 use
        """,
    "is reserved by Windows": "con prn aux nul " + " ".join(f"com{n} lpt{n}" for n in range(10)),
}


def _objection(name: str) -> str | None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        return "must be a lower-case letter, then such letters and digits, joined by single _"
    if len(name) > LONGEST:
        return f"is longer than {LONGEST} characters"
    # Without regard to case, as Windows and macOS compare folders.
    return next((why for why, names in _TAKEN.items() if name in names.lower().split()), None)


def check_name(name: str) -> None:
    """Refuse a name that would not build, not import, or break something else once installed."""
    if (objection := _objection(name)) is None:
        return
    if re.search(r"[/\\]", name):
        raise UserError(f"{name!r} is a path: go to the parent folder, and give only the name")
    plain = "_".join(re.findall(r"[a-z0-9]+", name.lower()))
    usable = [each for each in (plain, f"my_{plain}") if _objection(each) is None]
    raise UserError(f"the name {name!r} {objection}" + (f"; try {usable[0]}" if usable else ""))
