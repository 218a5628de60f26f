"""Segments, gates, ladders and reports from Python and in a batch: the program's answers."""

import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
import vmafx
from support.clips import make_film
from support.page import page_data, seen_in_browser
from vmafx.__main__ import main

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RUNGS = {"a_1": (25, 2), "a_2": (12, 9), "b_1": (20, 2), "b_2": (9, 10), "b_3": (22, 12)}


@pytest.fixture(scope="module")
def films():
    return {side: make_film([8, 9, 7], side) for side in (0, 2, 9, 10, 12)}


@pytest.fixture
def folder(films, tmp_path, monkeypatch):
    """A Y4M file's bit rate follows the frame rate that it states."""
    monkeypatch.chdir(tmp_path)
    films[0].write(tmp_path / "ref.y4m")
    films[2][:18].write(tmp_path / "short.y4m")
    for name, (rate, side) in RUNGS.items():
        (tmp_path / name).write_bytes(films[side].y4m().replace(b"F25:1", b"F%d:1" % rate, 1))
    return tmp_path


def test_segments_are_the_program_s_and_are_saved(vmaf, folder):
    result = vmafx.score("ref.y4m", "a_1", segments="shots")
    log = vmaf.log("-r", "ref.y4m", "-d", "a_1", "--segments", "shots", "--precision", "max")
    assert [one["first_frame"] for one in result.segments] == [0, 8, 17]
    result.save("a.json")
    assert result.segments == log["segments"] == vmafx.Result.load("a.json").segments
    assert vmafx.score("ref.y4m", "a_1").segments == []


def test_gates_and_ladders_are_the_program_s(vmaf, folder):
    questions = {"require": ["mean>=90", "coverage>=100"], "group": "^(.)", "anchor": "a"}
    results = vmafx.score("ref.y4m", list(RUNGS), **questions)
    flags = ["--require", "mean>=90", "--group", "^(.)", "--anchor", "a", "--ladder", "l.json"]
    assert vmaf.run("-r", "ref.y4m", "-d", *RUNGS, *flags).returncode == 4
    groups = json.loads((folder / "l.json").read_text())["groups"]
    assert groups["b"]["hull"] == ["b_2", "b_1"]
    rates = {name: [RUNGS[file][0] for file in one["hull"]] for name, one in groups.items()}
    means = dict(zip(RUNGS, (result.mean for result in results), strict=True))
    ladders = [(rates[name], [means[file] for file in groups[name]["hull"]]) for name in "ab"]
    assert groups["b"]["bd_rate"] == pytest.approx(vmafx.bd_rate(*ladders[0], *ladders[1]))
    assert [one.decision["pass"] for one in results] == [mean >= 90 for mean in means.values()]
    assert [one.decision["hull"] for one in results] == [True] * 4 + [False]
    assert results[2].decision["bd_rate"] == groups["b"]["bd_rate"]
    answers = vmafx.decide(pickle.loads(pickle.dumps(results)), **questions)
    assert answers["groups"] == groups
    assert answers["inputs"][4]["failures"] == results[4].decision["failures"]
    assert answers["inputs"][4]["failures"][0]["value"] == means["b_3"]


def test_an_unknown_anchor_loses_no_scores(folder):
    with pytest.warns(UserWarning, match="no BD-rates.*there are a, b") as caught:
        results = vmafx.score("ref.y4m", ["a_1", "b_1"], group="^(.)", anchor="c")
    assert caught[0].filename == __file__
    assert [(one.decision["group"], one.decision["bd_rate"]) for one in results] == [
        ("a", None),
        ("b", None),
    ]


def test_an_aggregate_stands_for_the_mean(folder):
    result = vmafx.score("ref.y4m", "a_1", model=None, features="xpsnr", require="xpsnr_y>=99")
    whole = result.aggregates["xpsnr_y"]
    assert result.mean == whole != result.pool("mean")
    (again,) = vmafx.decide(result, require="xpsnr_y.mean>=99")["inputs"]
    assert again["failures"][0]["value"] == result.decision["failures"][0]["value"] == whole


def test_a_result_of_the_first_release_can_be_judged_and_reported(tmp_path):
    result = vmafx.Result.load(Path(__file__).with_name("result_format_1.json"))
    (answer,) = vmafx.decide(result, require="mean>0,coverage>0")["inputs"]
    assert [one["message"] for one in answer["failures"]] == ["coverage>0: coverage is unknown"]
    result.report(tmp_path / "a.html")
    assert page_data(tmp_path / "a.html")["inputs"][0]["series"][0]["mean"] == pytest.approx(
        result.mean
    )


def test_a_result_of_the_first_release_knows_that_less_banding_is_better(tmp_path):
    old = json.loads(Path(__file__).with_name("result_format_1.json").read_text())
    old["receipt"]["provenance"]["models"] = []
    results = []
    for bit_rate, banding in (1000, 5), (2000, 1), (3000, 4):
        old["receipt"]["provenance"]["distorted"]["bit_rate"] = bit_rate
        name = "cambi_ws_31"
        old["series"] = {name: {"key": name, "kind": "feature", "values": [banding, banding]}}
        (tmp_path / "old.json").write_text(json.dumps(old))
        results.append(vmafx.Result.load(tmp_path / "old.json"))
    answers = vmafx.decide(results, group="size")["inputs"]
    assert [answer["hull"] for answer in answers] == [True, True, False]


