"""Several distorted inputs: their logs, the table, and the report."""

import base64
import csv
import json
import os
import resource
import shlex
import shutil
import xml.etree.ElementTree as xml
import zlib

import numpy as np
import pytest
from support.clips import Clip, make_clip, make_film
from support.page import page_data, seen_in_browser
from support.program import series_of

HOSTILE = '=a,"b"\'<!--<script>&amp;<img src=x onerror=document.write(1)>é'


def test_each_input_scores_as_it_does_alone(desk, clips):
    clips[1][:5].write(desk / "short.y4m")
    make_clip("natural", 2, 96, 64, 10, frames=12).write(desk / "deep.y4m")
    names, flags = ("dis", "deep", "short"), "--feature psnr=enable_apsnr=true --precision max"
    inputs = " ".join(f"-d {name}.y4m" for name in names)
    done = desk.run(f"-r ref.y4m {inputs} {flags} -o {{}}.json --summary all.json")
    rows = json.loads((desk / "all.json").read_text())
    for name, row, line in zip(names, rows, done.stdout.splitlines()[1:], strict=True):
        together = json.loads((desk / f"{name}.json").read_text())
        alone = desk.log(f"-r ref.y4m -d {name}.y4m {flags}")
        assert together | {"fps": 0} == alone | {"fps": 0}
        values = series_of(alone)["vmaf"]
        expected = [np.mean(values), *np.percentile(values, (1, 5)), min(values)]
        assert [row[key] for key in ("mean", "perc1", "perc5", "min")] == pytest.approx(expected)
        assert line.split()[:2] == [row["file"], "96x64"]
        assert list(map(float, line.split()[-4:])) == pytest.approx(expected)


def test_mixed_depths_take_one_pass_over_a_pipe_and_keep_their_heat_maps(desk, clips):
    make_clip("bands", 0, 320, 240, frames=2).write(desk / "a.y4m")
    make_clip("bands", 1, 320, 240, frames=2).write(desk / "b.y4m")
    make_clip("bands", 1, 320, 240, 10, frames=2).write(desk / "c.y4m")
    flags = "--precision max --feature cambi=heatmaps_path="
    line = f"-r - -d b.y4m -d c.y4m -d a.y4m {flags}all -q -o {{}}.json"
    assert not desk.run(line, input=(desk / "a.y4m").read_bytes(), text=False).stderr
    for number, name in enumerate("bca"):
        alone = desk.log(f"-r a.y4m -d {name}.y4m {flags}{name}")
        assert json.loads((desk / f"{name}.json").read_text())["frames"] == alone["frames"]
        maps = sorted((desk / name).iterdir())
        assert len(maps) == 5
        for path in maps:
            assert (desk / f"all/input_{number}" / path.name).read_bytes() == path.read_bytes()


@pytest.mark.posix
def test_hostile_names_stay_text(desk):
    shutil.copy(desk / "dis.y4m", desk / HOSTILE)
    model = shlex.quote(f"version=vmaf_v0.6.1:name={HOSTILE}")
    line = f"-r ref.y4m -d {shlex.quote(HOSTILE)} -m {model}"
    desk.run(f"{line} --summary a.csv -o a.xml")
    desk.run(f"{line} --summary a.json")
    (row,) = csv.DictReader((desk / "a.csv").read_text().splitlines())
    assert row["file"] == row["metric"] == f"'{HOSTILE}"
    assert json.loads((desk / "a.json").read_text())[0]["file"] == HOSTILE
    assert xml.parse(desk / "a.xml").findall("pooled_metrics/metric")[-1].get("name") == HOSTILE
    assert desk.log(line)["provenance"]["distorted"]["path"] == HOSTILE


@pytest.mark.posix
def test_a_name_that_is_not_utf8(desk):
    name = os.fsdecode(b"caf\xe9.y4m")
    shutil.copy(desk / "dis.y4m", desk / name)
    desk.run(f"-r ref.y4m -d {name} --summary a.json --report a.html")
    assert json.loads((desk / "a.json").read_text())[0]["file"] == "caf?.y4m"
    assert page_data(desk / "a.html")["stills"][0]["images"]


