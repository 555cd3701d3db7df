"""Run any command inside the environment, with the lessons built."""

import argparse

from extlab.errors import UserError
from extlab.processes import become


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", nargs=argparse.REMAINDER, help="a program and its arguments")


def run(args: argparse.Namespace) -> int:
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        raise UserError("run needs a command, as in: ./extlab run python")
    become(command)
