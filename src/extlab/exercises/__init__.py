"""The exercises: small edits to the real lessons, made in a working copy and then checked."""
