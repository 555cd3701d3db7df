"""The files that lessons share stay byte for byte the same."""

from pathlib import Path

from extlab import copies

ROOT = Path(__file__).parents[2]


def test_every_copy_equals_its_original():
    drifted = [str(copy.relative_to(ROOT)) for _, copy in copies.stale(ROOT)]
    assert not drifted, "edit the originals, then run: ./extlab run python -m extlab.copies"


def test_lesson_04_has_all_of_lesson_03s_kernels():
    kernels = sorted((ROOT / "lessons/03_cuda/csrc/cuda").glob("*.cu*"))
    assert kernels
    for kernel in kernels:
        assert (kernel, ROOT / "lessons/04_mixed/csrc/cuda" / kernel.name) in copies.listed(ROOT)


def test_a_changed_or_missing_copy_is_found_and_refreshed(tmp_path):
    (tmp_path / "lessons").mkdir()
    (tmp_path / "lessons/copies.toml").write_text(
        '[[copy]]\noriginal = "."\ninto = ["lessons", "new"]\nfiles = ["a.h"]\n'
    )
    (tmp_path / "a.h").write_text("one")
    (tmp_path / "lessons/a.h").write_text("two")
    assert len(copies.stale(tmp_path)) == 2
    copies.refresh(tmp_path)
    assert (tmp_path / "lessons/a.h").read_text() == (tmp_path / "new/a.h").read_text() == "one"
