"""Times the VapourSynth plugin in turn with the program, on all cores; the best of the repeats.

    PYTHON bench/vapoursynth_filter.py BUILD_FOLDER REF.y4m DIS.y4m FRAMES

PYTHON has VapourSynth and numpy. The plugin's frames are in memory, and the program's files in the
page cache.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import vapoursynth as vs  # type: ignore[import-not-found]
from y4m_clip import load

REQUESTS = [("model", "vmaf_v0.6.1"), ("model", "vmaf_v1.0.16_3d0h"), ("feature", "ssimulacra2")]
REPEATS = 5


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def read_all(clips: list[Any], kind: str, name: str) -> None:
    for _ in vs.core.vmafx.Score(*clips, backend="cpu", **{kind: name}).frames(close=True):
        pass


def main(build: str, reference: str, distorted: str, frames: str) -> None:
    vs.core.std.LoadPlugin(f"{build}/src/vapoursynth/vmafx_vapoursynth.so")
    clips = [load(path, int(frames)) for path in (reference, distorted)]
    command = [f"{build}/vmaf", "-r", reference, "-d", distorted, "--frame_cnt", frames, "-q"]
    print("| request | program, frames a second | plugin | ratio |\n|---|---|---|---|")
    for kind, name in REQUESTS:
        flags = ["--backend", "cpu", f"--{kind}", name, *(["-n"] if kind == "feature" else [])]
        program = partial(subprocess.run, command + flags, check=True, capture_output=True)
        plugin = partial(read_all, clips, kind, name)
        rounds = [(seconds(program), seconds(plugin)) for _ in range(REPEATS)]
        own, hosted = (int(frames) / min(times) for times in zip(*rounds, strict=True))
        print(f"| {name} | {own:.1f} | {hosted:.1f} | {hosted / own:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
