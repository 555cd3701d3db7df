"""The folder that holds the working copies, and finding an exercise in it by name."""

import difflib
import os
from pathlib import Path
from typing import Any

from extlab import checkout
from extlab.errors import UserError
from extlab.exercises.catalogue import exercises
from extlab.exercises.working_copy import FORMAT, HIDDEN, WorkingCopy


class Workspace:
    """``exercises/work``, or the folder that ``EXTLAB_WORK`` names."""

    def __init__(self) -> None:
        chosen = os.environ.get("EXTLAB_WORK") or checkout.root() / "exercises" / "work"
        self.folder = Path(chosen).expanduser().resolve()
        self.exercises = exercises()

    def started(self) -> list[str]:
        """The names of the working copies, the one that was used last coming last."""

        def last_use(hidden: Path) -> float:
            return max((path.stat().st_mtime for path in hidden.iterdir()), default=0)

        return [path.parent.name for path in sorted(self.folder.glob(f"*/{HIDDEN}"), key=last_use)]

    def names(self) -> list[str]:
        """The exercises in order, then any copy whose exercise the course no longer has."""
        return list(dict.fromkeys([*self.exercises, *sorted(self.started())]))

    def resolve(self, typed: str | None) -> str:
        """The name that is meant: by default the copy that we stand in, or else the last used."""
        if typed is None:
            if not (started := self.started()):
                raise UserError("no exercise has been started; `extlab exercise start` begins one")
            here = [name for name in started if Path.cwd().is_relative_to(self.folder / name)]
            return (here or started)[-1]
        if Path(typed).resolve().parent == self.folder:  # A copy's path, as a shell completes it.
            typed = Path(typed).resolve().name
        names, spelled = self.names(), typed.lower().replace("_", "-")
        if typed in names or spelled in names:
            return typed if typed in names else spelled
        similar = [name for name in names if spelled and name.startswith(spelled)]
        if len(similar) == 1:
            return similar[0]
        similar = similar or difflib.get_close_matches(spelled, names)
        advice = (
            f"did you mean {' or '.join(similar)}?" if similar else "see `extlab exercise list`"
        )
        raise UserError(f"there is no exercise {typed!r}; {advice}")

    def next_new(self) -> str | None:
        """The first exercise that has not been started."""
        return next((name for name in self.exercises if name not in self.started()), None)

    def new_copy(self, name: str) -> WorkingCopy:
        """An exercise as it would be started now."""
        if name not in self.exercises:
            raise UserError(f"the course no longer has {name}, so it cannot be started again")
        return WorkingCopy.create(self.folder / name, self.exercises[name])

    def copy(self, name: str) -> WorkingCopy:
        """The working copy of an exercise that has been started."""
        if not (self.folder / name).exists():
            raise UserError(f"{name} has not been started; run `extlab exercise start {name}`")
        return WorkingCopy.open(self.folder / name)

    def describe(self, name: str) -> dict[str, Any]:
        """One element of ``list --json``."""
        exercise, copy, status = self.exercises.get(name), None, "new"
        if name in self.started():
            try:
                copy = self.copy(name)
                exercise, status = copy.exercise, "solved" if copy.is_solved() else "started"
            except UserError:
                status = "unreadable"
        return {
            "format": FORMAT,
            "name": name,
            "lesson": exercise.lesson.folder if exercise else None,
            "title": exercise.title if exercise else None,
            "status": status,
            "hints": len(exercise.hints) if exercise else 0,
            "hints_shown": copy.progress().hints_shown if copy else 0,
            "solution_applied": copy.progress().solution_applied if copy else False,
            "folder": None if status == "new" else str(self.folder / name),
        }
