"""The `line` model, for CP-SAT: a bracket-free line in fixed order is a sum of terms."""
