import pytest

from gamespec.language.errors import Mistakes
from gamespec.language.files import DataFiles
from gamespec.language.nodes import Source
from gamespec.language.parameters import read_scope
from gamespec.language.reader import read_yaml


@pytest.fixture
def read():
    """The document of some YAML. Any mistake raises."""

    def read(text):
        mistakes = Mistakes()
        document = read_yaml(Source("game.yaml", text), mistakes)
        mistakes.stop_if_any()
        return document

    return read


@pytest.fixture
def scope(read):
    """The scope of some YAML with `parameters` and `define`."""

    def scope(text="{}"):
        mistakes = Mistakes()
        found = read_scope(read(text), {}, DataFiles(None), mistakes)
        mistakes.stop_if_any()
        return found

    return scope
