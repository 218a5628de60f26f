"""Where tasks run: on threads of this process, or on a Dask cluster."""

import math
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from ._library import Error, core_count
from ._settings import Progress

# One video keeps this many cores busy whatever its size, and however it is coded.
THREADS_PER_TASK = 4


class Workers(NamedTuple):
    executor: Executor
    threads: int  # of each task
    lanes: int  # the tasks that share a cap on memory
    on_cluster: bool
    progress: Progress | None  # cancels a running task


@contextmanager
def local_workers(threads: int | None, rows: int) -> Iterator[Workers]:
    """Threads are enough, since the library releases the GIL."""
    cores = core_count() if threads is None else threads
    lanes = max(1, min(rows, cores // THREADS_PER_TASK))
    stop = threading.Event()

    def go_on(_done: int, _total: int) -> None:
        if stop.is_set():
            raise CancelledError

    executor = ThreadPoolExecutor(lanes)
    try:
        yield Workers(executor, math.ceil(cores / lanes), lanes, False, go_on)
    finally:
        stop.set()
        executor.shutdown(cancel_futures=True)


@contextmanager
def cluster_workers(scheduler: Any, threads: int | None) -> Iterator[Workers]:
    """Dask gives a task one of a worker's threads, so by default a task starts none."""
    import distributed

    dask: Any = distributed
    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, dask.Client):
            try:
                client = stack.enter_context(dask.Client(scheduler, set_as_default=False))
            except (OSError, ValueError) as cause:
                raise Error(f"cannot reach the Dask scheduler: {cause}", "backend") from None
        if not client.nthreads():
            warnings.warn("the Dask scheduler has no workers yet; waiting for them", stacklevel=1)
        # Tasks read files, so equal arguments do not promise equal results.
        executor = client.get_executor(pure=False)
        try:
            yield Workers(executor, threads or 0, 1, True, None)
        finally:
            if client.status == "running":
                executor.shutdown(wait=False)
