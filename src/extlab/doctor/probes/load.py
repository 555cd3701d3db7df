"""load.py ANSWER LIBRARY: lists what the library lacks once PyTorch is imported, then loads it."""

import contextlib
import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path


def unresolved(library: str) -> dict[str, list[str]]:
    """The loader stops at the first missing symbol, but ``ldd -r`` names them all."""
    # Libraries that this process holds satisfy the loader wherever they lie, so ldd must see them.
    maps = Path("/proc/self/maps").read_text(errors="replace")
    folders = dict.fromkeys(re.findall(r" (/.*)/lib[^/\n]*\.so[\d.]*$", maps, re.MULTILINE))
    system = ("/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/")
    ordered = sorted(folders, key=lambda folder: f"{folder}/".startswith(system))
    search = os.pathsep.join(filter(None, [*ordered, os.environ.get("LD_LIBRARY_PATH")]))
    listing = subprocess.run(
        ["ldd", "-r", library],
        env=os.environ | {"LD_LIBRARY_PATH": search, "LC_ALL": "C"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ).stdout
    pattern = rf"undefined symbol: ([^\s,]+).*\t\({re.escape(library)}\)"
    process = ctypes.CDLL(None)  # Python's own API, and what PyTorch loads globally.
    return {
        "libraries": sorted(set(re.findall(r"(\S+) => not found", listing))),
        "symbols": [
            name for name in sorted(set(re.findall(pattern, listing))) if not has(process, name)
        ],
    }


def has(library: ctypes.CDLL, symbol: str) -> bool:
    try:
        library[symbol]
    except AttributeError:
        return False
    return True


answer, path = Path(sys.argv[1]), sys.argv[2]
with contextlib.suppress(Exception):  # The report has a row of its own for that.
    import torch  # noqa: F401
lacking = unresolved(path) if sys.platform == "linux" and shutil.which("ldd") else {}
answer.write_text(json.dumps(lacking), encoding="utf-8")

loaded = ctypes.CDLL(path)
is_module = has(loaded, "PyInit_" + Path(path).name.partition(".")[0])
answer.write_text(json.dumps({"is_module": is_module}), encoding="utf-8")
