"""Progress reporting and cancellation for iterative fits, in one thread or several."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from threading import Event, Thread
from typing import Any, NamedTuple

lazy from tqdm import tqdm

PROGRESS_DELAY_SECONDS = 2.0


class _FitContext(NamedTuple):
    progress_bar: Any = None
    cancellation_events: tuple[Event, ...] = ()  # one for each enclosing `map_in_threads`


_ROOT_CONTEXT = _FitContext()
_fit_context = ContextVar("fit_context", default=_ROOT_CONTEXT)


@contextmanager
def track_progress() -> Iterator[None]:
    """Count `report_iteration` calls on stderr, if it is a terminal. Nested blocks share a bar.

    Also re-raises a `KeyboardInterrupt` that Numba wrapped in `SystemError`, as it does when the
    signal arrives during a kernel call that returns an array.
    """
    context = _fit_context.get()
    with ExitStack() as stack:
        if context.progress_bar is None and sys.stderr and sys.stderr.isatty():
            bar = tqdm(desc="fitting", unit=" passes", delay=PROGRESS_DELAY_SECONDS, leave=False)
            context = context._replace(progress_bar=stack.enter_context(bar))
            stack.enter_context(_fit_context.set(context))
        try:
            yield
        except SystemError as error:
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            if isinstance(cause, KeyboardInterrupt):
                raise cause from None
            raise


def report_iteration() -> None:
    """Count one iteration. Raise `CancelledError` if an enclosing `map_in_threads` has exited."""
    progress_bar, cancellation_events = _fit_context.get()
    for event in cancellation_events:
        if event.is_set():
            raise CancelledError
    if progress_bar is not None:
        progress_bar.update()


def map_in_threads[T](
    function: Callable[..., T], *iterables: Iterable[Any], thread_count: int
) -> list[T]:
    """Return `list(map(function, *iterables))`, computed in `thread_count` threads.

    Only the main thread receives `KeyboardInterrupt`. That or any other exception propagates at
    once, and each worker stops at its next `report_iteration`.
    """
    if thread_count == 1:
        return list(map(function, *iterables, strict=True))
    return _map_in_daemon_threads(function, zip(*iterables, strict=True), thread_count)


def run_fit[T](fit: Callable[[], T], has_long_kernel_calls: bool) -> T:
    """Return `fit()`, from a worker thread if a kernel call would delay `KeyboardInterrupt`."""
    return _map_in_daemon_threads(fit, [()], 1)[0] if has_long_kernel_calls else fit()


def _map_in_daemon_threads[T](
    function: Callable[..., T], argument_tuples: Iterable[tuple], thread_count: int
) -> list[T]:
    """`ThreadPoolExecutor` would make the interpreter wait for a running kernel call on exit."""
    tasks: list[tuple[Future[T], tuple]] = [(Future(), arguments) for arguments in argument_tuples]
    pending_tasks = iter(tasks)
    cancellation_event = Event()
    progress_bar, cancellation_events = _fit_context.get()

    def run_tasks() -> None:
        _fit_context.set(_FitContext(progress_bar, (*cancellation_events, cancellation_event)))
        for future, arguments in pending_tasks:
            if cancellation_event.is_set():
                return
            try:
                future.set_result(function(*arguments))
            except BaseException as error:
                future.set_exception(error)

    try:
        for _ in range(min(thread_count, len(tasks))):
            Thread(target=run_tasks, daemon=True, context=copy_context()).start()
        return [future.result() for future, _ in tasks]
    finally:
        cancellation_event.set()
