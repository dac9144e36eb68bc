"""On top of nbgrader: checks that teach, and grading that is fast, confined and forgiving."""
