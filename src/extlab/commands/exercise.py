"""Practise on real bugs, each in a working copy of a lesson.

Working copies go in exercises/work, or in the folder that EXTLAB_WORK names. None is overwritten
without --force, and even then it is backed up. No exercise needs a GPU.
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from extlab.commands.check import seconds
from extlab.errors import UserError
from extlab.exercises import edits
from extlab.exercises.files import short
from extlab.exercises.workspace import Workspace
from extlab.lessons import find_lesson


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=list_exercises, lesson=None, json=False)
    subparsers = parser.add_subparsers(title="actions", metavar="ACTION")
    parsers = {}
    for word, action in ACTIONS.items():
        parsers[word] = subparsers.add_parser(word, help=action.__doc__, description=action.__doc__)
        parsers[word].set_defaults(action=action)
        if word != "list":
            default = "the next new one" if word == "start" else "the one you are working on"
            text = f"the exercise, or the start of its name (default: {default})"
            parsers[word].add_argument("name", metavar="NAME", nargs="?", help=text)

    parsers["list"].add_argument("lesson", metavar="LESSON", nargs="?", help="such as 2 or 02_cpp")
    for word, flag, text in (
        ("list", "--json", "print an array"),
        ("start", "--force", "back up the working copy and start again"),
        ("hint", "--all", "show every hint"),
        ("solution", "--apply", "also write the solution into the working copy"),
        ("solution", "--force", "with --apply, back up your changes and replace them"),
    ):
        parsers[word].add_argument(flag, action="store_true", help=text)
    text = "how long one call may take before it counts as a hang"
    parsers["check"].add_argument("--timeout", metavar="SECONDS", type=seconds, help=text)


def run(args: argparse.Namespace) -> int:
    try:
        return int(args.action(Workspace(), args))
    except OSError as error:
        if error.filename is None:
            raise
        raise UserError(f"{error.filename}: {error.strerror}") from None


def list_exercises(workspace: Workspace, args: argparse.Namespace) -> int:
    """Show the exercises and your progress."""
    from extlab.exercises import display

    rows = [workspace.describe(name) for name in workspace.names()]
    if args.lesson is not None:
        rows = [row for row in rows if row["lesson"] == find_lesson(args.lesson).folder]
    print(json.dumps(rows, indent=2) if args.json else display.listing(rows))
    return 0


def start(workspace: Workspace, args: argparse.Namespace) -> int:
    """Make a working copy, and describe the symptom."""
    from extlab.exercises import display

    name = workspace.next_new() if args.name is None else workspace.resolve(args.name)
    if name is None:
        raise UserError("every exercise has been started; see `extlab exercise list`")
    copy = workspace.new_copy(name)
    mention_backup(copy.start(args.force))
    display.prose(f"**{copy.exercise.title}**\n\n{copy.exercise.symptom}")
    print(f"\nYour copy of lesson {copy.exercise.lesson.number}: {short(copy.folder)}")
    print(f"Edit it, then run: ./extlab exercise check {name}")
    return 0


def check(workspace: Workspace, args: argparse.Namespace) -> int:
    """Rebuild the working copy and say what fails. The exit status is 1 if anything does."""
    from rich.console import Console

    from extlab.exercises import checking, display

    name = workspace.resolve(args.name)
    copy = workspace.copy(name)
    with Console(stderr=True, quiet=not sys.stderr.isatty()).status("building") as status:
        outcome = checking.check_copy(copy, args.timeout or checking.TIMEOUT, status.update)
    print(display.verdict(outcome))
    if any(result.findings[0].problem.startswith("hung") for result in outcome.failures):
        print("If the machine is only busy or slow, allow more time with --timeout.")
    if outcome.failures:
        print(f"{name} is not solved yet. For a hint: ./extlab exercise hint {name}")
        return 1
    print(f"{name} is solved.\n")
    display.prose(copy.exercise.explanation)
    if following := workspace.next_new():
        print(f"\nNext: ./extlab exercise start {following}")
    return 0


def hint(workspace: Workspace, args: argparse.Namespace) -> int:
    """Show one more hint. Each says more than the one before."""
    from extlab.exercises import display

    name = workspace.resolve(args.name)
    copy = workspace.copy(name) if name in workspace.started() else None
    hints = (copy.exercise if copy else workspace.exercises[name]).hints
    earlier = copy.progress().hints_shown if copy else 0
    count = len(hints) if args.all else min(earlier + 1, len(hints))
    if copy:
        copy.note(replace(copy.progress(), hints_shown=count))
    shown = (f"**Hint {i + 1} of {len(hints)}.** {text}" for i, text in enumerate(hints[:count]))
    display.prose("\n\n".join(shown))
    if count == len(hints):
        print(f"\nThat is all of them. For the answer: ./extlab exercise solution {name}")
    elif not copy:
        print(f"\nFor more, add --all, or begin: ./extlab exercise start {name}")
    return 0


def solution(workspace: Workspace, args: argparse.Namespace) -> int:
    """Show the explanation, and the solution as a diff. This leaves your files as they are."""
    from extlab.exercises import display

    name = workspace.resolve(args.name)
    if args.force and not args.apply:
        raise UserError("--force needs --apply; without that, nothing is written")
    is_started = args.apply or name in workspace.started()
    copy = workspace.copy(name) if is_started else workspace.new_copy(name)
    if args.apply:
        mention_backup(copy.apply_solution(args.force))
    display.prose(copy.exercise.explanation)
    print(f"\n{edits.difference(copy.shipped, copy.solved)}")
    if args.apply:
        print(f"The solution is now in {short(copy.folder)}")
    elif is_started:
        print(f"To write this into your copy: ./extlab exercise solution {name} --apply")
    return 0


def mention_backup(backup: Path | None) -> None:
    if backup:
        print(f"Your earlier work is in {short(backup)}\n")


ACTIONS = {
    "list": list_exercises,
    "start": start,
    "check": check,
    "hint": hint,
    "solution": solution,
}
