#!/usr/bin/env python3
"""Times vmafx and a libvmaf program in turn on the same clips, and prints ratios and peak memory.

    bench/compare.py --libvmaf PROGRAM --clips FOLDER [--suite v0 v1 ...] [--threads 0 2]

FOLDER holds pairs NAME_ref.y4m and NAME_dis.y4m. A figure is the whole process, start to exit: the
median of the repeats, with the clips in the page cache.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

V0 = "-m version=vmaf_v0.6.1"
SUITES = {
    "v0": [V0],
    "v1": ["-m version=vmaf_v1.0.16_3d0h"],
    "cambi": ["-n --feature cambi"],
    "companions": [
        "--aom_ctc v7.0",
        *(f"-n --feature {name}" for name in ("ciede", "float_ms_ssim", "float_ssim", "psnr_hvs")),
        "-m version=vmaf_float_v0.6.1",
    ],
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    frames: int


def run_once(command: Sequence[str]) -> Cost:
    """GNU time measures the memory: a child of Python would start with Python's own peak."""
    with tempfile.TemporaryDirectory() as folder:
        memory = Path(folder, "memory")
        log = Path(folder, "log0.json")
        several = command.count("-d") > 1
        output = ["-q", "--json", "-o", str(Path(folder, "log{}.json") if several else log)]
        start = time.perf_counter()
        timed = ["time", "-f", "%M", "-o", str(memory), *command, *output]
        done = subprocess.run(timed, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise SystemExit(f"{shlex.join(command)} failed: {done.stderr}")
        frames = json.loads(next(Path(folder).glob("log*")).read_text())["frames"]
        return Cost(seconds, int(memory.read_text()) / 1024, len(frames))


def run_in_turn(commands: Sequence[Sequence[str]], repeats: int) -> list[Cost]:
    rounds = [[run_once(command) for command in commands] for _ in range(repeats)]
    return [
        Cost(
            statistics.median(cost.seconds for cost in costs),
            statistics.median(cost.megabytes for cost in costs),
            costs[0].frames,
        )
        for costs in zip(*rounds, strict=True)
    ]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def per_frame(cost: Cost) -> str:
    return f"{1000 * cost.seconds / cost.frames:.2f}"


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.ours = [*shlex.split(options.vmafx), "--backend", "cpu"]
        found = sorted(options.clips.glob("*_ref.y4m"))
        self.clips = options.only or [path.name.removesuffix("_ref.y4m") for path in found]

    def path(self, clip: str, side: str) -> str:
        return str(self.options.clips / f"{clip}_{side}.y4m")

    def arguments(self, clip: str, threads: int) -> list[str]:
        for side in ("ref", "dis"):
            subprocess.run(["cat", self.path(clip, side)], stdout=subprocess.DEVNULL, check=True)
        return [
            *("-r", self.path(clip, "ref"), "--threads", str(threads)),
            *("--cpumask", str(self.options.cpumask), "--frame_cnt", str(self.options.frames)),
        ]

    def against_libvmaf(self, jobs: Sequence[str]) -> None:
        units = ("libvmaf ms", "vmafx ms", "ratio", "libvmaf MB", "vmafx MB")
        print_head("job", "clip", "threads", *units)
        for job in jobs:
            for clip in self.clips:
                for threads in self.options.threads:
                    common = [*self.arguments(clip, threads), "-d", self.path(clip, "dis")]
                    programs = (shlex.split(self.options.libvmaf), self.ours)
                    commands = [[*program, *common, *job.split()] for program in programs]
                    theirs, ours = run_in_turn(commands, self.options.repeats)
                    ratio = f"{theirs.seconds / ours.seconds:.2f}"
                    times = (per_frame(theirs), per_frame(ours), ratio)
                    memory = (f"{theirs.megabytes:.0f}", f"{ours.megabytes:.0f}")
                    print_row(f"`{job}`", clip, threads, *times, *memory)

    def sharing(self) -> None:
        print_head("clip", "threads", "with NEG / alone", "five encodes / five runs")
        for clip in self.clips:
            for threads in self.options.threads:
                with tempfile.TemporaryDirectory() as folder:
                    encodes = [Path(folder, f"{i}.y4m") for i in range(5)]
                    for encode in encodes:
                        encode.symlink_to(os.path.abspath(self.path(clip, "dis")))
                    common = [*self.ours, *self.arguments(clip, threads), *V0.split()]
                    alone = [*common, "-d", str(encodes[0])]
                    with_neg = [*alone, "-m", "version=vmaf_v0.6.1neg:name=neg"]
                    ladder = [*common, *(word for e in encodes for word in ("-d", str(e)))]
                    costs = run_in_turn([alone, with_neg, ladder], self.options.repeats)
                one, two, five = (cost.seconds for cost in costs)
                print_row(clip, threads, f"{two / one:.2f}", f"{five / one / 5:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--libvmaf", required=True, help="libvmaf's vmaf program")
    parser.add_argument("--vmafx", default=str(Path(__file__).parents[1] / "build" / "vmaf"))
    parser.add_argument("--clips", required=True, type=Path)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these pairs; default: all")
    parser.add_argument("--suite", nargs="+", choices=[*SUITES, "sharing"], default=["v0", "v1"])
    parser.add_argument("--threads", nargs="+", type=int, default=[0, 2])
    parser.add_argument("--cpumask", type=int, default=0, help="for both programs; 48 gives AVX2")
    parser.add_argument("--frames", type=int, default=0, help="most frames; default: all")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    bench = Bench(options)
    jobs = [job for suite in options.suite for job in SUITES.get(suite, [])]
    if jobs:
        bench.against_libvmaf(jobs)
    if "sharing" in options.suite:
        bench.sharing()


if __name__ == "__main__":
    main()
