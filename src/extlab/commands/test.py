"""Run the tests: pytest, then GoogleTest through CTest.

With further arguments, which go to pytest, only pytest runs.
"""

import argparse
import os
import subprocess
import sys

from extlab import build, checkout
from extlab.lessons import find_lesson


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "arguments",
        nargs="*",
        metavar="[LESSON] [PYTEST ARGUMENTS]",
        help="LESSON is 2, 02 or 02_cpp; the default is everything",
    )


def run(args: argparse.Namespace) -> int:
    root, tree = checkout.root(), checkout.build_tree()
    extra = list(args.arguments)
    names_a_lesson = extra and extra[0][:1].isdigit()
    lesson = find_lesson(extra.pop(0)) if names_a_lesson else None

    # Of the C++ under tests/, pytest needs only this library.
    build.compile_targets(tree, "emulated_sequence" if extra else "all")
    pytest = [sys.executable, "-m", "pytest", *(["--lesson", lesson.number] if lesson else [])]
    workers = str(min(os.cpu_count() or 1, 4))
    # Tests run side by side, where threads that spin as they wait would starve one another.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    status = subprocess.call([*pytest, *(extra or ["--numprocesses", workers])], cwd=root)
    if extra:
        return status

    ctest = ["ctest", "--test-dir", str(tree), "--output-on-failure", "--parallel", workers]
    if lesson:
        ctest += ["--label-regex", lesson.folder]
    return subprocess.call(ctest) or status
