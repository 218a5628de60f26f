"""Loads libvmafx, and turns its statuses into exceptions. Each call releases the GIL."""

import ctypes
import json
import operator
import os
import sys
from typing import Any, Literal

from . import _abi

FOLDER = os.path.dirname(os.path.abspath(__file__))
ENDING = {"win32": "dll", "darwin": "dylib"}.get(sys.platform, "so")
LIBRARY_PATH = os.environ.get("VMAFX_LIBRARY") or os.path.join(FOLDER, f"libvmafx.{ENDING}")

Path = str | os.PathLike[str]


class Error(Exception):
    """A failure, with the library's message.

    `status` is "usage", "name", "option", "model", "input", "frame", "backend", "output",
    "no_score" or "memory".
    """

    __module__ = "vmafx"

    def __init__(self, message: str, status: str = "usage") -> None:
        super().__init__(message)
        self.status = status


def _load() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(LIBRARY_PATH)
    except OSError as cause:
        raise ImportError(
            f"{cause}. Install the package with pip, or name a built libvmafx in VMAFX_LIBRARY"
        ) from None
    for name, parameters in _abi.FALLIBLE.items():
        getattr(loaded, f"vmafx_{name}").argtypes = [*parameters, ctypes.POINTER(_abi.VmafxError)]
    for name, (result, *parameters) in _abi.INFALLIBLE.items():
        function = getattr(loaded, f"vmafx_{name}")
        function.restype, function.argtypes = result, parameters
    return loaded


library = _load()


def call(name: str, *arguments: object) -> None:
    error = _abi.VmafxError()
    status = getattr(library, f"vmafx_{name}")(*arguments, error)
    if status:
        raise Error(error.message.decode(errors="replace"), _abi.STATUSES[status])


def call_for_json(name: str, *arguments: object) -> dict[str, Any]:
    text = ctypes.c_void_p()
    call(name, *arguments, text)
    try:
        return dict(json.loads(ctypes.string_at(text)))
    finally:
        library.vmafx_free(text)


def c_text(text: Path | None) -> bytes | None:
    if text is None:
        return None
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise Error(f"{text!r} holds a null character")
    return encoded


def c_count(name: str, value: int, least: int = 0) -> int:
    """ctypes would wrap a number that does not fit."""
    if hasattr(value, "__index__") and least <= operator.index(value) <= _abi.LAST_FRAME:
        return operator.index(value)
    raise Error(f"{name} must be a whole number from {least} to {_abi.LAST_FRAME}, not {value!r}")


def version() -> str:
    return str(library.vmafx_version().decode())


def core_count() -> int:
    return int(library.vmafx_core_count())


def describe(topic: Literal["models", "features", "backends", "options"]) -> list[dict[str, Any]]:
    """The built-in models; the extractors with their options; the back ends, each tried; or the
    options that make a pair comparable."""
    if topic not in _abi.TOPICS:
        raise Error(f"unknown topic {topic!r}; there are {', '.join(_abi.TOPICS)}", "name")
    return list(call_for_json("describe", _abi.TOPICS.index(topic))[topic])


def onnx_runtime() -> str | None:
    """The library inside the onnxruntime package, unless the user has named another."""
    import glob
    import importlib.util

    package = importlib.util.find_spec("onnxruntime")
    if os.environ.get("VMAF_ONNX_RUNTIME") or not package or not package.origin:
        return None
    folder = glob.escape(os.path.dirname(package.origin))
    name = {"dll": "onnxruntime.dll", "dylib": "libonnxruntime.*dylib", "so": "libonnxruntime.so*"}
    return max(glob.glob(os.path.join(folder, "capi", name[ENDING])), default=None)
