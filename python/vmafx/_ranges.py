"""Cuts a video into ranges of frames, and joins their results into the whole run's."""

import os
import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ._files import Range, list_videos, score_files
from ._library import Error
from ._options import looks_at_pictures
from ._result import Result
from ._settings import FileSettings, Progress, count_of
from ._sources import may_change_unseen

FRAMES_PER_TASK = 1000
SMALL_FILE = 1 << 20

WHOLE: Range = (0, None)

# With these, a file's length does not tell which frames are scored, or a frame depends on all
# before it.
UNSPLIT = ("start", "end", "frame_cnt", "fps", "ref_filter", "dist_filter", "segments")

# Warnings about the machine, or about frames after the first. No probe can repeat them.
BEYOND_A_PROBE = {"length", "no_kernels", "gpu_unusable"}


def codes_of(result: Result) -> set[str]:
    return {warning["code"] for warning in result.warnings}


@dataclass
class Pair:
    """The work of a row. Its methods run on the workers."""

    reference: str | None
    distorted: str
    settings: FileSettings
    frames: Range = WHOLE

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.reference, self.distorted) if path]

    def score(self, frames: Range, progress: Progress | None = None) -> Result:
        frames = self.frames if frames == WHOLE else frames
        videos = list_videos([self.distorted], self.settings)
        if len(videos) > 1:
            raise Error(
                f"the playlist has {len(videos)} renditions: give each a row, with "
                f"option.dist_stream from 0 to {len(videos) - 1}",
                "input",
            )
        return score_files(self.reference, videos, self.settings, frames, progress, "column")[0]

    def can_be_kept(self) -> bool:
        return not any(map(may_change_unseen, self.paths))

    def split(self, frames_per_task: int | None) -> list[Range]:
        """The last range is open, because a container's frame count may be an estimate."""
        if self._needs_all_frames() or (not frames_per_task and self._is_small()):
            return [WHOLE]
        probe = self._probe()
        facts = probe.receipt["provenance"]
        videos = [facts[side] for side in ("reference", "distorted") if side in facts]
        if probe.aggregates or not all(video["seekable"] for video in videos):
            return [WHOLE]
        frames = min(video.get("frames", 0) - video["skipped_frames"] for video in videos)
        count = frames // (frames_per_task or FRAMES_PER_TASK)
        starts = [0]
        for start in (frames * i // count for i in range(1, count)):
            if self._selection(starts[-1], start) and self._selection(start, frames):
                starts.append(start)
        return list(zip(starts, [*starts[1:], None], strict=True))

    def warns_of(self, codes: set[str]) -> bool:
        """Whether today's checks of the two formats give just these warnings."""
        return codes_of(self._probe()) - BEYOND_A_PROBE == codes - BEYOND_A_PROBE

    def fit_together(self, ranges: Sequence[Range], parts: Sequence[Result]) -> bool:
        """A range cannot know of frames that were lost before it."""
        return not any("damaged" in codes_of(part) for part in parts) and all(
            part._frames.tolist() == list(self._selection(first, end or part._frames[-1] + 1))
            for (first, end), part in zip(ranges, parts, strict=True)
        )

    def _selection(self, first: int, end: int) -> range:
        step = count_of(self.settings, "subsample", 1)
        return range(first + -first % step, end, step)

    def _probe(self) -> Result:
        cheap = FileSettings(backend="cpu", device=0, decoder="software", align="off")
        return Pair(self.reference, self.distorted, self.settings | cheap).score((0, 1))

    def _needs_all_frames(self) -> bool:
        unsplit = self.frames != WHOLE or any(self.settings.get(name) for name in UNSPLIT)
        return unsplit or looks_at_pictures(self.settings) or not self.can_be_kept()

    def _is_small(self) -> bool:
        return all(
            os.path.isfile(path) and os.path.getsize(path) < SMALL_FILE for path in self.paths
        )


def lies_past_the_end(failure: Error) -> bool:
    return failure.status == "frame" and "no frame" in str(failure)


def _join_remarks(parts: Iterable[list[dict[str, str]]]) -> list[dict[str, str]]:
    """A cause that lasts is met by every later range, so the first one to meet it speaks."""
    remarks: list[dict[str, str]] = []
    for part in parts:
        known = {remark["code"] for remark in remarks}
        remarks += [dict(remark) for remark in part if remark["code"] not in known]
    return sorted(remarks, key=lambda remark: remark["message"])


def _join_warnings(parts: Sequence[Result], frames: int) -> list[dict[str, str]]:
    warnings = _join_remarks(part.warnings for part in parts)
    for warning in warnings:
        if warning["code"] == "length":
            warning["message"] = re.sub(
                r"(?<=Only the )\d+(?= frames)",
                lambda own: str(frames + int(own[0])),
                warning["message"],
            )
    return warnings


def _join_timelines(parts: Sequence[Result]) -> dict[str, Any]:
    lines = [part._timeline for part in parts]
    if not all(lines):
        return {}
    counts = [line["frames_selected"] for line in lines]
    return dict(lines[0]) | {
        "frames_selected": sum(counts) if all(counts) else 0,
        "times": [time for line in lines for time in line["times"][:-1]] + lines[-1]["times"][-1:],
        "types": "".join(line["types"] for line in lines),
        **{key: [value for line in lines for value in line[key]] for key in ("bytes", "cuts")},
    }


def join(ranges: Sequence[Range], parts: Sequence[Result]) -> Result:
    frames = array("q")
    series = {name: one._replace(values=array("d")) for name, one in parts[-1]._series.items()}
    for part in parts:
        frames += part._frames
        for name, found in part._series.items():
            series[name].values.extend(found.values)
    # Only the last range has read the inputs to their end.
    receipt = parts[-1].receipt | {
        "warnings": _join_warnings(parts, ranges[-1][0]),
        "notes": _join_remarks(part.notes for part in parts),
        "ranges": [
            {
                "first_frame": first,
                "backend_used": part.receipt["backend_used"],
                "device": part.receipt["provenance"]["device"],
            }
            for (first, _), part in zip(ranges, parts, strict=True)
        ],
    }
    result = Result(frames, series, {}, receipt)
    result._timeline, result._origin = _join_timelines(parts), parts[-1]._origin
    return result
