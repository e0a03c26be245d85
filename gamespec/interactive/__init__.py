"""Sliders that solve a game again as they move, in a notebook and on a local page."""
