"""Cuts a video into ranges of frames, and joins their results into the whole run's."""

import os
import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from ._files import Range, score_files
from ._library import Error
from ._result import Result, Series
from ._settings import FileSettings, Progress

FRAMES_PER_TASK = 1000
SMALL_FILE = 1 << 20

# A range of a coded stream decodes all the frames before it, so many ranges would cost much.
MOST_CODED_RANGES = 8

WHOLE: Range = (0, None)


@dataclass
class Pair:
    """The work of a row. Its methods run on the workers."""

    reference: str | None
    distorted: str
    settings: FileSettings

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.reference, self.distorted) if path]

    def score(self, frames: Range, progress: Progress | None = None) -> Result:
        return score_files(self.reference, [self.distorted], self.settings, frames, progress)[0]

    def split(self, frames_per_task: int | None, on_cluster: bool) -> list[Range]:
        """The last range is open, because a container's frame count may be an estimate."""
        aligns = self.settings.get("align") == "auto"  # each range would read all of both videos
        if aligns or (not frames_per_task and self._is_small()):
            return [WHOLE]
        cheap = self.settings | FileSettings(backend="cpu", device=0, align="off")
        probe = Pair(self.reference, self.distorted, cheap).score((0, 1))
        if probe.aggregates:
            return [WHOLE]
        facts = probe.receipt["provenance"]
        videos = [facts[side] for side in ("reference", "distorted") if side in facts]
        frames = min(video.get("frames", 0) for video in videos)
        count = frames // (frames_per_task or FRAMES_PER_TASK)
        if not frames_per_task and any("codec" in video for video in videos):
            count = min(count, MOST_CODED_RANGES if on_cluster else 1)
        starts = [frames * i // count for i in range(1, count)]
        return list(zip([0, *starts], [*starts, None], strict=True))

    def _is_small(self) -> bool:
        return all(
            os.path.isfile(path) and os.path.getsize(path) < SMALL_FILE for path in self.paths
        )


def lies_past_the_end(failure: Error) -> bool:
    return str(failure).startswith("no frame to score")


def _join_warnings(parts: Sequence[Result], frames: int) -> list[dict[str, str]]:
    """A fault that lasts is met by every later range, so the first one to meet it speaks."""
    warnings: list[dict[str, str]] = []
    for part in parts:
        known = {warning["code"] for warning in warnings}
        warnings += [dict(warning) for warning in part.warnings if warning["code"] not in known]
    for warning in warnings:
        if warning["code"] == "length":
            warning["message"] = re.sub(
                r"(?<=Only the )\d+(?= frames)",
                lambda own: str(frames + int(own[0])),
                warning["message"],
            )
    return sorted(warnings, key=lambda warning: warning["message"])


def join(ranges: Sequence[Range], parts: Sequence[Result]) -> Result:
    frames = array("q")
    series: dict[str, Series] = {}
    for part in parts:
        frames += part._frames
        for name, (key, kind, values) in part._series.items():
            series.setdefault(name, Series(key, kind, array("d"))).values.extend(values)
    # Only the last range has read the inputs to their end.
    receipt = parts[-1].receipt | {
        "warnings": _join_warnings(parts, ranges[-1][0]),
        "ranges": [
            {
                "first_frame": first,
                "backend_used": part.receipt["backend_used"],
                "device": part.receipt["provenance"]["device"],
            }
            for (first, _), part in zip(ranges, parts, strict=True)
        ],
    }
    return Result(frames, series, {}, receipt)
