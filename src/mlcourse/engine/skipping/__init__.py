"""Finds, without running anything, the statements on which a notebook's tests can depend.

`plan` asks what each statement reads and writes, and `needs` follows those links back from the
tests. The answer comes from reading the code with `things` in the place of objects: `statements`,
`assignments`, `definitions`, `accesses` and `expressions` walk the tree, `own_calls` and
`library_calls` follow calls, and `tracker` keeps the notes. docs/engine.md says what is assumed.
"""
