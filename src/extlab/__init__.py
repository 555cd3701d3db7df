"""The harness that checks extlab's lessons, and your own operator.

Importing this package does not import PyTorch, so that its tools work where PyTorch is broken.
"""

__version__ = "0.1.0"
