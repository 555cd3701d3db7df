"""Fills the troubleshooting page in from the catalogue of ``extlab explain`` and ``doctor``."""

from collections.abc import Iterator

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util.typing import ExtensionMetadata

from extlab.diagnosis.catalogue import STAGES, causes

PAGE = "troubleshooting"
MARKER = "% causes"


def paragraphs() -> Iterator[str]:
    """A section for each stage, and in it one for each cause, whose id is its anchor."""
    for stage, heading in STAGES.items():
        yield f"## {heading}"
        for cause in causes().values():
            if cause.stage == stage:
                yield f"({cause.id})=\n### {cause.title}"
                if cause.example:
                    yield f"```text\n{cause.example}\n```"
                yield f"{cause.why} (`{cause.id}`)"
                yield f"**Fix.** {cause.fix}"


def fill_in(_app: Sphinx, docname: str, source: list[str]) -> None:
    """Replace the page's marker with the catalogue."""
    if docname != PAGE:
        return
    if MARKER not in source[0]:
        raise ExtensionError(f"{PAGE}.md needs the line '{MARKER}'")
    source[0] = source[0].replace(MARKER, "\n\n".join(paragraphs()))


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("source-read", fill_in)
    # The catalogue can change while the page's own file does not.
    app.connect("env-get-outdated", lambda _app, env, *_: list({PAGE} & env.found_docs))
    return {"parallel_read_safe": True}
