"""`vmaf search`, with the real FFmpeg behind a script that notes each call."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.posix  # the script in place of FFmpeg

X264 = "--encoder libx264 --preset ultrafast"
SPY = """#!{python} -S
import json, os, sys
with open("{calls}", "a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)
if "HANG_AT" in os.environ and open("{calls}").read().count("-crf") == int(os.environ["HANG_AT"]):
    os.kill(os.getppid(), 2)
    os.execvp("sleep", ["sleep", "60"])
os.execvp("ffmpeg", ["ffmpeg", *sys.argv[1:]])
"""


class Bench:
    def __init__(self, desk, tools):
        self.desk, self.spy, self.log = desk, tools / "spy", tools / "calls"
        self.spy.write_text(SPY.format(python=sys.executable, calls=self.log))
        self.spy.chmod(0o755)

    def run(self, line, status=0, **options):
        self.log.write_text("")
        return self.desk.run(f"search --ffmpeg {self.spy} {line}", status, **options)

    def answer(self, line, status=0):
        return json.loads(self.run(f"--json {line}", status).stdout)

    def calls(self, word):
        return [c for c in map(json.loads, self.log.read_text().splitlines()) if word in c]

    def pooled(self, command, master="ref.y4m", flags=""):
        """Of the real encode."""
        subprocess.run([*command, "-y"], cwd=self.desk.folder, check=True, capture_output=True)
        line = f"-r {shlex.quote(master)} -d {shlex.quote(command[-1])} {flags}"
        return self.desk.log(line)["pooled_metrics"]


@pytest.fixture
def bench(studio, tmp_path_factory, monkeypatch):
    studio.ffmpeg("-i ref.y4m -c:v libx264 -frames:v 1 -f null -")
    tools = tmp_path_factory.mktemp("tools")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tools))
    monkeypatch.setenv("TMPDIR", str(studio.folder))
    return Bench(studio, tools)


def with_value(command, option, value):
    at = command.index(option) + 1
    return [*command[:at], str(value), *command[at + 1 :]]


def test_the_command_gives_the_score_and_a_cheaper_one_misses(bench):
    before = set(bench.desk.folder.iterdir())
    found = bench.answer(f"ref.y4m --target 85 {X264}")
    assert set(bench.desk.folder.iterdir()) == before
    assert len(bench.calls("ref.y4m")) == 1  # it is decoded once
    assert len(bench.calls("-crf")) == len(found["probes"]) <= 7
    assert 85 <= found["score"] < 86
    assert bench.pooled(found["command"])["vmaf"]["mean"] == pytest.approx(found["score"], 1e-12)
    assert bench.pooled(with_value(found["command"], "-crf", found["crf"] + 1))["vmaf"]["mean"] < 85


def test_an_interrupted_search_goes_on_and_changes_are_noticed(bench, clips):
    line = f"ref.y4m --target 70 {X264}"
    before = set(bench.desk.folder.iterdir())
    bench.run(line, 128 + signal.SIGINT, env=os.environ | {"HANG_AT": "2"})
    assert set(bench.desk.folder.iterdir()) == before
    resumed = bench.answer(line)
    assert [probe["cached"] for probe in resumed["probes"][:2]] == [True, False]
    assert bench.answer(line)["score"] == resumed["score"] and not bench.calls("-crf")
    for change in "--pool min", "-m vmaf_v0.6.1:enable_transform", "-- -g 2":
        assert not bench.answer(f"{line} {change}")["probes"][0]["cached"]
    clips[1].write(bench.desk / "ref.y4m")
    assert not bench.answer(line)["probes"][0]["cached"]


def test_any_encoder_and_feature(bench):
    line = "ref.y4m --target 38 --feature psnr --encoder mpeg4 --cache none --quality_option"
    found = bench.answer(f"{line} q:v:2:31")
    scores = {probe["crf"]: probe["score"] for probe in found["probes"]}
    assert found["metric"] == "psnr_y" and scores[found["crf"]] >= 38 > scores[found["crf"] + 1]
    found = bench.answer(
        f"{line} b:v:20000:900000 --target 43"
    )  # lower is cheaper; the top is flat
    assert 43 <= found["score"] < 43.5 and len(found["probes"]) < 15


def test_a_lower_score_may_be_the_better(bench):
    found = bench.answer(f"ref.y4m --target 2.5 --feature butteraugli {X264}")
    dearer = [probe["score"] for probe in found["probes"] if probe["crf"] <= found["crf"]]
    assert 2.2 < found["score"] <= 2.5 and max(dearer) < 2.6


def test_a_target_out_of_reach_says_how_near_it_got(bench):
    done = bench.run(f"ref.y4m --target 101 {X264}", 4)
    assert "the target 101 cannot be reached; the nearest is: crf" in done.stderr
    assert len(bench.calls("-crf")) <= 7
    assert bench.answer(f"ref.y4m --target 0 {X264}")["crf"] == 51


def test_a_probes_warnings_are_given_once_and_again_from_the_cache(bench):
    for _ in range(2):
        done = bench.run(f"ref.y4m --target 0 {X264} -- -r 10")
        assert done.stderr.count('[frame_rate]: "probe" has 10 frames per second') == 1
    assert not bench.calls("-crf")


def test_names_stay_text(bench):
    name = "-a:b $(touch x) 'é'.y4m"
    shutil.copy(bench.desk / "ref.y4m", bench.desk / name)
    lines = bench.run(f"-r {shlex.quote(name)} --target 85 {X264} -- -metadata 'title=`a`; b'")
    choice, command = lines.stdout.splitlines()
    subprocess.run(["sh", "-c", command], cwd=bench.desk.folder, check=True, capture_output=True)
    (made,) = bench.desk.folder.glob("*.mkv")
    score = bench.desk.log(f"-r ref.y4m -d {shlex.quote(str(made))}")["pooled_metrics"]["vmaf"]
    assert f"vmaf {score['mean']:.5g}" in choice and not (bench.desk / "x").exists()


@pytest.mark.parametrize(
    ("making", "master", "flags"),
    [
        ("-pix_fmt yuv420p10le -f rawvideo", "m.yuv", "-w 96 -h 64 -p 420 -b 10 --rate 30"),
        ("-start_number 1001 -pix_fmt gray", "%04d.png", "--rate 24000/1001"),
        ("-i dis.y4m -map 1 -map 0 -c:v ffv1", "m.mkv", "--ref_stream 1"),
        ("-c:v mjpeg -pix_fmt yuvj422p", "m.mov", ""),
    ],
)
def test_other_masters(bench, making, master, flags):
    bench.desk.ffmpeg(f"-i ref.y4m {making} {master}")
    found = bench.answer(f"{master} {flags} --target 80 {X264}")
    real = bench.pooled(found["command"], master, flags)
    assert real["vmaf"]["mean"] == pytest.approx(found["score"], 1e-12)


def test_a_ladder_takes_the_cheapest_size_for_each_target(bench):
    found = bench.answer(f"ref.y4m --target 85,30 --sizes 72,32 {X264}")
    assert {(p["width"], p["height"]) for p in found["probes"]} == {(96, 64), (48, 32)}
    for rung, target in zip(found["rungs"], (85, 30), strict=True):
        passing = [p["bit_rate"] for p in found["probes"] if p["score"] >= target]
        assert rung["score"] >= target and rung["bit_rate"] == min(passing)
        assert bench.pooled(rung["command"])["vmaf"]["mean"] == pytest.approx(rung["score"], 1e-12)


@pytest.mark.parametrize(
    "encoder", ["libx265 ultrafast", "libsvtav1 12", "libaom-av1 8", "libvpx-vp9 8", "libvpx 8"]
)
def test_each_known_encoder(bench, encoder):
    name, preset = encoder.split()
    if f" {name} " not in subprocess.check_output(["ffmpeg", "-v", "0", "-encoders"], text=True):
        pytest.skip(f"FFmpeg lacks {name}")
    bench.desk.ffmpeg("-i ref.y4m -frames:v 3 m.y4m")
    line = f"m.y4m --target 10 --encoder {name} --preset {preset} --quality_option crf:30:31"
    found = bench.answer(line)
    real = bench.pooled(found["command"], "m.y4m")
    assert real["vmaf"]["mean"] == pytest.approx(found["score"], 1e-12)


@pytest.mark.parametrize(
    ("making", "master"),
    [
        ("-c:v libx264 -qp 0 -sc_threshold 0", "m.ts"),
        ("-c:v libx264 -qp 0", "m.h264"),
        ("-f lavfi -i sine=d=3 -vf setpts=PTS+10 -vsync 0 -c:v ffv1 -c:a flac", "late.mkv"),
    ],
)
def test_each_shot_gets_its_own_crf(bench, making, master):
    """In each of these masters, FFmpeg's seeking misses the second shot."""
    scenes = "testsrc2=s=128x96:d=1[a];mandelbrot=s=128x96,trim=end_frame=20[b];[a][b]concat"
    bench.desk.ffmpeg(f"-filter_complex {scenes} -pix_fmt yuv420p m.y4m")
    bench.desk.ffmpeg(f"-i m.y4m {making} {master}")
    found = bench.answer(f"{master} --target 85 {X264} --per_shot --zones zones.txt")
    assert len(bench.calls(master)) == 1
    zones = [line.split() for line in (bench.desk / "zones.txt").read_text().splitlines()]
    assert [zone[:4] for zone in zones] == [
        ["0", "25", "x264", "--crf"],
        ["25", "45", "x264", "--crf"],
    ]
    assert [float(zone[4]) for zone in zones] == [shot["crf"] for shot in found["shots"]]
    bench.desk.ffmpeg("-i m.y4m -vf trim=start_frame=25,setpts=PTS-STARTPTS b.y4m")
    command = f"ffmpeg -i b.y4m -c:v libx264 -preset ultrafast -crf {zones[1][4]} b.mkv".split()
    real = bench.pooled(command, "b.y4m")["vmaf"]["mean"]
    assert real == pytest.approx(found["shots"][1]["score"], 1e-12)


def test_a_blank_first_shot_does_not_show_that_an_option_is_idle(bench):
    scenes = "color=s=96x64:d=0.4[a];testsrc2=s=96x64:d=0.4[b];[a][b]concat"
    bench.desk.ffmpeg(f"-filter_complex {scenes} -pix_fmt yuv420p m.y4m")
    found = bench.answer("m.y4m --target 50 --encoder mpeg4 --quality_option q:v:13:14 --per_shot")
    assert len({probe["bit_rate"] for probe in found["probes"] if not probe["first_frame"]}) == 1
    assert [shot["crf"] for shot in found["shots"]] == [14, 14]


@pytest.mark.full
def test_a_long_title_is_sampled_by_its_content(bench):
    """A tenth of it is hard, in bursts that evenly spaced samples would all miss or all hit."""
    scene = "testsrc2=s=96x64:r=2:d=640,noise=c0s=60:c0f=t:enable='lt(mod(t,40),4)'"
    bench.desk.ffmpeg(f'-f lavfi -i "{scene}" m.y4m')
    done = bench.run(f"m.y4m --target 85 {X264} --json")
    found = json.loads(done.stdout)
    starts = [float(c[c.index("-ss") + 1]) if "-ss" in c else 0 for c in bench.calls("m.y4m")]
    assert found["sampled"] and "16 pieces, 128 of the 1280 frames" in done.stderr
    assert sum(round(start) % 40 == 0 for start in starts) in (1, 2)
    bench.desk.ffmpeg("-i m.y4m -c:v libx264 -preset ultrafast -qp 0 m.h264")  # it has no index
    assert bench.answer(f"m.h264 --target 85 {X264} --cache none")["probes"] == found["probes"]


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        (f"ref.y4m {X264}", 1, "--target 93"),
        ("ref.y4m --target 9x --encoder libx264", 1, "--target takes"),
        ("ref.y4m --target 90 --encoder mpeg4", 1, "--quality_option NAME:LOW:HIGH"),
        (f"ref.y4m --target 90 {X264} -- -crf 20", 1, "-crf is what the search sets"),
        (f"ref.y4m --target 90 {X264} --pool most", 1, "most"),
        (f"ref.y4m --target 90 {X264} --feature psnrr", 1, "psnr"),
        (f"- --target 90 {X264}", 1, "cannot be a pipe"),
        (f"ref.y4m --target 90 {X264} --zones ref.y4m", 255, "which is the master"),
        (f"gone.y4m --target 90 {X264}", 255, "gone.y4m"),
        (f"ref.y4m --target 90 {X264} --ffmpeg ./gone", 255, "--ffmpeg"),
        ("ref.y4m --target 90 --encoder libx264 --preset quickest", 255, "preset 'quickest'"),
        ("ref.y4m --target 90 --encoder mpeg4 --quality_option crf:1:50", 255, "changes nothing"),
        (f"ref.y4m --target 50 {X264} -- -x264-params qp=20", 255, "that overrides it"),
        (f"ref.y4m --target 50 {X264} --per_shot -- -x264-params qp=20", 255, "that overrides it"),
    ],
)
def test_refusals(bench, line, status, words):
    before = {path: path.read_bytes() for path in bench.desk.folder.iterdir()}
    done = bench.run(line, status)
    assert words in done.stderr and not done.stdout
    assert {path: path.read_bytes() for path in bench.desk.folder.iterdir()} == before


def test_the_python_packages_commands_are_handed_over(desk):
    path = {"PATH": str(desk.folder)}
    assert "pip install" in desk.run("batch m.csv", 1, env=path).stderr
    (desk / "vmafx").write_text('#!/bin/sh\nprintf "[%s]" "$@"\nexit 2\n')
    (desk / "vmafx").chmod(0o755)
    assert desk.run("train 'a b' -q", 2, env=path).stdout == "[train][a b][-q]"
