"""A puzzle as constraints. Never imports `search`: the two are witnesses for each other."""
