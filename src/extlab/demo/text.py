"""The text that the demo learns from."""

import codecs
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from extlab.errors import UserError

MOST_MEGABYTES = 10
LEAST_CHARACTERS = 1_000

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# Documents whose bytes can pass for text.
DOCUMENTS = {b"%PDF-": "a PDF", b"{\\rtf": "an RTF"}
# What people save text in. Of those that fit a file about equally well, the first is taken.
LEGACY = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"]
LEGACY += ["iso8859_2", "koi8_r", "cp866", "cp850", "mac_roman"]
LEGACY += ["cp932", "euc_jp", "cp949", "gb18030", "big5"]
UNMARKED = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# All but tab and the line breaks. An escape character in the sample would drive the terminal.
CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]")


@dataclass(frozen=True)
class Text:
    """Clean characters, and where they came from."""

    content: str
    source: str

    def __str__(self) -> str:
        return f"{len(self.content):,} characters of {self.source}"


def default() -> Text:
    """The language reference that Python's ``help()`` shows, as running prose."""
    try:
        from pydoc_data.topics import topics
    except ImportError:
        raise UserError("this Python has no pydoc_data to learn from: give --text FILE") from None
    unruled = re.sub(r"[-=*+|~]{3,}", " ", " ".join(topics.values()))
    return Text(" ".join(unruled.split()), "Python's built-in help")


def guess_encoding(data: bytes) -> str | None:
    """The likeliest encoding of a file with no byte order mark, or None if it is not text."""
    from charset_normalizer import from_bytes

    # Other text is hardly ever valid UTF-8 by chance: this is UTF-8, perhaps cut or damaged.
    lenient, zeros = data.decode("utf-8", errors="replace"), data.count(0)
    damaged = lenient.count("\ufffd") - data.count("\ufffd".encode())
    beyond_ascii = len(lenient) - len(lenient.encode("ascii", errors="ignore"))
    if 5 * damaged <= beyond_ascii and 200 * zeros <= len(data):
        return "utf-8"
    if zeros:
        best = from_bytes(data, cp_isolation=UNMARKED).best()
        return best.encoding if best else None
    # Only the lines that are not ASCII tell one code page from another.
    evidence = b"\n".join(line for line in data.splitlines() if not line.isascii())
    matches = from_bytes(evidence, cp_isolation=LEGACY, threshold=1.0, preemptive_behaviour=False)
    if (best := matches.best()) is None:
        return None
    close = [m for m in matches if m.chaos <= best.chaos and m.coherence >= best.coherence - 0.15]
    return min((name for m in close for name in m.could_be_from_charset), key=LEGACY.index)


def decode(data: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    """The characters of a file, and a note on how they were read."""
    if encoding:
        try:
            return data.decode(encoding), encoding
        except LookupError:
            raise UserError(f"{encoding!r} is not a text encoding that Python knows") from None
        except UnicodeError as error:
            raise UserError(f"{name} is not {encoding} text: {error}") from None
    marked = next((codec for mark, codec in MARKS.items() if data.startswith(mark)), None)
    if not (encoding := marked or guess_encoding(data)):
        raise UserError(f"{name} looks binary; if it is text, name its encoding with --encoding")
    content, note = data.decode(encoding, errors="replace"), encoding
    if not marked and encoding != "utf-8":
        note += ", a guess that --encoding overrides"
    if unreadable := content.count("\ufffd"):
        note += f", {unreadable:,} unreadable left out"
    return content, note


def load(path: Path, encoding: str | None = None) -> Text:
    """Read a text file however it was saved, or say in one line why it will not do."""
    name, limit = repr(str(path)), MOST_MEGABYTES * 10**6
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > limit:
        raise UserError(f"{name} is over the limit of {MOST_MEGABYTES} MB: give a part of it")
    for signature, kind in DOCUMENTS.items():
        if data.startswith(signature):
            raise UserError(f"{name} is {kind} document: save it as plain text")

    content, note = decode(data, name, encoding)
    content, controls = CONTROLS.subn("", COLOURS.sub("", content))
    if controls > 0.05 * len(content):
        raise UserError(f"{name} looks binary: it is full of control characters")
    content = re.sub("\r\r?\n|[\r\v\f\x85\u2028\u2029]", "\n", content)
    content = unicodedata.normalize("NFC", re.sub("[\ufeff\ufffd]", "", content)).strip()
    if not content:
        raise UserError(f"{name} is empty")
    if len(content) < LEAST_CHARACTERS:
        raise UserError(
            f"{name} is too short to learn from: it has {len(content):,} characters, "
            f"and the demo needs {LEAST_CHARACTERS:,}"
        )
    return Text(content, f"{name} ({note})")
