"""Work that a widget does off the kernel's thread, so that its controls never wait."""

import sys
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError
from contextvars import copy_context
from threading import Lock, Thread, current_thread

from ..engine.progress import WATCHER, Watcher


def in_colab() -> bool:
    """Colab delivers nothing that another thread sends, so there each job runs at once."""
    return "google.colab" in sys.modules


class Worker:
    """Runs jobs in order, on a thread that lives only while there are any."""

    def __init__(self, report: Callable[[Exception], None] = lambda _: None) -> None:
        """`report` is called with each job's error. By default, errors are ignored."""
        self._report = report
        self._lock = Lock()
        self._closed = False
        self._jobs: dict[Hashable, Callable[[], object]] = {}
        self._thread: Thread | None = None
        self._watcher = Watcher()

    def submit(self, job: Callable[[], object], key: Hashable = None) -> None:
        """Return at once. A waiting job with the same `key` is dropped."""
        if in_colab():
            copy_context().run(self._run, job, Watcher())
            return
        with self._lock:
            if not self._closed:
                self._jobs[key] = job
                if not self._thread:
                    self._thread = Thread(target=self._work, name="escherly-widget")
                    self._thread.start()

    def cancel(self) -> None:
        """Drop the waiting jobs, and stop the running one at its next step."""
        with self._lock:
            self._jobs.clear()
            self._watcher.cancelled = True

    def wait(self) -> None:
        while True:
            thread = self._thread
            if thread is None or thread is current_thread():
                return
            thread.join()

    def close(self) -> None:
        self._closed = True
        self.cancel()
        self.wait()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._jobs:
                    self._thread = None
                    return
                job = self._jobs.pop(next(iter(self._jobs)))
                self._watcher = Watcher()
            self._run(job, self._watcher)

    def _run(self, job: Callable[[], object], watcher: Watcher) -> None:
        WATCHER.set(watcher)
        try:
            job()
        except CancelledError:
            pass
        except Exception as error:
            self._report(error)
