#!/usr/bin/env python3
"""Times FFmpeg's libvmaf filter on libvmaf and on our library, alternately, and prints the ratios.

One FFmpeg program serves for both, so it must be linked dynamically and import nothing that
libvmaf lacks; tests/compat/build-ffmpeg makes one.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Timing(NamedTuple):
    wall: float
    cpu: float
    score: str


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(options: argparse.Namespace, library: Path, threads: int) -> Timing:
    command = [options.ffmpeg, "-nostdin", "-i", options.distorted, "-i", options.reference]
    command += ["-lavfi", f"libvmaf=model=version={options.model}:n_threads={threads}"]
    command += ["-f", "null", "-"]
    environment = os.environ | {"LD_LIBRARY_PATH": str(library)}
    wall, cpu = time.perf_counter(), cpu_seconds()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    score = re.search(r"VMAF score: (\S+)", done.stderr)
    if done.returncode or not score:
        sys.exit(done.stderr)
    return Timing(time.perf_counter() - wall, cpu_seconds() - cpu, score[1])


def parse_arguments() -> argparse.Namespace:
    root = Path(__file__).resolve().parents[1]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libvmaf", type=Path, help="the folder with libvmaf's libvmaf.so.3")
    parser.add_argument("reference")
    parser.add_argument("distorted")
    parser.add_argument("--ours", type=Path, default=root / "build/src/compat")
    parser.add_argument("--ffmpeg", default=root / ".cache/ffmpeg/ffmpeg")
    parser.add_argument("--model", default="vmaf_v0.6.1")
    parser.add_argument("--threads", type=int, nargs="+", default=[0, 2])
    parser.add_argument("--runs", type=int, default=3, help="the best of these counts")
    options = parser.parse_args()
    for folder in (options.libvmaf, options.ours):
        if not (folder / "libvmaf.so.3").exists():
            parser.error(f"{folder} has no libvmaf.so.3")
    return options


def main() -> None:
    options = parse_arguments()
    for threads in options.threads:
        rounds = [
            (run(options, options.libvmaf, threads), run(options, options.ours, threads))
            for _ in range(options.runs)
        ]
        print(f"n_threads={threads}: scores {rounds[0][0].score} and {rounds[0][1].score}")
        for clock in ("wall", "cpu"):
            theirs, ours = (min(getattr(pair[i], clock) for pair in rounds) for i in (0, 1))
            print(f"  {clock:4}  libvmaf {theirs:.3f} s  vmafx {ours:.3f} s  {theirs / ours:.2f}x")


if __name__ == "__main__":
    main()
