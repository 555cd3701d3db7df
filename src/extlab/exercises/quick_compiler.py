"""The compiler launcher for working copies: ``python quick_compiler.py COMPILER ARGUMENTS...``.

Most of a copy is the lesson's own code, which the main build has left in ccache. What is not there
is compiled without optimisation, in half the time, and its warnings are not errors.
"""

import os
import shutil
import subprocess
import sys


def main(command: list[str]) -> int:
    """Make one object file in the quickest way."""
    cache = ["ccache"] if shutil.which("ccache") else []
    if cache:
        # ccache puts the prefix before the real compiler, which it runs only after a miss.
        lookup = os.environ | {"CCACHE_READONLY_DIRECT": "1", "CCACHE_PREFIX": "cmake -E false"}
        if subprocess.run([*cache, *command], env=lookup, capture_output=True).returncode == 0:
            return 0
    is_msvc = any(word.lower() in ("/nologo", "-nologo") for word in command)
    quick = ["/Od", "/WX-"] if is_msvc else ["-O0", "-Wno-error", "-Wno-psabi"]
    return subprocess.call([*cache, *command, *quick])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
