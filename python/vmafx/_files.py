"""Scores files, and reads their frames as images."""

import contextlib
import ctypes
import os
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, cast

from . import _abi
from ._context import FORKED, Context
from ._guard import Guard
from ._library import Error, Path, c_count, c_text, call, library
from ._options import options_of
from ._result import Result, read_result
from ._settings import FileSettings, Progress, Questions, count_of, questions_of
from ._sources import is_url, without_secrets

REPORT_SECONDS = 0.1

Range = tuple[int, int | None]
Spelling = Literal["keyword", "json", "column"]  # of the options that messages advise


def _raw_format(settings: FileSettings) -> _abi.VmafxFormat:
    width, height = count_of(settings, "width", 0, 1), count_of(settings, "height", 0, 1)
    chroma = str(settings.get("chroma") or "420").replace(":", "")
    if bool(width) != bool(height):
        raise Error("raw video needs both a width and a height")
    if chroma not in _abi.CHROMAS:
        raise Error(f"chroma must be one of {', '.join(_abi.CHROMAS)}, not {chroma!r}")
    depth = count_of(settings, "depth", 8)
    return _abi.VmafxFormat(width, height, depth, _abi.CHROMAS.index(chroma))


class Distorted(NamedTuple):
    """A distorted input."""

    path: Path
    label: str | None = None
    stream: int = 0  # plus 1


def _videos_in(path: Path, label: str | None) -> list[Distorted]:
    """A playlist's renditions, or else the path itself."""
    found = ctypes.POINTER(ctypes.POINTER(_abi.VmafxInput))()
    count = ctypes.c_size_t()
    call("list_inputs", c_text(path), ctypes.byref(found), count)
    listed = [
        (os.fsdecode(one.contents.label), one.contents.stream) for one in found[: count.value]
    ]
    library.vmafx_free(found)
    if len(listed) == 1:
        return [Distorted(path, label)]
    return [
        Distorted(path, f"{label}#{own.rpartition('#')[2]}" if label else own, stream)
        for own, stream in listed
    ]


def list_videos(paths: Sequence[Path], settings: FileSettings) -> list[Distorted]:
    given = settings.get("label")
    labels = [None] * len(paths) if given is None else [given] if isinstance(given, str) else given
    if len(labels) != len(paths):
        raise Error(f"there are {len(labels)} labels for {len(paths)} distorted videos")
    if settings.get("dist_stream") is not None:
        return list(map(Distorted, paths, labels))
    return [video for videos in map(_videos_in, paths, labels) for video in videos]


def describe_files(
    reference: Path | None,
    distorted: Sequence[Distorted],
    settings: FileSettings,
    frames: Range | None = None,
    spelling: Spelling = "keyword",
) -> _abi.VmafxFiles:
    first, end = frames or (0, None)
    skip = count_of(settings, "frame_skip_dist", 0)
    inputs = [
        ctypes.pointer(
            _abi.VmafxInput(
                path=c_text(path), label=c_text(label or None), skip_frames=skip, stream=stream
            )
        )
        for path, label, stream in distorted
    ]
    options = [(c_text(name), c_text(value)) for name, value in options_of(settings).items()]
    return _abi.VmafxFiles(
        reference=_abi.VmafxSource(c_text(reference), count_of(settings, "frame_skip_ref", 0)),
        distorted_inputs=_abi.array_of(ctypes.POINTER(_abi.VmafxInput), inputs),
        options=_abi.array_of(_abi.VmafxOption, options),
        option_count=len(options),
        spelling=_abi.SPELLINGS.index(spelling),
        frame_limit=count_of(settings, "frame_cnt", 0),
        raw_format=_raw_format(settings),
        first_frame=c_count("the first frame", first),
        end_frame=0 if end is None else c_count("the end frame", end, least=1),
        scale=c_text(settings.get("scale")),
        align=c_text(settings.get("align")),
        decoder=c_text(settings.get("decoder")),
    )


