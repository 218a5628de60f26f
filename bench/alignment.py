#!/usr/bin/env python3
"""How often --align finds a fault, and how often it cries wolf, on generated videos.

Each scene is encoded at several qualities; each encode is then checked as it is, and with frames
cut, dropped or repeated. A hit has the right offsets, each change within two frames of its place.
Needs numpy, and ffmpeg with libx264 and libvpx.
"""

import argparse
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


def decode(*source: str | Path) -> Frames:
    form = f"-frames:v {FRAMES} -s {WIDTH}x{HEIGHT} -pix_fmt yuv420p -f rawvideo -"
    samples = np.frombuffer(ffmpeg(*source, *form.split()), np.uint8)
    return samples.reshape(-1, WIDTH * HEIGHT * 3 // 2)


def faults(ref: Frames, dis: Frames) -> dict[str, tuple[Frames, Frames, Segments]]:
    at = len(dis) // 2 - 4
    cases = {f"offset +{n}": (ref, dis[n:], [(0, n)]) for n in (1, 9, 60)}
    cases |= {f"offset -{n}": (ref[n:], dis, [(0, -n)]) for n in (1, 9, 60)}
    cases["drop"] = (ref, np.delete(dis, at, 0), [(0, 0), (at, 1)])
    cases["drop 5"] = (ref, np.delete(dis, range(at, at + 5), 0), [(0, 0), (at, 5)])
    cases["repeat"] = (ref, np.insert(dis, at, dis[at - 1], 0), [(0, 0), (at, -1)])
    frozen = dis.copy()
    frozen[at] = dis[at - 1]
    cases["one frame frozen"] = (ref, frozen, [(0, 0), (at, -1), (at + 1, 0)])
    return cases


def find(program: str, folder: Path, ref: Frames, dis: Frames) -> Segments:
    ref.tofile(folder / "ref.yuv")
    dis.tofile(folder / "dis.yuv")
    flags = f"-w {WIDTH} -h {HEIGHT} -p 420 -b 8 -n --feature psnr --threads 0 --json -o -"
    command = [program, "-r", str(folder / "ref.yuv"), "-d", str(folder / "dis.yuv")]
    log = json.loads(
        subprocess.run(command + flags.split(), check=True, capture_output=True).stdout
    )
    return [(s["frame"], s["offset"]) for s in log["provenance"]["alignment"]["segments"]]


def agrees(found: Segments, true: Segments) -> bool:
    return len(found) == len(true) and all(
        a[1] == b[1] and abs(a[0] - b[0]) <= 2 for a, b in zip(found, true, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/vmaf")
    parser.add_argument("--verbose", action="store_true", help="list each miss and false alarm")
    parser.add_argument("videos", nargs="*", help="further scenes, of 150 frames or more")
    options = parser.parse_args()
    scenes = {name: ["-f", "lavfi", "-i", graph] for name, graph in (MOVING | RESTING).items()}
    scenes |= {video: ["-i", video] for video in options.videos}
    tally: Counter[tuple[str, str, str]] = Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for scene, source in scenes.items():
            ref = decode(*source)
            ref.tofile(folder / "master.yuv")
            for quality, flags in ENCODES.items():
                master = ["-s", f"{WIDTH}x{HEIGHT}", "-i", str(folder / "master.yuv")]
                ffmpeg(*master, "-threads", "1", *flags.split(), folder / "encode.mkv")
                dis = decode("-i", folder / "encode.mkv")
                cases = {"none": (ref, dis, [(0, 0)])}
                cases |= {} if scene in RESTING else faults(ref, dis)
                for fault, (a, b, true) in cases.items():
                    found = find(options.program, folder, a, b)
                    tally[fault, quality, "cases"] += 1
                    tally[fault, quality, "warned"] += found != [(0, 0)]
                    tally[fault, quality, "hit"] += found != [(0, 0)] and agrees(found, true)
                    if options.verbose and not agrees(found, true):
                        print(f"{scene}, {quality}, {fault}: found {found[:5]}")
    print("warned/hit/cases".ljust(18) + "".join(f"{quality:>12}" for quality in ENCODES))
    for fault in dict.fromkeys(key[0] for key in tally):
        cells = (
            "/".join(str(tally[fault, quality, kind]) for kind in ("warned", "hit", "cases"))
            for quality in ENCODES
        )
        print(fault.ljust(18) + "".join(f"{cell:>12}" for cell in cells))


if __name__ == "__main__":
    main()
