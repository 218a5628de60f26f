#!/usr/bin/env python3
"""How often --align finds a fault, and how often it cries wolf, on generated videos.

Each scene is encoded at several qualities; each encode is then checked as it is, and with frames
cut, dropped, repeated, frozen or mirrored. A hit has the right warning and offsets, each change
within two frames of its place.
Needs numpy, and ffmpeg with libx264 and libvpx.
"""

import argparse
import hashlib
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT, FRAMES = 320, 180, 150
Frames = NDArray[np.uint8]
Segments = list[tuple[int, int]]  # first frame and offset
Case = tuple[Frames, Frames, str, Segments]  # a pair, its warning and its path
IN_STEP = [(0, 0)]

STILL = "mandelbrot=s=1280x720,trim=end_frame=1,noise=c0s=60,gblur=2,loop=-1:1,setpts=N/25/TB"
SMALL = f"scale={WIDTH}:{HEIGHT}"
JUMPS = "3*mod(n\\,20)+100*trunc(n/20):mod(n*7-mod(n\\,20)*6\\,400)"
MOVING = {
    "fast pan": f"{STILL},crop=640:360:4*n:2*n,{SMALL}",
    "slow pan": f"{STILL},crop=960:540:n:0:exact=1,{SMALL}",
    "zoom": f"mandelbrot=s={WIDTH}x{HEIGHT}",
    "graphics": f"testsrc2=s={WIDTH}x{HEIGHT}",
    "slow graphics": f"testsrc=s={WIDTH}x{HEIGHT}",
    "gradient": f"gradients=s={WIDTH}x{HEIGHT}:seed=3:c0=navy:c1=orange",
    "small object": f"{STILL},{SMALL}[a];color=white:24x24[b];[a][b]overlay=2*n:20+n/2",
    "pan with grain": f"{STILL},crop=640:360:3*n:n,{SMALL},noise=c0s=12:c0f=t",
    "pan with fades": f"{STILL},crop=640:360:3*n:n,{SMALL},fade=in:0:40,fade=out:110:40",
    "pan with cuts": f"{STILL},crop=480:270:{JUMPS},{SMALL}",
}
RESTING = {
    "still": f"{STILL},{SMALL}",
    "still with grain": f"{STILL},{SMALL},noise=c0s=12:c0f=t",
    "still with fades": f"{STILL},{SMALL},fade=in:0:60,fade=out:90:60",
    "slides": f"{STILL},crop=480:270:100*trunc(n/20):50*trunc(n/20),{SMALL}",
    "dark grain": f"color=0x080808:{WIDTH}x{HEIGHT},noise=c0s=20:c0f=t",
    "noise": f"color=gray:{WIDTH}x{HEIGHT},noise=c0s=100:c0f=t",
}
ENCODES = {
    "good": "-c:v libx264 -preset veryfast -crf 23",
    "fair": "-c:v libx264 -preset veryfast -crf 33",
    "poor": "-c:v libx264 -preset veryfast -crf 42",
    "awful": "-c:v libx264 -preset veryfast -crf 51",
    "half size": "-s 160x90 -c:v libx264 -preset veryfast -crf 30",
    "VP9": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -crf 63 -b:v 0",
    "MPEG-4": "-c:v mpeg4 -q:v 31 -g 250",
}


def ffmpeg(*arguments: str | Path) -> bytes:
    command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def cached(folder: Path, suffix: str, *arguments: str | Path) -> Path:
    """The output of an FFmpeg command, which is run only once."""
    key = hashlib.sha256(repr([str(a) for a in arguments]).encode()).hexdigest()
    path = folder / f"{key[:16]}{suffix}"
    if not path.exists():
        draft = path.with_stem(f"{path.stem}-draft")
        folder.mkdir(parents=True, exist_ok=True)
        ffmpeg(*arguments, draft)
        draft.rename(path)
    return path


