"""The catalogue of known failures, and how to find them in a log.

Only the standard library is imported here, because the environment may be what is broken.
"""
