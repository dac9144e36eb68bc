"""Hides an optional package of jsonschema, which takes 2 s of each Jupyter command's start."""

raise ImportError
