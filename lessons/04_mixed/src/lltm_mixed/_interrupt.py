"""Gives the C++ time loops some Python to call, which is where Ctrl-C gets raised."""

import torch


def _poll() -> None:
    """Do nothing. Entering a Python function runs the signal handlers that are pending."""


_registrations = torch.library.Library("lltm_mixed_python", "DEF")
_registrations.define("poll() -> ()")
_registrations.impl("poll", _poll, "CompositeExplicitAutograd")
