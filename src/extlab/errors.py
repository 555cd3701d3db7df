"""The error that a command reports in one line."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause, with no traceback."""
