"""--align."""

import json
import re

import numpy as np
import pytest
from support.clips import Clip, make_clip, noise
from support.program import series_of

PAIR = "-r a.y4m -d b.y4m"
CHEAP = "-n --feature psnr --feature motion"
GREY = [np.full((32, 48), 128)] * 2
COUNT = 200


@pytest.fixture(scope="module")
def pan():
    """The luma of a reference and of its distorted form."""
    wide = [make_clip("natural", s, 96 + 5 * COUNT, 64, frames=1).frames[0][0] for s in (0, 1)]
    return [[picture[:, 5 * i : 5 * i + 96] for i in range(COUNT)] for picture in wide]


def write(path, lumas):
    Clip([[np.clip(luma, 0, 255), *GREY] for luma in lumas]).write(path)


def segments(log):
    return [(s["frame"], s["offset"]) for s in log["provenance"]["alignment"]["segments"]]


# The frames of the reference, those of the distorted video, and the segments.
WHOLE = list(range(100))
FAULTS = {
    "late by 1": (WHOLE, WHOLE[1:], [(0, 1)]),
    "late by 60": (WHOLE, WHOLE[60:], [(0, 60)]),
    "early by 60": (WHOLE[60:], WHOLE, [(0, -60)]),
    "shifted": (WHOLE[:70], WHOLE[30:], [(0, 30)]),
    "drop": (WHOLE, WHOLE[:24] + WHOLE[25:], [(0, 0), (24, 1)]),
    "repeat": (WHOLE, WHOLE[:24] + WHOLE[23:], [(0, 0), (24, -1)]),
    "several": (WHOLE, WHOLE[2:30] + WHOLE[40:80] + WHOLE[79:], [(0, 2), (28, 12), (68, 11)]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_faults_are_found_and_corrected(desk, pan, fault):
    ours, theirs, expected = FAULTS[fault]
    write(desk / "a.y4m", [pan[0][i] for i in ours])
    write(desk / "b.y4m", [pan[1][i] for i in theirs])
    write(desk / "whole.y4m", [pan[1][i] for i in ours])
    checked = desk.log(f"{PAIR} {CHEAP}")
    assert segments(checked) == expected
    (message,) = (w["message"] for w in checked["warnings"] if w["code"] == "misaligned")
    assert f"frame {expected[-1][0]}" in message
    assert f"offset {expected[-1][1]:+}" in message

    corrected = desk.log(f"{PAIR} {CHEAP} --align auto")
    assert segments(corrected) == expected
    assert corrected["provenance"]["alignment"]["corrected"]
    true = desk.scores(f"-r a.y4m -d whole.y4m {CHEAP}")["psnr_y"]
    found = {frame["frameNum"]: frame["metrics"]["psnr_y"] for frame in corrected["frames"]}
    assert found == {n: true[n] for n, frame in enumerate(ours) if frame in theirs}
    assert "misaligned" not in desk.warnings(f"{PAIR} {CHEAP} --align off")


def test_a_corrected_offset_scores_as_skipping_does(desk, pan):
    write(desk / "a.y4m", pan[0][:30])
    write(desk / "b.y4m", pan[1][3:30])
    expected = desk.scores(f"{PAIR} --frame_skip_ref 3")
    assert desk.scores(f"{PAIR} --align auto") == expected
    data = (desk / "b.y4m").read_bytes()
    assert desk.scores("-r a.y4m -d - --align auto", input=data, text=False) == expected
    parts = [desk.scores(f"{PAIR} --align auto --frames {r}")["vmaf"] for r in (":4", "4:9", "9:")]
    assert [value for part in parts for value in part] == expected["vmaf"]


def test_a_range_may_begin_among_dropped_frames(desk, pan):
    write(desk / "a.y4m", pan[0][:30])
    write(desk / "b.y4m", pan[1][:12] + pan[1][15:30])
    line = f"{PAIR} {CHEAP} --align auto"
    whole = desk.log(line)["frames"]
    for first in range(12, 17):
        expected = [frame for frame in whole if frame["frameNum"] >= first]
        assert desk.log(f"{line} --frames {first}:")["frames"] == expected


def test_one_input_may_end_before_another_begins(desk, pan):
    write(desk / "a.y4m", pan[0][:40])
    write(desk / "b.y4m", pan[1][:10])
    write(desk / "c.y4m", pan[1][25:40])
    desk.run(f"{PAIR} -d c.y4m {CHEAP} --align auto --precision max -o {{}}.json")
    for name in "bc":
        alone = desk.log(f"-r a.y4m -d {name}.y4m {CHEAP} --align auto")["frames"]
        assert json.loads((desk / f"{name}.json").read_text())["frames"] == alone


def test_repeats_may_add_up_beyond_the_reach(desk, pan):
    write(desk / "a.y4m", pan[0])
    write(desk / "b.y4m", [luma for luma in pan[1] for _ in range(2)])
    write(desk / "once.y4m", pan[1])
    once = desk.scores(f"-r a.y4m -d once.y4m {CHEAP}")
    assert desk.scores(f"{PAIR} {CHEAP} --align auto") == once


@pytest.mark.parametrize("rate", [15, 30, 50])
def test_a_converted_frame_rate_is_undone_even_in_slow_motion(desk, pan, rate):
    slow = [(pan[0][0] * (15 - i) + pan[0][1] * i) // 15 for i in range(15)]
    shown = [i * 25 // rate for i in range(15 * rate // 25)]
    write(desk / "a.y4m", slow)
    write(desk / "b.y4m", [slow[i] + 2 for i in shown])
    (desk / "b.y4m").write_bytes((desk / "b.y4m").read_bytes().replace(b"F25", b"F%d" % rate, 1))
    log = desk.log(f"{PAIR} -n --feature psnr=enable_mse=true --align auto")
    assert {f["frameNum"]: f["metrics"]["mse_y"] for f in log["frames"]} == dict.fromkeys(shown, 4)


def test_each_input_of_a_ladder_is_aligned_as_alone(desk, pan):
    write(desk / "a.y4m", pan[0][:30])
    inputs = {"b": pan[1][4:30], "c": pan[1][:9] + pan[1][11:20], "d": pan[1][:30]}
    for name, lumas in inputs.items():
        write(desk / f"{name}.y4m", lumas)
    desk.run(f"{PAIR} -d c.y4m -d d.y4m --align auto --precision max -o {{}}.json")
    for name in inputs:
        together = json.loads((desk / f"{name}.json").read_text())
        assert series_of(together) == desk.scores(f"-r a.y4m -d {name}.y4m --align auto")


def test_a_long_video_is_checked_throughout_on_any_thread_count(desk, pan):
    order = [*range(COUNT), *range(COUNT)] * 2
    write(desk / "a.y4m", [pan[0][i] for i in order])
    write(desk / "b.y4m", [pan[1][i] for i in order[:700] + order[701:]])
    for flags in ("--threads 0", "--threads 5"):
        assert segments(desk.log(f"{PAIR} {CHEAP} {flags}")) == [(0, 0), (700, 1)]
    assert segments(desk.log(f"{PAIR} {CHEAP} --subsample 3")) == [(0, 0), (702, 1)]


@pytest.mark.parametrize("start", ["", "--start 0.5", "--frames 29:", "--frames 31:"])
@pytest.mark.parametrize("offset", [1, -1])
def test_under_subsampling_a_warning_claims_only_what_was_seen(desk, pan, start, offset):
    write(desk / "a.y4m", pan[0][:130])
    for fault in (30, 45, 75):
        shown = [*range(fault), *range(fault + offset, 130 + offset)]
        write(desk / "b.y4m", [pan[1][i] for i in shown])
        log = desk.log(f"{PAIR} {CHEAP} --subsample 30 {start}")
        (message,) = (w["message"] for w in log["warnings"] if w["code"] == "misaligned")
        assert all(shown[frame] == frame + found for frame, found in segments(log))
        if span := re.search(r"between frames (\d+) and (\d+),", message):
            assert int(span[1]) <= fault <= int(span[2]) == int(span[1]) + 29
        else:
            first = int(re.search(r"from frame (\d+) on", message)[1])
            assert first % 30 == 0 and fault <= first <= fault + 30
            assert f"its frame {first} shows the reference's frame {shown[first]})" in message


def grain(seed):
    return noise(*np.indices((64, 96)), seed) // 4096 - 8


def creep(time):
    return np.indices((64, 96))[1] * time // 96


def blocks(luma):
    return (luma.reshape(4, 16, 6, 16).sum((1, 3)) // 256).repeat(16, 0).repeat(16, 1)


HARMLESS = {
    "still": lambda ref, dis, i: (ref[0], dis[0]),
    "frozen grain": lambda ref, dis, i: (ref[0] + grain(i), ref[0] + grain(0)),
    "darker fade": lambda ref, dis, i: (ref[0] * i // 60, dis[0] * i // 66),
    "cuts": lambda ref, dis, i: (ref[i // 7 * 20], dis[i // 7 * 20]),
    "loop": lambda ref, dis, i: (ref[i % 10], dis[i % 10]),
    "very poor": lambda ref, dis, i: (ref[i], blocks(ref[i - i % 2])),
    "trailing encoder": lambda ref, dis, i: (ref[0] + creep(i), dis[0] + creep(i - i % 4)),
    "black": lambda ref, dis, i: (0 * ref[0], 0 * ref[0]),
    "noise, smoothed away": lambda ref, dis, i: (128 + 15 * grain(i), 128 + 0 * ref[0]),
    "noise, coded as other noise": lambda ref, dis, i: (
        128 + 12 * grain(i),
        128 + 7 * grain(99 + i),
    ),
    "fade from black": lambda ref, dis, i: (ref[i] * i // 60, dis[i] * (i // 8 * 8) // 60),
}


@pytest.mark.parametrize("scene", HARMLESS)
def test_no_false_alarm(desk, pan, scene):
    ours, theirs = zip(*(HARMLESS[scene](*pan, i) for i in range(60)), strict=True)
    write(desk / "a.y4m", ours)
    write(desk / "b.y4m", theirs)
    assert not desk.warnings(f"{PAIR} {CHEAP}")
    assert desk.scores(f"{PAIR} {CHEAP} --align auto") == desk.scores(f"{PAIR} {CHEAP}")


def held(first, end, frames=WHOLE):
    return frames[:first] + [frames[first - 1]] * (end - first) + frames[end:]


FREEZES = {
    "one frame": (held(24, 25), "at frame 24 for 1 frame."),
    "a second": (held(30, 55), "at frame 30 for 25 frames."),
    "beyond the reach": (held(10, 90), "at frame 10 for 80 frames."),
    "at the start": (held(1, 20), "at frame 1 for 19 frames."),
    "to the end": (held(70, 100), "at frame 70 until its end."),
    "twice": (held(60, 70, held(20, 30)), "at frame 20 for 10 frames, at frame 60 for 10 frames."),
}


@pytest.mark.parametrize("freeze", FREEZES)
def test_a_freeze_is_named_and_scored_as_shown(desk, pan, freeze):
    shown, words = FREEZES[freeze]
    write(desk / "a.y4m", pan[0][:100])
    write(desk / "b.y4m", [pan[1][i] + grain(n) // 4 for n, i in enumerate(shown)])
    expected = desk.scores(f"{PAIR} {CHEAP} --align off")
    for mode in ("check", "auto"):
        log = desk.log(f"{PAIR} {CHEAP} --align {mode}")
        (warning,) = log["warnings"]
        assert warning["code"] == "frozen"
        assert words in warning["message"]
        assert "--align" not in warning["message"]
        assert series_of(log) == expected


def test_a_freeze_stays_where_an_offset_and_a_drop_are_corrected(desk, pan):
    shown = held(30, 50)
    write(desk / "a.y4m", pan[0][:100])
    write(desk / "b.y4m", [pan[1][i] for i in shown[3:70] + shown[71:]])
    log = desk.log(f"{PAIR} {CHEAP} --align auto")
    assert [warning["code"] for warning in log["warnings"]] == ["misaligned", "frozen"]
    assert segments(log) == [(0, 3), (67, 4)]
    assert [frame["frameNum"] for frame in log["frames"]] == WHOLE[3:70] + WHOLE[71:]


@pytest.mark.parametrize("length", [9, 90])
def test_a_stall_that_loses_nothing_is_no_freeze(desk, pan, length):
    write(desk / "a.y4m", pan[0][:40])
    write(desk / "b.y4m", pan[1][:24] + [pan[1][23]] * length + pan[1][24:40])
    write(desk / "whole.y4m", pan[1][:40])
    log = desk.log(f"{PAIR} {CHEAP} --align auto")
    assert [warning["code"] for warning in log["warnings"]] == ["misaligned"]
    assert "--align" not in log["warnings"][0]["message"]
    assert series_of(log) == desk.scores(f"-r a.y4m -d whole.y4m {CHEAP}")


def fixed_camera(scene, actor):
    picture = scene.copy()
    picture[16:48, 32:64] = actor[16:48, 32:64]
    return picture


UNRELATED = {
    "noise": lambda ref, dis, i: (ref[i], 128 + 9 * grain(i)),
    "upside down": lambda ref, dis, i: (ref[i], dis[i][::-1, ::-1]),
    "negative": lambda ref, dis, i: (ref[0], 255 - dis[0]),
    "black": lambda ref, dis, i: (ref[i], 0 * dis[0]),
    "second half": lambda ref, dis, i: (ref[i], dis[i] if i < 30 else 128 + 9 * grain(i)),
    "another take": lambda ref, dis, i: (
        fixed_camera(ref[0], 128 + 9 * grain(i)),
        fixed_camera(dis[0], 128 + 9 * grain(i + 100)),
    ),
}


@pytest.mark.parametrize("scene", UNRELATED)
def test_unrelated_pictures_are_named_and_left_alone(desk, pan, scene):
    ours, theirs = zip(*(UNRELATED[scene](*pan, i) for i in range(60)), strict=True)
    write(desk / "a.y4m", ours)
    write(desk / "b.y4m", theirs)
    for flags in ("", "--align auto", "--subsample 3"):
        assert list(desk.warnings(f"{PAIR} {CHEAP} {flags}")) == ["unrelated"]
    assert desk.scores(f"{PAIR} {CHEAP} --align auto") == desk.scores(f"{PAIR} {CHEAP}")


@pytest.mark.parametrize("offset", [80, -80])
def test_a_long_offset_is_found_even_with_a_fixed_camera(desk, pan, offset):
    takes = [[fixed_camera(side[0], picture) for picture in side] for side in pan]
    write(desk / "a.y4m", takes[0][max(-offset, 0) :][:120])
    write(desk / "b.y4m", takes[1][max(offset, 0) :][:120])
    assert f"{offset:+}" in desk.warnings(f"{PAIR} {CHEAP}")["misaligned"]


@pytest.mark.parametrize("metric", ["psnr", "motion", "cambi"])
def test_subsampling_hides_neither_an_offset_nor_a_freeze(desk, pan, metric):
    lumas = [[np.tile(luma, (4, 3)) for luma in side[:61]] for side in pan]
    grey = [np.full((128, 144), 128)] * 2
    Clip([[luma, *grey] for luma in lumas[0][:60]]).write(desk / "a.y4m")
    for code, shown in (("misaligned", range(1, 61)), ("frozen", held(22, 43)[:60])):
        Clip([[lumas[1][i], *grey] for i in shown]).write(desk / "b.y4m")
        warnings = desk.warnings(f"{PAIR} -n --feature {metric} --subsample 5")
        assert list(warnings) == [code]
    assert "to within the subsampling of 5 frames" in warnings["frozen"]
