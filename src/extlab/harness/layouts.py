"""Ways to lay a tensor out in memory. Each returns ``None`` where it does not apply.

Every result lies in a buffer that is at least as long as a dense tensor, so a kernel that ignores
strides reads wrong numbers, and not somebody else's memory.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from extlab.harness.tensors import is_inexact

Layout = Callable[[Tensor], Tensor | None]


def _buffer(like: Tensor, *shape: int) -> Tensor:
    """Filled with a number that stands out, or for indices with one that is in range."""
    return like.new_full(shape, 99 if is_inexact(like) else 0)


def transposed(t: Tensor) -> Tensor | None:
    """The last two dimensions swapped in memory."""
    return t.mT.contiguous().mT if t.dim() >= 2 else None


def strided(t: Tensor) -> Tensor | None:
    """Every other element of a wider tensor."""
    return _buffer(t, *t.shape, 2)[..., 0].copy_(t) if t.dim() >= 1 else None


def sliced(t: Tensor) -> Tensor | None:
    """Dense rows with gaps between them, as ``chunk`` gives."""
    if t.dim() < 2:
        return None
    return _buffer(t, *t.shape[:-1], t.shape[-1] + 3)[..., 1:-2].copy_(t)


def unaligned(t: Tensor) -> Tensor | None:
    """Contiguous, but one element past an aligned address."""
    return _buffer(t, t.numel() + 1)[1:].view(t.shape).copy_(t)


def channels_last(t: Tensor) -> Tensor | None:
    """Dimension 1 innermost."""
    formats = {4: torch.channels_last, 5: torch.channels_last_3d}
    return t.contiguous(memory_format=formats[t.dim()]) if t.dim() in formats else None


def expanded(t: Tensor) -> Tensor | None:
    """The first row, repeated by a stride of 0. This changes the values."""
    return t.contiguous()[:1].expand(t.shape) if t.dim() >= 2 and is_inexact(t) else None


def broadcast(t: Tensor) -> Tensor | None:
    """The first element everywhere, like the gradient of a sum. This changes the values."""
    if t.dim() == 0 or not is_inexact(t):
        return None
    return t.contiguous().as_strided(t.shape, [0] * t.dim())


LAYOUTS: dict[str, Layout] = {
    "transposed": transposed,
    "strided": strided,
    "sliced": sliced,
    "unaligned": unaligned,
    "channels-last": channels_last,
    "expanded": expanded,
    "broadcast": broadcast,
}
REPEATING = ("expanded", "broadcast")


def lay_out(tensor: Tensor, name: str) -> Tensor:
    """The tensor in the named layout, or as it is where that does not apply."""
    result = LAYOUTS[name](tensor) if name in LAYOUTS else None
    return tensor if result is None else result
