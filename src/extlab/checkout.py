"""Where the sources and their build are."""

import os
from pathlib import Path

from extlab.errors import UserError


def root() -> Path:
    """The checkout that this package runs from."""
    folder = Path(__file__).resolve().parents[2]
    if not (folder / "lessons").is_dir():
        raise UserError("this command needs the sources: run it as ./extlab in a checkout")
    return folder


def build_tree() -> Path:
    """The CMake build tree that the launcher made."""
    if "EXTLAB_BUILD" not in os.environ:
        raise UserError("this command needs the launcher's build: run it as ./extlab in a checkout")
    return Path(os.environ["EXTLAB_BUILD"])
