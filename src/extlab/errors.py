"""The error that a command reports in one line."""

import sys


class UserError(Exception):
    """Something that the user can put right. The message names the cause, with no traceback."""

    def show(self) -> None:
        """Print the message to stderr."""
        print(f"extlab: {self}", file=sys.stderr)
