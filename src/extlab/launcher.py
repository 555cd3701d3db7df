"""The half of ``./extlab`` that runs inside the environment: build, then run the command."""

import os
import sys
from pathlib import Path

from extlab import checkout
from extlab.errors import UserError
from extlab.processes import become

# The other commands must work while the lessons do not build.
NEEDS_LESSONS = {"bench", "check", "demo", "docs", "run", "test"}


def prepend(variable: str, folder: Path) -> None:
    """Put a folder first in a search path."""
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def refuse_bad_demo(arguments: list[str]) -> None:
    """Complain of the demo's arguments now, and not after the minutes of a first build."""
    from extlab import cli
    from extlab.commands import demo

    args = cli.make_parser(["demo"]).parse_args(arguments)
    if not args.text or args.text.is_file() or not args.text.exists():  # A pipe reads only once.
        demo.choose_text(args)


def launch(flavor: str, arguments: list[str]) -> None:
    """Build in ``build/<flavor>`` if the command needs that, and become the command."""
    if arguments[:1] == [f"--{flavor}"]:  # extlab.cmd has no safe way to drop an argument.
        arguments = arguments[1:]
    root = checkout.root()
    tree = root / "build" / flavor
    os.environ["EXTLAB_BUILD"] = str(tree)
    os.environ.setdefault("CCACHE_BASEDIR", str(root))
    os.environ.setdefault("CMAKE_CXX_COMPILER_LAUNCHER", "ccache")
    os.environ.setdefault("CMAKE_CUDA_COMPILER_LAUNCHER", "ccache")
    # A toolkit elsewhere on the machine need not suit this environment's PyTorch.
    if flavor == "cuda":
        os.environ["CUDA_HOME"] = str(Path(sys.prefix, "Library" if os.name == "nt" else ""))
    prepend("PYTHONPATH", tree / "site")
    prepend("PATH", tree / "bin")

    if arguments and arguments[0] in NEEDS_LESSONS and arguments[1:2] not in (["-h"], ["--help"]):
        from extlab import build  # It needs filelock, which doctor and explain must do without.

        if arguments[0] == "demo" and not (tree / "site").exists():
            refuse_bad_demo(arguments)
        build.configure(root, tree, preset=flavor)
        build.compile_targets(tree, "lessons")
    become([sys.executable, "-P", "-m", "extlab", *arguments])


if __name__ == "__main__":
    try:
        launch(sys.argv[1], sys.argv[2:])
    except UserError as error:
        error.show()
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
