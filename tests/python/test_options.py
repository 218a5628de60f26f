"""The options that make a pair comparable, as keywords, batch flags and columns."""

import csv
import json
import os
from datetime import timedelta
from fractions import Fraction

import numpy as np
import pytest
import vmafx
from support.program import series_of
from vmafx.__main__ import main
from vmafx._settings import PairSettings

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def pair(write_pair):
    return write_pair("natural_96x64_12frames")


def scores(result):
    return result.frames.tolist(), result["vmaf"].tolist()


def write_manifest(folder, *rows):
    titles = list(dict.fromkeys(title for row in rows for title in row))
    with open(folder / "m.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(["reference", "distorted", *titles])))
        writer.writeheader()
        writer.writerows({"reference": "a_ref.y4m", "distorted": "a_dis.y4m"} | row for row in rows)
    return folder / "m.csv"


def results_of(table):
    assert list(table["error"]) == [""] * len(table)
    return [vmafx.Result.load(path) for path in table["result"]]


def test_the_keywords_and_the_flags_are_the_librarys_options(vmaf):
    names = {option["name"] for option in vmafx.describe("options")}
    assert PairSettings.__optional_keys__ == names
    assert {f"--{name}" for name in names} <= set(vmaf.run("--help").stdout.split())


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        (
            {"crop": (64, 48, 8, 4), "crop_dist": "64:48:8:4"},
            "--crop 64:48:8:4 --crop_dist 64:48:8:4",
        ),
        ({"start": 0.08, "end": timedelta(milliseconds=400)}, "--start 0.08 --end 0.4"),
        ({"start": 1e-05, "rate": Fraction(30000, 1001)}, "--start 0.00001"),
        ({"display": (192, 128), "match": False, "fps": None}, "--display 192x128"),
        ({"score_chroma": 444, "color_range_dist": "full", "color": "match"}, None),
        ({"frame_skip_ref": 2, "frame_skip_dist": 1, "frame_cnt": 5}, None),
    ],
)
def test_keywords_score_as_flags(vmaf, pair, keywords, flags):
    flags = flags or " ".join(f"--{name} {value}" for name, value in keywords.items())
    line = ["-r", pair[0], "-d", pair[1], "--precision", "max", "--json", "-o", "-"]
    wanted = series_of(json.loads(vmaf.run(*line, *flags.split()).stdout))
    assert scores(vmafx.score(*pair, **keywords))[1] == list(wanted["vmaf"])


def test_only_an_unnamed_model_follows_the_display(pair):
    phone = vmafx.score(*pair, display="phone", frames=(0, 1))
    named = vmafx.score(*pair, display="phone", frames=(0, 1), model="vmaf_v0.6.1")
    assert phone.mean > named.mean
    manifest = write_manifest(
        pair[0].parent,
        {"option.display": "phone", "option.frames": ":1"},
        {"option.display": "phone", "option.frames": ":1", "option.model": "vmaf_v0.6.1"},
    )
    assert [one.mean for one in results_of(vmafx.batch(manifest))] == [phone.mean, named.mean]


def test_bad_keywords(pair):
    with pytest.raises(vmafx.Error, match=r'^fps must be order, match or hold, not "fast"'):
        vmafx.score(*pair, fps="fast")
    with pytest.raises(vmafx.Error, match="2 labels for 1 distorted"):
        vmafx.score(*pair, label=["a", "b"])
    frame = np.zeros((64, 96), np.uint8)
    with pytest.raises(TypeError, match=r"'match' .* needs both videos as files"):
        vmafx.score(frame, frame, match=True)


def test_labels(pair):
    results = vmafx.score(pair[0], [pair[1], pair[0]], label=["low", None])
    labels = [one.receipt["provenance"]["distorted"].get("label") for one in results]
    assert labels == ["low", None]


