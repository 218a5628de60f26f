#!/usr/bin/env python3
"""CPU time and peak memory at one and ten times the length, from MP4 files.

Small pictures show best what grows with the number of frames. The film never repeats itself: each
shot is a pan over a new place. It needs numpy, GNU time, and an ffmpeg with x264.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 96, 64
X264 = "-c:v libx264 -preset ultrafast -threads 1 -g 50"
# `drops` loses every 200th frame, and `excerpt` is the last half, without the outer rows.
ENCODES = {
    "master": "-crf 10",
    "plain": "-crf 25",
    "drops": r"-crf 25 -vf select=mod(n+1\,200),setpts=N/25/TB",
    "excerpt": "-crf 25 -vf trim=start_frame={half},setpts=N/25/TB,crop=96:48",
}
JOBS = {
    "no flag": "plain.mp4",
    "`--match`": "plain.mp4 --match",
    "`--match`, every 200th frame dropped": "drops.mp4 --match",
    "`--match`, a cropped excerpt": "excerpt.mp4 --match",
    "`--segments shots`": "plain.mp4 --segments shots",
    "`--segments 1s`": "plain.mp4 --segments 1s",
    "`--report`": "plain.mp4 --report report.html",
    "all three flags": "drops.mp4 --match --segments shots --report report.html",
}


def shot(random: np.random.Generator, frames: int) -> bytes:
    width = WIDTH + 2 * frames
    spectrum = np.fft.rfft2(random.normal(size=(HEIGHT, width)))
    frequency = np.hypot(np.fft.fftfreq(HEIGHT)[:, None], np.fft.rfftfreq(width))
    place = np.fft.irfft2(spectrum / (frequency + 0.02) ** 2, (HEIGHT, width))
    luma = np.clip(128 + 40 * (place - place.mean()) / place.std(), 16, 235).astype(np.uint8)
    grey = bytes([128]) * (WIDTH * HEIGHT // 2)
    return b"".join(luma[:, 2 * i : 2 * i + WIDTH].tobytes() + grey for i in range(frames))


def make_films(folder: Path, frames: int) -> None:
    line = f"ffmpeg -v error -y -f rawvideo -s {WIDTH}x{HEIGHT} -i -"
    for name, flags in ENCODES.items():
        line += f" {X264} {flags.format(half=frames // 2)} {name}.mp4"
    random = np.random.default_rng(1)
    with subprocess.Popen(line.split(), cwd=folder, stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        while frames:
            length = min(frames, int(random.integers(30, 170)))
            ffmpeg.stdin.write(shot(random, length))
            frames -= length
    assert ffmpeg.returncode == 0


def measure(command: list[str], folder: Path) -> tuple[int, float, float]:
    """The frames that were scored, CPU seconds, and megabytes."""
    timed = ["time", "-f", "%U %S %M", *command, "-q", "-o", "log.json"]
    done = subprocess.run(timed, cwd=folder, capture_output=True, text=True, check=True)
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    frames = len(json.loads((folder / "log.json").read_text())["frames"])
    return frames, user + system, kilobytes / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/vmaf")
    parser.add_argument("--frames", type=int, default=5000, help="of the shorter film")
    parser.add_argument("--threads", default="2")
    parser.add_argument("--folder", type=Path, help="keeps the films for the next run")
    parser.add_argument("--only", default="", help="the jobs whose titles hold this")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        lengths = [asked.frames, 10 * asked.frames]
        folders = [(asked.folder or Path(scratch)) / str(frames) for frames in lengths]
        for frames, folder in zip(lengths, folders, strict=True):
            if not folder.exists():
                folder.mkdir(parents=True)
                make_films(folder, frames)
        print("| job | frames scored | CPU seconds | ratio | peak MB | bytes for a further frame |")
        print("|---|---|---|---|---|---|")
        for title in (title for title in JOBS if asked.only in title):
            command = [str(asked.program.resolve()), "--threads", asked.threads, "--backend", "cpu"]
            command += f"-r master.mp4 -d {JOBS[title]}".split()
            frames_scored, seconds, peak = zip(*(measure(command, f) for f in folders), strict=True)
            growth = (peak[1] - peak[0]) * 2**20 / (lengths[1] - lengths[0])
            print(
                f"| {title} | {frames_scored[0]} to {frames_scored[1]} "
                f"| {seconds[0]:.2f} to {seconds[1]:.2f} | {seconds[1] / seconds[0]:.1f} "
                f"| {peak[0]:.1f} to {peak[1]:.1f} | {growth:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