@pytest.mark.full
def test_the_report_on_a_result_of_the_first_release_is_drawn(tmp_path):
    vmafx.Result.load(Path(__file__).with_name("result_format_1.json")).report(tmp_path / "a.html")
    assert seen_in_browser(tmp_path / "a.html", 'return all(".trace").length') == 1


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"subsample": 5, "frame_skip_ref": 2}, "--subsample 5 --frame_skip_ref 2"),
        ({"match": True, "features": "psnr"}, "--match --feature psnr"),
    ],
)
def test_a_saved_result_s_report_is_the_program_s(vmaf, films, folder, keywords, flags):
    films[9][2:].write(folder / "late.y4m")
    vmafx.score("ref.y4m", "late.y4m", **keywords).save("a.json")
    vmafx.Result.load("a.json").report("ours.html")
    vmaf.run("-r", "ref.y4m", "-d", "late.y4m", *flags.split(), "--report", "theirs.html")
    ours, theirs = page_data("ours.html"), page_data("theirs.html")
    assert ours["stills"][0]["images"]
    for page in ours, theirs:
        del page["inputs"][0]["receipt"]
    assert ours == theirs


def test_a_report_spares_its_inputs_and_shows_no_changed_file(films, folder):
    first, second = vmafx.score("ref.y4m", ["a_1", "a_2"])
    with pytest.raises(vmafx.Error, match="would be overwritten"):
        first.report("a_2", second)
    films[9][:20].write(folder / "a_2")
    first.report("a.html", second, require="mean>99")
    data = page_data("a.html")
    assert len(data["inputs"]) == 2 and not any(still["images"] for still in data["stills"])
    assert data["decisions"][0]["answers"]["inputs"][1]["pass"] is False


def run_batch(folder, *flags):
    status = main(["batch", "m.csv", "-q", "--frames-per-task", "9", *flags])
    return status, pd.read_csv(folder / "m_scores/summary.csv")


def test_a_batch_is_gated_without_scoring_again(folder, capsys):
    (folder / "m.csv").write_text(
        'ref,dis,option.require\nref.y4m,a_1,\nref.y4m,short.y4m,\nref.y4m,b_3,"min>1, mean>2"\n'
    )
    status, table = run_batch(folder, "--require", "mean>=80", "--require", "coverage>=100")
    assert (status, list(table["pass"])) == (4, [True, False, True])
    assert 'line 3: "short.y4m" fails coverage>=100: coverage is 75' in capsys.readouterr().err
    written = {path: path.stat().st_mtime_ns for path in folder.glob("m_scores/results/*")}
    assert run_batch(folder, "--require", "mean>=99", "--strict")[0] == 3
    status, table = run_batch(folder, "--reports")
    assert status == 0 and {path: path.stat().st_mtime_ns for path in written} == written
    assert all(page_data(path)["stills"][0]["images"] for path in table["report"])
    assert main(["batch", "m.csv", "--require", "psnr_y>1"]) == 1


def test_a_row_that_fails_or_has_a_bad_rule_does_not_pass(folder):
    (folder / "m.csv").write_text("ref,dis,option.require\nref.y4m,gone,\nref.y4m,a_1,mean\n")
    status, table = run_batch(folder, "--require", "mean>0")
    assert (status, list(table["pass"])) == (2, [False, False])
    assert "is no rule" in table["error"][1]


def test_the_rows_of_one_reference_are_a_ladder(folder):
    rows = "".join(f"ref.y4m,{name}\n" for name in RUNGS)
    (folder / "m.csv").write_text(f"ref,dis\n{rows}a_1,b_3\n")
    with pytest.warns(UserWarning, match="no BD-rates"):
        table = vmafx.batch("m.csv", group="^(.)", anchor="a", progress=False)
    expected = vmafx.score("ref.y4m", list(RUNGS), group="^(.)", anchor="a")[2].decision["bd_rate"]
    assert list(table["hull"]) == [True] * 4 + [False, True]
    assert list(table["bd_rate"].fillna(0)) == [0, 0, expected, expected, expected, 0]


def test_the_report_on_a_long_film_is_small_and_keeps_its_dips(folder):
    frames, dip = 400_000, 123_457
    vmafx.score("ref.y4m", "a_1", model=None, features="psnr=enable_chroma=false").save("a.json")
    saved = json.loads((folder / "a.json").read_text())
    saved |= {"frames": list(range(frames)), "timeline": {}, "origin": {}}
    saved["series"]["psnr_y"]["values"] = [9.5 if n == dip else 40.123456 for n in range(frames)]
    (folder / "a.json").write_text(json.dumps(saved))
    vmafx.Result.load("a.json").report("a.html")
    series = page_data("a.html")["inputs"][0]["series"][0]
    assert series["values"][dip // series["step"]] == 9.5 and series["step"] > 1
    assert (folder / "a.html").stat().st_size < 2.5e6
