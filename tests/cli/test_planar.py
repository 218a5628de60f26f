"""Y4M and raw input, from files and pipes."""

import json
import os
import signal
import subprocess
import threading

import numpy as np
import pytest
from support.clips import Clip, make_clip, make_pair
from support.program import series_of

PAIR = "-r ref.y4m -d dis.y4m"
ALL_PLANES = "-n --feature psnr=enable_mse=true"


def y4m(clip, header, marker=b"FRAME\n", extra=b""):
    return header.encode() + b"\n" + b"".join(marker + clip.samples(f) + extra for f in clip.frames)


def mse(a, b, across=0, down=0):
    height, width = a.shape
    return np.mean((a - b)[: height - down, : width - across] ** 2.0)


@pytest.mark.parametrize("depth", [8, 9, 10, 12, 14, 16])
@pytest.mark.parametrize("chroma", ["420", "422", "444"])
def test_every_layout_gives_the_samples_that_were_written(desk, chroma, depth):
    ref, dis = make_pair(f"noise_37x29_{depth}bit_{chroma}_2frames")
    ref.write(desk / "a.y4m")
    dis.write(desk / "b.y4m")
    odd = (chroma != "444", chroma == "420")
    from_file = desk.scores(f"-r a.y4m -d b.y4m {ALL_PLANES}")
    for plane, name in enumerate(("mse_y", "mse_cb", "mse_cr")):
        pairs = zip(ref.frames, dis.frames, strict=True)
        expected = [mse(a[plane], b[plane], *(odd if plane else ())) for a, b in pairs]
        assert from_file[name] == pytest.approx(expected, rel=1e-12)
    piped = desk.run(f"-r a.y4m -d - {ALL_PLANES} --precision max --json -o -",
                     input=dis.y4m(), text=False)  # fmt: skip
    assert series_of(json.loads(piped.stdout)) == from_file


@pytest.mark.parametrize(
    ("header", "marker"),
    [
        ("YUV4MPEG2 H64 W96", b"FRAME\n"),
        ("YUV4MPEG2 W1 W96 H64 F0:0 I? A0:0 C420paldv", b"FRAME Ip Xnote\n"),
        (f"YUV4MPEG2 W96  H64 F25:1 X{'x' * 60000} C420mpeg2 \r", b"FRAME X" + b"x" * 300 + b"\n"),
        ("YUV4MPEG2 W96 H64 C420jpeg XYSCSS=420JPEG XCOLORRANGE=LIMITED", b"FRAME\n"),
    ],
    ids=["bare", "unknowns", "long", "ffmpeg"],
)
def test_header_dialects(desk, clips, header, marker):
    (desk / "b.y4m").write_bytes(y4m(clips[1], header, marker))
    log = desk.log("-r ref.y4m -d b.y4m --feature psnr")
    assert series_of(log) == desk.scores(f"{PAIR} --feature psnr")
    assert not log["warnings"]


def test_grey_has_neutral_chroma_and_alpha_is_skipped(desk, clips):
    grey = Clip([frame[:1] for frame in clips[1].frames])
    (desk / "grey.y4m").write_bytes(y4m(grey, "YUV4MPEG2 W96 H64 Cmono"))
    Clip([[y, 0 * u + 128, 0 * v + 128] for y, u, v in clips[1].frames]).write(desk / "b.y4m")
    for pair in ("-r ref.y4m -d {}", "-d ref.y4m -r {}"):
        scores = [desk.scores(f"{pair.format(n)} --feature psnr") for n in ("grey.y4m", "b.y4m")]
        assert scores[0] == scores[1]
    ref, dis = make_pair("noise_32x24_444")
    ref.write(desk / "a.y4m")
    dis.write(desk / "b.y4m")
    (desk / "c.y4m").write_bytes(y4m(dis, "YUV4MPEG2 W32 H24 C444alpha", extra=bytes(32 * 24)))
    scores = [desk.scores(f"-r a.y4m -d {name} {ALL_PLANES}") for name in ("b.y4m", "c.y4m")]
    assert scores[0] == scores[1]


