"""The subcommands.

A module's docstring is its help. It defines ``add_arguments(parser)`` and ``run(args) -> int``, and
imports anything slow inside ``run``, because every module is imported to build the parser.
"""
