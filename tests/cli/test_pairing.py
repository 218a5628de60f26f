"""Crops, times, rates and displays give the scores of the pair that FFmpeg corrected by hand."""

import json
import os

import pytest
from support.clips import make_clip
from support.mp4 import TURNS, write_turned
from support.program import HAS_CUDA, MOCK_CUDA, series_of

EXACT = "flags=bicubic+bitexact+accurate_rnd"
H264 = "-c:v libx264 -preset veryfast -crf 26"


def by_hand(desk, reference, distorted, flags="", files=("ref.y4m", "dis.y4m")):
    """The scores after a filter graph for each side."""
    for name, graph, made in zip(files, (reference, distorted), "rd", strict=True):
        desk.ffmpeg(f"-i {name} -vf '{graph}' -fps_mode passthrough -strict -1 {made}_hand.y4m")
    return desk.scores(f"-r r_hand.y4m -d d_hand.y4m --align off {flags}")


def clean_scores(desk, line, **options):
    log = desk.log(line, **options)
    assert log["warnings"] == []
    return series_of(log)


def film(desk, name, rate, frames=60, size=(96, 64)):
    data = make_clip("natural", 0, *size, frames=frames).y4m()
    (desk / name).write_bytes(data.replace(b"F25:1", b"F" + rate.replace("/", ":").encode(), 1))


# ---- Crops ----


@pytest.mark.parametrize("area", ["64:48:16:8", "63:47:5:3", "96:40:0:24"])
def test_crops(desk, area):
    crop = f"crop={area}:exact=1"
    wanted = by_hand(desk, crop, crop, "--feature psnr")
    line = f"--feature psnr --crop {area}"
    assert clean_scores(desk, f"-r ref.y4m -d d_hand.y4m {line}") == wanted
    assert clean_scores(desk, f"-r ref.y4m -d dis.y4m {line} --crop_dist {area}") == wanted


def test_a_crop_counts_in_the_turned_picture(studio):
    studio.ffmpeg(f"-i ref.y4m {H264} flat.mp4")
    for turn in (90, 180, 270):
        write_turned(studio / "flat.mp4", studio / "turned.mp4", TURNS[turn])
        studio.ffmpeg("-i turned.mp4 -vf crop=40:48:6:12 part.y4m")
        line = "-r turned.mp4 -d part.y4m --crop 40:48:6:12 -n --feature psnr"
        assert set(studio.scores(line)["psnr_y"]) == {60}


def test_a_crop_comes_before_scaling_and_is_recorded(desk):
    desk.derive(f"-vf crop=96:48:0:8,scale=48:24:{EXACT}")
    files = ("ref.y4m", "b.y4m")
    wanted = by_hand(desk, "crop=96:48:0:8", f"scale=96:48:{EXACT}", files=files)
    log = desk.log("-r ref.y4m -d b.y4m --crop 96:48:0:8")
    assert series_of(log) == wanted
    assert log["provenance"]["options"] == {"crop": "96:48:0:8"}
    assert log["provenance"]["conversions"][0] == {
        "input": "reference",
        "kind": "crop",
        "from": "96x64",
        "to": "96:48:0:8",
    }


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--crop 96:64:1:0", ["--crop 96:64:1:0", '"ref.y4m"', "96x64"]),
        ("--crop_dist 10:70:0:0", ["--crop_dist", '"dis.y4m"', "at most 64"]),
        ("--crop 10:10", ["W:H:X:Y"]),
        ("--crop 0:10:0:0", ["W:H:X:Y"]),
        ("--crop_dist auto", ["W:H:X:Y"]),
        ("--start 1:61", ["1:30.5"]),
        ("--start=-1", ["1:30.5"]),
        ("--start 1e3", ["1:30.5"]),
        ("--end .", ["1:30.5"]),
        ("--start 0.2 --end 0.2", ["--end must lie after --start"]),
        ("--start 0.21 --end 0.22", ["no frame"]),
        ("--start 0.48", ["lasts 0.48 seconds"]),
        ("--dist_start 9", ['"dis.y4m"', "lasts 0.48 seconds"]),
        ("--start 0.1 --frames 2:5", ["leave one out"]),
        ("--ref_start 0.1 --frame_skip_ref 2", ["leave one out"]),
        ("--fps half", ["order, match or hold"]),
        ("--display 4k", ["1080p, 2160p, phone or WxH"]),
        ("--display 1080p --scale none", ["leave out --scale none"]),
        ("--score_chroma 411", ["420, 422 or 444"]),
    ],
)
def test_bad_options_are_refused_with_what_is_valid(desk, flags, words):
    desk.refused(f"-r ref.y4m -d dis.y4m {flags}", 1, *words)


# ---- Times ----


