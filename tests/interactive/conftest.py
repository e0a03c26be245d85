import re
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.output.careless import PLUGIN


@pytest.fixture(scope="module")
def start_explorer():
    """Starts `gamespec explore` on a free port of loopback."""
    processes = []

    def start(path, *flags):
        words = ["explore", path, "--port", 0, "--no-browser", "--plugin", PLUGIN, *flags]
        process = subprocess.Popen(
            [sys.executable, "-m", "gamespec", *map(str, words)], stdout=subprocess.PIPE, text=True
        )
        processes.append(process)
        address, port = re.search(r"(http://127.0.0.1:(\d+)/)", process.stdout.readline()).groups()
        return SimpleNamespace(process=process, address=address, port=int(port), path=path)

    yield start
    for process in processes:
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=30)


@pytest.fixture(scope="module")
def explorer(start_explorer, tmp_path_factory):
    """One server for a module. Each test writes the spec that it needs."""
    path = tmp_path_factory.mktemp("explored") / "game.yaml"
    path.touch()
    return start_explorer(path)
