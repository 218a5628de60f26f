#!/usr/bin/env python3
"""Times vmafx on compressed files: the whole process, start to exit.

    bench/coded.py --clips FOLDER [--suite seeking report cores memory gpu hdr] [--older PROGRAM]

FOLDER holds hd_master.mp4 with hd_{1080,720,540,432,360}.mp4 (H.264), and uhd_master.mp4 with
uhd_{2160,1080}.mp4 (HEVC, 10 bits), best in memory. The suite `hdr` reads the latter as HDR10, on
a GPU. It and `gpu` also fail unless the scores equal those of the CPU with software decoding.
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
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from compare import HDR10, print_head, print_row

LADDER = [f"hd_{height}" for height in (1080, 720, 540, 432, 360)]
JOBS = {
    "1080p pair": ["hd_master", "hd_1080"],
    "1080p ladder": ["hd_master", *LADDER],
    "2160p pair": ["uhd_master", "uhd_2160"],
    "2160p against 1080p": ["uhd_master", "uhd_1080"],
}
CORES = len(os.sched_getaffinity(0))
GOP = 60


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(command: Sequence[str]) -> Cost:
    with tempfile.NamedTemporaryFile("r") as usage:
        timed = ["time", "-f", "%U %S %M", "-o", usage.name, *command]
        start = time.perf_counter()
        done = subprocess.run(timed, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise SystemExit(f"{shlex.join(command)} failed: {done.stderr}")
        user, system, kilobytes = map(float, usage.read().split())
    return Cost(seconds, user + system, kilobytes / 1024)


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.cpu = [*shlex.split(options.vmafx), "--backend", "cpu"]
        self.ffmpeg = [*shlex.split(options.ffmpeg), "-v", "error", "-nostdin", "-y"]

    def path(self, name: str) -> str:
        return str(self.options.clips / f"{name}.mp4")

    def inputs(self, paths: Sequence[str]) -> list[str]:
        return ["-q", "-r", paths[0], *(word for path in paths[1:] for word in ("-d", path))]

    def job(self, name: str) -> list[str]:
        return self.inputs([self.path(clip) for clip in JOBS[name]])

    def median(self, command: Sequence[str]) -> Cost:
        costs = sorted(cost_of(command) for _ in range(self.options.repeats))
        return costs[len(costs) // 2]

    def scores(self, command: Sequence[str]) -> list[list[object]]:
        """Each distorted input's frames, to the last bit."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            cost_of([*command, "--precision", "max", "--json", "-o", f"{folder}/{{}}.json"])
            return [json.loads(log.read_text())["frames"] for log in sorted(Path(folder).iterdir())]

    def length(self, clip: str) -> int:
        command = [*self.cpu, *self.inputs([self.path(clip)] * 2), "--frame_cnt", "1"]
        log = subprocess.check_output([*command, "--json", "-o", "-"])
        return int(json.loads(log)["provenance"]["reference"]["frames"])

    def seeking(self) -> None:
        print_head("job", "first ten frames, s", "last ten, s", "last ten of the first GOP, s")
        for name in ("1080p pair", "2160p pair"):
            end = self.length(JOBS[name][0])
            ranges = ("0:10", f"{end - 10}:{end}", f"{GOP - 10}:{GOP}")
            costs = [self.median([*self.cpu, *self.job(name), "--frames", r]) for r in ranges]
            print_row(name, *(f"{cost.seconds:.2f}" for cost in costs))

    def report(self) -> None:
        print_head("job", "frames", "s", "with --report, s")
        command = [*self.cpu, *self.job("1080p pair")]
        plain = self.median(command)
        reported = self.median([*command, "--report", str(self.scratch / "report.html")])
        seconds = (f"{cost.seconds:.2f}" for cost in (plain, reported))
        print_row("1080p pair", self.length("hd_master"), *seconds)

    def separate_cpu_seconds(self, clips: Sequence[str], frames: int) -> float:
        """For each frame: decoding alone, plus scoring from Y4M; both with every core busy."""
        seconds = 0.0
        decoded = [str(self.scratch / f"{clip}.y4m") for clip in clips]
        for clip, y4m in zip(clips, decoded, strict=True):
            decode = [
                *self.ffmpeg,
                "-threads",
                "1",
                "-i",
                self.path(clip),
                "-frames:v",
                str(frames),
            ]
            with ThreadPoolExecutor(CORES) as pool:
                costs = pool.map(cost_of, [[*decode, "-f", "null", "-"]] * CORES)
                seconds += statistics.mean(cost.cpu_seconds for cost in costs)
            cost_of([*decode, "-strict", "-1", y4m])
        seconds += self.median([*self.cpu, *self.inputs(decoded)]).cpu_seconds
        for y4m in decoded:
            os.remove(y4m)
        return seconds / frames

    def cores(self) -> None:
        print_head("job", "frames a second", "CPU time / separate", f"of {CORES} cores busy")
        for name in ("1080p pair", "1080p ladder"):
            frames = self.length(JOBS[name][0])
            cost = self.median([*self.cpu, *self.job(name)])
            separate = self.separate_cpu_seconds(JOBS[name], min(frames, 5 * GOP))
            print_row(
                name,
                f"{frames * (len(JOBS[name]) - 1) / cost.seconds:.0f}",
                f"{cost.cpu_seconds / frames / separate:.2f}",
                f"{cost.cpu_seconds / cost.seconds / CORES:.0%}",
            )

    def memory(self) -> None:
        print_head("job", "peak MB", "s")
        inputs = self.inputs([self.path("uhd_master"), *[self.path("uhd_1080")] * 8])
        limits = ["--threads", "64", "--memory", "2G", "--frame_cnt", str(2 * GOP)]
        cost = cost_of([*self.cpu, *inputs, *limits])
        print_row("8 scaled 2160p encodes under 2G", f"{cost.megabytes:.0f}", f"{cost.seconds:.1f}")

    def older(self) -> None:
        print_head("job", "older, s", "now, s")
        pair = JOBS["1080p pair"]
        piped = f"{shlex.join(self.ffmpeg)} -i {shlex.quote(self.path(pair[1]))} -f yuv4mpegpipe -"
        jobs: dict[str, tuple[list[str], list[str]]] = {
            f"{name}, one GOP": ([], [*self.job(name), "--frame_cnt", str(GOP)]) for name in JOBS
        }
        stdin = [*self.inputs([self.path(pair[0]), "-"]), "--frame_cnt", str(5 * GOP)]
        jobs["Y4M from a pipe"] = (["sh", "-c", f'{piped} 2>/dev/null | "$@"', "-"], stdin)
        for name, (prefix, arguments) in jobs.items():
            programs = ([*shlex.split(self.options.older), "--backend", "cpu"], self.cpu)
            costs = [self.median([*prefix, *program, *arguments]) for program in programs]
            print_row(name, *(f"{cost.seconds:.2f}" for cost in costs))

    def peer_rate(self, clips: Sequence[str], frames: int) -> str:
        """FFmpeg with NVDEC and the filter libvmaf_cuda, which takes deep video only as 4:4:4."""
        if not self.options.peer or len(clips) > 2:
            return ""
        deep = clips[0].startswith("uhd")
        scale = "scale_cuda=" + ("3840:2160:format=yuv444p16" if deep else "format=yuv420p")
        hardware = ["-hwaccel", "cuda", "-hwaccel_device", "g", "-hwaccel_output_format", "cuda"]
        command = [*shlex.split(self.options.peer), "-nostdin", "-init_hw_device", "cuda=g:0"]
        for clip in reversed(clips):
            command += [*hardware, "-i", self.path(clip)]
        graph = f"[0:v]{scale}[d];[1:v]{scale}[r];[d][r]libvmaf_cuda"
        command += ["-filter_hw_device", "g", "-filter_complex", graph]
        cost_of([*command, "-frames:v", "1", "-f", "null", "-"])  # the driver compiles its PTX
        return f"{frames / cost_of([*command, '-f', 'null', '-']).seconds:.0f}"

    def gpu(self) -> None:
        models = self.options.models
        print_head("job", *models, "FFmpeg with libvmaf_cuda", "frames equal to the CPU's")
        gpu = [*shlex.split(self.options.vmafx), "--backend", "cuda"]
        for name, clips in JOBS.items():
            frames = self.length(clips[0])
            costs = [self.median([*gpu, *self.job(name), "-m", model]) for model in models]
            rates = [f"{frames * (len(clips) - 1) / cost.seconds:.0f}" for cost in costs]
            checked = min(frames, self.options.checked_frames or frames)
            job = [*self.job(name), *(word for model in models for word in ("-m", model))]
            expected = self.scores([*self.cpu, *job, "--frames", f"0:{checked}"])
            if [log[:checked] for log in self.scores([*gpu, *job])] != expected:
                raise SystemExit(f"{name}: the GPU's scores are not the CPU's")
            print_row(name, *rates, self.peer_rate(clips, frames), checked)
        pair = [*self.job("1080p pair"), "--frame_cnt", str(10 * GOP)]
        expected = self.scores([*self.cpu, *pair])
        for flags in ("--decoder hardware", "--decoder software", "--device 0,0"):
            if self.scores([*gpu, *pair, *flags.split()]) != expected:
                raise SystemExit(f"with {flags}, the GPU's scores are not the CPU's")

    def hdr(self) -> None:
        print_head("job", "model", "frames a second", "of vmaf_v0.6.1's")
        gpu = [*shlex.split(self.options.vmafx), "--backend", "cuda"]
        for name in ("2160p pair", "2160p against 1080p"):
            frames = self.length(JOBS[name][0])
            job = [*self.job(name), *HDR10.split(), "-m"]
            usual = self.median([*gpu, *job, "vmaf_v0.6.1"]).seconds
            print_row(name, "vmaf_v0.6.1", f"{frames / usual:.0f}", "")
            for model in ("hdr_vmaf_v1.1.8_1d5h_2160", "hdr_vmaf_v1.1.8_3d0h"):
                seconds = self.median([*gpu, *job, model]).seconds
                checked = [*job, model, "--frame_cnt", str(self.options.checked_frames or GOP)]
                hardware = self.scores([*gpu, *checked, "--decoder", "hardware"])
                if hardware != self.scores([*self.cpu, *checked]):
                    raise SystemExit(f"{name}, {model}: the GPU's scores are not the CPU's")
                print_row(name, model, f"{frames / seconds:.0f}", f"{usual / seconds:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    suites = ["seeking", "report", "cores", "memory"]
    parser.add_argument("--clips", required=True, type=Path)
    parser.add_argument("--suite", nargs="*", choices=[*suites, "gpu", "hdr"], default=suites)
    parser.add_argument("--vmafx", default=str(Path(__file__).parents[1] / "build" / "vmaf"))
    parser.add_argument("--older", help="an earlier vmafx, to time short clips and pipes beside it")
    parser.add_argument("--ffmpeg", default="ffmpeg")
    parser.add_argument("--peer", help="an ffmpeg with the filter libvmaf_cuda")
    parser.add_argument("--models", nargs="+", default=["vmaf_v0.6.1", "vmaf_v1.0.16_3d0h"])
    parser.add_argument("--checked-frames", type=int, default=0, help="default: all")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.clips) as scratch:
        bench = Bench(options, Path(scratch))
        for suite in [*options.suite, *(["older"] if options.older else [])]:
            getattr(bench, suite)()


if __name__ == "__main__":
    main()
