from tests.kinds.tree.brute_force import either_way  # noqa: F401
