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

BUILD = Path(__file__).parents[1] / "build"
HDR10 = "--color_range tv --color_matrix bt2020nc --color_trc pq --color_primaries bt2020"
# With these, an SDR v1 model does the work of its HDR twin.
AS_HDR = "cambi.cambi_eotf=pq:adm.adm_csf_mode=3:adm.adm_skip_scale0=true"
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
    cpu_seconds: float


def run_once(command: Sequence[str]) -> Cost:
    """GNU time measures the memory: a child of Python would start with Python's own peak."""
    with tempfile.TemporaryDirectory() as folder:
        usage = Path(folder, "usage")
        log = Path(folder, "log0.json")
        several = command.count("-d") > 1
        output = ["-q", "--json", "-o", str(Path(folder, "log{}.json") if several else log)]
        start = time.perf_counter()
        timed = ["time", "-f", "%M %U %S", "-o", str(usage), *command, *output]
        done = subprocess.run(timed, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise SystemExit(f"{shlex.join(command)} failed: {done.stderr}")
        frames = json.loads(next(Path(folder).glob("log*")).read_text())["frames"]
        kilobytes, user, system = map(float, usage.read_text().split())
        return Cost(seconds, kilobytes / 1024, len(frames), user + system)


def run_in_turn(commands: Sequence[Sequence[str]], repeats: int) -> list[Cost]:
    rounds = [[run_once(command) for command in commands] for _ in range(repeats)]
    return [
        Cost(
            statistics.median(cost.seconds for cost in costs),
            statistics.median(cost.megabytes for cost in costs),
            costs[0].frames,
            statistics.median(cost.cpu_seconds for cost in costs),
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

    def converted(self, clip: str, display: int, folder: str) -> tuple[list[str], float]:
        """libvmaf's arguments for the pair as zimg converts it, and the seconds that zimg took."""
        arguments, seconds = ["-p", "420", "-b", "16"], 0.0
        for flag, side in (("-r", "ref"), ("-d", "dis")):
            result = f"{folder}/{side}.yuv"
            command = [self.options.zimg, str(display), str(self.options.frames)]
            printed = subprocess.check_output([*command, self.path(clip, side), result], text=True)
            width, height, spent = printed.split()
            arguments += [flag, result, "-w", width, "-h", height]
            seconds += float(spent)
        return arguments, seconds

    def hdr(self) -> None:
        """Reads the clips of 4:2:0 at 10 bits as HDR10. Its figures are CPU time, on one core."""
        print_head("model", "clip", "zimg ms", "libvmaf ms", "vmafx ms", "ratio")
        for clip in self.clips:
            with open(self.path(clip, "ref"), "rb") as file:
                tags = file.readline().decode().split()
            models = {"3d0h": 1080} | ({"1d5h_2160": 2160} if "H2160" in tags else {})
            for model, display in models.items() if "C420p10" in tags else ():
                common = self.arguments(clip, 0)
                ours = [*self.ours, *common, "-d", self.path(clip, "dis"), *HDR10.split()]
                ours += ["-m", f"hdr_vmaf_v1.1.8_{model}"]
                theirs = [*shlex.split(self.options.libvmaf), *common]
                theirs += ["-m", f"version=vmaf_v1.0.16_{model}:{AS_HDR}"]
                rounds = []
                for _ in range(self.options.repeats):
                    with tempfile.TemporaryDirectory() as folder:
                        pair, spent = self.converted(clip, display, folder)
                        costs = run_in_turn([[*theirs, *pair], ours], 1)
                    times = (spent, *(cost.cpu_seconds for cost in costs))
                    rounds.append([1000 * seconds / costs[1].frames for seconds in times])
                zimg, libvmaf, vmafx = map(statistics.median, zip(*rounds, strict=True))
                figures = (zimg, libvmaf, vmafx, (zimg + libvmaf) / vmafx)
                print_row(model, clip, *(f"{figure:.2f}" for figure in figures))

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
    parser.add_argument("--vmafx", default=str(BUILD / "vmaf"))
    parser.add_argument("--zimg", default=str(BUILD / "bench/zimg_convert"), help="for `hdr`")
    parser.add_argument("--clips", required=True, type=Path)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these pairs; default: all")
    suites = [*SUITES, "sharing", "hdr"]
    parser.add_argument("--suite", nargs="+", choices=suites, default=["v0", "v1"])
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
    if "hdr" in options.suite:
        bench.hdr()


if __name__ == "__main__":
    main()
