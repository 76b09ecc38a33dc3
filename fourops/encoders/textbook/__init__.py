"""The `textbook` models: choices of shape, operators and permutation over exact values."""
