"""The commands that take several steps together."""