def red_of(url):
    """The red channel of one of our PNG images, which use the filter "average" throughout."""
    png = base64.b64decode(url.removeprefix("data:image/png;base64,"))
    width, height = np.frombuffer(png[16:24], ">u4")
    rows = np.frombuffer(zlib.decompress(png[41:-16]), "u1").reshape(height, -1)[:, 1::3].tolist()
    red = [[0] * (width + 1)]
    for row in rows:
        red.append([0])
        for x, value in enumerate(row):
            red[-1].append((value + (red[-1][x] + red[-2][x + 1]) // 2) % 256)
    return np.array(red)[1:, 1:]


def test_the_report_shows_the_worst_frame_and_its_worst_area(desk):
    wide = make_clip("natural", 0, 700, 64, frames=1).frames[0][0] // 2 + 40
    grey = [np.full((32, 320), 128)] * 2
    ref = [wide[:, 5 * i : 5 * i + 640].copy() for i in range(10)]
    dis = [luma.copy() for luma in ref]
    dis[6][32:, 500:] = 30
    Clip([[luma, *grey] for luma in ref]).write(desk / "a.y4m")
    Clip([[luma, *grey] for luma in dis[2:]]).write(desk / "b.y4m")
    values = desk.scores("-r a.y4m -d b.y4m --align auto --report a.html")["vmaf"]
    data = page_data(desk / "a.html")
    assert data["inputs"][0]["series"][0]["values"] == pytest.approx(values)
    whole, detail = data["stills"][:2]
    assert (whole["frame"], detail["frame"], detail["left"], detail["top"]) == (6, 6, 320, 32)
    assert red_of(whole["images"][0]).shape == (32, 320)
    for url, luma in zip(detail["images"], (ref[6], dis[6]), strict=True):
        assert np.abs(red_of(url) - (luma[32:, 320:] - 16) * 255 / 219).max() <= 0.5


def test_the_worst_frame_is_the_highest_where_lower_is_better(desk):
    banded, smooth = (make_clip(kind, 0, 256, 224, frames=1) for kind in ("bands", "natural"))
    Clip([smooth.frames[0], banded.frames[0], smooth.frames[0]]).write(desk / "a.y4m")
    values = desk.scores("-r a.y4m -d a.y4m -n --feature cambi --report a.html")["cambi"]
    assert values[1] > values[0]
    assert page_data(desk / "a.html")["stills"][0]["frame"] == 1


def test_a_report_on_a_pipe_has_scores_but_no_pictures(desk, clips):
    desk.run("-r ref.y4m -d - --report a.html", input=clips[1].y4m(), text=False)
    data = page_data(desk / "a.html")
    assert len(data["inputs"][0]["series"][0]["values"]) == 12
    assert not any(still["images"] for still in data["stills"])


PROBE = """
  const chart = document.querySelector("#time"), edge = chart.getBoundingClientRect();
  chart.dispatchEvent(new PointerEvent("pointermove", {clientX: edge.right, clientY: edge.top}));
  const seen = {
    tip: chart.querySelector(".tip").innerText,
    files: all("td:first-child").map((cell) => cell.textContent),
    traces: all(".trace").filter((path) => path.getTotalLength() > 100).length,
    points: all("#rate circle").length,
    widths: all("img").map((image) => image.naturalWidth),
    warnings: all("#warnings li b").map((code) => code.textContent),
    overflow: document.documentElement.scrollWidth > innerWidth,
    fetched: performance.getEntriesByType("resource").length,
  };
  return seen;
"""


LADDER_PROBE = """
  const texts = (selector) => all(selector).map((node) => node.textContent);
  const ticks = () => texts("#time text").filter((text) => text.includes(":"));
  const shown = () => all(".flip img").slice(0, 2).map((img) => getComputedStyle(img).visibility);
  const seen = {
    curves: [".curve", ".hull"].map((kind) => all(`#rate ${kind}`).length),
    savings: texts("#savings b"),
    failures: texts("#failures b"),
    shaded: all("#time .shot").length,
    types: all("#sizes .bars").length > 2,
    maps: all("canvas").length,
    ticks: [ticks()],
    shown: [shown()],
  };
  all("#closer, .flip").slice(0, 2).forEach((button) => button.click());
  seen.ticks.push(ticks());
  seen.shown.push(shown());
  return seen;
"""


@pytest.mark.full
def test_a_ladder_s_report_in_a_browser(studio):
    make_film([20, 20, 20, 20], 0).write(studio / "dis.y4m")
    names = []
    for group, options in ("plain", "-x264-params cabac=0"), ("best", ""):
        for width, crf in (96, 20), (96, 30), (48, 25), (48, 35):
            names.append(f"{group}_{width}_{crf}.mp4")
            studio.derive(f"-vf scale={width}:-2 -c:v libx264 -crf {crf} {options}", names[-1])
    flags = "--group '^[a-z]+' --anchor plain --ladder a.json --require 'mean>=1000' -q"
    studio.run(f"-r dis.y4m -d {' '.join(names)} {flags} --report a.html", 4)
    saving = json.loads((studio / "a.json").read_text())["groups"]["best"]["bd_rate"]
    assert seen_in_browser(studio / "a.html", LADDER_PROBE) == {
        "curves": [4, 2],
        "savings": [f"{saving:+.2f}%"],
        "failures": names,
        "shaded": 2,
        "types": True,
        "maps": 8,
        "ticks": [["0:00", "0:01", "0:02", "0:03"], ["0:01.0", "0:01.5", "0:02.0"]],
        "shown": [["visible", "visible"], ["visible", "hidden"]],
    }


def test_the_worst_moments_are_of_different_shots_and_show_where(desk):
    reference, encode = make_film([12, 12, 12], 0), make_film([12, 12, 12], 0)
    for frame, error in {14: 60, 20: 50, 23: 40, 3: 20}.items():
        encode.frames[frame][0][32:, 48:] += error * (np.arange(48) % 2)
    reference.write(desk / "a.y4m")
    encode.write(desk / "b.y4m")
    desk.run("-r a.y4m -d b.y4m -n --feature psnr=enable_chroma=false --report a.html")
    data = page_data(desk / "a.html")
    assert data["inputs"][0]["cuts"] == [12, 24]
    assert [still["frame"] for still in data["stills"][::2]] == [14, 3, 24]
    cells = np.frombuffer(base64.b64decode(data["stills"][0]["map"]["cells"]), "u1").reshape(8, 12)
    assert cells[4:, 6:].all() and np.count_nonzero(cells) == 24


def test_a_metric_s_chroma_does_not_crowd_out_the_next_one(desk):
    reference, encode = make_film([12], 0), make_film([12], 0)
    for frame, plane in (2, 1), (4, 2), (9, 0):
        encode.frames[frame][plane] = encode.frames[frame][plane] // 2
    reference.write(desk / "a.y4m")
    encode.write(desk / "b.y4m")
    desk.run("-r a.y4m -d b.y4m -n --feature psnr --report a.html")
    assert {still["metric"] for still in page_data(desk / "a.html")["stills"]} == {0}


def test_a_report_on_24_noisy_encodes_stays_small(desk):
    for side in range(25):
        make_clip("noise", side, 400, 226, frames=1).write(desk / f"{side}.y4m")
    names = " ".join(f"{side}.y4m" for side in range(1, 25))
    desk.run(f"-r 0.y4m -d {names} -n --feature psnr --align off --report a.html")
    assert 3e6 < (desk / "a.html").stat().st_size < 5e6
    assert len(page_data(desk / "a.html")["stills"][1]["images"]) == 2


@pytest.mark.full
def test_the_report_in_a_browser(desk, clips):
    (desk / HOSTILE).write_bytes(clips[1][:9].y4m())
    desk.run(f"-r ref.y4m -d dis.y4m -d {shlex.quote(HOSTILE)} --report a.html")
    seen = seen_in_browser(desk / "a.html", PROBE)
    last = desk.scores("-r ref.y4m -d dis.y4m")["vmaf"][-1]
    assert seen == {
        "tip": f"Frame 11 (0:00.44)\n{last:.2f} dis.y4m",
        "files": ["dis.y4m", HOSTILE],
        "traces": 2,
        "points": 2,
        "widths": [96] * 8,
        "warnings": ["length"],
        "overflow": False,
        "fetched": 0,
    }


def test_more_inputs_than_open_files(desk):
    names = [f"{number}.y4m" for number in range(100)]
    for number, name in enumerate(names):
        (desk / name).symlink_to("ref.y4m" if number % 7 else "dis.y4m")
    line = f"-r ref.y4m -d {' '.join(names)} --frame_cnt 3 -n --feature psnr=enable_chroma=false"
    done = desk.run(
        f"{line} -o {{}}.ndjson --summary all.json --report all.html",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
    )
    assert [row.split()[0] for row in done.stdout.splitlines()[1:]] == names
    rows = json.loads((desk / "all.json").read_text())
    assert [row["mean"] == 60 for row in rows] == [number % 7 > 0 for number in range(100)]
    assert {len((desk / f"{n}.ndjson").read_text().splitlines()) for n in range(100)} == {4}
    assert sum(len(still["images"]) for still in page_data(desk / "all.html")["stills"]) == 200


def test_labels_name_rows_and_logs(desk):
    line = "-r ref.y4m --label master -d dis.y4m --label 'x264/v1.2' -d ref.y4m -o {}.json"
    desk.run(f"{line} --summary s.json")
    rows = json.loads((desk / "s.json").read_text())
    assert [row["file"] for row in rows] == ["x264/v1.2", "ref.y4m"]
    facts = json.loads((desk / "x264_v1.2.json").read_text())["provenance"]
    assert (facts["reference"]["label"], facts["distorted"]["path"]) == ("master", "dis.y4m")
    desk.refused("--label early -r ref.y4m -d dis.y4m", 1, "names the input before it")


def test_the_table_names_the_display(desk):
    done = desk.run("-r ref.y4m -d dis.y4m ref.y4m --display 96x96")
    metrics = [row.split()[1] for row in done.stdout.splitlines()]
    assert metrics == ["metric", "vmaf_v0.6.1@96x96", "vmaf_v0.6.1@96x96"]


@pytest.mark.parametrize("password", ["p@ss", "p/ss", "p?ss"])
def test_a_stray_url_keeps_its_secrets(desk, password):
    done = desk.run(f"-r ref.y4m 'http://me:{password}@127.0.0.1/a.mp4?key=b c' -d dis.y4m")
    assert 'ignoring "http://127.0.0.1/a.mp4", which' in done.stderr


def test_no_output_replaces_a_part_of_a_video(desk):
    for name in ("f001.png", "list.m3u8", "0.ts"):
        (desk / name).write_text("kept")
    desk.refused("-r ./f%03d.png -d dis.y4m --report f001.png", 255, "would be overwritten")
    desk.refused("-r list.m3u8 -d dis.y4m --report 0.ts", 255, "would be overwritten")
