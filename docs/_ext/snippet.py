"""The ``snippet`` directive: a file of the repository, or a region of it between named markers."""

import re
import textwrap
from pathlib import Path
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata, OptionSpec

MARKER = re.compile(r"\s*(?:#|//|::|rem|REM)\s*\[(?P<closes>/?)(?P<name>[\w.-]+)\]\s*")

LANGUAGES = {
    "CMakeLists.txt": "cmake",
    ".c": "c",
    ".cmake": "cmake",
    ".cmd": "batch",
    ".cpp": "cpp",
    ".cu": "cuda",
    ".cuh": "cuda",
    ".h": "cpp",
    ".json": "json",
    ".py": "python",
    ".sh": "bash",
    ".toml": "toml",
    ".yaml": "yaml",
    ".yml": "yaml",
}


def extract(text: str, name: str | None) -> str:
    """The region ``name``, or all of ``text``, dedented and without its marker lines."""
    lines = text.splitlines()
    if name is not None:
        marks = {i: match for i, line in enumerate(lines) if (match := MARKER.fullmatch(line))}
        ends = [i for i, match in marks.items() if match["name"] == name]
        if not ends:
            known = ", ".join(dict.fromkeys(match["name"] for match in marks.values())) or "none"
            raise LookupError(f"there is no marker [{name}]; its markers are: {known}")
        if [marks[i]["closes"] for i in ends] != ["", "/"]:
            raise LookupError(f"expected one [{name}], and after it one [/{name}]")
        lines = lines[ends[0] + 1 : ends[1]]
    code = textwrap.dedent("\n".join(line for line in lines if not MARKER.fullmatch(line)))
    if not code.strip():
        raise LookupError("there is nothing to show")
    return re.sub(r"\n{4,}", "\n\n\n", code).strip("\n")


def language_of(path: Path) -> str:
    """The highlighter for a file."""
    return LANGUAGES.get(path.name) or LANGUAGES.get(path.suffix, "text")


class Snippet(SphinxDirective):
    """``{snippet} PATH [NAME]``, with PATH from the root of the repository."""

    required_arguments = 1
    optional_arguments = 1
    option_spec: ClassVar[OptionSpec] = {"language": directives.unchanged_required}

    def run(self) -> list[nodes.Node]:
        shown_path, name = [*self.arguments, None][:2]
        path = self.env.srcdir.parent / str(shown_path)
        self.env.note_dependency(path)
        try:
            code = extract(path.read_text(encoding="utf-8"), name)
        except OSError as error:
            raise self.error(f"{shown_path}: {error.strerror}") from None
        except (LookupError, UnicodeError) as error:
            raise self.error(f"{shown_path}: {error}") from None

        language = self.options.get("language") or language_of(path)
        # `force`: a region need not be a whole program, so the highlighter may stumble.
        block = nodes.literal_block(code, code, language=language, force=True)
        caption = nodes.caption("", self.arguments[0])
        wrapper = nodes.container(
            "", caption, block, literal_block=True, classes=["literal-block-wrapper"]
        )
        for node in (wrapper, caption, block):
            self.set_source_info(node)
        return [wrapper]


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_directive("snippet", Snippet)
    return {"parallel_read_safe": True}
