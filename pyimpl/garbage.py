"""Importing and compiling make many objects and little garbage, and spend a tenth of their time looking for it."""

import atexit
import contextlib
import gc
from collections.abc import Iterator

# Python would search all the libraries' objects just before it ends, and again as it unloads their modules. This
# leaves out the first search. Unlike gc.freeze, it still lets every object be finalised.
atexit.register(gc.disable)


@contextlib.contextmanager
def collection_paused() -> Iterator[None]:
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def count_as_old() -> None:
    """Move all objects to the generation that is searched least often, unless the program has frozen some itself."""
    if not gc.get_freeze_count():
        gc.freeze()
        gc.unfreeze()
