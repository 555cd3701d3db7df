"""Highlights ``console`` blocks so that only ``$`` and a space start a command."""

import re

from pygments.lexers.shell import BashSessionLexer
from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata


class ConsoleLexer(BashSessionLexer):  # type: ignore[misc]
    """Pygments takes gdb's ``$1`` and a stack's ``#0`` for commands, which would be copied."""

    _ps1rgx = re.compile(r"^(\$ )(.*\n?)")


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_lexer("console", ConsoleLexer)
    return {"parallel_read_safe": True}
