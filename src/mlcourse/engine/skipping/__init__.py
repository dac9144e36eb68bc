"""Finds, without running anything, the statements on which a notebook's tests can depend.

`plan` asks `statements` what each statement reads and writes, and follows those links back from
the tests. docs/engine.md says what is assumed.
"""
