"""The `parts` model: each sub-hand chooses how it splits."""
