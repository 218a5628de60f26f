"""Typical deliverables score as they do after correction by hand, through every interface."""

import asyncio
import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest
import vmafx
from support.clips import make_clip
from support.program import series_of

H264 = "-c:v libx264 -preset veryfast -crf 26 -threads 1"
EXACT = "flags=bicubic+bitexact+accurate_rnd"
SCREEN = f"scale=384:256:{EXACT}"
SHORT = "trim=end_frame=40"


def at_rate(rate):
    return f"settb=1/{rate},setpts=N,fps={rate}"


# The graphs that make the master and the encode from one scene, then those that correct each.
PAIRS = {
    "bars": (f"{SHORT},pad=192:176:0:24", SHORT, "crop=192:128:0:24", "null"),
    "rate": (
        f"{SHORT},{at_rate(50)}",
        f"{SHORT},{at_rate(50)},fps=25",
        "fps=25",
        "null",
    ),
    "interlaced": (
        f"{SHORT},{at_rate(50)},interlace=lowpass=0",
        f"{SHORT},{at_rate(50)}",
        "bwdif=send_field",
        "null",
    ),
    "telecined": (
        f"{SHORT},{at_rate(24)},telecine",
        f"{SHORT},{at_rate(24)}",
        "fieldmatch,decimate",
        "null",
    ),
    "excerpt": (
        "null",
        "trim=start_frame=80:end_frame=120,setpts=N/25/TB",
        "trim=start_frame=80:end_frame=120",
        "null",
    ),
    "slate": (SHORT, f"{SHORT},tpad=start=125:color=gray", "null", "trim=start_frame=125"),
    "range": (
        SHORT,
        f"{SHORT},scale=out_range=full,format=yuvj420p",
        "null",
        f"scale=out_range=limited:{EXACT},format=yuv420p",
    ),
    "display": (SHORT, f"{SHORT},scale=96:64", SCREEN, SCREEN),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, need_module):
    need_module("ffmpeg")
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    folder = tmp_path_factory.mktemp("deliverables")
    make_clip("natural", 0, 192, 128, frames=130).write(folder / "scene.y4m")
    for name, (master, encode, *corrections) in PAIRS.items():
        lines = [
            f"-i scene.y4m -vf {master} {name}.y4m -vf {encode} {H264} {name}.mp4",
            f"-i {name}.y4m -i {name}.mp4 "
            + " ".join(
                f"-map {side} -vf {graph} -fps_mode passthrough {name}_{side}.y4m"
                for side, graph in enumerate(corrections)
            ),
        ]
        for line in lines:
            subprocess.run(["ffmpeg", "-v", "error", *shlex.split(line)], cwd=folder, check=True)
    return folder


def options_for(name):
    return {"match": True} | ({"display": "384x256"} if name == "display" else {})


@pytest.fixture(scope="module")
def right(folder):
    """Each pair's mean after correction by hand. Colours are converted to within 0.1."""
    return {
        name: pytest.approx(
            vmafx.score(folder / f"{name}_0.y4m", folder / f"{name}_1.y4m", align="off").mean,
            abs=0.1 if name == "range" else 1e-6,
        )
        for name in PAIRS
    }


@pytest.mark.parametrize("name", PAIRS)
def test_the_program(vmaf, folder, right, name):
    flags = ["--match", "--display", "384x256"] if name == "display" else ["--match"]
    line = ["-r", f"{name}.y4m", "-d", f"{name}.mp4", "--precision", "max", "--json", "-o", "-"]
    done = vmaf.run(*line, *flags, "--strict", cwd=folder)
    assert done.returncode == 0, done.stderr
    scores = series_of(json.loads(done.stdout))["vmaf"]
    assert sum(scores) / len(scores) == right[name]
    assert (
        json.loads(vmaf.run(*line, cwd=folder).stdout)["pooled_metrics"]["vmaf"]["mean"]
        != right[name]
    )


def test_python(folder, right):
    means = {
        name: vmafx.score(folder / f"{name}.y4m", folder / f"{name}.mp4", **options_for(name)).mean
        for name in PAIRS
    }
    assert means == right


def test_a_manifest(folder, right):
    rows = [f"{n}.y4m,{n}.mp4,TRUE,{options_for(n).get('display', '')}" for n in PAIRS]
    header = "reference,distorted,option.match,option.display"
    (folder / "m.csv").write_text("\n".join([header, *rows]))
    table = vmafx.batch(folder / "m.csv", frames_per_task=10, progress=False)
    assert dict(zip(PAIRS, table["vmaf"], strict=True)) == right


@pytest.mark.full
def test_mcp(folder, right):
    from mcp import Client, StdioServerParameters

    def request(name, **options):
        return {"reference": f"{name}.y4m", "distorted": f"{name}.mp4", "options": options}

    async def ask():
        arguments = ["-m", "vmafx", "mcp", str(folder)]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(server) as client:
            for name in PAIRS:
                reply = await client.call_tool("score", request(name, **options_for(name)))
                assert reply.structured_content["vmaf"]["mean"] == right[name], name
            shown = await client.call_tool("worst_frames", request("excerpt", match=True))
            assert [part.type for part in shown.content] == ["text", "image", "image"] * 2
            assert (await client.call_tool("score", request("bars", ref_filter="null"))).is_error

    asyncio.run(ask())