def run_files(
    context: Context,
    files: _abi.VmafxFiles,
    progress: Progress | None,
    task: Callable[[], object] | None = None,
) -> None:
    """An exception cannot cross the library, so the library gets a thread of its own, and the
    caller's stays free for Ctrl-C and for `progress`. `task` reads the files in place of
    scoring them."""
    ended, stop = threading.Event(), threading.Event()
    guard = Guard()
    state = [0, 0]
    failures: list[Exception] = []

    def go_on(_user: object, done: int, total: int) -> bool:
        state[:] = done, total
        return not (stop.is_set() or guard.faulted())

    def work() -> None:
        try:
            with guard as files.map_files:
                (task or partial(context.call, "score_files", files))()
        except Exception as failure:
            failures.append(failure)
        finally:
            ended.set()

    files.on_progress = _abi.OnProgress(go_on)
    thread = threading.Thread(target=work, name="vmafx")
    try:
        thread.start()
        while not ended.wait(REPORT_SECONDS):
            if context.inherited:
                raise Error(FORKED)
            if progress:
                progress(*state)
    finally:
        stop.set()
        while thread.ident and not ended.is_set() and not context.inherited:
            with contextlib.suppress(KeyboardInterrupt):  # the context must outlive the call
                ended.wait()
        files.on_progress, files.map_files = _abi.OnProgress(), False
    if failures:
        raise failures[0]
    if progress:
        progress(state[0], state[0])


def score_files(
    reference: Path | None,
    distorted: Sequence[Distorted],
    settings: FileSettings,
    frames: Range | None = None,
    progress: Progress | None = None,
    spelling: Spelling = "keyword",
) -> list[Result]:
    files = describe_files(reference, distorted, settings, frames, spelling)
    with Context(settings, inputs=len(distorted)) as context:
        questions = questions_of(settings)
        context.decide(questions)
        run_files(context, files, progress)
        results = [read_result(context, index) for index in range(len(distorted))]
        for result, video in zip(results, distorted, strict=True):
            result._origin = _origin_of(reference, video, settings)
        if questions:
            answers = answers_on(reference, context.decide, questions, stacklevel=4)
            for index, result in enumerate(results):
                result.decision = decision_of(answers, index, "group" in questions)
        return results


def _origin_of(reference: Path | None, video: Distorted, settings: FileSettings) -> dict[str, Any]:
    """All that says which pictures were paired."""

    def lasting(path: Path | None) -> str | None:
        name = None if path is None else os.fsdecode(path)
        return name if name is None or name == "-" or is_url(name) else os.path.abspath(name)

    counts = ("width", "height", "depth", "frame_skip_ref", "frame_skip_dist", "frame_cnt")
    given: dict[str, Any] = {name: value for name, value in settings.items() if value is not None}
    return {
        "reference": lasting(reference),
        "distorted": lasting(video.path),
        "stream": video.stream,
        "settings": options_of(settings)
        | {name: int(given[name]) for name in counts if name in given}
        | {name: str(given[name]) for name in ("chroma", "scale", "align") if name in given},
    }


def answers_on(
    reference: Path | None,
    decide: Callable[[Questions], dict[str, Any]],
    questions: Questions,
    stacklevel: int,
) -> dict[str, Any]:
    """That the anchor is no group shows only after scoring, and must not cost the scores."""
    try:
        return decide(questions)
    except Error as failure:
        if failure.status != "name":
            raise
        name = without_secrets(os.fsdecode(reference or ""))
        warnings.warn(f'no BD-rates for "{name}": {failure}', stacklevel=stacklevel)
        return decide(questions_of({**questions, "anchor": None}))


def decision_of(answers: dict[str, Any], index: int, grouped: bool) -> dict[str, Any]:
    """One input's part of the library's answers."""
    own = answers["inputs"][index]
    decision = {key: own[key] for key in ("pass", "failures") if key in own}
    if grouped:
        decision |= answers["groups"][own["group"]] | {key: own[key] for key in ("group", "hull")}
    return decision


def check_options(settings: FileSettings) -> None:
    """The library judges the options before it opens a file."""
    options = cast(FileSettings, options_of(settings))
    files = describe_files("/", [Distorted("/")], options)
    with Context({"backend": "cpu", "threads": 0}) as context:
        try:
            context.call("score_files", files)
        except Error as failure:
            if failure.status in ("usage", "name"):
                raise


def read_stills(
    context: Context, files: _abi.VmafxFiles, frames: Sequence[int], max_side: int, crop: bool
) -> list[tuple[bytes, ...]]:
    """For each frame, the reference and the distorted picture as PNG."""
    stills = _abi.array_of(_abi.VmafxStill, [(0, frame, max_side, crop) for frame in frames])
    context.call("read_stills", files, stills, len(frames))
    pairs = [tuple(map(ctypes.string_at, still.png, still.png_bytes)) for still in stills]
    for still in stills:
        for image in still.png:
            library.vmafx_free(image)
    return pairs
