"""Certificates that a puzzle has no solution, and the checker that stands alone."""
