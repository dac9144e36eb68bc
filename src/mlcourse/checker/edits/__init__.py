"""The small changes to a function that would undo a beginner's slip. `repairs` tries them.

A rule takes a node and its `Definition`, and yields `Alteration`s. Their advice is shown only if
the changed function passes, so a rule may guess freely.
"""

from . import calls, expressions, layout, substitutions

RULES = [  # Those first that can say most, and last those that make many changes.
    calls.of_false_calls,
    expressions.of_operators,
    expressions.of_limits,
    layout.of_layout,
    layout.of_loops,
    calls.of_options,
    calls.of_functions,
    calls.of_results,
    calls.of_arguments,
    expressions.of_axes,
    expressions.of_brackets,
    substitutions.of_unused_variables,
    substitutions.of_sizes,
    substitutions.of_loop_variables,
    expressions.of_positions,
    substitutions.of_surplus,
    substitutions.of_signs_and_numbers,
    substitutions.of_missing_steps,
    substitutions.of_variables,
]
