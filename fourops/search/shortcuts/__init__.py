"""Ways to an answer without searching everything. Each names the laws that it needs."""