def test_411_is_widened_by_the_stated_filter(desk):
    y, u, v = make_clip("noise", 1, 37, 24, chroma="422").frames[0]
    narrow = [plane[:, :10] for plane in (u, v)]
    (desk / "b.y4m").write_bytes(y4m(Clip([[y, *narrow]]), "YUV4MPEG2 W37 H24 C411"))

    def widen(plane):
        padded = np.pad(plane, ((0, 0), (1, 2)), "edge")
        taps = ((1, 110, 18, -1), (-3, 50, 86, -5))
        phases = [sum(t * padded[:, k : k + 10] for k, t in enumerate(row)) for row in taps]
        return np.clip((np.stack(phases, 2).reshape(24, 20)[:, :19] + 64) >> 7, 0, 255)

    Clip([[y, *map(widen, narrow)]], chroma="422").write(desk / "a.y4m")
    scores = desk.scores(f"-r a.y4m -d b.y4m {ALL_PLANES}")
    assert scores["mse_cb"] == scores["mse_cr"] == [0]


@pytest.mark.parametrize("frames", [1, 3])
def test_the_short_chroma_rows_of_older_ffmpeg(desk, frames):
    ref, dis = make_pair(f"noise_37x29_10bit_{frames}frames")
    ref.write(desk / "a.y4m")
    dis.write(desk / "b.y4m")
    data = b"YUV4MPEG2 W37 H29 C420p10\n"
    for frame in dis.frames:
        y, u, v = (plane.astype("<u2").view("u1") for plane in frame)
        data += b"FRAME\n" + y.tobytes() + u[:, :37].tobytes() + v[:, :37].tobytes()
    (desk / "c.y4m").write_bytes(data)
    expected = desk.scores(f"-r a.y4m -d b.y4m {ALL_PLANES}")
    assert desk.scores(f"-r a.y4m -d c.y4m {ALL_PLANES}") == expected
    assert desk.scores(f"-r a.y4m -d - {ALL_PLANES}", input=data, text=False) == expected


def test_each_input_is_recognised_by_its_content(desk, clips):
    (desk / "raw.y4m").write_bytes(clips[1].raw())
    (desk / "y4m.yuv").write_bytes(clips[1].y4m())
    for name in ("raw.y4m", "y4m.yuv"):
        assert desk.scores(f"-r ref.y4m -d {name} -w 96 -h 64 -p 420 -b 8") == desk.scores(PAIR)
    desk.refused("-r ref.y4m -d raw.y4m", 255, "raw.y4m", "-w, -h, -p, -b")


@pytest.mark.parametrize("start", [b"\0\0\0\1", b"\xff\xd8\xff\xe0", b"G" * 600])
def test_samples_that_look_like_a_container_stay_samples(desk, clips, start):
    (desk / "b.yuv").write_bytes(start + clips[1].raw()[len(start) :])
    log = desk.log("-r ref.y4m -d b.yuv -w 96 -h 64 -p 420 -b 8")
    assert log["provenance"]["distorted"]["format"] == "raw"


@pytest.mark.parametrize("deep_side", [0, 1])
def test_the_shallower_input_is_shifted_up(desk, deep_side):
    pair = [make_clip("natural", s, 96, 64, 12 if s == deep_side else 8) for s in (0, 1)]
    for side, clip in enumerate(pair):
        clip.write(desk / f"{side}.y4m")
        shifted = [[plane << 12 - clip.depth for plane in frame] for frame in clip.frames]
        Clip(shifted, 12).write(desk / f"{side}_12.y4m")
    log = desk.log("-r 0.y4m -d 1.y4m --feature psnr")
    assert series_of(log) == desk.scores("-r 0_12.y4m -d 1_12.y4m --feature psnr")
    (step,) = log["provenance"]["conversions"]
    assert (step["input"] == "reference") == (deep_side == 1)
    assert (step["kind"], step["from"], step["to"]) == ("depth", "8", "12")


