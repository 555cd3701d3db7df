"""Plain text for the terminal. What comes from a log is never taken as markup or control codes."""

import os
import shutil
import textwrap
from typing import TextIO

from extlab.diagnosis.catalogue import Cause


def printable(text: str) -> str:
    """The text on one line, without anything that a terminal would act on."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def advice(cause: Cause, indent: str) -> list[str]:
    """The lines that say why a cause arises, how to fix it and where to read on."""
    return [
        textwrap.fill(
            text,
            width=max(60, min(shutil.get_terminal_size().columns, 100)),
            initial_indent=f"{indent}{label:<6}",
            subsequent_indent=indent + " " * 6,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for label, text in [("Why:", cause.why), ("Fix:", cause.fix), ("Docs:", cause.page)]
    ]


def show(text: str, stream: TextIO) -> None:
    """Print, even to a console whose code page lacks some of the characters."""
    encoding = stream.encoding or "utf-8"
    try:
        print(text.encode(encoding, "replace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:  # As in `| head`. Python would flush again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
