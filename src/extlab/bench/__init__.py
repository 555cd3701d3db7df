"""``extlab bench``: check each implementation against the oracle, then time it against its peers.

``cases``, ``results``, ``tables`` and ``chart`` do not import PyTorch, so the site can use them.
"""
