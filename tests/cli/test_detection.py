"""What --align auto and --crop auto find before scoring: excerpts, slates, bars and crops."""

import json

import numpy as np
import pytest
from support.clips import Clip, clouds, noise
from support.program import series_of

PAIR = "-r a.y4m -d b.y4m"
CHEAP = "-n --feature psnr --feature motion"
WIDTH, HEIGHT, COUNT = 160, 96, 400


@pytest.fixture(scope="module")
def film():
    """Shots of 100 frames, in each of which a picture wanders in front of a fixed one."""
    y, x = np.indices((HEIGHT, WIDTH))
    frames = []
    for shot in range(COUNT // 100):
        scenes = [(2 * clouds(y, x, 16, n) + clouds(y, x, 4, n + 9)) for n in (shot, shot + 20)]
        back, actor = (30 + 200 * (s - s.min()) // np.ptp(s) for s in scenes)
        for time in range(100):
            frames.append(back.copy())
            top, left = round(24 + 20 * np.sin(time / 9)), 10 + time
            frames[-1][top : top + 40, left : left + 40] = actor[:40, time // 2 : time // 2 + 40]
    return frames


def coded(lumas):
    return [luma + noise(*np.indices(luma.shape), n) // 8192 - 4 for n, luma in enumerate(lumas)]


def halved(lumas):
    return [luma.reshape(len(luma) // 2, 2, -1, 2).sum((1, 3)) // 4 for luma in lumas]


def padded(lumas, rows=(0, 0), columns=(0, 0), **how):
    return [np.pad(luma, (rows, columns), **(how or {"constant_values": 16})) for luma in lumas]


def write(path, lumas, rate=25):
    grey = [np.full([(side + 1) // 2 for side in lumas[0].shape], 128)] * 2
    Clip([[np.clip(luma, 0, 255), *grey] for luma in lumas]).write(path)
    path.write_bytes(path.read_bytes().replace(b"F25", b"F%d" % rate, 1))


def codes(log, kind="warnings"):
    return [entry["code"] for entry in log[kind]]


SLATE = np.full((HEIGHT, WIDTH), 40) + 150 * (np.indices((HEIGHT, WIDTH))[0] // 12 == 3)
STARTS = {
    "an excerpt": (slice(None), 0, slice(271, 301), "--frame_skip_ref 271"),
    "the end": (slice(None), 0, slice(330, None), "--frame_skip_ref 330"),
    "a slate": (slice(50), 300, slice(50), "--frame_skip_dist 300"),
    "a slate and an excerpt": (
        slice(None),
        30,
        slice(230, 330),
        "--frame_skip_ref 230 --frame_skip_dist 30",
    ),
    "equal lengths": (slice(100, 250), 0, slice(180, 330), "--frame_skip_ref 80"),
}


@pytest.mark.parametrize("case", STARTS)
def test_a_start_is_found_anywhere(desk, film, case):
    ours, slate, theirs, by_hand = STARTS[case]
    write(desk / "a.y4m", film[ours])
    write(desk / "b.y4m", coded([SLATE] * slate + film[theirs]))
    expected = desk.scores(f"{PAIR} {CHEAP} {by_hand}")
    for threads in (0, 3):
        log = desk.log(f"{PAIR} {CHEAP} --align auto --threads {threads}")
        assert series_of(log) == expected
        assert [code for code in codes(log) if code != "length"] == ["misaligned"]
    assert "--align auto" in " ".join(desk.warnings(f"{PAIR} {CHEAP}").values())


def test_an_excerpt_keeps_the_numbers_of_the_reference_and_is_not_too_short(desk, film):
    write(desk / "a.y4m", film)
    write(desk / "b.y4m", coded(film[271:290] + film[291:320]))
    log = desk.log(f"{PAIR} {CHEAP} --align auto")
    assert [frame["frameNum"] for frame in log["frames"]] == [*range(271, 290), *range(291, 320)]
    assert codes(log) == ["misaligned"]
    part = desk.log(f"{PAIR} {CHEAP} --align auto --frames 280:300")["frames"]
    assert part == [frame for frame in log["frames"] if 280 <= frame["frameNum"] < 300]


def test_an_excerpt_is_not_taken_for_similar_footage(desk, film):
    marked = [np.where(np.indices(luma.shape).sum(0) < 20, 128, luma) for luma in film[:100]]
    write(desk / "a.y4m", marked + film[100:200] + film[:100] + marked)
    write(desk / "b.y4m", coded(film[20:60]))
    assert desk.log(f"{PAIR} {CHEAP} --align auto")["frames"][0]["frameNum"] == 220


def test_under_match_only_drops_and_repeats_are_warned_of(desk, film):
    write(desk / "a.y4m", boxed(film[:200]))
    write(desk / "b.y4m", coded(film[130:170]))
    log = desk.log(f"{PAIR} {CHEAP} --match --strict")
    assert codes(log, "notes") == ["crop", "offset"]
    assert "the reference's frame 130" in log["notes"][1]["message"]
    write(desk / "b.y4m", coded(film[130:160] + film[161:170]))
    assert list(desk.warnings(f"{PAIR} {CHEAP} --match")) == ["misaligned"]


def test_a_truncated_encode_is_still_too_short(desk, film):
    write(desk / "a.y4m", film)
    write(desk / "b.y4m", coded(film[:60]))
    assert list(desk.warnings(f"{PAIR} {CHEAP} --align auto")) == ["length"]


def test_excerpts_of_a_ladder_are_scored_as_alone(desk, film):
    write(desk / "a.y4m", film)
    inputs = {"b": film[20:50], "c": film[300:320] + film[322:350], "d": film[310:340]}
    for name, lumas in inputs.items():
        write(desk / f"{name}.y4m", coded(lumas))
    desk.run(f"{PAIR} -d c.y4m -d d.y4m {CHEAP} --align auto --precision max -o {{}}.json")
    for name in inputs:
        together = json.loads((desk / f"{name}.json").read_text())
        alone = desk.log(f"-r a.y4m -d {name}.y4m {CHEAP} --align auto")
        assert (together["frames"], together["warnings"]) == (alone["frames"], alone["warnings"])


@pytest.mark.parametrize(("rate", "first"), [(50, 250), (50, 251), (50, 1), (60, 233)])
def test_an_excerpt_at_another_rate_may_begin_on_any_frame(desk, film, rate, first):
    shown = [first + ((2 * n + 1) * rate - 1) // 50 for n in range(40)]
    write(desk / "a.y4m", film, rate)
    write(desk / "b.y4m", coded([film[i] for i in shown]))
    line = f"{PAIR} {CHEAP} --fps match"
    assert desk.scores(f"{line} --align auto") == desk.scores(f"{line} --frame_skip_ref {first}")


@pytest.mark.parametrize("dropped", [None, 10, 195])
def test_scores_on_trial_are_not_streamed(desk, film, dropped):
    write(desk / "a.y4m", film[:200])
    write(desk / "b.y4m", coded([luma for n, luma in enumerate(film[:200]) if n != dropped]))
    line = f"{PAIR} -n --feature psnr=enable_apsnr=true --feature motion --align auto"
    whole = desk.log(line)
    desk.run(f"{line} --precision max -o log.ndjson")
    lines = [json.loads(text) for text in (desk / "log.ndjson").read_text().splitlines()]
    assert [entry for entry in lines if "frameNum" in entry] == whole["frames"]
    assert len(whole["frames"]) == 200 - (dropped is not None)
    assert whole["aggregate_metrics"] == desk.log(f"{line} --frames 0:200")["aggregate_metrics"]


def test_subsampling_does_not_blur_a_drop(desk, film):
    write(desk / "a.y4m", film[:60])
    write(desk / "b.y4m", coded(film[:21] + film[22:60]))
    whole = desk.log(f"{PAIR} {CHEAP} --align auto")["frames"]
    assert desk.log(f"{PAIR} {CHEAP} --align auto --subsample 5")["frames"] == [
        frame for frame in whole if frame["frameNum"] % 5 == 0
    ]


def same(lumas):
    return lumas


def cut(top, bottom, left, right):
    return lambda lumas: [luma[top : HEIGHT - bottom, left : WIDTH - right] for luma in lumas]


def boxed(lumas):
    return padded(lumas, (12, 12))


# How the reference and the encode are made, and the flags that say so.
CROPS = {
    "bars cut off": (boxed, same, "--crop 160:96:0:12"),
    "bars cut off, halved": (boxed, halved, "--crop 160:96:0:12"),
    "bars added": (same, lambda v: padded(v, columns=(20, 20)), "--crop_dist 160:96:20:0"),
    "shrunk between bars": (same, lambda v: padded(halved(v), (6, 6)), "--crop_dist 80:48:0:6"),
    "padding": (same, lambda v: padded(v, (0, 8), mode="edge"), "--crop_dist 160:96:0:0"),
    "some pixels": (same, cut(2, 4, 6, 2), "--crop 152:90:6:2"),
    "odd pixels": (same, cut(1, 1, 3, 1), "--crop 156:94:3:1"),
    "some pixels, halved": (same, lambda v: halved(cut(4, 4, 8, 0)(v)), "--crop 152:88:8:4"),
    "off centre": (same, cut(0, 0, 36, 4), "--crop 120:96:36:0"),
    "cut and padded": (
        same,
        lambda v: padded(cut(0, 0, 8, 8)(v), (0, 16)),
        "--crop 144:96:8:0 --crop_dist 144:96:0:0",
    ),
}


@pytest.mark.parametrize("case", CROPS)
def test_a_crop_is_found_exactly(desk, film, case):
    ours, theirs, by_hand = CROPS[case]
    write(desk / "a.y4m", ours(film[:12]))
    write(desk / "b.y4m", coded(theirs(film[:12])))
    log = desk.log(f"{PAIR} {CHEAP} --crop auto")
    assert series_of(log) == desk.scores(f"{PAIR} {CHEAP} {by_hand}")
    assert not codes(log)
    assert codes(log, "notes") == ["crop"] * by_hand.count("--crop")


def test_a_crop_is_found_after_black_frames_and_in_one_picture(desk, film):
    for lumas in ([0 * SLATE + 16] * 20 + film[:30], film[:1]):
        write(desk / "a.y4m", boxed(lumas))
        write(desk / "b.y4m", lumas)
        expected = desk.scores(f"{PAIR} {CHEAP} --crop 160:96:0:12")
        assert desk.scores(f"{PAIR} {CHEAP} --crop auto") == expected


def test_several_differences_at_once(desk, film):
    write(desk / "a.y4m", boxed(film), 50)
    write(desk / "b.y4m", coded([(luma - 16) * 255 // 219 for luma in halved(film[233:313:2])]))
    line = f"{PAIR} {CHEAP} --fps match"
    expected = desk.scores(f"{line} --crop 160:96:0:12 --frame_skip_ref 233")
    assert desk.scores(f"{line} --crop auto --align auto") == expected


RAMP = np.indices((HEIGHT, WIDTH))[1] + 40
CLEAN = {
    "as it is": lambda v: (v, v),
    "halved": lambda v: (v, halved(v)),
    "every other sample": lambda v: (v, [luma[::2, ::2] for luma in v]),
    "bars on both": lambda v: (boxed(v), boxed(v)),
    "black": lambda v: ([0 * SLATE + 16] * 20,) * 2,
    "a ramp": lambda v: ([RAMP] * 20,) * 2,
    "stripes": lambda v: ([SLATE] * 20, halved([SLATE] * 20)),
    "a loop, cut short": lambda v: (v[:10] * 20, v[:10] * 7),
    "a still, cut short": lambda v: (v[:1] * 90, v[:1] * 30),
}


@pytest.mark.parametrize("case", CLEAN)
def test_a_clean_pair_is_left_alone(desk, film, case):
    ours, theirs = CLEAN[case](film[:20])
    write(desk / "a.y4m", ours)
    write(desk / "b.y4m", coded(theirs))
    plain = desk.log(f"{PAIR} {CHEAP}")
    log = desk.log(f"{PAIR} {CHEAP} --crop auto --align auto")
    for part in ("frames", "warnings", "notes"):
        assert log[part] == plain[part]


def test_a_crop_that_nothing_shows_is_warned_of_and_left(desk):
    write(desk / "a.y4m", [RAMP] * 5)
    write(desk / "b.y4m", [RAMP[:72]] * 5)
    log = desk.log(f"{PAIR} {CHEAP} --crop auto")
    assert series_of(log) == desk.scores(f"{PAIR} {CHEAP}")
    assert "aspect" in codes(log)
    assert not any("--crop auto" in warning["message"] for warning in log["warnings"])