@pytest.mark.parametrize(
    ("by_clock", "by_frames"),
    [
        ("--start 0.2 --end 0.4", "--frames 5:10"),
        ("--start 0:00.19 --end 0:00:00.401", "--frames 5:11"),
        ("--end .08", "--frames 0:2"),
        ("--ref_start 0.12 --dist_start 0.1", "--frame_skip_ref 3 --frame_skip_dist 3"),
        ("--ref_start 0.08 --start 0.2 --end 9", "--frame_skip_ref 2 --frames 3:12"),
    ],
)
def test_times(desk, by_clock, by_frames):
    pair = "-r ref.y4m -d dis.y4m"
    assert desk.log(f"{pair} {by_clock}")["frames"] == desk.log(f"{pair} {by_frames}")["frames"]


def test_times_need_a_rate(desk, clips):
    clips[0].write(desk / "a.yuv")
    raw = "-r a.yuv -d a.yuv -w 96 -h 64 -p 420 -b 8"
    for flag in ("--start 0.1", "--dist_start 0.1", "--fps match"):
        desk.refused(f"{raw} {flag}", 1, '"a.yuv"', "--rate")


# ---- Rates ----

RATES = [("50/1", "25"), ("60/1", "20"), ("60000/1001", "24000/1001"), ("30/1", "25")]


@pytest.mark.parametrize(("fast", "slow"), RATES)
def test_a_slower_encode(studio, fast, slow):
    film(studio, "a.y4m", fast, 61)
    studio.ffmpeg(f"-i a.y4m -vf fps={slow} {H264} b.mp4")
    files, pair = ("a.y4m", "b.mp4"), "-r a.y4m -d b.mp4"
    assert "--fps match" in studio.warnings(pair)["frame_rate"]
    log = studio.log(f"{pair} --fps match")
    assert series_of(log) == by_hand(studio, f"fps={slow}", "null", files=files)
    assert log["warnings"] == []
    assert [note["code"] for note in log["notes"]].count("frame_rate") == 1
    assert log["provenance"]["conversions"][0]["kind"] == "frame_rate"
    held = studio.log(f"{pair} --fps hold")
    assert series_of(held) == by_hand(studio, "null", f"fps={fast}", files=files)
    assert held["warnings"] == []


@pytest.mark.parametrize("mode", ["match", "hold"])
def test_a_faster_encode(studio, mode):
    film(studio, "a.y4m", "24/1", 24)
    studio.ffmpeg(f"-i a.y4m -vf fps=60 {H264} b.mp4")
    wanted = by_hand(studio, "null", "fps=24", files=("a.y4m", "b.mp4"))
    assert clean_scores(studio, f"-r a.y4m -d b.mp4 --fps {mode}") == wanted


@pytest.mark.parametrize("mode", ["match", "hold"])
def test_rates_with_spans_ranges_subsampling_and_pipes(studio, mode):
    film(studio, "long.y4m", "50/1", 240, (64, 48))
    studio.ffmpeg(f"-i long.y4m {H264} -g 10 a.mp4 -vf fps=25 {H264} -g 5 b.mp4")
    line = f"-r a.mp4 -d b.mp4 --fps {mode}"
    whole = clean_scores(studio, f"{line} --threads 0")["vmaf"]
    per_second = 25 if mode == "match" else 50
    assert clean_scores(studio, f"{line} --threads 4")["vmaf"] == whole
    assert clean_scores(studio, f"{line} --frames 31:70")["vmaf"] == whole[31:70]
    part = clean_scores(studio, f"{line} --start 1 --end 2")["vmaf"]
    assert part == whole[per_second : 2 * per_second]
    assert clean_scores(studio, f"{line} --subsample 3")["vmaf"] == whole[::3]
    studio.ffmpeg("-i a.mp4 a.y4m")
    piped = {"input": (studio / "a.y4m").read_bytes(), "text": False}
    assert studio.scores(line.replace("a.mp4", "-"), **piped)["vmaf"] == whole


@pytest.mark.parametrize("mode", ["match", "hold"])
def test_an_offset_is_found_at_another_rate(studio, mode):
    film(studio, "a.y4m", "50/1", 80)
    studio.ffmpeg(f"-i a.y4m -vf trim=start_frame=10,setpts=PTS-STARTPTS,fps=25 {H264} b.mp4")
    line = f"-r a.y4m -d b.mp4 --fps {mode}"
    assert "misaligned" in studio.warnings(line)
    assert not studio.warnings(f"{line} --ref_start 0.2")


def test_a_rate_that_alignment_follows_draws_no_other_advice(studio):
    film(studio, "a.y4m", "50/1")
    studio.ffmpeg(f"-i a.y4m -vf fps=25 {H264} b.mp4")
    assert list(studio.warnings("-r a.y4m -d b.mp4 --align auto")) == ["misaligned"]


