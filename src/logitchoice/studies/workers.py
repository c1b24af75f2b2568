"""Where chunks are computed: in this process, in worker processes, or on a dask cluster."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import ExitStack, suppress
from typing import Any

import joblib
import psutil

from logitchoice import settings
from logitchoice.errors import InputError
from logitchoice.studies.chunks import Chunk, Experiment

# Seconds that this process still works alone. Starting workers takes about as long, so small runs
# never pay for them.
_patience = 2.0
_LONG = 20.0  # estimated seconds of work for which workers start at once


def compute(
    tasks: Iterable[tuple[Experiment, range]], jobs: int | None, scheduler: str | None
) -> Generator[Chunk, None, None]:
    """Each task's chunk, in order."""
    global _patience
    waiting, scheduler = deque(tasks), scheduler or settings.scheduler()
    may_be_short = sum(experiment.seconds * len(at) for experiment, at in waiting) < _LONG
    while waiting and may_be_short and not (jobs or scheduler) and _patience > 0:
        experiment, replicates = waiting.popleft()
        started = time.perf_counter()
        chunk = experiment.run(replicates)
        _patience -= time.perf_counter() - started
        yield chunk
    if not waiting:
        return
    # pickle finds a SciPy ufunc in the first module that has it. That must not be this alias of
    # the user's script or notebook, which workers lack, so it moves to the end.
    if script := sys.modules.pop("__mp_main__", None):
        sys.modules["__mp_main__"] = script
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_dask_client(scheduler))
            stack.enter_context(joblib.parallel_config(backend="dask"))
        else:
            watch = {"initializer": _end_with, "initargs": (os.getpid(),)}
            stack.enter_context(joblib.parallel_config(backend="loky", **watch))
        jobs = -1 if scheduler else jobs or settings.jobs()
        parallel = joblib.Parallel(jobs, return_as="generator")  # it batches chunks that are quick
        yield from parallel(joblib.delayed(experiment.run)(at) for experiment, at in waiting)


def _end_with(parent: int) -> None:
    """Make this worker end when its parent does, however that happens."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, timeout=10)
    except ImportError:
        raise InputError("A scheduler needs dask: install logitchoice's cluster extra.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"No dask scheduler answers at {address}: {error}") from None
