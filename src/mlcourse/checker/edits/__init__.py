"""The small changes to a function that would undo a beginner's slip. `repairs` tries them.

A rule takes a node and its `Definition`, and yields `Alteration`s. Their advice is shown only if
the changed function passes, so a rule may guess freely.
"""

from . import expressions, layout, substitutions

RULES = [  # Those first that can say most, and last those that make many changes.
    expressions.of_operators,
    layout.of_layout,
    expressions.of_calls,
    expressions.of_limits,
    expressions.of_axes,
    expressions.of_brackets,
    substitutions.of_loop_variables,
    substitutions.of_unused_variables,
    substitutions.of_surplus,
    substitutions.of_signs_and_numbers,
    substitutions.of_missing_steps,
    substitutions.of_variables,
]