GAPS = "select='not(between(n,10,19)*mod(n,2)+between(n,31,33))'"  # leaves 52 of 60


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_times_follow_the_stamps_where_the_rate_varies(studio, name):
    film(studio, "a.y4m", "25/1")
    studio.ffmpeg(f'-i a.y4m -vf "{GAPS}" -fps_mode passthrough {H264} {name}')
    pair = f"-r {name} -d {name} -n --feature float_moment"
    for by_clock, by_frames in {
        "--start 0.8 --end 1.4": "--frames 15:27",
        "--ref_start 1.25 --dist_start 1.36": "--frame_skip_ref 26 --frame_skip_dist 26",
    }.items():
        assert (
            studio.log(f"{pair} {by_clock}")["frames"]
            == studio.log(f"{pair} {by_frames}")["frames"]
        )
    studio.refused(f"{pair} --start 2.4", 1, "lasts 2.4 seconds")


@pytest.mark.parametrize("name", ["b.mp4", "b.mkv"])
def test_an_encode_whose_rate_varies(studio, name):
    film(studio, "a.y4m", "25/1")
    studio.ffmpeg(f'-i a.y4m -vf "{GAPS}" -fps_mode passthrough {H264} {name}')
    pair, files = f"-r a.y4m -d {name}", ("a.y4m", name)
    wanted = by_hand(studio, GAPS.replace("'", "").replace(",", r"\,"), "null", files=files)
    assert clean_scores(studio, f"{pair} --fps match") == wanted
    assert studio.scores(f"{pair} --fps hold") == by_hand(studio, "null", "fps=25", files=files)


def test_a_reference_whose_rate_varies(studio):
    film(studio, "a.y4m", "25/1")
    lossless = "-c:v libx264 -preset ultrafast -qp 0"
    studio.ffmpeg(f'-i a.y4m -vf "{GAPS}" -fps_mode passthrough {lossless} a.mkv')
    studio.ffmpeg("-i a.mkv -vf fps=25 even.y4m -vf fps=10 slow.y4m")
    for flags, frames in (
        ("even.y4m --fps match", 52),
        ("even.y4m --fps hold", 52),
        ("slow.y4m --fps match", 24),
    ):
        assert (
            clean_scores(studio, f"-r a.mkv -d {flags} -n --feature psnr")["psnr_y"]
            == [60] * frames
        )


def test_stamps_in_whole_milliseconds_pick_what_ffmpeg_picks(studio):
    film(studio, "a.y4m", "60000/1001")
    studio.ffmpeg("-i a.y4m -c:v ffv1 a.mkv")
    studio.ffmpeg("-i a.mkv -vf fps=30000/1001 b.y4m")
    scores = clean_scores(studio, "-r a.mkv -d b.y4m --fps match -n --feature psnr")
    assert set(scores["psnr_y"]) == {60}


def test_pairs_that_treat_the_reference_differently_score_as_alone(studio):
    film(studio, "a.y4m", "60/1", 36)
    rungs = {"b": 30, "c": 60, "d": 20, "e": 30}
    studio.ffmpeg("-i a.y4m " + " ".join(f"-vf fps={r} {H264} {n}.mp4" for n, r in rungs.items()))
    flags = "-d b.mp4 c.mp4 d.mp4 e.mp4 --fps match --precision max"
    studio.run(f"-r a.y4m {flags} -o {{}}.json --report page.html")
    studio.run(f"-r - {flags} -o {{}}.ndjson", input=(studio / "a.y4m").read_bytes(), text=False)
    for name in rungs:
        alone = studio.log(f"-r a.y4m -d {name}.mp4 --fps match")
        together = json.loads((studio / f"{name}.json").read_text())
        for key in ("frames", "warnings", "notes", "provenance", "feature_backends"):
            assert together[key] == alone[key], (name, key)
        lines = map(json.loads, (studio / f"{name}.ndjson").read_text().splitlines())
        streamed = [line["metrics"]["vmaf"] for line in lines if "metrics" in line]
        assert streamed == series_of(alone)["vmaf"]


# ---- Displays, chroma and models ----


def test_score_chroma(desk):
    make_clip("natural", 0, 96, 64, chroma="444").write(desk / "a.y4m")
    make_clip("natural", 1, 96, 64, chroma="422").write(desk / "b.y4m")
    line = "-r a.y4m -d b.y4m -n --feature psnr --score_chroma"
    for choice, chroma in {"coarser": 422, "420": 420, "444": 444, "reference": 444}.items():
        graph = f"scale={EXACT}:in_v_chr_pos=-513:out_v_chr_pos=-513,format=yuv{chroma}p"
        wanted = by_hand(desk, graph, graph, "-n --feature psnr", ("a.y4m", "b.y4m"))
        assert clean_scores(desk, f"{line} {choice}") == wanted, choice


