"""Checks any operator against a reference. :func:`extlab.check` is the way in.

``catalogue`` names the checks and ``checks/`` carries them out. Each derives variations of the
example call (``case``), runs them (``procedures``), and has ``subject`` compare the results with
the reference's (``comparison``). ``catalogue``, ``report`` and ``isolation`` need no PyTorch.
"""
