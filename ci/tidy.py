"""Runs clang-tidy, given as the argument, on the C++ that the launcher builds.

The CUDA kernels are checked as the emulator compiles them.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from extlab import checkout


def include_folders(compiler: str) -> list[str]:
    """Where the build's compiler finds its headers. clang-tidy comes from another environment."""
    command = [compiler, "-xc++", "-E", "-v", os.devnull]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    folders = listing.partition("<...> search starts here:")[2].partition("End of search")[0]
    return [folder.strip() for folder in folders.strip().splitlines()]


def main() -> int:
    root, tree = checkout.root(), checkout.build_tree()
    entries = json.loads((tree / "compile_commands.json").read_text(encoding="utf-8"))
    # A file that is compiled several times is checked once, for AVX2 if that is one of them.
    entries.sort(key=lambda entry: "CPU_CAPABILITY_AVX2" in entry["command"])
    chosen = {
        entry["file"]: entry
        for entry in entries
        if not Path(entry["file"]).is_relative_to(root / "tests")
    }
    folders = include_folders(shlex.split(entries[0]["command"])[0])
    # GCC's intrinsics and omp.h are for GCC alone: Clang brings its own, or finds LLVM's.
    system = [f"-isystem{folder}" for folder in folders if "/c++" in folder]
    system += [f"-idirafter{folder}" for folder in folders if "/c++" not in folder]

    def tidy(file: str) -> bool:
        words = shlex.split(chosen[file]["command"])
        flags = words[1 : words.index("-o")]
        command = [sys.argv[1], "--quiet", file, "--", *flags, "-nostdlibinc", *system]
        done = subprocess.run(command, capture_output=True, text=True)
        print(Path(file).relative_to(root), "failed" if done.returncode else "ok", flush=True)
        if done.returncode:
            print(done.stdout, done.stderr, flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(tidy, chosen))) else 1


if __name__ == "__main__":
    sys.exit(main())
