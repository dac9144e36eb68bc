"""Both ends of Gradescope: `bundle` writes the autograder, and `run` is what runs there."""
