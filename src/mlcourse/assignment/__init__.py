"""An assignment as grading sees it: its cells, its files, and all that can change a result."""
