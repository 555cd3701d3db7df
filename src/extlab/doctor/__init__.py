"""Examines the environment that extlab is installed in.

Only the standard library is imported here. Whatever needs PyTorch runs in a child process, from
the scripts in ``probes/``, so that a crash or a hang is a finding.
"""