def test_columns_apply_to_their_rows(pair, need_models):
    need_models("vmaf_v0.6.1neg")
    rows = [
        ({}, {}),
        (
            {"Option.Start": "0,08", "option.frame_skip_dist": "1.0"},
            {"start": 0.08, "frame_skip_dist": 1},
        ),
        ({"option.model": "vmaf_v0.6.1neg"}, {"model": "vmaf_v0.6.1neg"}),
        ({"option.feature": "psnr float_ssim"}, {"features": ["psnr", "float_ssim"]}),
        ({"option.frames": "3:7", "option.match": "FALSE"}, {"frames": (3, 7)}),
        ({"option.subsample": "3", "option.score_chroma": "04:04:04"}, {"subsample": 3}),
    ]
    manifest = write_manifest(pair[0].parent, *(cells for cells, _ in rows))
    for result, (_, keywords) in zip(results_of(vmafx.batch(manifest)), rows, strict=True):
        wanted = vmafx.score(*pair, **keywords)
        assert (scores(result), result.names) == (scores(wanted), wanted.names)


def test_bad_options_fail_their_row_or_the_whole_batch(pair):
    folder = pair[0].parent
    with pytest.raises(vmafx.Error, match="fps must be"):
        vmafx.batch(write_manifest(folder, {}), fps="fast")
    with pytest.raises(vmafx.Error, match=r"the nearest is option\.crop$"):
        vmafx.batch(write_manifest(folder, {"option.crpo": "auto"}))
    assert not (folder / "m_scores").exists()
    rows = [{"option.fps": "fast"}, {"option.model": "vmaf_v9"}, {"option.frames": "3"}, {}]
    errors = list(vmafx.batch(write_manifest(folder, *rows))["error"])
    assert errors[0].startswith("option.fps must be")
    assert ("vmaf_v9" in errors[1], "A:B" in errors[2], errors[3]) == (True, True, "")


def test_a_bare_column_is_copied_with_a_note(pair, capsys):
    manifest = write_manifest(pair[0].parent, {"model": "x", "frame_skip_dist": "3", "codec": "y"})
    table = vmafx.batch(manifest)
    assert scores(results_of(table)[0]) == scores(vmafx.score(*pair))
    assert list(table.iloc[0][["model", "frame_skip_dist"]]) == ["x", "3"]
    advised = [note["message"].split()[-1] for note in table.attrs["notes"]]
    assert advised == ["option.model", "option.frame_skip_dist"]
    assert capsys.readouterr().err.count("note [column]") == 2
    assert main(["batch", str(manifest), "-q"]) == 0
    assert capsys.readouterr().err == ""


def test_options_are_part_of_a_results_key(pair):
    manifest = write_manifest(pair[0].parent, {})
    settings = [{}, {"match": False, "crop": None}, {"start": 0.2}, {"start": "0.2"}]
    settings += [{"ref_stream": 0}, {"frame_skip_ref": 1}]
    files = [vmafx.batch(manifest, **one)["result"].iloc[0] for one in settings]
    assert [files.index(file) for file in files] == [0, 0, 2, 2, 4, 5]
    assert main(["batch", str(manifest), "-q", "--start", "0.2", "--frame-skip-ref", "0"]) == 0
    assert len(os.listdir(os.path.dirname(files[0]))) == 4


@pytest.mark.parametrize(
    ("keywords", "is_split"),
    [
        ({"crop": "64:48:8:4", "crop_dist": "64:48:8:4", "display": "96x96"}, True),
        ({"ref_start": 0.08, "frame_skip_dist": 2}, True),
        ({"start": 0.08}, False),
        ({"frame_cnt": 9}, False),
        ({"match": True}, False),
    ],
)
def test_rows_are_split_only_where_ranges_join(pair, keywords, is_split):
    manifest = write_manifest(pair[0].parent, {})
    (result,) = results_of(vmafx.batch(manifest, frames_per_task=3, **keywords))
    assert scores(result) == scores(vmafx.score(*pair, **keywords))
    assert ("ranges" in result.receipt) == is_split
