"""Uploads an image's layers while later steps and the verification still run.

No manifest names them until the image has passed, so a failed build publishes nothing that can be pulled.
"""

import threading
from collections.abc import Callable, Iterable

_AT_ONCE = 2


class EarlyUploads:
    def __init__(self) -> None:
        self._begun: set[object] = set()
        self._slots = threading.Semaphore(_AT_ONCE)
        self._stopped = False

    def start(self, uploads: Iterable[tuple[object, Callable[[], object]]]) -> None:
        """Runs each upload in the background, unless one of the same name has begun."""
        for name, upload in uploads:
            if name not in self._begun:
                self._begun.add(name)
                threading.Thread(target=self._run, args=[upload], daemon=True).start()

    def stop(self) -> None:
        """Drops the uploads that have not begun. Nothing waits for the others."""
        self._stopped = True

    def _run(self, upload: Callable[[], object]) -> None:
        with self._slots:
            try:
                if not self._stopped:
                    upload()
            except BaseException:  # the push itself places every layer, and reports what fails then
                self.stop()
