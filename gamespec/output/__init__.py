"""Results as text, JSON, CSV, pictures and pages. Knows no particular kind of game."""
