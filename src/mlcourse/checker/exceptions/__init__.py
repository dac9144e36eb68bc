"""Explain an exception from the student's failing line and the values on it.

`scene` gathers that evidence, and the other modules hold the rules for one kind of operation each.
A rule yields a cause only for what it has measured. docs/advice.md says how to add one.
"""
