"""Processes that solve and draw for the page, and are stopped once their work is not wanted.

A batch's pool will not do here: a job must start at once, and send its answer before its picture.
"""

from __future__ import annotations

import asyncio
import importlib
import threading
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from gamespec.interactive import updates
from gamespec.interactive.updates import Job, Update
from gamespec.language.errors import Problem
from gamespec.output import markup
from gamespec.output.result import Result
from gamespec.plugin.registry import installed
from gamespec.runs.spawning import Context, end_with_parent

# One may be drawing and one may be on a stale solve, while the third takes the newest.
_WORKERS = 3
# A new worker costs about this much, so stale work that ends sooner is left to end.
_GRACE_SECONDS = 1.0
# While a slider is dragged, the next move comes within this time, and no picture is begun.
_REST_SECONDS = 0.04
_SLOW_IMPORTS = ("numpy", "matplotlib", "gamespec.output.figure")
_DRAW, _DONE, _DIED = "draw", "done", "died"
_DEATH = "The process at work on this game stopped without a word, perhaps for lack of memory."


class Workers:
    """Make it in a running event loop, and close it after."""

    def __init__(self) -> None:
        self._living = {_Worker() for _ in range(_WORKERS)}
        self._idle = list(self._living)
        self._free = asyncio.Semaphore(_WORKERS)
        self._easel = asyncio.Lock()
        self._chores: set[asyncio.Task[None]] = set()

    async def run(self, job: Job) -> AsyncIterator[Update]:
        """The job's updates as they come. To stop listening is to call it off."""
        await self._free.acquire()
        worker, drawing = self._idle.pop(), False
        if worker.dead:
            worker = self._replace(worker)
        try:
            async for update in worker.ask(job):
                yield update
            if worker.dead:
                failure = Result(spec=job.path, errors=(Problem(_DEATH),))
                yield {"answer": markup.answer_html(failure), "picture": ""}
                return
            await asyncio.sleep(_REST_SECONDS)
            drawing = await self._easel.acquire()
            async for update in worker.ask(_DRAW):
                yield update
            if worker.dead:
                yield {"picture": markup.element("p", _DEATH, "warning")}
        finally:
            self._later(self._take_back(worker, drawing))

    def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        for worker in self._living:
            worker.stop()

    async def _take_back(self, worker: _Worker, drawing: bool) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_GRACE_SECONDS):
                async for _ in worker.replies():
                    pass
        if worker.busy or worker.dead:
            # The last in the list is used first, and a new one has yet to warm up.
            self._idle.insert(0, self._replace(worker))
        else:
            self._idle.append(worker)
        self._free.release()
        if drawing:
            self._easel.release()

    def _replace(self, worker: _Worker) -> _Worker:
        worker.stop()
        self._living.remove(worker)
        self._living.add(successor := _Worker())
        return successor

    def _later(self, chore: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)


class _Worker:
    def __init__(self) -> None:
        context = Context()
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_work, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()
        self._replies: asyncio.Queue[Any] = asyncio.Queue()
        self.busy = self.dead = False
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._listen, args=(loop,), daemon=True).start()

    def ask(self, order: Job | str) -> AsyncIterator[Update]:
        self.busy = True
        with suppress(OSError):  # Its death is among the replies.
            self._pipe.send(order)
        return self.replies()

    async def replies(self) -> AsyncIterator[Update]:
        while self.busy:
            reply = await self._replies.get()
            if reply in (_DONE, _DIED):
                self.busy = False
            else:
                yield reply

    def stop(self) -> None:
        self._process.terminate()
        self._process.join()

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            with suppress(EOFError, OSError):
                while True:
                    loop.call_soon_threadsafe(self._replies.put_nowait, self._pipe.recv())
            self.dead = True
            loop.call_soon_threadsafe(self._replies.put_nowait, _DIED)


def _work(pipe: Connection) -> None:
    end_with_parent()
    installed()
    for module in _SLOW_IMPORTS:
        if not pipe.poll():
            importlib.import_module(module)
    result = Result(spec=None)
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            if isinstance(order := pipe.recv(), Job):
                result = updates.solve(order, pipe.send)
            else:
                pipe.send({"picture": markup.picture_html(result)})
            pipe.send(_DONE)
