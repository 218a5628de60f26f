"""Where an array's samples lie, on the host or on a GPU, without a copy."""

import ctypes
import math
import sys
from contextlib import AbstractContextManager, nullcontext
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from . import _cuda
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


@dataclass
class View:
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes
    dtype: str
    device: Device | None
    owner: object
    cuda_context: int | None = None  # where that may not be the device's primary one

    def slices(self) -> list["View"]:
        inner = replace(self, shape=self.shape[1:], strides=self.strides[1:])
        starts = (self.address + index * self.strides[0] for index in range(self.shape[0]))
        return [replace(inner, address=start) for start in starts]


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


def _dense_strides(shape: tuple[int, ...], item_size: int) -> tuple[int, ...]:
    return tuple(item_size * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _made_current(device: Device) -> AbstractContextManager[Any]:
    """PyTorch exports only from the current device, and CuPy waits for that device's stream."""
    if device.backend == "cuda":
        return _cuda.current(device.number)
    torch = sys.modules.get("torch")
    return torch.cuda.device(device.number) if torch else nullcontext()


def view_of_dlpack(tensor: Any) -> View:
    """The capsule stays unconsumed, so it keeps the memory and frees it when the view goes."""
    device = _device_of(tensor)
    with _made_current(device) if device else nullcontext():
        capsule = tensor.__dlpack__(stream=DEFAULT_STREAM[device.backend] if device else None)
    facts = _open_capsule(capsule, b"dltensor").contents
    shape = tuple(facts.shape[: facts.ndim])
    steps = facts.strides[: facts.ndim] if facts.strides else _dense_strides(shape, 1)
    dtype = f"{TYPE_NAMES.get(facts.code, 'unknown')}{facts.bits}"
    return View(
        (facts.data or 0) + facts.byte_offset,
        shape,
        tuple(step * facts.bits // 8 for step in steps),
        dtype if facts.lanes == 1 else f"{dtype}x{facts.lanes}",
        device,
        capsule,
    )


def has_only_cuda_interface(array: object) -> bool:
    return not hasattr(array, "__dlpack__") and hasattr(array, "__cuda_array_interface__")


def view_of_cuda_array(array: Any) -> View:
    """Waits for the stream that the array names. The interface does not name the device."""
    import numpy as np

    facts = array.__cuda_array_interface__
    address, shape, dtype = facts["data"][0], tuple(facts["shape"]), np.dtype(facts["typestr"])
    if facts.get("mask") is not None:
        raise Error("a masked array cannot be scored: fill it first")
    if 0 in shape:
        raise Error(f"an array of shape {shape} holds no frame to score", "frame")
    number, context = _cuda.home_of(address)
    if facts.get("stream"):
        with _cuda.current(number, context):
            _cuda.wait_for(facts["stream"])
    strides = tuple(facts.get("strides") or _dense_strides(shape, dtype.itemsize))
    return View(address, shape, strides, str(dtype), Device("cuda", number), array, context)
