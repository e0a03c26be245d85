"""The limits that hold for every spec. docs/limits.md states them for users."""

FILE_BYTES = 64 * 2**20
# Lists, mappings and values in one file: each costs about 200 bytes and 2 microseconds to read.
FILE_ITEMS = 4_000_000
NESTED_MOVES = 400
# A move takes two levels of YAML, and a few more lie above the first and below the last.
NESTING = 2 * NESTED_MOVES + 3
FORMULA_CHARACTERS = 100_000
FORMULA_DEPTH = 200
DEFINITION_DEPTH = 100
EXPANDED_OPERATIONS = 300_000
DIGITS = 10_000
# Of all the exact values of one operation, over a table or the states of a game.
DIGITS_IN_ALL = 500_000_000
RANGE_LENGTH = 1_000_000
TABLE_CELLS = 10_000_000
PLAYERS = 10_000
STATES = 5_000_000
MISTAKES = 20
