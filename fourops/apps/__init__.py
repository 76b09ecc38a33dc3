"""What is built on the solver. The solver never imports it."""
