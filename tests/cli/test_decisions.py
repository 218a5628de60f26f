"""Gates, groups, hulls and BD-rates, and the tables that show them."""

import csv
import json
import os
import re
import shlex

import pytest
from support.clips import make_clip

PAIR = "-r ref.y4m -d dis.y4m"
PSNR = "-n --feature psnr=enable_chroma=false"


def rows_of(desk, line, status=0):
    desk.run(f"{line} --summary rows.json --precision max", status)
    return json.loads((desk / "rows.json").read_text())


def test_a_gate_names_each_input_and_rule_that_fails(desk):
    make_clip("natural", 20, 96, 64, frames=12).write(desk / "low.y4m")
    line = f"{PAIR} low.y4m --feature psnr -m vmaf_v0.6.1 -m vmaf_v0.6.1neg"
    good, _, strict, _ = (row["mean"] for row in rows_of(desk, line))
    assert strict < good
    rules = f"--require ' mean >= {strict!r} , psnr_y.min>30' --require 'vmaf_v0.6.1neg.perc0.5>0'"
    done = desk.run(f"{line} {rules} --summary a.csv", 4)
    assert re.findall(r'"(.*)" fails .*: (\S+) is \d', done.stderr) == [
        ("low.y4m", subject) for subject in ("vmaf.mean", "vmaf_v0.6.1neg.mean", "psnr_y.min")
    ]
    assert [row.split()[-1] for row in done.stdout.splitlines()] == ["pass", *["yes", "no"] * 2]
    rows = csv.DictReader((desk / "a.csv").read_text().splitlines())
    assert [row["pass"] for row in rows] == ["true", "false"] * 2
    assert rows_of(desk, f"{PAIR} --require 'vmaf<={good!r}'")[0]["pass"] is True
    assert rows_of(desk, f"{PAIR} --require 'vmaf<{good!r}'", 4)[0]["pass"] is False


@pytest.mark.parametrize(
    ("frames", "flags", "percent"),
    [
        (slice(None), "", 100),
        (slice(None), "--subsample 5 --frames 1:", 100),
        (slice(None), "--frame_cnt 4", 100),
        (slice(None), "--frames 3:500", 100),
        (slice(9), "", 75),
        (slice(9), "--frames 6:", 50),
        (slice(9), "--frames :9", 100),
        (slice(9), "--subsample 5", 200 / 3),
        (slice(3, None), "--align auto", 75),
        (slice(3, None), "--frame_skip_ref 3", 100),
    ],
)
def test_coverage(desk, clips, frames, flags, percent):
    clips[1][frames].write(desk / "b.y4m")
    done = desk.run(f"-r ref.y4m -d b.y4m {PSNR} {flags} --require 'coverage>100'", 4)
    assert float(re.search(r"coverage is (\S+)", done.stderr)[1]) == pytest.approx(percent)


def test_coverage_of_a_pipe_that_was_not_read_to_its_end_fails(desk, clips):
    clips[1][:3].write(desk / "b.y4m")
    pipe = {"input": clips[0].y4m(), "text": False}
    desk.run(f"-r - -d dis.y4m {PSNR} --require 'coverage>=100'", **pipe)
    done = desk.run(f"-r - -d b.y4m {PSNR} --align off --require 'coverage>=1'", 4, **pipe)
    assert b"coverage is unknown" in done.stderr
    desk.run(f"-r ref.y4m -d b.y4m {PSNR} --require 'coverage>=100' --strict", 3)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--require mean", "is no rule"),
        ("--require 'mean>=93,'", "is no rule"),
        ("--require 'mean>=nan'", "is no rule"),
        ("--require 'mean=>93'", "neither a pooling"),
        ("--require '.mean>=93'", "'.mean' is neither"),
        ("--require 'meen>=93'", "'meen' is neither"),
        ("--require 'psnr_y.min>=30'", "ask for its feature"),
        ("--feature psnr --require 'mse_y<30'", "ask for its feature"),
        ("--feature psnr=enable_apsnr=true --require 'apsnr_y.min>=30'", "leave out the pooling"),
        (f"{PSNR} --require 'mean>=30'", "name a series"),
        ("--anchor x", "how to group"),
        ("--group '(a'", "cannot be read"),
        ("--group '(?=a)'", "cannot be read"),
        ("--ladder dis.y4m", "would be overwritten"),
    ],
)
def test_bad_questions_are_refused_before_scoring(desk, flags, words):
    desk.refused(f"{PAIR} {flags}", 255 if "ladder" in flags else 1, words)


