"""From a caller's arrays to a VmafxFrame."""

import ctypes
from typing import Any, NamedTuple

from . import _abi
from ._library import Error, library
from ._tensors import Device, View, has_only_cuda_interface, view_of_cuda_array, view_of_dlpack

# PyTorch's users often hold deep samples as int16.
SAMPLE_BYTES = {"uint8": 1, "uint16": 2, "int16": 2}
CHROMA_SHIFTS = {"444": (0, 0), "422": (0, 1), "420": (1, 1)}
FORMS = (
    "a frame is a luma array of shape (height, width), or (Y, Cb, Cr), or (Y, CbCr) with CbCr of "
    "shape (height, width, 2); convert RGB to YCbCr first"
)

# A lent frame needs a release function. Freeing NULL does nothing, and needs no GIL to do it.
DO_NOTHING = ctypes.cast(library.vmafx_free, ctypes.c_void_p)


class Layout(NamedTuple):
    width: int
    height: int
    chroma: str
    sample_bytes: int

    def __str__(self) -> str:
        chroma = ":".join(self.chroma)
        return f"{self.width}x{self.height} {chroma} in {8 * self.sample_bytes}-bit words"


def _rows_are_dense(view: View) -> bool:
    expected = SAMPLE_BYTES[view.dtype]
    for size, stride in zip(view.shape[:0:-1], view.strides[:0:-1], strict=True):
        if size > 1 and stride != expected:
            return False
        expected *= size
    return view.shape[0] == 1 or abs(view.strides[0]) >= expected


def _view_of(plane: Any, dimensions: int) -> View:
    import numpy as np

    if isinstance(plane, np.ndarray):
        view = View(plane.ctypes.data, plane.shape, plane.strides, str(plane.dtype), None, plane)
    elif hasattr(plane, "__dlpack__"):
        view = view_of_dlpack(plane)
    elif has_only_cuda_interface(plane):
        view = view_of_cuda_array(plane)
    elif isinstance(plane, View):
        view = plane
    else:
        raise Error(f"a plane is a {type(plane).__name__}, not an array: {FORMS}")
    if len(view.shape) != dimensions or view.shape[2:] not in ((), (2,)) or 0 in view.shape:
        raise Error(f"a plane has the shape {view.shape}: {FORMS}")
    if view.dtype not in SAMPLE_BYTES:
        raise Error(f"samples must be uint8, uint16 or int16 code values, not {view.dtype}")
    if _rows_are_dense(view):
        return view
    if view.device:
        raise Error("the samples in each row of a GPU tensor must be adjacent: make it contiguous")
    host = plane if isinstance(plane, np.ndarray) else np.from_dlpack(plane)
    return _view_of(np.ascontiguousarray(host), dimensions)


def _is_constant(view: View) -> bool:
    """As is an array over what was read from a pipe."""
    owner = view.owner
    while (base := getattr(owner, "base", None)) is not None:
        owner = base
    return isinstance(owner, bytes)


def _chroma_of(luma: View, chromas: list[View]) -> str:
    if not chromas:
        return "400"
    for name, shifts in CHROMA_SHIFTS.items():
        if all(
            size in (full >> shift, (full + shift) >> shift)
            for plane in chromas
            for size, full, shift in zip(plane.shape[:2], luma.shape, shifts, strict=True)
        ):
            return name
    shapes = " and ".join(str(plane.shape) for plane in chromas)
    raise Error(f"chroma of shape {shapes} is not 4:2:0, 4:2:2 or 4:4:4 of luma {luma.shape}")


class Frame:
    """Keeps the arrays alive for as long as it lives."""

    def __init__(self, given: Any) -> None:
        planes = given if isinstance(given, tuple | list) else [given]
        if not 1 <= len(planes) <= 3:
            raise Error(f"a frame has {len(planes)} planes: {FORMS}")
        self.semiplanar = len(planes) == 2
        luma = _view_of(planes[0], 2)
        self.views = [luma, *(_view_of(plane, 2 + self.semiplanar) for plane in planes[1:])]
        if any((view.dtype, view.device) != (luma.dtype, luma.device) for view in self.views):
            raise Error("the planes of a frame differ in their type or their device")
        height, width = luma.shape
        self.device: Device | None = luma.device
        self.layout = Layout(
            width, height, _chroma_of(luma, self.views[1:]), SAMPLE_BYTES[luma.dtype]
        )

    def is_constant(self) -> bool:
        return all(map(_is_constant, self.views))

    def fingerprint(self) -> bytes:
        """A few rows of a host frame's luma."""
        luma = self.views[0]
        row_bytes = self.layout.width * self.layout.sample_bytes
        rows = (self.layout.height * quarter // 4 for quarter in (1, 2, 3))
        return b"".join(
            ctypes.string_at(luma.address + y * luma.strides[0], row_bytes) for y in rows
        )

    def for_library(self, lend: bool) -> _abi.VmafxFrame:
        return _abi.VmafxFrame(
            data=tuple(view.address for view in self.views),
            stride=tuple(view.strides[0] for view in self.views),
            semiplanar=self.semiplanar,
            on_device=self.device is not None,
            release=DO_NOTHING if lend else None,
        )
