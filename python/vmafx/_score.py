"""`score`, and the streaming scorer under it."""

from __future__ import annotations

import ctypes
import os
import threading
import warnings
from collections import deque
from collections.abc import Iterable, Sequence, Sized
from contextlib import nullcontext
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple, cast, overload

from . import _abi
from ._colours import SIDES, colours_of, video_of
from ._context import FORKED, Context
from ._files import Range, list_videos, score_files
from ._frames import FORMS, Frame, Layout
from ._library import Error, Path, c_count
from ._result import Result, read_result
from ._settings import (
    FileSettings,
    FrameSettings,
    Progress,
    check_keywords,
    count_of,
    devices_of,
    listed,
    rate_of,
    with_default_model,
)
from ._tensors import Device, View, has_only_cuda_interface, view_of_cuda_array

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Loan(NamedTuple):
    number: int
    address: int
    fingerprint: bytes
    frame: Frame


class Scorer:
    """Scores a video frame by frame. It takes `score`'s keywords, apart from those for files.

    Frames are scored in the background, and an array is the caller's again when `submit` returns.
    `copy=False` saves the copy of host arrays, which must then not be written to any more.
    """

    __module__ = "vmafx"

    def __init__(self, *, copy: bool = True, **settings: Unpack[FrameSettings]) -> None:
        check_keywords(settings, FrameSettings, "frames in memory")
        self._settings = with_default_model(settings)
        self._copy = copy
        self._lent: deque[Loan] = deque()
        self._context = Context(self._settings, borrowed=self._lent)
        self._lock = threading.Lock()
        self._layout: Layout | None = None
        self._device = Device("cpu", 0)
        self._expected = 0
        self._submitted = 0
        self._frames_held = 0

    def __enter__(self) -> Scorer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def submit(self, reference: Any, distorted: Any) -> None:
        """Adds the next frame; blocks while the pipeline is full. `reference` may be None if no
        measure reads it."""
        turn = self._turn()
        frames = [Frame(distorted)] if reference is None else [Frame(distorted), Frame(reference)]
        with turn:
            if not self._layout:
                self._start(frames)
            given = [ctypes.pointer(self._admit(frame)) for frame in frames]
            original = given[1] if len(given) > 1 else None
            self._context.call("submit", self._submitted, original, given[0])
            self._submitted += 1
            while self._lent and self._lent[0].number + self._frames_held + 1 < self._submitted:
                self._lent.popleft()

    def wait(self, first_frame: int = 0) -> Result:
        """The frames whose scores are known by now. Motion holds back the last one."""
        with self._turn():
            self._context.call("wait")
            return read_result(
                self._context, first_frame=c_count("first_frame", first_frame), ended=False
            )

    def finish(self) -> Result:
        """Ends the video and closes the scorer."""
        return _announce(self._finish())

    def close(self) -> None:
        """Stops the threads and drops the scores."""
        with nullcontext() if self._context.inherited else self._lock:
            self._context.close()
            self._lent.clear()

    def _turn(self) -> threading.Lock:
        """A forked child may take over a scorer that has had no frame. It must not wait for the
        lock, which a thread of its parent may hold."""
        if self._context.inherited:
            if self._layout or self._lock.locked() or self._context.closed:
                raise Error(FORKED)
            self._context = Context(self._settings, borrowed=self._lent)
        return self._lock

    def _finish(self) -> Result:
        with self, self._turn():
            self._context.call("finish")
            if not self._submitted:
                raise Error("there is no frame to score", "frame")
            return read_result(self._context)

    def _start(self, frames: list[Frame]) -> None:
        layout = frames[0].layout
        depth = count_of(self._settings, "depth", 8 if layout.sample_bytes == 1 else 0)
        if not (depth == 8 if layout.sample_bytes == 1 else 8 < depth <= 16):
            raise Error("uint8 samples have depth=8; 16-bit words need their depth, as in depth=10")
        tensor = next((frame.views[0] for frame in frames if frame.device), None)
        if tensor:
            self._move_to(tensor)
        chroma = _abi.CHROMAS.index(layout.chroma)
        video = _abi.VmafxFormat(layout.width, layout.height, depth, chroma)
        needs = _abi.VmafxNeeds()
        # Frames that are on a GPU already repay its start, so "auto" is told of a long video.
        count = _abi.LAST_FRAME if tensor else self._expected
        sides = [colours_of(self._settings, side) for side in SIDES]
        rate = rate_of(self._settings)
        if any(rate) or any(any(side.values()) for side in sides):
            reference, distorted = (ctypes.pointer(video_of(side, video, rate)) for side in sides)
            original = reference if len(frames) > 1 else None
            self._context.call("start_videos", original, distorted, count, needs)
        else:
            self._context.call("start", video, count, needs)
        self._layout = layout
        self._frames_held = needs.frames_held
        number = next(iter(devices_of(self._settings)), 0)
        self._device = Device(self._context.receipt()["backend_used"], number)

    def _move_to(self, tensor: View) -> None:
        self._context.call("wait")  # fails if the scorer is closed
        backend, number = cast(Device, tensor.device)
        allowed = [] if self._settings.get("device") is None else devices_of(self._settings)
        if chosen := number in allowed or not allowed:
            self._settings["device"] = number
        if self._settings.get("backend") == "auto":
            self._settings["backend"] = backend
        self._context.close()
        cuda_context = tensor.cuda_context if chosen else None
        self._context = Context(self._settings, 1, backend, self._lent, cuda_context)

    def _admit(self, frame: Frame) -> _abi.VmafxFrame:
        if frame.layout != self._layout:
            raise Error(
                f"frame {self._submitted} has a picture of {frame.layout}, but the first distorted "
                f"one is {self._layout}",
                "frame",
            )
        if frame.device and frame.device != self._device:
            raise Error(
                "frame {} is on {}:{}, but the back end is {}:{}".format(
                    self._submitted, *frame.device, *self._device
                ),
                "backend",
            )
        lend = not frame.device and (not self._copy or frame.is_constant())
        if lend:
            self._lend(frame)
        return frame.for_library(lend)

    def _lend(self, frame: Frame) -> None:
        """Catches the usual slip, a decoder that fills one buffer again and again."""
        fingerprint = frame.fingerprint()
        address = frame.views[0].address
        if any(loan.address == address and loan.fingerprint != fingerprint for loan in self._lent):
            raise Error(
                f"the array of frame {self._submitted} was overwritten while an earlier frame in "
                "it was being scored: give each frame its own array, or use copy=True",
                "frame",
            )
        self._lent.append(Loan(self._submitted, address, fingerprint, frame))


