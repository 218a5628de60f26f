"""A Y4M file as a VapourSynth clip in memory, which needs no source plugin."""

import re
from typing import Any

import numpy as np
import vapoursynth as vs  # type: ignore[import-not-found]

SHIFTS = {"420": (1, 1), "422": (1, 0), "444": (0, 0)}


def load(path: str, count: int) -> Any:
    with open(path, "rb") as file:
        header = file.readline().decode()
        facts = re.findall(r"W(\d+) H(\d+) F(\d+):(\d+).* C(4\d\d)(?:p(\d+))?", header)[0]
        width, height, above, below = map(int, facts[:4])
        form = vs.core.query_video_format(vs.YUV, vs.INTEGER, int(facts[5] or 8), *SHIFTS[facts[4]])
        blank = vs.core.std.BlankClip(None, width, height, form.id, count, above, below, keep=True)
        frames = [blank.get_frame(0).copy() for _ in range(count)]
        for frame in frames:
            file.readline()
            for plane in map(np.asarray, frame):
                plane[:] = np.fromfile(file, plane.dtype, plane.size).reshape(plane.shape)
    return blank.std.ModifyFrame(blank, lambda n, f: frames[n])
