"""Files of puzzles, whole decks, dealt sets and studies."""
