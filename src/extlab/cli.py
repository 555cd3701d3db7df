"""The ``extlab`` command. Each subcommand is one module of :mod:`extlab.commands`."""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence

from extlab import __version__
from extlab.errors import UserError

COMMANDS = [
    "demo",
    "test",
    "bench",
    "check",
    "exercise",
    "docs",
    "doctor",
    "explain",
    "new",
    "run",
]


def make_parser(commands: Sequence[str] = COMMANDS) -> argparse.ArgumentParser:
    """Build the parser of these subcommands."""
    parser = argparse.ArgumentParser(
        prog="extlab",
        description="Learn to write PyTorch C++ and CUDA extensions, and check your own.",
        epilog="In a checkout, ./extlab --cuda COMMAND or ./extlab --cpu COMMAND picks the "
        "environment; the default is CUDA where an NVIDIA driver is present.",
    )
    parser.add_argument("--version", action="version", version=f"extlab {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in commands:
        module = importlib.import_module(f"extlab.commands.{name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        subparser = subparsers.add_parser(name, help=summary, description=module.__doc__)
        module.add_arguments(subparser)
        subparser.set_defaults(handler=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    # On Windows, output to a pipe or a file is in a code page that lacks most characters.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(errors="replace")
    words = list(sys.argv[1:] if argv is None else argv)
    # Only the chosen command is imported, so doctor and explain need no package beyond Python.
    parser = make_parser([word for word in words[:1] if word in COMMANDS] or COMMANDS)
    # argparse cannot collect a remainder that starts with an option, as in `test -k relu`.
    if words[:1] == ["test"] and words[1:2] not in (["-h"], ["--help"]):
        args = parser.parse_args(["test"])
        args.arguments = words[1:]
    else:
        args = parser.parse_args(words or ["--help"])
    try:
        return int(args.handler(args))
    except UserError as error:
        error.show()
        return 2
    except KeyboardInterrupt:
        print("extlab: interrupted", file=sys.stderr)
        return 130
