"""Running several chapters at once, so that no core waits while one of them draws its figures."""

from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from pathlib import Path

from nbformat import NotebookNode
from tqdm import tqdm

from logitchoice import settings
from logitchoice_book.building import cache
from logitchoice_book.building.compiling import compile_kernels
from logitchoice_book.building.kernel import Execution, Kernel
from logitchoice_book.building.progress import Relay, tell
from logitchoice_book.sources import changes

# Each chapter starts its own workers, so more at once would only cost memory.
MOST_AT_ONCE = 4


def execute(
    notebooks: Mapping[str, NotebookNode], needs: Mapping[str, list[str]], context: object
) -> tuple[dict[str, Execution], set[str]]:
    """Every chapter's outputs, and the names of those that had to run for want of a cached copy.

    The first failure, or Ctrl-C, stops the others.
    """
    order = TopologicalSorter(needs)
    order.prepare()
    runs: dict[str, Execution] = {}
    kernels: dict[str, Kernel] = {}
    running: dict[Future[Execution], tuple[str, Path | None]] = {}
    pool = ThreadPoolExecutor(min(settings.jobs(), MOST_AT_ONCE))
    layout = "{n}/{total} chapters, {elapsed}{postfix}"
    bar = tqdm(total=len(notebooks), bar_format=layout, disable=None, leave=False)

    def start(name: str) -> None:
        inputs = {
            "tables": {need: runs[need].tables for need in needs[name]},
            "changes": {need: changes(notebooks[need]) for need in needs[name]},
        }
        entry = cache.entry(name, notebooks[name], (context, inputs))
        if cached := cache.load(entry):
            return finish(name, cached)
        if not kernels:
            compile_kernels()
        kernels[name] = Kernel()
        future = pool.submit(kernels[name].run, notebooks[name], inputs, Relay(name, bar))
        running[future] = name, entry

    def finish(name: str, run: Execution) -> None:
        runs[name] = run
        order.done(name)
        bar.update()

    try:
        while order.is_active():
            for name in order.get_ready():
                start(name)
            # Without a time-out, Windows would not deliver Ctrl-C.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                name, entry = running.pop(future)
                cache.store(entry, future.result())
                finish(name, future.result())
                tell(f"Ran {name} in {runs[name].seconds:.0f} s.")
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for kernel in kernels.values():
            kernel.stop()
        pool.shutdown()
        bar.close()
    return {name: runs[name] for name in notebooks}, set(kernels)
