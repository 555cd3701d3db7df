"""``extlab demo``: check the lessons, time them, and train a character model with the fastest."""
