"""Finds the puzzle in a prompt and the answer in a reply, and grades it."""
