"""The function behind each name in the catalogue."""

from collections.abc import Callable
from functools import partial

from extlab.harness.checks import (
    autograd,
    compiler,
    cuda,
    effects,
    inputs,
    registration,
    transforms,
)
from extlab.harness.subject import Subject, Verdicts
from extlab.harness.tensors import DTYPES, name_of

CHECKS: dict[str, Callable[[Subject], Verdicts]] = {
    "values": inputs.values,
    **{name_of(dtype): partial(inputs.in_dtype, dtype=dtype) for dtype in DTYPES},
    "layouts": inputs.layouts,
    "shapes": inputs.shapes,
    "extremes": inputs.extremes,
    "nan": inputs.nan,
    "mutation": effects.mutation,
    "aliasing": effects.aliasing,
    "determinism": effects.determinism,
    "initialization": effects.initialization,
    "gradients": autograd.gradients,
    "gradient-layouts": autograd.gradient_layouts,
    "gradient-subsets": autograd.gradient_subsets,
    "retain-graph": autograd.retain_graph,
    "double-backward": transforms.double_backward,
    "forward-mode": transforms.forward_mode,
    "func-grad": transforms.func_grad,
    "vmap": transforms.vmap,
    "opcheck": registration.opcheck,
    "compile": compiler.compiled,
    "export": compiler.exported,
    "side-stream": cuda.side_stream,
    "second-device": cuda.second_device,
    "cuda-graph": cuda.cuda_graph,
}