def decode(video: Path) -> Frames:
    form = f"-s {WIDTH}x{HEIGHT} -pix_fmt yuv420p -f rawvideo -"
    samples = np.frombuffer(ffmpeg("-i", video, *form.split()), np.uint8)
    return samples.reshape(-1, WIDTH * HEIGHT * 3 // 2)


def faults(ref: Frames, dis: Frames) -> dict[str, Case]:
    at = len(dis) // 2 - 4
    moved = {f"offset +{n}": (ref, dis[n:], [(0, n)]) for n in (1, 9, 60)}
    moved |= {f"offset -{n}": (ref[n:], dis, [(0, -n)]) for n in (1, 9, 60)}
    moved["drop"] = (ref, np.delete(dis, at, 0), [(0, 0), (at, 1)])
    moved["drop 5"] = (ref, np.delete(dis, range(at, at + 5), 0), [(0, 0), (at, 5)])
    moved["repeat"] = (ref, np.insert(dis, at, dis[at - 1], 0), [(0, 0), (at, -1)])
    moved["offset +70"] = (ref[:-50], np.concatenate([dis[70:], dis[:-21:-1]]), IN_STEP)
    cases: dict[str, Case] = {k: (a, b, "misaligned", path) for k, (a, b, path) in moved.items()}
    for length in (1, 25):
        frozen = dis.copy()
        frozen[at : at + length] = dis[at - 1]
        cases[f"{length} frozen"] = (ref, frozen, "frozen", IN_STEP)
    cases["upside down"] = (ref, upside_down(dis), "unrelated", IN_STEP)
    return cases


def upside_down(frames: Frames) -> Frames:
    turned = frames.copy()
    turned[:, : WIDTH * HEIGHT] = frames[:, WIDTH * HEIGHT - 1 :: -1]
    return turned


def find(program: str, folder: Path, ref: Frames, dis: Frames) -> tuple[set[str], Segments]:
    ref.tofile(folder / "ref.yuv")
    dis.tofile(folder / "dis.yuv")
    flags = f"-w {WIDTH} -h {HEIGHT} -p 420 -b 8 -n --feature psnr --threads 0 --json -o -"
    command = [program, "-r", str(folder / "ref.yuv"), "-d", str(folder / "dis.yuv")]
    log = json.loads(
        subprocess.run(command + flags.split(), check=True, capture_output=True).stdout
    )
    segments = [(s["frame"], s["offset"]) for s in log["provenance"]["alignment"]["segments"]]
    return {warning["code"] for warning in log["warnings"]} - {"length"}, segments


def agrees(found: Segments, true: Segments) -> bool:
    return len(found) == len(true) and all(
        a[1] == b[1] and abs(a[0] - b[0]) <= 2 for a, b in zip(found, true, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/vmaf")
    parser.add_argument("--verbose", action="store_true", help="list each miss and false alarm")
    parser.add_argument("--cache", type=Path, default="build/bench-clips", help="keeps encodes")
    parser.add_argument("videos", nargs="*", help="further scenes, of 150 frames or more")
    options = parser.parse_args()
    scenes = {name: ["-f", "lavfi", "-i", graph] for name, graph in (MOVING | RESTING).items()}
    scenes |= {video: ["-i", video] for video in options.videos}
    tally: Counter[tuple[str, str, str]] = Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for scene, source in scenes.items():
            form = f"-an -frames:v {FRAMES} -s {WIDTH}x{HEIGHT} -pix_fmt yuv420p"
            master = cached(options.cache, ".y4m", *source, *form.split())
            ref = decode(master)
            for quality, flags in ENCODES.items():
                encoding = ["-i", str(master), "-threads", "1", *flags.split()]
                dis = decode(cached(options.cache, ".mkv", *encoding))
                cases: dict[str, Case] = {"none": (ref, dis, "", IN_STEP)}
                cases |= {} if scene in RESTING else faults(ref, dis)
                for fault, (a, b, code, true) in cases.items():
                    codes, found = find(options.program, folder, a, b)
                    right = codes == {code} - {""} and agrees(found, true)
                    tally[fault, quality, "cases"] += 1
                    tally[fault, quality, "warned"] += bool(codes)
                    tally[fault, quality, "hit"] += bool(codes) and right
                    if options.verbose and not right:
                        print(f"{scene}, {quality}, {fault}: {sorted(codes)}, {found[:5]}")
    print("warned/hit/cases".ljust(18) + "".join(f"{quality:>12}" for quality in ENCODES))
    for fault in dict.fromkeys(key[0] for key in tally):
        cells = (
            "/".join(str(tally[fault, quality, kind]) for kind in ("warned", "hit", "cases"))
            for quality in ENCODES
        )
        print(fault.ljust(18) + "".join(f"{cell:>12}" for cell in cells))


if __name__ == "__main__":
    main()