@pytest.mark.parametrize(
    "pattern",
    [
        r"^(x26[45]|svt)",
        r"(\d+)p",
        r"^(.*?)_",
        r"_([^_]+)$",
        r"(?:crf|qp)(\d{2})",
        r"\d{3,}p",
        r"(\w+)-|_(\w)",
        r"((a|v)+)1",
        r"^(..)",
        r"(x*)*\.",
    ],
)
def test_groups_by_a_regular_expression_are_python_s(desk, pattern):
    labels = ["x264_720p_crf23", "x265_1080p_qp7.5", "svt-av1_1080p_crf40", "été"]
    inputs = " ".join(f"-d dis.y4m --label {label}" for label in labels)
    rows = rows_of(desk, f"-r ref.y4m {inputs} {PSNR} --frame_cnt 1 --group {shlex.quote(pattern)}")
    found = [re.search(pattern, label) for label in labels]
    expected = [(one and one[min(one.re.groups, 1)]) or "other" for one in found]
    assert [row["group"] for row in rows] == expected


def test_an_expression_that_takes_for_ever_is_given_up(desk):
    desk.run(f"{PAIR} --label {'a' * 60} --group '(a+)+b' --ladder a.json", 1)


@pytest.fixture
def rung(desk, clips):
    """An input whose bit rate is in proportion to `rate`, and whose luma is off by `error`."""

    def write(name, rate, error):
        clip = clips[0][:1]
        clip.frames = [[clip.frames[0][0] + error, *clip.frames[0][1:]]]
        (desk / name).write_bytes(clip.y4m().replace(b"F25:1", b"F%d:1" % rate, 1))
        return name

    return write


def test_hulls_and_bd_rates(desk, rung):
    ladders = {
        "a": [(80, 2), (10, 16), (20, 8), (35, 7), (40, 4), (90, 3), (40, 5)],
        "b": [(5, 16), (10, 8), (20, 4), (40, 2)],
        "c": [(1, 40), (2, 30)],
        "d": [(9, 9)],
    }
    names = [rung(f"{key}_{r}_{e}", r, e) for key, points in ladders.items() for r, e in points]
    line = f"-r ref.y4m -d {' '.join(names)} --frame_cnt 1 --group '^(.)_' --anchor a"
    done = desk.run(f"{line} {PSNR} --ladder a.json")
    groups = json.loads((desk / "a.json").read_text())["groups"]
    assert groups["a"] == {"hull": ["a_10_16", "a_20_8", "a_40_4", "a_80_2"], "bd_rate": None}
    assert groups["b"]["bd_rate"] == pytest.approx(-50)
    assert groups["c"]["bd_rate"] is None and "in common" in groups["c"]["reason"]
    assert groups["d"]["bd_rate"] is None and "fewer than two" in groups["d"]["reason"]
    assert "BD-rate of b against a: -50.00% (psnr_y from 24.05 to 42.11)" in done.stdout
    assert "BD-rate of c against a: none by psnr_y, since" in done.stdout
    on_hull = {name for group in groups.values() for name in group["hull"]}
    rows = rows_of(desk, f"{line} {PSNR}:enable_mse=true")
    for metric in "psnr_y", "mse_y":
        assert {row["file"] for row in rows if row["metric"] == metric and row["hull"]} == on_hull


def test_an_unknown_anchor_loses_no_scores(desk):
    done = desk.run(f"{PAIR} ref.y4m --group size --anchor 720p --ladder a.json -o {{}}.json", 1)
    assert "there are 96x64" in done.stderr
    assert (desk / "dis.json").exists() and "dis.y4m" in done.stdout


def test_groups_by_codec(studio):
    studio.derive("-c:v libx264", "a.mp4")
    rows = rows_of(studio, f"{PAIR} a.mp4 {PSNR} --group codec")
    assert [row["group"] for row in rows] == ["y4m", "h264"]


def test_a_full_table_lists_features_and_poolings(desk):
    line = f"{PAIR} --feature psnr=enable_chroma=false:enable_mse=true --pool median,perc5"
    assert desk.run(line).stdout.count("\n") == 1
    assert [row["metric"] for row in rows_of(desk, line)] == ["vmaf"]
    pooled = desk.log(line)["pooled_metrics"]
    rows = rows_of(desk, f"{line} --table full")
    assert [row["metric"] for row in rows] == ["vmaf", "psnr_y", "mse_y"]
    for row in rows:
        assert list(row)[-3:] == ["min", "max", "median"]
        assert row["median"] == pooled[row["metric"]]["median"]
    assert desk.run(f"{line} --table full").stdout.split("\n")[0].endswith("median")


@pytest.mark.posix
def test_a_terminal_is_shown_the_features(desk):
    ours, theirs = os.openpty()
    for flags in "", "--table short":
        line = f"{PAIR} --feature psnr=enable_chroma=false {flags}"
        desk.run(line, capture_output=False, stdout=theirs)
    os.close(theirs)
    labels = re.findall(r"(\S+): ", os.read(ours, 1000).decode())
    os.close(ours)
    assert labels == ["vmaf_v0.6.1", "psnr_y", "vmaf_v0.6.1"]
