"""The checks, in the order in which they run: what each asks, and why it usually fails."""

from collections.abc import Iterable
from dataclasses import dataclass

from extlab.errors import UserError

PYTHON, CPP = "docs/lessons/01_python.md", "docs/lessons/02_cpp.md"
CUDA, MIXED = "docs/lessons/03_cuda.md", "docs/lessons/04_mixed.md"


@dataclass(frozen=True)
class Entry:
    """One check. It is skipped once a check in ``after`` has failed, as it would fail alike."""

    name: str
    property: str
    cause: str
    page: str
    after: tuple[str, ...] = ("values",)


WITH_GRADIENTS = ("values", "gradients")
HALF = "Sums or intermediate results are kept in half precision. Compute in float32, round once."

ENTRIES = (
    Entry(
        "values",
        "outputs match the reference",
        "If most elements are off, the formula or the indexing. If only the last ones are, a "
        "vector loop without its tail, or a grid that was rounded down.",
        CPP,
        after=(),
    ),
    Entry(
        "gradients",
        "gradients match the reference's",
        "A term of the derivative is wrong or missing, or backward returns the gradients in "
        "another order than the arguments.",
        PYTHON,
    ),
    Entry(
        "mutation",
        "inputs and incoming gradients are left unchanged",
        "The kernel uses an argument as scratch space. contiguous() and to() return the tensor "
        "itself when they have nothing to do.",
        CPP,
        after=(),
    ),
    Entry(
        "aliasing",
        "outputs share memory with nothing",
        "An input, a view or a buffer that outlives the call is returned. Allocate each output.",
        CPP,
        after=(),
    ),
    Entry(
        "determinism",
        "every run gives the same bits",
        "A data race, a missing barrier, atomic additions, or memory that is read unwritten.",
        CUDA,
        after=(),
    ),
    Entry(
        "initialization",
        "no result depends on what new memory held",
        "Part of a tensor from empty() is never written, or is added to before it is set.",
        CPP,
        after=(),
    ),
    Entry(
        "float64",
        "right in float64",
        "An error near 1e-8 means float32 arithmetic, in the operator or the reference: a float "
        "variable or constant, expf or fmaxf. A large one means data read as the wrong type.",
        CUDA,
    ),
    Entry(
        "float32",
        "right in float32",
        "Data read as the wrong type, a fast-math flag, or a formula that cancels.",
        CPP,
    ),
    Entry("float16", "right in float16", HALF, CUDA),
    Entry("bfloat16", "right in bfloat16", HALF, CUDA),
    Entry(
        "layouts",
        "inputs may have any strides and offset",
        "The kernel takes data_ptr() for a dense, aligned array. Call contiguous() or follow the "
        "strides; note that empty_like() copies its argument's strides.",
        CPP,
    ),
    Entry(
        "shapes",
        "right at empty and odd sizes",
        "A vector loop without its tail, a missing bounds check, or a launch for no elements.",
        CPP,
    ),
    Entry(
        "extremes",
        "right at zero and at large values",
        "At 0, the wrong side of a branch (< for <=). At large values, exp() overflows, and "
        "inf * 0 or inf / inf is NaN: select or clamp first.",
        PYTHON,
    ),
    Entry(
        "nan",
        "NaN goes where the reference's goes",
        "Every comparison with NaN is false, so x > 0 ? x : 0 and fmax() swallow it. Masking by "
        "multiplication spreads it.",
        CPP,
    ),
    Entry(
        "gradient-layouts",
        "incoming gradients may have any strides",
        "Backward takes its gradient for contiguous, but autograd passes any strides: "
        "sum().backward() sends a stride of 0.",
        CPP,
        WITH_GRADIENTS,
    ),
    Entry(
        "gradient-subsets",
        "any inputs may need gradients, any output may be unused",
        "needs_input_grad is read at the wrong index, or an absent gradient is not handled.",
        PYTHON,
        WITH_GRADIENTS,
    ),
    Entry(
        "retain-graph",
        "backward can run twice",
        "Backward overwrites or frees something that forward saved.",
        PYTHON,
        WITH_GRADIENTS,
    ),
    Entry(
        "double-backward",
        "second derivatives are right",
        "Backward calls a kernel, or reads a saved intermediate, that autograd cannot see into. "
        "Make it differentiable, or raise an error when grad mode is on.",
        PYTHON,
        WITH_GRADIENTS,
    ),
    Entry(
        "forward-mode",
        "forward-mode derivatives are right",
        "The jvp formula is wrong, or there is none and the tangents are dropped without an error.",
        MIXED,
        WITH_GRADIENTS,
    ),
    Entry(
        "func-grad",
        "torch.func.grad is right",
        "The operator leaves autograd, or backward uses state kept outside the saved tensors.",
        MIXED,
        WITH_GRADIENTS,
    ),
    Entry(
        "vmap",
        "vmap matches a loop",
        "The vmap rule ignores in_dims, or reports the wrong output dimension.",
        MIXED,
    ),
    Entry(
        "opcheck",
        "registered operators pass torch.library.opcheck",
        "The fake kernel's shapes, dtypes or strides are not the real one's, or the schema does "
        "not declare a mutation or an alias.",
        PYTHON,
        after=(),
    ),
    Entry(
        "compile",
        "right under torch.compile, with no graph break",
        "The fake kernel or the schema misleads the compiler, or tracing takes another branch.",
        PYTHON,
    ),
    Entry(
        "export",
        "right after torch.export",
        "Tracing takes another branch, or freezes a value that depends on the input.",
        MIXED,
    ),
    Entry(
        "side-stream",
        "runs on the current CUDA stream",
        "The launch names no stream. Pass at::cuda::getCurrentCUDAStream().",
        CUDA,
    ),
    Entry(
        "second-device",
        "runs on the inputs' GPU",
        "There is no device guard, so the kernel runs on the current device.",
        CUDA,
    ),
    Entry(
        "cuda-graph",
        "replays in a CUDA graph",
        "Work on another stream, or on the host, is left out of the graph.",
        CUDA,
    ),
)
CATALOGUE = {entry.name: entry for entry in ENTRIES}

# Not checks to choose from: what a child process can die of before the first and after the last.
LOADING = Entry(
    "loading",
    "the file loads",
    "A library was built for another PyTorch or CPU, or the file calls the operator as it loads.",
    "docs/troubleshooting.md",
)
EXITING = Entry(
    "exiting",
    "the process ends cleanly",
    "A write out of bounds has damaged the heap. Build with -fsanitize=address.",
    CPP,
)

GROUPS = {
    "all": tuple(CATALOGUE),
    "dtypes": ("float64", "float32", "float16", "bfloat16"),
    "compiler": ("opcheck", "compile", "export"),
    "cuda": ("side-stream", "second-device", "cuda-graph"),
}


def expand(names: str | Iterable[str]) -> set[str]:
    """The checks that these names of checks and groups stand for."""
    chosen: set[str] = set()
    for name in names if isinstance(names, Iterable) and not isinstance(names, str) else [names]:
        spelled = str(name).strip().lower().replace("_", "-").replace(" ", "-")
        if spelled not in CATALOGUE and spelled not in GROUPS:
            known = ", ".join([*CATALOGUE, *GROUPS])
            raise UserError(f"there is no check {name!r}; the names are {known}")
        chosen.update(GROUPS.get(spelled, [spelled]))
    return chosen
