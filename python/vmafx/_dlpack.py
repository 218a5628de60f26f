"""Where an array's samples lie, on the host or on a GPU, without a copy."""

import ctypes
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any, NamedTuple

from ._abi import members
from ._library import Error

# DLPack's device types. Pinned memory is the host's.
HOST_TYPES = (1, 3, 11)
BACKENDS = {2: "cuda", 13: "cuda", 10: "hip"}
TYPE_NAMES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}

# Given this number, the producer makes the default stream wait for the tensor, and the library
# in turn waits for that stream.
DEFAULT_STREAM = {"cuda": 1, "hip": 0}


class Device(NamedTuple):
    backend: str
    number: int


class View(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes
    dtype: str
    device: Device | None
    owner: object


class DLTensor(ctypes.Structure):
    _fields_ = members(
        data=c_void_p,
        device_type=c_int32,
        device_id=c_int32,
        ndim=c_int32,
        code=c_uint8,
        bits=c_uint8,
        lanes=c_uint16,
        shape=POINTER(c_int64),
        strides=POINTER(c_int64),
        byte_offset=c_uint64,
    )


_open_capsule = ctypes.PYFUNCTYPE(POINTER(DLTensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _device_of(tensor: Any) -> Device | None:
    kind, number = tensor.__dlpack_device__()
    if kind in HOST_TYPES:
        return None
    if kind not in BACKENDS:
        raise Error(f"tensors must be on the CPU, CUDA or ROCm, not on DLPack device type {kind}")
    return Device(BACKENDS[kind], number)


def view_of_tensor(tensor: Any) -> View:
    """The capsule stays unconsumed, so it keeps the memory and frees it when the view goes."""
    device = _device_of(tensor)
    capsule = tensor.__dlpack__(stream=DEFAULT_STREAM[device.backend] if device else None)
    facts = _open_capsule(capsule, b"dltensor").contents
    shape = tuple(facts.shape[: facts.ndim])
    steps = [1] * facts.ndim
    for axis in reversed(range(1, facts.ndim)):
        steps[axis - 1] = steps[axis] * shape[axis]
    if facts.strides:
        steps = facts.strides[: facts.ndim]
    dtype = f"{TYPE_NAMES.get(facts.code, 'unknown')}{facts.bits}"
    return View(
        (facts.data or 0) + facts.byte_offset,
        shape,
        tuple(step * facts.bits // 8 for step in steps),
        dtype if facts.lanes == 1 else f"{dtype}x{facts.lanes}",
        device,
        capsule,
    )
