"""Reading and writing a folder of sources."""

import contextlib
import os
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path

# What builds, editors and version control leave among the sources.
LEFTOVERS = (".*", "build", "dist", "__pycache__", "*.egg-info", "*~", "#*#", "*.so", "*.pyd")


def read_bytes(folder: Path) -> dict[str, bytes]:
    """The contents of each source file, by its path within the folder."""

    def is_source(name: str) -> bool:
        return not any(fnmatch(name, pattern) for pattern in LEFTOVERS)

    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = filter(is_source, folders)
        for path in (Path(parent, name) for name in filter(is_source, names)):
            if path.is_file():
                found[path.relative_to(folder).as_posix()] = path.read_bytes()
    return dict(sorted(found.items()))


def read_texts(folder: Path) -> dict[str, str]:
    """The same for the files that are text, with Unix line ends."""
    found = {}
    for name, data in read_bytes(folder).items():
        with contextlib.suppress(UnicodeDecodeError):
            found[name] = data.decode("utf-8-sig").replace("\r\n", "\n")
    return found


def encoded(texts: Mapping[str, str]) -> dict[str, bytes]:
    """Texts as they are stored."""
    return {name: text.encode() for name, text in texts.items()}


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write the files that differ. The others keep their times, and so are not compiled again."""
    for name, data in files.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)


def mirror(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make these the only sources in a folder."""
    for name in read_bytes(folder).keys() - files.keys():
        (folder / name).unlink()
    write(folder, files)


def short(path: Path) -> Path:
    """A path as the user would type it."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
