"""Renders mathematics as MathML while building, so that pages need no script and no network."""

import re

from docutils import nodes
from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.typing import ExtensionMetadata
from sphinx.writers.html5 import HTML5Translator

logger = logging.getLogger(__name__)

# Docutils would put a subscript right under an accented letter. An empty group keeps it beside.
ACCENTED = re.compile(r"\\(?:bar|hat|tilde|dot|vec)(?: \w|\{\w\})(?=_)")


def visit(writer: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    """Write one formula. LaTeX that cannot be converted is a warning, and so fails the build."""
    is_block = isinstance(node, nodes.math_block)
    latex = ACCENTED.sub(r"\g<0>{}", node.astext().strip())
    try:
        markup = tex2mathml(latex, as_block=is_block)
    except MathError as error:
        logger.warning("cannot render %r: %s", node.astext(), error, location=node)
        raise nodes.SkipNode from None
    if is_block:
        markup = f"{writer.starttag(node, 'div', CLASS='formula')}{markup}</div>\n"
    writer.body.append(markup)
    raise nodes.SkipNode


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_html_math_renderer("mathml", (visit, None), (visit, None))
    return {"parallel_read_safe": True}
