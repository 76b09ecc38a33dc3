"""Exact value tables. Never imports `encoders`: the two are witnesses for each other."""