@pytest.mark.parametrize(("first", "second"), [("ref.y4m", "short.y4m"), ("short.y4m", "ref.y4m")])
def test_unequal_lengths_score_the_common_frames(desk, clips, first, second):
    clips[1][:5].write(desk / "short.y4m")
    done = desk.run(f"-r {first} -d {second} --precision max --json -o -")
    assert '\n"short.y4m" ended before "ref.y4m".\n' in done.stderr
    log, limited = json.loads(done.stdout), desk.log(f"-r {first} -d {second} --frame_cnt 5")
    assert [warning["code"] for warning in log["warnings"]] == ["length"]
    assert log["frames"] == limited["frames"]
    assert not limited["warnings"]


@pytest.mark.parametrize(
    ("tags", "code", "words"),
    [
        ("It", "interlaced", "frames"),
        ("Im", "interlaced", "frames"),
        ("F50:1", "frame_rate", "50 frames per second and the reference has 25"),
        ("XCOLORRANGE=FULL", "range", "full"),
    ],
)
def test_tags_that_would_mislead_are_warned_of(desk, clips, tags, code, words):
    (desk / "b.y4m").write_bytes(y4m(clips[1], f"YUV4MPEG2 W96 H64 {tags}"))
    warnings = desk.warnings("-r ref.y4m -d b.y4m")
    assert list(warnings) == [code]
    assert words in warnings[code]
    assert f"[{code}]" in desk.run("-r ref.y4m -d b.y4m --strict", 3).stderr
    assert desk.scores("-r ref.y4m -d b.y4m") == desk.scores(PAIR)


def test_a_4k_model_on_small_video_is_warned_of(desk, need_models):
    need_models("vmaf_4k_v0.6.1")
    assert list(desk.warnings(f"{PAIR} -m vmaf_4k_v0.6.1")) == ["model_fit"]


