"""Building a game that is given by `rules`: read them, then expand the states that they reach."""
