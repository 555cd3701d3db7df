"""Fills the list of exercises in from their definitions."""

from collections.abc import Iterator

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util.typing import ExtensionMetadata

from extlab.exercises.catalogue import exercises
from extlab.lessons import LESSONS

PAGE = "how-to/exercises"
MARKER = "% exercises"


def paragraphs() -> Iterator[str]:
    """A section for each lesson, and in it each exercise's symptom, folded away."""
    for lesson in LESSONS:
        yield f"(exercises-{lesson.number})=\n### Lesson {lesson.number}"
        for exercise in exercises().values():
            if exercise.lesson == lesson:
                heading = f"`{exercise.name}`: {exercise.title}"
                yield f":::{{dropdown}} {heading}\n{exercise.symptom}\n:::"


def fill_in(_app: Sphinx, docname: str, source: list[str]) -> None:
    """Replace the page's marker with the list."""
    if docname != PAGE:
        return
    if MARKER not in source[0]:
        raise ExtensionError(f"{PAGE}.md needs the line '{MARKER}'")
    source[0] = source[0].replace(MARKER, "\n\n".join(paragraphs()))


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("source-read", fill_in)
    # The definitions can change while the page's own file does not.
    app.connect("env-get-outdated", lambda _app, env, *_: list({PAGE} & env.found_docs))
    return {"parallel_read_safe": True}
