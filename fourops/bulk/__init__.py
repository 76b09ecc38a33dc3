"""Work on many puzzles: files, whole decks and generated sets."""
