"""The files that lessons share. ``python -m extlab.copies`` refreshes them from their originals."""

import shutil
import tomllib
from pathlib import Path

from extlab import checkout


def listed(root: Path) -> list[tuple[Path, Path]]:
    """Every (original, copy) of ``lessons/copies.toml``."""
    groups = tomllib.loads((root / "lessons" / "copies.toml").read_text(encoding="utf-8"))["copy"]
    return [
        (root / group["original"] / name, root / folder / name)
        for group in groups
        for folder in group["into"]
        for name in group["files"]
    ]


def stale(root: Path) -> list[tuple[Path, Path]]:
    """The pairs whose copy is missing or differs."""
    return [
        (original, copy)
        for original, copy in listed(root)
        if not copy.exists() or copy.read_bytes() != original.read_bytes()
    ]


def refresh(root: Path) -> None:
    """Overwrite each stale copy. The others keep their dates, so they are not rebuilt."""
    for original, copy in stale(root):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
        print(f"{original.relative_to(root)} -> {copy.relative_to(root)}")


if __name__ == "__main__":
    refresh(checkout.root())
