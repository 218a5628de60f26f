#!/usr/bin/env python3
"""Times the perceptual metrics on one core, in turn with each peer that is named by a flag.

    bench/perceptual.py -r REF.y4m -d DIS.y4m [--vszip PYTHON] [--ffmpeg PROGRAM] [--metric NAME...]

A figure is CPU time for each frame, the best of the repeats. For vmafx and FFmpeg it is the whole
process, with the clips in the page cache. vszip and pycvvdp are spared Python's start and reading
the files.
"""

from __future__ import annotations

import argparse
import json
import re
import resource
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

METRICS = ("ssimulacra2", "xpsnr", "butteraugli", "cvvdp")


@dataclass(frozen=True)
class Job:
    metric: str
    reference: str
    distorted: str
    frames: int


class Timing(NamedTuple):
    seconds: float  # of CPU time, for one frame
    score: float  # the first frame's


def run(*command: object) -> tuple[float, str]:
    """The command's CPU time, and all that it printed."""
    words = list(map(str, command))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise SystemExit(f"{shlex.join(words)} failed: {done.stderr}")
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, done.stdout + done.stderr


def time_vmafx(command: str, job: Job) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.json")
        seconds, _ = run(
            *shlex.split(command),
            *("-r", job.reference, "-d", job.distorted, "-n", "--feature", job.metric),
            *("--frame_cnt", job.frames, "--backend", "cpu", "--threads", 0),
            *("-q", "--json", "-o", log),
        )
        frames = json.loads(log.read_text())["frames"]
    if len(frames) < job.frames:
        raise SystemExit(f"the clips have only {len(frames)} frames: lower --frames")
    return Timing(seconds / job.frames, next(iter(frames[0]["metrics"].values())))


def time_ffmpeg(program: str, job: Job) -> Timing:
    seconds, text = run(
        *(program, "-nostdin", "-v", "error", "-filter_complex_threads", 1),
        *("-threads", 1, "-i", job.reference, "-threads", 1, "-i", job.distorted),
        *("-lavfi", "xpsnr=stats_file=-", "-frames:v", job.frames, "-f", "null", "-"),
    )
    return Timing(seconds / job.frames, float(re.findall(r"XPSNR y: +(\S+)", text)[0]))


VSZIP = """
import sys, time
import vapoursynth as vs
from y4m_clip import load

vs.core.num_threads = 1
metric, count = sys.argv[1].upper(), int(sys.argv[4])
options = {"verbose": 0} if metric == "XPSNR" else {}
scored = getattr(vs.core.vszip, metric)(*(load(path, count) for path in sys.argv[2:4]), **options)
start = time.process_time()
scores = [scored.get_frame(n).props[metric.replace("XPSNR", "XPSNR_Y")] for n in range(count)]
print((time.process_time() - start) / count, scores[0])
"""


def time_vszip(python: str, job: Job) -> Timing:
    host = ("env", f"PYTHONPATH={Path(__file__).parent}", python)
    _, text = run(*host, "-c", VSZIP, job.metric, job.reference, job.distorted, job.frames)
    return Timing(*map(float, text.split()[:2]))


def time_libjxl(program: str, job: Job) -> Timing:
    """It takes one pair of images, so this is the first frame, as the light that vmafx reads."""
    light = (
        "setparams=range=tv:colorspace=bt709:color_trc=bt709:color_primaries=bt709,"
        "zscale=cin=left:t=linear:f=bicubic:param_a=0:param_b=0.5:agamma=0,format=gbrpf32le"
    )
    with tempfile.TemporaryDirectory() as folder:
        images = [Path(folder, "reference.pfm"), Path(folder, "distorted.pfm")]
        for clip, image in zip((job.reference, job.distorted), images, strict=True):
            run("ffmpeg", "-nostdin", "-i", clip, "-vf", light, "-frames:v", 1, image)
        seconds, text = run(program, *images, "--colorspace", "RGB_D65_SRG_Rel_Lin")
    return Timing(seconds, float(re.findall(r"3-norm: (\S+)", text)[0]))


