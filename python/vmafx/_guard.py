"""Makes it safe to map the inputs; see guard.c."""

import ctypes
import os

from ._library import FOLDER, LIBRARY_PATH, Error


def _load() -> ctypes.CDLL | None:
    in_build_tree = os.path.join(os.path.dirname(LIBRARY_PATH), "..", "python")
    for folder in FOLDER, in_build_tree:
        if os.path.exists(path := os.path.join(folder, "vmafx_guard.so")):
            guard = ctypes.CDLL(path)
            guard.vx_guard_faulted.restype = ctypes.c_bool
            return guard
    return None


_guard = _load()


class Guard:
    """To be entered on a thread that does nothing else. It tells whether files may be mapped."""

    _run = -1

    def __enter__(self) -> bool:
        self._run = _guard.vx_guard_enter() if _guard else -1
        return self._run >= 0

    def faulted(self) -> bool:
        return bool(_guard and self._run >= 0 and _guard.vx_guard_faulted(self._run))

    def __exit__(self, *exception: object) -> None:
        faulted = self.faulted()
        if _guard and self._run >= 0:
            _guard.vx_guard_leave(self._run)
        if faulted:
            message = "an input shrank or became unreadable while it was being scored"
            raise Error(f"{message}: wait until it is written", "frame") from None
