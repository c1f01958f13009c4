"""The progress bar of long commands."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

QUIET_FOR = 1.0  # seconds: a shorter run needs no bar


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None] | None]:
    """Yield what to tell of progress. The bar appears on a terminal, once a run proves long."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, started, doing = bar.add_task('', total=1.0), time.monotonic(), ''

    def report(what: str, done: float) -> None:
        nonlocal doing
        if what != doing:
            doing = what
            bar.reset(task, description=what)
        bar.update(task, completed=done)
        if not bar.live.is_started and time.monotonic() - started > QUIET_FOR:
            stack.enter_context(bar)

    with ExitStack() as stack:
        yield report
