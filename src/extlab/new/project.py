"""Puts a new project together, and writes it."""

import shutil
from pathlib import Path
from string import Template

from extlab.errors import UserError
from extlab.new import marks
from extlab.new.names import check_name
from extlab.new.renaming import detach, rename
from extlab.new.sources import Source

_CUDA = """
## CUDA

CUDA is built if PyTorch is a CUDA build and a matching toolkit is found; no GPU is needed for that.
To make its absence an error, add `-C cmake.define.WITH_CUDA=ON` to `pip install`. To choose the
cards, set `TORCH_CUDA_ARCH_LIST`, as in `8.0;9.0+PTX`.
"""


def build_tools(source: Source) -> str:
    """The packages that pip must install before it can build without isolation."""
    return "scikit-build-core cmake ninja" if source.is_compiled else "setuptools"


def _readme(name: str, source: Source, files: dict[str, str]) -> str:
    template = Template(Path(__file__).with_name("README.md.in").read_text(encoding="utf-8"))
    return template.substitute(
        name=name,
        source=Path(source.path).name,
        compiler=", and a C++20 compiler" if source.is_compiled else "",
        tools=build_tools(source),
        mark=marks.MARK,
        marks="\n".join(f"| `{path}` | {what} |" for path, what in marks.find_marks(files)),
        cuda=_CUDA if "cmake/TorchCuda.cmake" in files else "",
    )


def render(name: str, source: Source) -> dict[str, str]:
    """The text of each file of the project, by its path."""
    files = {}
    for path, original in source.files().items():
        text = marks.mark(path, detach(original.read_text(encoding="utf-8")))
        files[rename(path, source.package, name)] = rename(text, source.package, name)
    return files | {"README.md": _readme(name, source, files)}


def _write(folder: Path, files: dict[str, str]) -> None:
    """Fill an empty or missing folder. On any failure, leave it as it was."""
    existed = folder.exists()
    folder.mkdir(exist_ok=True)
    try:
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8", newline="\n")
    except BaseException:
        for entry in {folder / Path(path).parts[0] for path in files}:
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink(missing_ok=True)
        if not existed:
            folder.rmdir()
        raise


def create(name: str, source: Source, parent: Path) -> dict[str, str]:
    """Make the project in ``parent/name``, and return its files."""
    check_name(name)
    folder = parent / name
    try:
        if (folder.exists() or folder.is_symlink()) and not folder.is_dir():
            raise UserError(f"{name} already exists, and is not a folder; choose another name")
        if folder.is_dir() and any(folder.iterdir()):
            raise UserError(f"the folder {name} is not empty; choose another name, or move it")
        files = render(name, source)
        _write(folder, files)
    except OSError as error:
        raise UserError(f"cannot make {name}: {error}") from None
    return files
