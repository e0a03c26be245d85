"""The workers of this machine. Each has a thread that feeds it, one task at a time."""

from __future__ import annotations

import contextlib
import queue
import threading
from collections.abc import Callable, Generator, Iterator
from typing import Generic

from gamespec.plugin.registry import PluginFile
from gamespec.runs.tasks import Flat, Job, Task

_WAITING_RESULTS = 1000
_POLL_SECONDS = 0.1


class Pool(Generic[Flat]):
    """Tasks are drawn only as workers fall free, so memory does not grow with their number."""

    def __init__(
        self,
        tasks: Iterator[Task],
        count: int,
        job: Job[Flat],
        plugins: tuple[PluginFile, ...],
        timeout: float | None,
    ) -> None:
        self._tasks, self._count, self._undrawn = tasks, count, count
        self._job, self._plugins, self._timeout = job, plugins, timeout
        self._drawing = threading.Lock()
        self._stop = threading.Event()
        self._ready = threading.Event()
        self._core_free = threading.Event()
        self._done: queue.Queue[tuple[Task, Flat] | BaseException] = queue.Queue(_WAITING_RESULTS)

    def run(
        self,
        size: int,
        waiting: Callable[[], None],
        here: Callable[[Task], Flat] | None = None,
        head_start: float = 0,
    ) -> Generator[tuple[Task, Flat]]:
        """Each task with its result, as they finish. `waiting` is called now and then meanwhile.

        With `here`, this process solves until a worker is ready, and workers start only for what
        is left after `head_start` seconds.
        """
        threads = [
            threading.Thread(target=self._feed, args=(rank, size, head_start), daemon=True)
            for rank in range(size)
        ]
        try:
            for thread in threads:
                thread.start()
            while here and not self._ready.is_set() and (task := self._draw()):
                self._count -= 1
                yield task, here(task)
            self._core_free.set()
            for _ in range(self._count):
                yield self._next_done(waiting)
        finally:
            self._stop.set()
            self._core_free.set()
            for thread in threads:
                if thread.is_alive():
                    thread.join()

    def _draw(self) -> Task | None:
        with self._drawing:
            self._undrawn -= 1
            return next(self._tasks, None)

    def _next_done(self, waiting: Callable[[], None]) -> tuple[Task, Flat]:
        while True:
            # On Windows, Ctrl-C cannot interrupt a wait that has no end.
            with contextlib.suppress(queue.Empty):
                done = self._done.get(timeout=_POLL_SECONDS)
                if isinstance(done, BaseException):
                    raise done
                return done
            waiting()

    def _feed(self, rank: int, size: int, head_start: float) -> None:
        if self._stop.wait(head_start) or self._undrawn <= (rank if head_start else 0):
            return
        from gamespec.runs.worker import Lost, Worker, registered_in_python

        try:
            with contextlib.closing(Worker(self._stop)) as worker:
                registered = registered_in_python()
                with contextlib.suppress(Lost):
                    worker.prepare(self._plugins, self._timeout)
                    self._ready.set()
                if head_start and not self._ready.is_set():
                    return
                if rank == size - 1:
                    self._core_free.wait()
                while not self._stop.is_set() and (task := self._draw()):
                    try:
                        flat = worker.run(task, self._job, registered, self._timeout)
                    except Lost as reason:
                        flat = self._job(task.lost(str(reason)))
                    self._hand_in((task, flat))
        except BaseException as error:
            self._hand_in(error)

    def _hand_in(self, done: tuple[Task, Flat] | BaseException) -> None:
        while not self._stop.is_set():
            with contextlib.suppress(queue.Full):
                self._done.put(done, timeout=_POLL_SECONDS)
                return
