"""Text, tables and plots."""
