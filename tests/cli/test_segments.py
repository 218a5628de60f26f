"""--segments: shots, key frames and fixed lengths."""

import json
import subprocess

import numpy as np
import pytest
from support.clips import Clip, make_film
from support.program import series_of

SHOTS = [12, 20, 8, 15]
STARTS = [0, 12, 32, 40]
PSNR = "-n --feature psnr=enable_chroma=false:enable_mse=true"


@pytest.fixture(scope="module")
def film():
    return [make_film(SHOTS, side) for side in (0, 3)]


@pytest.fixture
def desk(desk, film):
    film[0].write(desk / "ref.y4m")
    film[1].write(desk / "dis.y4m")
    return desk


def firsts(desk, line):
    return [segment["first_frame"] for segment in desk.log(f"{line} {PSNR}")["segments"]]


def test_each_shot_is_pooled(desk):
    log = desk.log("-r ref.y4m -d dis.y4m --segments shots")
    values = series_of(log)["vmaf"]
    for segment, first, length in zip(log["segments"], STARTS, SHOTS, strict=True):
        own = values[first : first + length]
        assert segment.pop("metrics")["vmaf"] == pytest.approx(
            {"mean": np.mean(own), "min": min(own)}, rel=1e-14
        )
        assert segment == {
            "first_frame": first,
            "end_frame": first + length,
            "start": first / 25,
            "bit_rate": 96 * 64 * 12 * 25,
        }
    assert "segments" not in desk.log("-r ref.y4m -d dis.y4m")


def test_a_segment_may_have_no_scored_frame(desk):
    rows = desk.run("-r ref.y4m -d dis.y4m --segments shots --subsample 41").stdout.splitlines()
    assert [row.split()[-2:] == ["-", "-"] for row in rows[-4:]] == [False, True, True, False]


def test_a_fault_also_gets_its_maximum(desk):
    log = desk.log(f"-r ref.y4m -d dis.y4m --segments shots {PSNR}")
    assert log["segments"][0]["metrics"]["mse_y"]["max"] == max(series_of(log)["mse_y"][:12])
    row = desk.run(f"-r ref.y4m -d dis.y4m --segments shots {PSNR}").stdout.splitlines()[-1]
    assert row.split()[:4] == ["dis.y4m", "mse_y", "40:55", "0:01.60"]
    assert float(row.split()[-1]) == pytest.approx(max(series_of(log)["mse_y"][40:]))


@pytest.mark.parametrize(
    "flags", ["--threads 0", "--threads 5", "--align off", "--match", "--subsample 7"]
)
def test_shots_do_not_depend_on_how_frames_are_scored(desk, flags):
    assert firsts(desk, f"-r ref.y4m -d dis.y4m --segments shots {flags}") == STARTS


def test_segments_follow_ranges_skips_and_excerpts(desk, film):
    pair = "-r ref.y4m -d dis.y4m"
    assert firsts(desk, f"{pair} --segments shots --frames 20:50") == [20, 32, 40]
    assert firsts(desk, f"{pair} --segments 0.8s --frames 15:") == [15, 20, 40]
    log = desk.log(f"{pair} --segments 1s --frame_skip_ref 5 --frame_skip_dist 5 {PSNR}")
    assert [(one["first_frame"], one["start"]) for one in log["segments"]] == [(0, 0.2), (25, 1.2)]
    film[1][3:].write(desk / "late.y4m")
    log = desk.log(f"-r ref.y4m -d late.y4m --segments shots --align auto {PSNR}")
    assert [one["start"] * 25 for one in log["segments"]] == pytest.approx([3, *STARTS[1:]])


def relit(film, gains, lift=0):
    frames = [list(frame) for frame in film.frames]
    for number, gain in gains.items():
        frames[number][0] = np.clip((frames[number][0] - 16) * gain + 16 + lift, 0, 255)
    return Clip(frames)


def test_a_flash_is_no_cut_and_a_fade_is_one(desk, film):
    line = "-r a.y4m -d a.y4m --segments shots"
    relit(film[0], {5: 3, 20: 2, 21: 3, 22: 2}, lift=90).write(desk / "a.y4m")
    assert firsts(desk, line) == STARTS
    relit(film[0], {12 + n: max(abs(n) - 1, 0) / 6 for n in range(-7, 8)}).write(desk / "a.y4m")
    assert firsts(desk, line) == pytest.approx(STARTS, abs=2)


def test_plain_colours_are_shots_too(desk, film):
    levels = [40] * 9 + [150] * 9 + [80] * 9
    frames = [[np.full((64, 96), level), *film[0].frames[0][1:]] for level in levels]
    Clip(frames + film[0].frames[:9]).write(desk / "a.y4m")
    assert firsts(desk, "-r a.y4m -d a.y4m --segments shots") == [0, 9, 18, 27]


@pytest.mark.parametrize("name", ["b.mp4", "b.ts"])
def test_key_frames_and_bit_rates_are_ffprobe_s(studio, name):
    studio.derive("-c:v libx264 -x264-params keyint=18:scenecut=0:bframes=2", name)
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_packets", studio / name]
    packets = sorted(
        json.loads(subprocess.check_output(command))["packets"], key=lambda p: p["pts"]
    )
    keys = [number for number, packet in enumerate(packets) if "K" in packet["flags"]]
    with open(studio / name, "rb") as pipe:
        logs = [
            studio.log(f"-r ref.y4m -d {source} --segments keyframes {PSNR}", stdin=pipe)
            for source in (name, "-", f"{name} --threads 0")
        ]
    assert logs[0]["segments"] == logs[1]["segments"] == logs[2]["segments"]
    assert [segment["first_frame"] for segment in logs[0]["segments"]] == keys == [0, 18, 36, 54]
    for segment in logs[0]["segments"]:
        own = [int(p["size"]) for p in packets[segment["first_frame"] : segment["end_frame"]]]
        assert segment["bit_rate"] == round(8 * 25 * np.mean(own))


def test_a_held_frame_is_counted_once(studio):
    studio.derive("-vf fps=12.5 -c:v libx264 -g 10 -sc_threshold 0", "b.mp4")
    line = f"-r ref.y4m -d b.mp4 --segments keyframes --align off {PSNR} --fps"
    held, matched = (studio.log(f"{line} {mode}")["segments"] for mode in ("hold", "match"))
    assert [one["first_frame"] for one in held] == [0, 20, 40]
    assert [one["first_frame"] for one in matched] == [0, 10, 20]
    for key in "start", "bit_rate":
        assert [one[key] for one in held[:2]] == [one[key] for one in matched[:2]]


def test_refusals(desk, film):
    pair = "-r ref.y4m -d dis.y4m"
    for value in "2", "0s", "s", "scenes":
        desk.refused(f"{pair} --segments {value}", 1, "shots, keyframes or a length")
    desk.refused(f"{pair} --segments keyframes", 1, "has no key frames")
    desk.refused("--no-reference -d dis.y4m --feature cambi --segments shots", 1, "a reference")
    film[0].write(desk / "a.yuv")
    raw = "-r a.yuv -d a.yuv -w 96 -h 64 -p 420 -b 8"
    desk.refused(f"{raw} --segments 2s", 1, "--rate")
    second = desk.log(f"{raw} --segments shots {PSNR}")["segments"][1]
    assert (second["first_frame"], second["start"], second["bit_rate"]) == (12, None, None)
