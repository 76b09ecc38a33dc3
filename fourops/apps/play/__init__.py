"""For people: difficulty, hints, positions and rounds."""
