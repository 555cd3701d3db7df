"""relu and the LLTM in Python."""
