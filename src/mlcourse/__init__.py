"""A thin layer on nbgrader: checks that teach, and fast, confined, forgiving grading."""
