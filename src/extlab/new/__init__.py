"""``extlab new``: a project of the reader's own, copied from an example or a lesson and renamed."""
