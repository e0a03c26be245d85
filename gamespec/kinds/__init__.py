"""The built-in kinds of game, one subpackage each."""