BROKEN = {
    "cut": (lambda d: d[:-100], 234, "frame 11: 100 of"),
    "cut after a marker": (lambda d: d[: -96 * 96], 234, "frame 11: 9216 of"),
    "bad marker": (lambda d: d.replace(b"W96", b"W98"), 234, "FRAME"),
    "no frames": (lambda d: d[: d.index(b"FRAME")], 234, "0 frames"),
    "cut header": (lambda d: d[:20], 255, "header"),
    "empty": (lambda d: b"", 255, "empty"),
    "no width": (lambda d: d.replace(b"W96", b"Wide"), 255, "width"),
    "zero height": (lambda d: d.replace(b"H64", b"H0"), 255, "16384"),
    "huge": (lambda d: d.replace(b"W96", b"W16385"), 255, "16384"),
    "overflow": (lambda d: d.replace(b"W96", b"W4294967392"), 255, "16384"),
    "long header": (lambda d: d.replace(b"Ip", b"X" * 70000), 255, "64 KiB"),
    "unknown colour": (lambda d: d.replace(b"C420", b"C420p32"), 255, "C420p32"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_broken_y4m_is_refused(desk, clips, kind):
    damage, status, words = BROKEN[kind]
    data = damage(clips[1].y4m())
    (desk / "b.y4m").write_bytes(data)
    desk.refused("-r b.y4m -d b.y4m", status, "b.y4m", words)
    desk.refused("-r - -d b.y4m", status, words.encode(), input=data, text=False)


def test_inputs_that_cannot_be_opened(desk):
    desk.refused("-r ref.y4m -d absent.y4m", 255, "absent.y4m", "No such file")
    desk.refused("-r . -d dis.y4m", 255, "folder")
    desk.refused("-r - -d -", 1, "only one input", input="")


def test_a_device_may_serve_both_inputs(desk):
    line = "-r /dev/zero -d /dev/zero -w 64 -h 64 -p 420 -b 8 --frame_cnt 2 -n --feature psnr"
    assert desk.scores(line)["psnr_y"] == [60, 60]


def test_wrong_raw_geometry_suggests_what_fits(desk, clips):
    clips[1][:7].write(desk / "b.yuv")
    raw = "-r b.yuv -d b.yuv -h 64 -p 420"
    desk.refused(f"{raw} -w 92 -b 8", 234, "no whole number", "96x64 (-p 420 -b 8)")
    desk.refused(f"{raw} -w 96 -b 10", 234, "96x64 (-p 420 -b 8)")
    desk.refused(f"{raw} -w 20000 -b 8", 255, "16384")


@pytest.mark.parametrize("reference_depth", [10, 16])
def test_samples_out_of_range_are_refused(desk, reference_depth):
    make_clip("natural", 0, 96, 64, reference_depth).write(desk / "a.y4m")
    clip = make_clip("natural", 1, 96, 64, 10)
    clip.frames[2][0][5, 7] = 1024
    clip.write(desk / "b.yuv")
    desk.refused("-r a.y4m -d b.yuv -w 96 -h 64 -p 420 -b 10", 234, "b.yuv", "frame 2", "1024")


def test_too_small_a_frame_is_refused_with_the_minimum(desk):
    make_clip("noise", 0, 16, 16).write(desk / "a.y4m")
    desk.refused("-r a.y4m -d a.y4m", 234, "a.y4m", "16x16", "at least")


def test_broken_models_are_refused(desk):
    (desk / "empty.json").write_text('{"model_dict":{}}')
    desk.refused(f"{PAIR} -m empty.json", 255, "empty.json", "feature_names")
    with open(desk / "huge.json", "w") as huge:
        huge.truncate(65 << 20)
    desk.refused(f"{PAIR} -m huge.json", 255, "64 MiB")


@pytest.mark.posix
@pytest.mark.parametrize("threads", [0, 2])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_one_writer_may_fill_one_pipe_before_it_opens_the_other(desk, order, threads):
    pair = [Clip(clip.frames * 40) for clip in make_pair("noise_256x128_2frames")]
    for side in (0, 1):
        os.mkfifo(desk / f"{side}.fifo")
        pair[side].write(desk / f"{side}.y4m")
    writer = threading.Thread(
        target=lambda: [(desk / f"{s}.fifo").write_bytes(pair[s].y4m()) for s in order], daemon=True
    )
    writer.start()
    piped = desk.scores(f"-r 0.fifo -d 1.fifo {ALL_PLANES} --threads {threads}")
    assert piped == desk.scores(f"-r 0.y4m -d 1.y4m {ALL_PLANES}")


def start_midway(desk, clips, flags):
    """A run that has scored a few frames of a pipe, and waits for more."""
    process = subprocess.Popen(
        desk.command(f"-r ref.y4m -d - --ndjson -o - {flags}"),
        cwd=desk.folder,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        bufsize=0,
    )
    process.stdin.write(clips[1][:6].y4m())
    assert json.loads(process.stdout.readline())["frameNum"] == 0
    return process


@pytest.mark.posix
@pytest.mark.parametrize("threads", [0, 2])
def test_ctrl_c_keeps_the_frames_done(desk, clips, threads):
    with start_midway(desk, clips, f"--threads {threads}") as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        *frames, last = map(json.loads, process.stdout.read().splitlines())
    assert last["incomplete"] is True
    assert [frame["frameNum"] for frame in frames] == list(range(1, len(frames) + 1))


@pytest.mark.posix
def test_a_file_that_shrinks_meanwhile_is_an_error(desk, clips):
    with start_midway(desk, clips, "") as process:
        os.truncate(desk / "ref.y4m", 100)
        _, message = process.communicate(clips[1].y4m()[len(clips[1][:6].y4m()) :], 30)
    assert process.returncode == 234
    assert b"shrank" in message


@pytest.mark.posix
def test_y4m_loads_no_ffmpeg_library(desk):
    make_clip("natural", 1, 96, 64, 10, "444", 12).write(desk / "b.y4m")
    loaded = desk.run("-r ref.y4m -d b.y4m", env=os.environ | {"LD_DEBUG": "files"}).stderr
    assert "libjansson" in loaded
    assert "libav" not in loaded
