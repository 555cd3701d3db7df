"""Handing this process over to another program."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import NoReturn

from extlab.errors import UserError


def become(command: Sequence[str]) -> NoReturn:
    """Replace this process, so that signals and the exit status are the command's own."""
    try:
        if sys.platform == "win32":  # There, exec returns to the shell before the command ends.
            program = shutil.which(command[0]) or command[0]  # Windows itself finds no .cmd file.
            signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the command too.
            sys.exit(subprocess.call([program, *command[1:]]))
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec inherits that.
        os.execvp(command[0], list(command))
    except OSError as error:
        raise UserError(f"cannot run {command[0]!r}: {error.strerror}") from None
