"""load.py ANSWER LIBRARY: lists what the library lacks once PyTorch is imported, then loads it."""

import contextlib
import ctypes
import json
import os
import re
import subprocess
import sys
from pathlib import Path


def trace(loader: Path, library: str, **variables: str) -> str:
    """What ``ldd -r`` prints. That is a shell script, which the variables would act on too."""
    variables |= {"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1", "LD_BIND_NOW": "1", "LC_ALL": "C"}
    done = subprocess.run([loader, library], env=os.environ | variables, capture_output=True)
    return os.fsdecode(done.stdout + done.stderr)


def unresolved(library: str) -> dict[str, list[str]]:
    """An import stops at the first missing symbol, but glibc's loader can name them all."""
    maps = os.fsdecode(Path("/proc/self/maps").read_bytes())
    held = [Path(name) for name in dict.fromkeys(re.findall(r" (/.*\.so[\d.]*)$", maps, re.M))]
    loader = next((path for path in held if re.match(r"ld(-linux|64|-2)", path.name)), None)
    if loader is None:
        return {}
    # A library that this process holds is used wherever it lies, whatever the run path says.
    folders = sorted({str(path.parent) for path in held}, key=lambda f: f == str(loader.parent))
    search = ":".join(filter(None, [*folders, os.environ.get("LD_LIBRARY_PATH")]))
    needed = re.findall(r"\t(\S+) => ", trace(loader, library, LD_LIBRARY_PATH=search))
    preload = ":".join(str(path) for path in held if path.name.startswith(tuple(needed)))
    listing = trace(loader, library, LD_LIBRARY_PATH=search, LD_PRELOAD=preload)

    names = re.findall(rf"undefined symbol: ([^\s,]+).*\t\({re.escape(library)}\)", listing)
    process = ctypes.CDLL(None)  # Python's own API, and what PyTorch loads globally.
    return {
        "libraries": sorted(set(re.findall(r"(\S+) => not found", listing))),
        "symbols": sorted({name for name in names if not has(process, name)}),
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
lacking = unresolved(path) if sys.platform == "linux" else {}
answer.write_text(json.dumps(lacking), encoding="utf-8")

loaded = ctypes.CDLL(path)
is_module = has(loaded, "PyInit_" + Path(path).name.partition(".")[0])
answer.write_text(json.dumps({"is_module": is_module}), encoding="utf-8")
