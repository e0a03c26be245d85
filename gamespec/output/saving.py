"""Writing a picture or a page to the file that the user named."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path

from gamespec.language.errors import Problem, SpecError
from gamespec.language.wording import listed

IMAGE_ENDINGS = (".svg", ".png", ".pdf")


def check_target(path: str | os.PathLike[str], endings: Collection[str] = IMAGE_ENDINGS) -> str:
    """The file's ending. Call it before long work: it raises SpecError if saving must fail."""
    file = Path(path)
    if file.suffix.lower() not in endings:
        raise _refusal(path, f"The file's name must end in {listed(endings, 'or')}.")
    if os.path.isdir(file):
        raise _refusal(path, "This is a folder, not a file.")
    if not os.path.isdir(file.parent):
        raise _refusal(path, f"There is no folder '{file.parent}' to write it in.")
    return file.suffix.lower()


def save(path: str | os.PathLike[str], content: bytes) -> None:
    """It takes finished content, so a drawing that fails leaves an older file as it was."""
    try:
        Path(path).write_bytes(content)
    except OSError as error:
        raise _refusal(path, f"The file cannot be written: {error.strerror}.") from None


def _refusal(path: str | os.PathLike[str], message: str) -> SpecError:
    return SpecError(Problem(message, os.fspath(path)))