@pytest.mark.parametrize(
    ("display", "size", "model", "label"),
    [
        ("300x200", "300:200", "vmaf_v0.6.1", "vmaf_v0.6.1@300x200"),
        ("2560x90", "136:90", "vmaf_4k_v0.6.1", "vmaf_4k_v0.6.1@2560x90"),
        ("phone", "1620:1080", "vmaf_v0.6.1:enable_transform", "vmaf_v0.6.1@phone"),
    ],
)
def test_a_display_scales_each_input_once_and_picks_the_model(desk, display, size, model, label):
    desk.derive("-s 48x32 -frames:v 2")
    graph = f"scale={size}:{EXACT}"
    wanted = by_hand(desk, graph, graph, f"-m {model} --frame_cnt 2", ("ref.y4m", "b.y4m"))
    line = f"-r ref.y4m -d b.y4m --frame_cnt 2 --display {display}"
    assert clean_scores(desk, line) == wanted
    done = desk.run(line)
    assert done.stdout.startswith(f"{label}: ")
    assert not done.stderr
    assert desk.run(f"{line} -m vmaf_v0.6.1neg").stdout.startswith(f"vmaf_v0.6.1neg@{display}: ")


@pytest.mark.parametrize(
    ("size", "shape", "scored"),
    [
        ((64, 96), b"A1:1", (180, 270)),
        ((72, 64), b"A2:1", (320, 142)),
        ((64, 64), b"A0:0", (180, 180)),
    ],
)
def test_a_display_keeps_the_displayed_proportions(desk, size, shape, scored):
    data = make_clip("natural", 0, *size, frames=1).y4m()
    (desk / "a.y4m").write_bytes(data.replace(b"A1:1", shape, 1))
    display = desk.log("-r a.y4m -d a.y4m --display 320x180")["provenance"]["display"]
    assert (display["width"], display["height"]) == scored


@pytest.mark.parametrize(
    ("rate", "flags", "model"),
    [
        ("30/1", "", "3d0h"),
        ("48/1", "", "hfr_3d0h"),
        ("25/1", "--display phone", "5d0h"),
        ("60/1", "--display 2560x540", "hfr_1d5h_2160"),
    ],
)
def test_v1_suits_the_display_and_the_rate(desk, need_models, rate, flags, model):
    need_models(f"vmaf_v1.0.16_{model}")
    film(desk, "a.y4m", rate, 1, (480, 360))
    line = f"-r a.y4m -d a.y4m {flags}"
    log = desk.log(f"{line} -m v1")
    assert log["provenance"]["models"][0]["version"] == f"vmaf_v1.0.16_{model}"
    assert log["frames"] == desk.log(f"{line} -m vmaf_v1.0.16_{model}")["frames"]


def test_v1_reads_420_and_tells_cambi_of_each_encode(desk, need_models):
    need_models("vmaf_v1.0.16_3d0h")
    make_clip("bands", 0, 480, 360, 10, "444", 2).write(desk / "a.y4m")
    make_clip("bands", 1, 480, 360, 10, "444", 2).write(desk / "c.y4m")
    desk.ffmpeg("-i c.y4m -s 320x240 -pix_fmt yuv420p b.y4m")
    desk.run("-r a.y4m -d b.y4m c.y4m -m v1 --feature psnr --precision max -o {}.json")
    told = {"b": ":cambi.enc_width=320:cambi.enc_height=240:cambi.enc_bitdepth=8", "c": ""}
    for name, options in told.items():
        pair = f"-r a.y4m -d {name}.y4m"
        scores = series_of(json.loads((desk / f"{name}.json").read_text()))
        wanted = desk.scores(f"{pair} --score_chroma 420 -m vmaf_v1.0.16_3d0h{options}")
        assert scores == wanted | desk.scores(f"{pair} -n --feature psnr")
        assert list(scores) == list(desk.scores(f"{pair} -m v1 --feature psnr"))


@pytest.mark.posix
@pytest.mark.skipif(not HAS_CUDA, reason="this build has no CUDA kernels")
def test_a_gpu_gives_the_same_scores_in_every_round(studio):
    film(studio, "a.y4m", "50/1", 4, (480, 360))
    studio.ffmpeg(f"-i a.y4m -s 320x240 {H264} b.mp4 -s 320x240 -vf fps=25 {H264} c.mp4")
    line = "-r a.y4m -d b.mp4 c.mp4 --fps match --crop 440:330:7:9 --display 400x300 -m v1"
    studio.run(f"{line} --precision max -o {{}}_cpu.json --backend cpu")
    studio.run(
        f"{line} --precision max -o {{}}_gpu.json --backend cuda", env=os.environ | MOCK_CUDA
    )
    for name in "bc":
        cpu, gpu = (json.loads((studio / f"{name}_{k}pu.json").read_text()) for k in "cg")
        assert gpu["backend_used"] == "cuda"
        assert gpu["frames"] == cpu["frames"]
