"""Puzzles, rules, expressions and results. Needs only the standard library."""
