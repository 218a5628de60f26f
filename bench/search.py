#!/usr/bin/env python3
"""How near `vmaf search` lands, after how many probes, and its time beside a plain bisection.

Each search's command is run, and the whole encode scored. It lands if that is within 0.5 of the
target, or for whole CRFs if the neighbouring one lies on the target's other side. The bisection
encodes the whole clip at whole CRFs, and scores each with libvmaf's program.
"""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

PRESETS = {"libx264": "veryfast", "libx265": "ultrafast", "libsvtav1": "10", "libvpx-vp9": "5"}


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(*words: object) -> str:
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stdout


def encode(command: list[str], crf: float, output: Path) -> None:
    at = command.index("-crf") + 1
    run(*command[:at], crf, *command[at + 1 : -1], "-y", output)


def mean_by(program: Path, reference: Path, distorted: Path, log: Path) -> float:
    run(program, "-r", reference, "-d", distorted, "--threads", 2, "--json", "-o", log)
    return float(json.loads(log.read_text())["pooled_metrics"]["vmaf"]["mean"])


def bisect(peer: Path, clip: Path, command: list[str], target: float, folder: Path) -> None:
    passes, fails = 0, 52 if any("libx26" in word for word in command) else 64
    run("ffmpeg", "-y", "-i", clip, "-strict", "-1", folder / "r.y4m")
    while fails - passes > 1:
        crf = (passes + fails) // 2
        encode(command, crf, folder / "e.mkv")
        run("ffmpeg", "-y", "-i", folder / "e.mkv", "-strict", "-1", folder / "d.y4m")
        score = mean_by(peer, folder / "r.y4m", folder / "d.y4m", folder / "log")
        passes, fails = (crf, fails) if score >= target else (passes, crf)


def trial(asked: argparse.Namespace, clip: Path, encoder: str, folder: Path) -> tuple[bool, int]:
    started = children_seconds()
    flags = ["--target", asked.target, "--encoder", encoder, "--preset", PRESETS[encoder]]
    found = json.loads(run(asked.vmafx, "search", clip, *flags, "--cache", "none", "--json"))
    seconds = children_seconds() - started

    def real_score(crf: float) -> float:
        encode(found["command"], crf, folder / "e.mkv")
        return mean_by(asked.vmafx, clip, folder / "e.mkv", folder / "log")

    miss = real_score(found["crf"]) - asked.target
    lands = abs(miss) <= 0.5
    if not lands and isinstance(found["crf"], int):
        neighbour = min(found["crf"] + (1 if miss > 0 else -1), 63)
        lands = miss * (real_score(neighbour) - asked.target) <= 0
    line = f"{clip.name:24}{encoder:12}crf {found['crf']:<6}{miss:+.2f}{' MISSES' * (not lands):8}"
    line += f"{len(found['probes'])} probes{' of samples' * found['sampled']}, {seconds:.1f} CPU s"
    if asked.libvmaf:
        started = children_seconds()
        bisect(asked.libvmaf, clip, found["command"], asked.target, folder)
        line += f"; bisection {children_seconds() - started:.1f}"
    print(line, flush=True)
    return lands, len(found["probes"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="+", type=Path)
    parser.add_argument("--vmafx", type=Path, default=Path("build/vmaf"))
    parser.add_argument("--libvmaf", type=Path, help="its program; without it, no bisection")
    parser.add_argument("--target", type=float, default=93)
    parser.add_argument("--encoders", nargs="+", choices=PRESETS, default=list(PRESETS)[:3])
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trials = [trial(asked, c, e, Path(folder)) for c in asked.clips for e in asked.encoders]
    landed, probes = zip(*trials, strict=True)
    print(
        f"{sum(landed)} of {len(landed)} land, after a median of {statistics.median(probes)} probes"
    )


if __name__ == "__main__":
    main()