PYCVVDP = """
import re, sys, time
import pycvvdp, torch

def as_raw(path, stem):
    with open(path, "rb") as y4m:
        header = re.search(r"W(\\d+) H(\\d+) F(\\d+):(\\d+).* C420(p10)?", y4m.readline().decode())
        width, height, above, below = map(int, header.groups()[:4])
        name = f"{stem}_{width}x{height}_{10 if header[5] else 8}b_{above / below:g}fps.yuv"
        with open(name, "wb") as raw:
            for _ in range(count):
                y4m.readline()
                raw.write(y4m.read(width * height * 3 // (1 if header[5] else 2)))
    return name

torch.set_num_threads(1)
metric = pycvvdp.cvvdp(display_name="standard_4k", device=torch.device("cpu"), quiet=True)
count = int(sys.argv[3])
files = as_raw(sys.argv[2], sys.argv[4] + "/test"), as_raw(sys.argv[1], sys.argv[4] + "/source")
source = pycvvdp.video_source_yuv_file(*files, "standard_4k", frames=count)
start = time.process_time()
with torch.no_grad():
    bands = torch.as_tensor(metric.predict_video_source(source)[1]["Q_per_ch"])
seconds = (time.process_time() - start) / count
print(seconds, float(metric.do_pooling_and_jods(bands[:, :, [0, 0]])))
"""


def time_pycvvdp(python: str, job: Job) -> Timing:
    """A few frames tell its speed. With malloc's own settings it would mostly map pages."""
    malloc = ("MALLOC_MMAP_MAX_=0", f"MALLOC_TRIM_THRESHOLD_={1 << 34}")
    frames = min(job.frames, 4)
    with tempfile.TemporaryDirectory() as folder:
        arguments = (job.reference, job.distorted, frames, folder)
        _, text = run("env", *malloc, python, "-c", PYCVVDP, *arguments)
    return Timing(*map(float, text.split()[:2]))


class Peer(NamedTuple):
    takes: str  # what its flag names
    metrics: tuple[str, ...]
    time: Callable[[str, Job], Timing]


PEERS = {
    "vszip": Peer(
        "a Python with vapoursynth-vszip and numpy", ("ssimulacra2", "xpsnr"), time_vszip
    ),
    "ffmpeg": Peer("FFmpeg 7.1 or later", ("xpsnr",), time_ffmpeg),
    "libjxl": Peer(
        "butteraugli_main; the ffmpeg on PATH makes its input, untimed, with zscale as BT.709",
        ("butteraugli",),
        time_libjxl,
    ),
    "pycvvdp": Peer("a Python with the package cvvdp", ("cvvdp",), time_pycvvdp),
}


def compare(options: argparse.Namespace, job: Job) -> None:
    entrants = {"vmafx": (time_vmafx, options.vmafx)} | {
        name: (peer.time, getattr(options, name))
        for name, peer in PEERS.items()
        if job.metric in peer.metrics and getattr(options, name)
    }
    rounds = [[time(how, job) for time, how in entrants.values()] for _ in range(options.repeats)]
    best = [min(timings) for timings in zip(*rounds, strict=True)]
    for name, (seconds, score) in zip(entrants, best, strict=True):
        ratio = seconds / best[0].seconds
        print(f"| {job.metric} | {name} | {1000 * seconds:.2f} | {ratio:.1f} | {score:.4f} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-r", "--reference", required=True, help="4:2:0 Y4M")
    parser.add_argument("-d", "--distorted", required=True)
    parser.add_argument("--metric", nargs="+", choices=METRICS, default=METRICS)
    parser.add_argument(
        "--vmafx",
        default=str(Path(__file__).parents[1] / "build" / "vmaf"),
        help="the program and any flags; --cpumask 48 gives AVX2",
    )
    for name, peer in PEERS.items():
        parser.add_argument(f"--{name}", help=peer.takes)
    parser.add_argument("--frames", type=int, default=24)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    print("| metric | program | ms a frame | times vmafx's | first frame's score |")
    print("|---|---|---|---|---|")
    for metric in options.metric:
        compare(options, Job(metric, options.reference, options.distorted, options.frames))


if __name__ == "__main__":
    main()
