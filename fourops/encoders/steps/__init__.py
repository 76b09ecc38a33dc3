"""The `steps` model: numbered steps choose their operands. It takes every rule."""
