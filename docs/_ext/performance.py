"""Fills the performance page in from the results in ``benchmarks/``."""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util.typing import ExtensionMetadata

from extlab.bench import chart, page, results
from extlab.errors import UserError

PAGE = "performance"
MARKER = "% results"


def fill_in(app: Sphinx, docname: str, source: list[str]) -> None:
    """Replace the page's marker with tables and charts."""
    if docname != PAGE:
        return
    if MARKER not in source[0]:
        raise ExtensionError(f"{PAGE}.md needs the line '{MARKER}'")
    try:
        runs = [results.read(path) for path in sorted(app.srcdir.parent.glob("benchmarks/*.json"))]
    except UserError as error:
        raise ExtensionError(str(error)) from None
    numbers = itertools.count(1)

    def illustrate(comparisons: Sequence[results.Comparison], title: str) -> str:
        path = app.doctreedir / "charts" / f"{comparisons[0].case.workload}-{next(numbers)}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        chart.save(comparisons, path, title)
        return Path(os.path.relpath(path, app.srcdir)).as_posix()

    source[0] = source[0].replace(MARKER, page.render(runs, illustrate))


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("source-read", fill_in)
    # Always read the page again: a dependency on each file would miss a new one.
    app.connect("env-get-outdated", lambda _app, env, *_: list({PAGE} & env.found_docs))
    return {"parallel_read_safe": True}
