"""The little of NVIDIA's driver that taking a tensor needs. Its producer has loaded the driver."""

import ctypes
import functools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_int, c_uint64, c_void_p

from ._library import Error

POINTER_CONTEXT, POINTER_DEVICE = 1, 9


@functools.cache
def _driver() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError as cause:
        raise Error(f"a CUDA tensor needs NVIDIA's driver: {cause}", "backend") from None


def _call(name: str, *arguments: object) -> None:
    if result := getattr(_driver(), name)(*arguments):
        raise Error(f"NVIDIA's driver refuses a tensor: {name} failed ({result})", "backend")


@contextmanager
def _primary_context(number: int) -> Iterator[int | None]:
    device, context = c_int(), c_void_p()
    _call("cuDeviceGet", byref(device), number)
    _call("cuDevicePrimaryCtxRetain", byref(context), device)
    try:
        yield context.value
    finally:
        _driver().cuDevicePrimaryCtxRelease_v2(device)


@contextmanager
def current(number: int, context: int | None = None) -> Iterator[None]:
    """Makes a device this thread's current one, for CUDA's runtime too."""
    if context is None:
        with _primary_context(number) as primary, current(number, primary):
            yield
        return
    _call("cuCtxPushCurrent_v2", c_void_p(context))
    try:
        yield
    finally:
        _driver().cuCtxPopCurrent_v2(byref(c_void_p()))


def home_of(address: int) -> tuple[int, int | None]:
    """The number of the memory's device, and its context. Memory from a pool has no context."""
    number, context = c_int(), c_void_p()
    _call("cuPointerGetAttribute", byref(number), POINTER_DEVICE, c_uint64(address))
    _driver().cuPointerGetAttribute(byref(context), POINTER_CONTEXT, c_uint64(address))
    return number.value, context.value


def wait_for(stream: int) -> None:
    _call("cuStreamSynchronize", c_void_p(stream))
