"""Gates, ladders and reports on results that have left the library: they go back into it."""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _abi
from ._context import Context, c_questions
from ._files import Distorted, describe_files, run_files
from ._library import Error, Path, c_text, call, library
from ._options import looks_at_pictures
from ._result import Result
from ._settings import Questions, Settings, check_keywords, questions_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

NO_METRIC = Settings(backend="cpu", features="null")


def _restore(context: Context, results: Sequence[Result]) -> None:
    for index, result in enumerate(results):
        context.call("restore", index, json.dumps(result._document()).encode())


def decide(results: Result | Sequence[Result], **questions: Unpack[Questions]) -> dict[str, Any]:
    """Judges results by rules, and compares them as a ladder. The keywords are `score`'s.

    The answer has "inputs", with each result's "pass", "failures", "group" and "hull"; and
    "groups", with each group's "hull" and "bd_rate".
    """
    check_keywords(questions, Questions, "decide")
    results = [results] if isinstance(results, Result) else results
    if not results:
        raise Error("there is no result to decide on")
    with Context({"backend": "cpu"}, inputs=len(results)) as context:
        _restore(context, results)
        return context.decide(questions_of(questions))


def _is_as_scored(result: Result, side: str) -> bool:
    path, facts = result._origin.get(side), result.receipt["provenance"].get(side, {})
    if not path or path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        return False
    whole_file = os.path.isfile(path) and facts.get("format") not in ("hls", "dash")
    return not whole_file or os.path.getsize(path) == facts.get("bytes")


def _files_of(results: Sequence[Result]) -> _abi.VmafxFiles | None:
    """None unless one reading of them gives the pairs that were scored."""
    origins = [result._origin for result in results]
    if not all(_is_as_scored(one, side) for one in results for side in ("reference", "distorted")):
        return None
    if any(one[key] != origins[0][key] for one in origins for key in ("reference", "settings")):
        return None
    videos = [Distorted(origin["distorted"], None, origin["stream"]) for origin in origins]
    return describe_files(origins[0]["reference"], videos, origins[0]["settings"])


def _refuse_to_overwrite(path: Path, results: Sequence[Result]) -> None:
    for video in (one._origin.get(side) for one in results for side in ("reference", "distorted")):
        if video and all(map(os.path.exists, (path, video))) and os.path.samefile(path, video):
            raise Error(f'"{path}" is an input and would be overwritten', "output")


def write_report(path: Path, results: Sequence[Result], questions: Questions) -> None:
    check_keywords(questions, Questions, "report")
    _refuse_to_overwrite(path, results)
    files = _files_of(results)
    config = _abi.VmafxLogConfig(
        path=c_text(path),
        format=_abi.LOG_HTML,
        files=files and ctypes.pointer(files),
        questions=ctypes.pointer(c_questions(questions_of(questions))),
    )
    log = ctypes.c_void_p()
    with Context(NO_METRIC, inputs=len(results)) as context:
        try:
            call("log_open", log, context.handle, config)
            if files and looks_at_pictures(results[0]._origin["settings"]):
                _pair_again(context, files)
            _restore(context, results)
            run_files(context, files or _abi.VmafxFiles(), None, lambda: call("log_write", log))
        finally:
            library.vmafx_log_destroy(log)


def _pair_again(context: Context, files: _abi.VmafxFiles) -> None:
    """Only the context that found a pairing by its pictures can read them."""
    try:
        run_files(context, files, None)
    except Error as failure:
        if failure.status != "input":  # which the page reports in place of the pictures
            raise
