"""The small changes to a function that would undo a beginner's slip. `repairs` tries them."""
