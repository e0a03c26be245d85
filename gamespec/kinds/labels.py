"""An author's names as the labels of a picture."""

from gamespec.language.wording import printable


def shortened(name: str, most: int = 28) -> str:
    name = printable(name)
    return name if len(name) <= most else name[: most - 1] + "…"