def _announce(result: Result) -> Result:
    for warning in result.warnings:
        warnings.warn("{message} [{code}]".format_map(warning), stacklevel=3)
    return result


def _is_path(video: object) -> bool:
    return isinstance(video, str | os.PathLike)


def _is_complete(video: object) -> bool:
    """Whether all its frames exist already. Any other iterable may refill one buffer."""
    return video is None or type(video) in (list, tuple) or hasattr(video, "__dlpack__")


def _frames_of(video: Any) -> Iterable[Any]:
    if has_only_cuda_interface(video):
        video = view_of_cuda_array(video)
    shape: Sequence[int] = getattr(video, "shape", ())
    if len(shape) == 3 and shape[2] in (3, 4):
        raise Error(f"an array of shape {tuple(shape)} looks like an RGB picture: {FORMS}")
    if len(shape) == 2:
        return [video]
    if isinstance(video, View) and shape:
        return video.slices()
    if _is_path(video) or not isinstance(video, Iterable):
        raise Error("give both videos as paths, or both as frames")
    return video


def _score_frames(
    reference: Any, distorted: Any, scorer: Scorer, progress: Progress | None
) -> Result:
    missing = object()
    encoded = _frames_of(distorted)
    pairs: Iterable[tuple[Any, Any]] = ((None, frame) for frame in encoded)
    if reference is not None:
        pairs = zip_longest(_frames_of(reference), encoded, fillvalue=missing)
    scorer._expected = len(encoded) if isinstance(encoded, Sized) else 0
    uneven = False
    with scorer:
        for done, (original, frame) in enumerate(pairs, 1):
            if uneven := (original is missing or frame is missing):
                break
            scorer.submit(original, frame)
            if progress:
                progress(done, scorer._expected)
        result = scorer._finish()
    if uneven:
        message = f"the videos differ in length. Only {scorer._submitted} frames are compared"
        result.receipt["warnings"].append({"code": "length", "message": message})
    return result


