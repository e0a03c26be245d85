"""One spec of each kind, saved as people save files, gives the answer of the clean one."""

import re

import pytest

import gamespec
from gamespec.resources import GALLERY

FORMS = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: f"# Café – “notes”\n{text}".encode("cp1252", "replace"),
    "Unicode minus": lambda text: re.sub(r"(?<=\S) - |-(?=\d)", "−", text).encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "document marks": lambda text: f"---\n{text}---\n".encode(),
}
GAMES = ["entry-deterrence", "parent-game", "war-of-attrition", "rock-paper-scissors"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("game", GAMES)
def test_the_answer_is_the_same(write, game, form):
    clean = GALLERY / f"{game}.yaml"
    saved = write(FORMS[form](clean.read_text(encoding="utf-8")))
    expected, found = (gamespec.solve(path).to_dict() for path in (clean, saved))
    assert (found["status"], found["equilibria"]) == ("solved", expected["equilibria"])
