"""Positions: going on from some steps, and where an attempt became hopeless."""
