"""Edits that find their place by its text, so that they survive changes elsewhere in a file."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass

# The text of each file, by its path within a lesson.
Files = dict[str, str]


class StaleEdit(Exception):
    """The file no longer holds the text that an edit looks for, exactly once."""


@dataclass(frozen=True)
class Edit:
    """Replaces the text ``find``, or puts more text after it.

    Any run of white space in ``find`` matches any other, and `` ... `` matches the shortest stretch
    of anything. Without ``find``, the edit makes a new file.
    """

    file: str
    find: str = ""
    replace: str | None = None
    append: str = ""

    def apply(self, text: str | None) -> str:
        """The edited text, given the file's own or ``None`` if there is no such file."""
        if not self.find:
            if text is not None:
                raise StaleEdit(f"{self.file} already exists")
            return self.append
        parts = (r"\s+".join(map(re.escape, part.split())) for part in self.find.split(" ... "))
        matches = list(re.finditer(".*?".join(parts), text or "", re.DOTALL))
        if text is None or len(matches) != 1:
            raise StaleEdit(f"{self.file} holds {self.find!r} {len(matches)} times, not once")
        (match,) = matches
        kept = match[0] if self.replace is None else self.replace
        before = text[: match.start()]
        if not kept + self.append:  # What is deleted takes its indentation and line break along.
            before = before.rstrip()
        return before + kept + self.append + text[match.end() :]


def apply_all(files: Files, edits: Iterable[Edit]) -> Files:
    """A copy of the files with each edit made in turn."""
    edited = dict(files)
    for edit in edits:
        edited[edit.file] = edit.apply(edited.get(edit.file))
    return edited


def difference(before: Files, after: Files) -> str:
    """A unified diff."""
    lines: list[str] = []
    for name in sorted(before.keys() | after.keys()):
        old, new = (files.get(name, "").splitlines(keepends=True) for files in (before, after))
        lines += difflib.unified_diff(old, new, f"a/{name}", f"b/{name}")
    return "".join(lines)
