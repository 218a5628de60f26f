#!/usr/bin/env python3
"""How often --match makes a pair right, and whether it ever changes a clean one.

Each master is encoded with several differences. A pair is right if it draws no warning, and if each
frame's PSNR equals the one that the flags for the true crop and start give. Needs numpy, and ffmpeg
with libx264.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from alignment import STILL, cached

FRAMES = 120
WOBBLE = "200+90*sin(n/17)+n:150+50*sin(n/11)"
ACTOR = "testsrc2=s=160x120,scale=80:60[b];[a][b]overlay=150+100*sin(n/23):90+60*cos(n/31)"
SCENES = {
    "zoom": "mandelbrot=s=480x270",
    "graphics": "testsrc2=s=480x270",
    "slow graphics": "testsrc=s=480x270",
    "hand camera": f"{STILL},crop=720:406:{WOBBLE},scale=480:270,noise=c0s=8:c0f=t",
    "fixed camera": f"{STILL},scale=480:270,noise=c0s=8:c0f=t[a];{ACTOR}",
    "pan and actor": f"{STILL},crop=960:540:2*n:n/2:exact=1,scale=480:270[a];{ACTOR}",
    "fades": f"{STILL},crop=720:406:{WOBBLE},scale=480:270,fade=in:5:30,fade=out:90:25",
}


class Case(NamedTuple):
    encode: str  # filters from the master to the encode
    by_hand: str = ""  # the flags that say the same
    reference: str = "null"  # filters from the master to the reference


def even(length: float) -> int:
    return 2 * round(length / 2)


def cases(w: int, h: int) -> dict[str, Case]:
    half = "scale=2*trunc(iw/4):2*trunc(ih/4)"
    bar = even(h / 8)
    boxed = f"pad={w}:{h + 2 * bar}:0:{bar}"
    some = f"{w - 10}:{h - 6}:6:2"
    narrow = f"{even(w * 0.75)}:{h}:{even(w * 0.2)}:0"
    excerpt = "trim=start_frame=71:end_frame=111,setpts=PTS-STARTPTS"
    return {
        "clean": Case("null"),
        "clean, half size": Case(half),
        "clean, quarter size": Case("scale=2*trunc(iw/8):2*trunc(ih/8):flags=fast_bilinear"),
        "clean, with bars": Case(boxed, reference=boxed),
        "clean, cut short": Case("trim=end_frame=80"),
        "clean, half rate": Case("framestep=2"),
        "bars cut off": Case("null", f"--crop {w}:{h}:0:{bar}", boxed),
        "bars cut off, half size": Case(half, f"--crop {w}:{h}:0:{bar}", boxed),
        "bars added": Case(boxed, f"--crop_dist {w}:{h}:0:{bar}"),
        "padding": Case(
            f"pad={w}:{h + 8},fillborders=bottom=8:mode=smear", f"--crop_dist {w}:{h}:0:0"
        ),
        "some pixels": Case(f"crop={some}", f"--crop {some}"),
        "some pixels, half size": Case(f"crop={some},{half}", f"--crop {some}"),
        "a quarter, off centre": Case(f"crop={narrow}", f"--crop {narrow}"),
        "excerpt": Case(excerpt, "--frame_skip_ref 71"),
        "excerpt, half size": Case(f"{excerpt},{half}", "--frame_skip_ref 71"),
        "slate": Case("tpad=start=125:color=navy", "--frame_skip_dist 125"),
        "all at once": Case(
            f"trim=start_frame=51,setpts=PTS-STARTPTS,framestep=2,crop={some},{half}:out_range=pc",
            f"--crop {some} --frame_skip_ref 51",
        ),
    }


def size_of(video: Path) -> tuple[int, int]:
    command = "ffprobe -v error -select_streams v -show_entries stream=width,height -of json"
    probe = subprocess.run([*command.split(), video], check=True, capture_output=True)
    stream = json.loads(probe.stdout)["streams"][0]
    return stream["width"], stream["height"]


def score(program: str, pair: tuple[Path, Path], flags: str) -> tuple[list[float], list[str]]:
    """Each frame's PSNR, and what was said."""
    line = f"{flags} -n --feature psnr --threads 0 --precision max --json -o -"
    command = [program, "-r", str(pair[0]), "-d", str(pair[1]), *line.split()]
    log = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    said = [f"{w['code']}: {w['message']}" for w in log["warnings"] if w["code"] != "length"]
    return [frame["metrics"]["psnr_y"] for frame in log["frames"]], said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/vmaf")
    parser.add_argument("--cache", type=Path, default="build/bench-clips", help="keeps encodes")
    parser.add_argument("--crf", default="33")
    parser.add_argument("--width", type=int, default=480, help="wider videos are scaled to it")
    parser.add_argument("--only", default="", help="the cases whose names hold this")
    parser.add_argument("videos", nargs="*", help=f"of {FRAMES} frames, in place of the scenes")
    options = parser.parse_args()
    sources = {video: ["-i", video] for video in options.videos}
    sources = sources or {name: ["-f", "lavfi", "-i", graph] for name, graph in SCENES.items()}

    def encode(source: list[str], filters: str, crf: str) -> Path:
        flags = f"-an -c:v libx264 -threads 1 -preset veryfast -crf {crf} -pix_fmt yuv420p -g 48"
        return cached(options.cache, ".mp4", *source, "-vf", filters, *flags.split())

    tally: Counter[tuple[str, str]] = Counter()
    for scene, source in sources.items():
        form = f"trim=end_frame={FRAMES},scale=min(iw\\,{options.width}):-2,setsar=1"
        master = encode(source, form, "10")
        for name, case in cases(*size_of(master)).items():
            if options.only not in name:
                continue
            start = ["-i", str(master)]
            reference = master if case.reference == "null" else encode(start, case.reference, "10")
            pair = reference, encode(start, case.encode, options.crf)
            found, said = score(options.program, pair, "--match")
            true, usual = score(
                options.program, pair, f"--match --align off --crop off {case.by_hand}"
            )
            warned = bool(set(said) - set(usual))
            outcome = "warned" if warned else "right" if found == true else "wrong"
            tally[name, outcome] += 1
            if outcome != "right":
                print(
                    f"{scene}, {name}: {outcome}, scores {'equal' if found == true else 'differ'}",
                    *said,
                )
    outcomes = ("right", "warned", "wrong")
    print(" " * 26 + "".join(f"{outcome:>8}" for outcome in outcomes))
    for name in dict.fromkeys(key[0] for key in tally):
        print(name.ljust(26) + "".join(f"{tally[name, outcome]:>8}" for outcome in outcomes))


if __name__ == "__main__":
    main()
