"""One worker process, replaced when it dies or runs out of time."""

from __future__ import annotations

import importlib
import io
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from concurrent import futures
from functools import lru_cache
from typing import Any

from pebble import ProcessExpired, ProcessPool

from gamespec.language.errors import SpecError
from gamespec.plugin.registry import IN_PYTHON, PluginFile, Registry, installed, registry_with
from gamespec.runs.spawning import Context, end_with_parent
from gamespec.runs.tasks import Flat, Job, Task

_POLL_SECONDS = 0.05
# Importing SciPy could use up a time limit below this, and again in each worker that follows.
_TIGHT_SECONDS = 5


class Lost(Exception):
    """A task got no result. The text says why, as a sentence."""


class Died(Lost):
    pass


class Worker:
    """It has a pool to itself, since a worker killed while it holds a pool's lock stalls the rest.

    One thread uses it. Any thread may set `stop`, which makes a call that is waiting raise Lost.
    """

    def __init__(self, stop: threading.Event) -> None:
        self.stop = stop
        self._pool: ProcessPool | None = None

    def prepare(self, plugins: tuple[PluginFile, ...], timeout: float | None) -> None:
        """Start the process, unless it is running, and wait until it is ready."""
        if self._pool is None or not self._pool.active:
            self.close()
            self._pool = ProcessPool(1, 0, _initialize, (plugins, timeout), Context())
            self._call(os.getpid, (), None)

    def run(self, task: Task, job: Job[Flat], registered: bytes, timeout: float | None) -> Flat:
        """Raises Lost."""
        self.prepare(task.settings.plugins, timeout)
        flat: Flat = self._call(_perform, (task, job, registered), timeout)
        return flat

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.stop()  # type: ignore[no-untyped-call]
            pool.join()

    def _call(self, function: Callable[..., Flat], arguments: Any, timeout: float | None) -> Flat:
        assert self._pool is not None
        try:
            future = self._pool.schedule(function, arguments, timeout=timeout)
            while not futures.wait([future], _POLL_SECONDS).done:
                if self.stop.is_set():
                    raise Lost("The run was stopped.")
                if not self._pool.active and not future.done():
                    raise futures.BrokenExecutor
            return future.result()
        except Lost:
            raise
        except TimeoutError:
            raise Lost(f"No answer within the time limit of {timeout:g} s.") from None
        except (ProcessExpired, futures.BrokenExecutor) as error:
            self.close()
            raise Died(_obituary(getattr(error, "exitcode", None))) from None
        except BaseException as error:
            if os.environ.get("GAMESPEC_DEBUG"):
                raise
            raise Lost(f"The worker failed: {type(error).__name__}: {error}"[:500]) from error


def registered_in_python() -> bytes:
    """What `gamespec.register` added, for workers. Raises SpecError if it cannot be sent."""
    registry = installed()
    items: list[Any] = [*registry.kinds.values(), *registry.solvers.values()]
    if not (items := [item for item in items if registry.provider_of(item) is IN_PYTHON]):
        return b""
    import cloudpickle

    packed = []
    for item in items:
        try:
            packed.append((item.name, cloudpickle.dumps(item)))
        except Exception as error:
            message = f"'{item.name}' cannot be sent to a worker process: {error}"
            raise SpecError(message) from error
    return pickle.dumps(packed)


def _obituary(exit_code: int | None) -> str:
    how = ""
    if exit_code == -9:
        how = " (it was killed, perhaps for lack of memory)"
    elif exit_code is not None and exit_code < 0:
        how = f" ({signal.strsignal(-exit_code)})"
    elif exit_code is not None:
        how = f" (exit status {exit_code})"
    return f"The worker process died while solving this{how}."


def _initialize(plugins: tuple[PluginFile, ...], timeout: float | None) -> None:
    """The time that this takes counts against no task."""
    end_with_parent()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A worker is killed when the run ends, with whatever a plugin printed still in its buffer.
        sys.stdout.reconfigure(line_buffering=True)
    registry_with(plugins)
    if timeout is not None and timeout < _TIGHT_SECONDS:
        importlib.import_module("scipy.optimize")


def _perform(task: Task, job: Job[Flat], registered: bytes) -> Flat:
    try:
        return job(task.solve(_registry(task.settings.plugins, registered)))
    except SystemExit as error:
        raise RuntimeError(f"a plugin tried to exit with {error}") from None


@lru_cache(maxsize=1)
def _registry(plugins: tuple[PluginFile, ...], registered: bytes) -> Registry:
    registry = registry_with(plugins).copy()
    for name, packed in pickle.loads(registered) if registered else ():
        try:
            registry.add(pickle.loads(packed), IN_PYTHON)
        except Exception as error:
            registry.faults.append((IN_PYTHON, f"'{name}' did not reach the worker: {error!r}"))
    return registry
