"""The harness that checks extlab's lessons, and your own operator.

Importing this package does not import PyTorch, so that its tools work where PyTorch is broken.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from extlab.harness.report import Report
    from extlab.harness.runner import check

__version__ = "0.1.0"
__all__ = ["Report", "check"]

_HOMES = {"Report": "extlab.harness.report", "check": "extlab.harness.runner"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'extlab' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
