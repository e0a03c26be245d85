"""Keeping the garbage collector out of the way while a large spec is read and built."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def pausing_collection() -> Iterator[None]:
    """Looking for garbage among millions of new objects takes longer than making them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            if gc.get_count()[0] > 100_000 and not gc.get_freeze_count():
                # This files them as old, without the three searches that would take them there.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