# A list of paths is also an iterable; at run time its first item decides.
@overload
def score(
    reference: Path | None,
    distorted: list[str] | list[os.PathLike[str]] | list[Path],
    *,
    frames: Range | None = None,
    progress: Progress | None = None,
    **settings: Unpack[FileSettings],
) -> list[Result]: ...
@overload
def score(
    reference: Path | Iterable[Any] | None,
    distorted: Path | Iterable[Any],
    *,
    frames: Range | None = None,
    progress: Progress | None = None,
    **settings: Unpack[FileSettings],
) -> Result: ...
def score(
    reference: Any,
    distorted: Any,
    *,
    frames: Range | None = None,
    progress: Progress | None = None,
    **given: Unpack[FileSettings],
) -> Result | list[Result]:
    """Scores a distorted video against its reference, or alone if that is None.

    A video is a path, or an iterable of frames: luma arrays, (Y, Cb, Cr) or (Y, CbCr). A list of
    distorted paths is scored in one pass over the reference, and gives a list of results. So does
    a playlist of several renditions.

    model: built-in names or JSON files, written as for `vmaf --model`; None for no model.
    features: further metrics, written as for `vmaf --feature`.
    tiny_model, tiny_device, tiny_threads: ONNX networks.
    backend, threads, subsample, scale, align, decoder: as the program's flags.
    match, display, crop, fps, start, end, ...: make a pair of files comparable, as the program's
        flags do. `describe("options")` lists them.
    color_range, color_matrix, color_trc, color_primaries, each also with _ref or _dist: describe
        untagged files, and arrays.
    frame_skip_ref, frame_skip_dist, frame_cnt: as the program's flags.
    segments: "shots", "keyframes" or a length such as "2s", for each result's `segments`.
    require, group, anchor: as the program's flags, for each result's `decision`.
    label: a name for each distorted file, for the receipt.
    device: a GPU's number, a list of them, or "all".
    memory: a cap on the frames and decoders held at once, in bytes or as in "2G".
    width, height, chroma, depth: the format of raw files; `depth` also that of 16-bit arrays.
    frames: (first, end) scores that part of the files as in the whole run.
    progress: called with the frames done and their total, 0 if unknown. It may raise to cancel.
    """
    settings = with_default_model(given, has_reference=reference is not None)
    several = isinstance(distorted, Sequence) and len(distorted) > 0 and _is_path(distorted[0])
    if not several and not _is_path(distorted):
        if frames:
            raise Error("`frames` is for files: slice the arrays instead")
        copy = not (_is_complete(reference) and _is_complete(distorted))
        scorer = Scorer(**cast(Any, {"copy": copy} | settings))  # which refuses the files' keywords
        return _announce(_score_frames(reference, distorted, scorer, progress))
    if reference is not None and not _is_path(reference):
        raise Error("give both videos as paths, or both as frames")
    check_keywords(settings, FileSettings, "score")
    videos = list_videos(listed(distorted), settings)
    results = score_files(reference, videos, settings, frames, progress)
    for result in results:
        _announce(result)
    return results[0] if _is_path(distorted) and len(results) == 1 else results
