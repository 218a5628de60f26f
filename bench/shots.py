#!/usr/bin/env python3
"""How well `--segments shots` finds cuts, beside FFmpeg's scdet and PySceneDetect.

Clips are spliced at random from real shots, so every boundary is known. Each SHOT is a video
without a cut, or the frames A to B-1 of one, as in film.mp4@30:76. PySceneDetect is run if this
Python has it.

    bench/shots.py --vmaf build/vmaf a.mp4 b.mp4@0:30 b.mp4@30:76 ...
"""

import argparse
import importlib.util
import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Frames = NDArray[np.uint8]  # of 4:4:4: frame, plane, row, column
Detector = Callable[[Path], list[int]]
BLACK = np.array([16, 128, 128], np.float32)[:, None, None]
SHOTS_IN_A_CLIP = 25


class Boundary(NamedTuple):
    """It is found by a detection from `first` to `last`."""

    kind: str
    first: int
    last: int


def read_shot(name: str, width: int, height: int) -> Frames:
    path, _, frames = name.partition("@")
    first, _, end = (frames or "0:300").partition(":")
    filters = f"trim=start_frame={first}:end_frame={end},scale={width}:{height},format=yuv444p"
    command = ["ffmpeg", "-v", "fatal", "-i", path, "-vsync", "passthrough", "-vf", filters]
    samples = subprocess.check_output([*command, "-f", "rawvideo", "-"])
    return np.frombuffer(samples, np.uint8).reshape(-1, 3, height, width)


def take(shot: Frames, random: np.random.Generator) -> Frames:
    """16 to 48 frames, to and fro in a short shot; a quarter each are sped up, dim or on twos."""
    steps = np.arange(random.integers(16, 49))
    style = random.integers(4)
    steps = steps * 2 if style == 1 else steps // 2 * 2 if style == 2 else steps
    turn = len(shot) - 1
    places = np.abs((int(random.integers(2 * turn)) + steps) % (2 * turn) - turn).astype(int)
    frames = shot.take(places, axis=0)
    for number in range(len(frames)) if style == 3 else []:
        light(frames, number, 0.35)
    return frames


def light(frames: Frames, number: int, gain: float, lift: float = 0) -> None:
    frame = (frames[number] - BLACK) * np.float32(gain) + BLACK
    frame[0] += lift
    frames[number] = np.clip(frame + 0.5, 16, 235)


def splice(shots: list[Frames], random: np.random.Generator) -> tuple[Frames, list[Boundary]]:
    """A fifth of the boundaries fade through black, and a tenth only go closer to the same scene. A
    third of the shots have a flash, and a third of the clips have bars."""
    parts: list[Frames] = []
    boundaries = []
    last, close = 0, True
    for _ in range(SHOTS_IN_A_CLIP):
        close = not close and random.random() < 1 / 10
        last = last if close else (last + int(random.integers(1, len(shots)))) % len(shots)
        part, start = take(shots[last], random), sum(map(len, parts))
        if close:
            rows, columns = (n // 6 + np.arange(n) * 2 // 3 for n in part.shape[2:])
            part = part[:, :, rows][..., columns]
        if random.random() < 1 / 3:
            first = int(random.integers(6, len(part) - 7))
            for number in range(first, first + random.integers(1, 4)):
                light(part, number, random.uniform(1, 2), random.uniform(40, 120))
        if parts and random.random() < 1 / 5:
            length = int(random.integers(4, min(len(part), len(parts[-1])) // 2 + 1))
            for number in range(length):
                light(parts[-1], -1 - number, number / length)
                light(part, number, number / length)
            boundaries.append(Boundary("fade", start - length, start + length))
        elif parts:
            boundaries.append(Boundary("cut", start - 1, start + 1))
        parts.append(part)
    frames = np.concatenate(parts)
    if random.random() < 1 / 3:
        bar = frames.shape[2] // 8
        frames[:, :, :bar] = frames[:, :, -bar:] = BLACK
    return frames, boundaries


def write_clip(frames: Frames, path: Path) -> None:
    with open(path, "wb") as file:
        file.write(b"YUV4MPEG2 W%d H%d F25:1 Ip C420jpeg\n" % frames.shape[:1:-1])
        for frame in frames:
            file.write(b"FRAME\n" + frame[0].tobytes() + frame[1:, ::2, ::2].tobytes())


def ours(vmaf: str, path: Path) -> list[int]:
    flags = "-n --feature null --segments shots --align off --threads 0 -q --json -o -"
    log = json.loads(subprocess.check_output([vmaf, "-r", path, "-d", path, *flags.split()]))
    return [segment["first_frame"] for segment in log["segments"][1:]]


def scdet(path: Path) -> list[int]:
    command = ["ffmpeg", "-nostats", "-i", str(path), "-vf", "scdet", "-f", "null", "-"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return [round(25 * float(time)) for time in re.findall(r"scd\.time: ([\d.]+)", text)]


def scenedetect(*names: str) -> Detector:
    def detect(path: Path) -> list[int]:
        package: Any = importlib.import_module("scenedetect")
        manager = package.SceneManager()
        for name in names:
            manager.add_detector(getattr(package, f"{name}Detector")())
        manager.detect_scenes(package.open_video(str(path)))
        return [start.frame_num for start, _ in manager.get_scene_list()[1:]]

    return detect


def detectors(vmaf: str) -> Iterator[tuple[str, Detector]]:
    yield "vmaf", lambda path: ours(vmaf, path)
    yield "scdet", scdet
    if importlib.util.find_spec("scenedetect"):
        for names in ["Content"], ["Adaptive"], ["Adaptive", "Threshold"]:
            yield f"PySceneDetect {' + '.join(names).lower()}", scenedetect(*names)


def count(found: list[int], boundaries: list[Boundary]) -> Counter[str]:
    """A second detection of one boundary is a false one."""
    hits = [one.kind for one in boundaries if any(one.first <= n <= one.last for n in found)]
    return Counter(hits) + Counter(found=len(found))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("shots", nargs="+", metavar="SHOT")
    parser.add_argument("--vmaf", default="build/vmaf")
    parser.add_argument("--clips", type=int, default=8)
    parser.add_argument("--size", default="384x216")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    shots = [read_shot(name, *map(int, options.size.split("x"))) for name in options.shots]
    random = np.random.default_rng(options.seed)
    truth: Counter[str] = Counter()
    tallies = {name: Counter[str]() for name, _ in detectors(options.vmaf)}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(options.clips):
            frames, boundaries = splice(shots, random)
            write_clip(frames, path := Path(folder, "clip.y4m"))
            truth += Counter(one.kind for one in boundaries) + Counter(frames=len(frames))
            for name, detect in detectors(options.vmaf):
                tallies[name] += count(detect(path), boundaries)
    print(f"{truth['frames']} frames, {truth['cut']} cuts, {truth['fade']} fades")
    print(f"{'':36}precision  recall  of cuts  of fades")
    for name, tally in tallies.items():
        hits = tally["cut"] + tally["fade"]
        wholes = tally["found"], truth["cut"] + truth["fade"], truth["cut"], truth["fade"]
        shares = np.divide([hits, hits, tally["cut"], tally["fade"]], np.maximum(wholes, 1))
        print("{:36}{:9.3f}{:8.3f}{:9.3f}{:10.3f}".format(name, *shares))


if __name__ == "__main__":
    main()
