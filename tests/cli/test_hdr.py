"""The HDR models: how they are chosen, what they read, and what they say. Pictures are square,
which is the least that a model's display makes of them."""

import base64
import json
import os
import re
import zlib
from pathlib import Path

import numpy as np
import pytest
from support.clips import Clip, make_clip
from support.colour import Colours, convert
from support.program import series_of

MODEL = "hdr_vmaf_v1.1.8_3d0h"
PQ = Colours(matrix="bt2020nc", trc="smpte2084", primaries="bt2020")
HLG = Colours(matrix="bt2020nc", trc="arib-std-b67", primaries="bt2020")
HDR10 = f"{PQ.flags('ref')} {PQ.flags('dist')}"
TAGS = "-color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc -color_range tv -c:v ffv1"
PAIR = "-r ref.y4m -d dis.y4m"
ONE = "--frame_cnt 1"


@pytest.fixture(scope="module")
def clips():
    return [make_clip("natural", side, 216, 216, 10) for side in (0, 1)]


@pytest.fixture(autouse=True)
def models(need_models):
    need_models(f"{MODEL} hdr_vmaf_v1.1.8_5d0h hdr_vmaf_v1.1.8_1d5h_2160 vmaf_v1.0.16_3d0h")


@pytest.fixture
def tagged(studio):
    for name in ("ref", "dis"):
        studio.ffmpeg(f"-i {name}.y4m {TAGS} {name}.mkv")
    return studio


def versions(log):
    return [model["version"] for model in log["provenance"]["models"]]


def said(log, kind="notes"):
    return " ".join(entry["message"] for entry in log[kind])


def test_tags_do_for_flags_but_only_flags_change_the_default(tagged):
    flagged = tagged.log(f"{PAIR} {HDR10} {ONE} --strict")
    assert versions(flagged) == [MODEL]
    named = tagged.log(f"-r ref.mkv -d dis.mkv -m {MODEL} {ONE} --strict")
    assert series_of(named) == series_of(flagged)
    assert [note["code"] for note in named["notes"]] == ["viewing"]
    step = named["provenance"]["conversions"][-1]
    assert step["from"] == "216x216 4:2:0 10 bits limited bt2020nc smpte2084 bt2020"
    assert step["to"] == "1080x1080 4:2:0 16 bits limited ictcp smpte2084 bt2020"

    default = tagged.log(f"-r ref.mkv -d dis.mkv --color_trc pq {ONE}")
    assert versions(default) == ["vmaf_v0.6.1"]
    assert f"--model {MODEL}" in said(default, "warnings")
    phone = tagged.warnings(f"-r ref.mkv -d dis.mkv -m vmaf_v1.0.16_5d0h --display 1080p {ONE}")
    assert "--model hdr_vmaf_v1.1.8_5d0h" in phone["model_fit"]


@pytest.mark.parametrize(
    ("flags", "model"),
    [
        ("-m v1", "3d0h"),
        ("-m v1 --display phone --rate 60", "hfr_5d0h"),
        ("--rate 60", "3d0h"),
        ("--display 2160p", "1d5h_2160"),
    ],
)
def test_the_model_suits_the_viewing(desk, clips, need_models, flags, model):
    need_models(f"hdr_vmaf_v1.1.8_{model}")
    clips[0][:1].write(desk / "a.yuv")
    log = desk.log(f"-r a.yuv -d a.yuv -w 216 -h 216 -p 420 -b 10 {HDR10} {flags}")
    assert versions(log) == [f"hdr_vmaf_v1.1.8_{model}"]
    cambi = next(name for name in series_of(log) if name.startswith("cambi"))
    assert ("encbd_10" in cambi and "encw_216" in cambi) == (flags != "--rate 60")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", ['the reference "ref.y4m"', "matrix, transfer or primaries", "--color_trc_ref"]),
        ("--color_trc pq --color_matrix bt2020nc", ["no primaries", "with --color_primaries_ref"]),
        (PQ.flags("dist"), ["the reference", "--color_matrix_ref"]),
        (f"{HDR10} --color_trc_ref unknown", ["no transfer", "--color_trc_ref"]),
        (
            f"{HDR10} --color_matrix_dist ictcp --color_trc_dist bt709",
            ['"dis.y4m" has the transfer bt709 with the matrix ictcp', "--color_trc_dist"],
        ),
        (f"{HDR10} --crop 216:50:0:0 --crop_dist 216:50:0:0", ["216x50", "more than 4 times"]),
    ],
)
def test_what_cannot_be_converted_is_refused_by_name(desk, flags, words):
    done = desk.program.run(*f"{PAIR} -m {MODEL} {flags}".split(), cwd=desk.folder)
    assert done.returncode
    for word in words:
        assert word in done.stderr


def test_an_unknown_tag_is_refused_and_a_flag_overrides_it(tagged):
    tagged.ffmpeg(f"-i dis.y4m {TAGS} -colorspace bt2020c odd.mkv")
    done = tagged.program.run("-r", "ref.mkv", "-d", "odd.mkv", "-m", "v1", cwd=tagged.folder)
    assert done.returncode
    assert '"odd.mkv" has the matrix bt2020c' in done.stderr
    assert "--color_matrix_dist" in done.stderr
    tagged.run(f"-r ref.mkv -d odd.mkv -m v1 --color_matrix_dist bt2020nc {ONE} --strict")


def test_tags_that_only_the_container_has_count(studio):
    studio.ffmpeg(f"-i ref.y4m -frames:v 1 {TAGS} -c:v prores_ks a.mov")
    movie = bytearray((studio / "a.mov").read_bytes())
    tags = movie.index(b"icpf") + 18  # in the frame's header: primaries, transfer and matrix
    movie[tags : tags + 3] = [2, 2, 2]
    (studio / "a.mov").write_bytes(movie)
    expected = studio.scores(f"-r a.mov -d dis.y4m -m {MODEL} {HDR10} {ONE}")
    for flags in ("", "--ref_filter null"):
        assert studio.scores(f"-r a.mov -d dis.y4m -m {MODEL} {ONE} {flags} --strict") == expected


def test_what_is_assumed_is_said(desk):
    log = desk.log(f"{PAIR} -m {MODEL} {ONE} {PQ.flags('ref')} --strict")
    assert '"dis.y4m" states no matrix, transfer or primaries' in said(log)
    assert '"dis.y4m" states no range' in said(log)
    assert series_of(log) == desk.scores(f"{PAIR} {HDR10} {ONE}")
    full = f"{PAIR} -m {MODEL} {ONE} {PQ.flags('ref')} --color_range_ref full"
    assert desk.scores(full) == desk.scores(f"{full} --color_range_dist full")
    sdr = Colours().flags
    assert list(desk.warnings(f"{PAIR} -m {MODEL} {ONE} {sdr('ref')}")) == ["model_fit"]
    mixed = f"{PAIR} -m {MODEL} {ONE} {PQ.flags('ref')} {sdr('dist')}"
    assert list(desk.warnings(mixed)) == ["transfer"]


@pytest.mark.parametrize(
    "other", [HLG, Colours("full", "rgb", "smpte2084", "smpte432"), Colours(trc="iec61966-2-1")]
)
def test_each_side_is_read_by_its_own_colours(desk, other):
    """Against the same light, converted to PQ in float64."""
    frame = [plane // 2 + 16384 for plane in make_clip("natural", 0, 64, 64, 16, "444").frames[0]]
    frame[1:] = [plane // 4 + 24576 for plane in frame[1:]]
    Clip([frame], 16, "444").write(desk / "a.y4m")
    Clip([convert(frame, 16, "444", other, PQ)], 16, "444").write(desk / "b.y4m")
    log = desk.log(
        f"-r b.y4m -d a.y4m -m {MODEL} --feature psnr=enable_mse=true --match "
        f"{PQ.flags('ref')} {other.flags('dist')}"
    )
    # Rounding to binary16 moves each side by a few of the 65535 steps.
    assert max(series_of(log)[f"mse_{plane}"][0] for plane in ("y", "cb", "cr")) < 8**2
    assert ("1000 cd/m2" in said(log)) == (other == HLG)
    assert bool(log["warnings"]) == (other.trc == "iec61966-2-1")


def test_a_floating_point_master_keeps_its_highlights(studio):
    light = 2 ** np.random.default_rng(1).uniform(0, 5, (48, 1)) * np.ones((48, 48, 3))
    (studio / "a.pfm").write_bytes(b"PF\n48 48\n-1.0\n" + light.astype("<f4").tobytes())
    u = (light[..., 0] / 100) ** (2610 / 16384)
    signal = ((107 / 128 + 2413 / 128 * u) / (1 + 299 / 16 * u)) ** (2523 / 32)
    planes = [np.rint(4096 + 56064 * signal), *2 * [np.full((48, 48), 32768)]]
    Clip([planes], 16, "444").write(studio / "b.y4m")
    run = f"-r a.pfm -d b.y4m -m {MODEL} --feature psnr=enable_mse=true --align off --strict"
    assert studio.scores(f"{run} --color_primaries bt2020 {PQ.flags('dist')}")["mse_y"][0] < 8**2


def test_models_share_a_run_each_on_its_own_view(desk):
    run = f"{PAIR} {HDR10} --frame_cnt 2 --feature psnr"
    names = ["vmaf_v0.6.1", MODEL, "hdr_vmaf_v1.1.8_1d5h_2160"]
    alone = [desk.scores(f"{run} -m {name}") for name in names]
    together = desk.scores(run + "".join(f" -m {name}:name={name}" for name in names))
    for name, scores in zip(names, alone, strict=True):
        assert together[name] == scores["vmaf"]
    assert together["psnr_y"] == alone[0]["psnr_y"] != alone[1]["psnr_y"]
    for scores, display in (alone[1], 1080), (alone[2], 2160):
        assert (
            together[f"integer_motion3_mmxv_18_hdr{display}"] == scores["integer_motion3_mmxv_18"]
        )
    adm = next(name for name in alone[1] if name.startswith("integer_adm3"))
    assert together[adm] == alone[1][adm]


def test_light_is_read_from_the_unconverted_pair(desk):
    run = f"{PAIR} {HDR10} {ONE} --feature delta_e_itp --feature wpsnr"
    beside, alone = desk.log(run), desk.log(f"{run} -n")
    assert series_of(beside)["delta_e_itp"] == series_of(alone)["delta_e_itp"]
    assert "wpsnr reads the pair as it is converted" in said(beside)
    assert "delta_e_itp" not in said(beside) and "cambi" not in said(beside)
    assert not alone["notes"]


def test_a_ladder_and_a_range_score_as_each_frame_alone(desk):
    make_clip("natural", 2, 144, 144, 12, "444").write(desk / "low.y4m")
    run = f"-r ref.y4m {HDR10} -m v1 --feature psnr --align off"
    desk.run(f"{run} -d dis.y4m low.y4m --frames 1:2 --precision max -o {{}}.json")
    for name in ("dis", "low"):
        whole = desk.log(f"{run} -d {name}.y4m")["frames"]
        assert json.loads((desk / f"{name}.json").read_text())["frames"] == whole[1:2]


def test_each_raw_side_may_have_its_own_size(desk, clips):
    small = make_clip("natural", 1, 108, 108, 10)
    clips[0].write(desk / "a.yuv"), small.write(desk / "b.yuv"), small.write(desk / "b.y4m")
    common = "-n --feature psnr -p 420 -b 10"
    expected = desk.scores(f"-r ref.y4m -d b.y4m {common} -w 8 -h 8")
    own = "--width_dist 108 --height_dist 108"
    for sizes in ("a.yuv -w 216 -h 216", "a.yuv --width_ref 216 --height_ref 216", "ref.y4m"):
        assert desk.scores(f"-r {sizes} -d b.yuv {own} {common}") == expected
    desk.refused(f"-r ref.y4m -d b.yuv --width_dist 108 {common}", 1, "--height_dist")


def test_a_model_file_may_assume_colours_and_keep_the_size(desk):
    source = Path(os.environ.get("VMAF_MODEL_DIR", "."), f"{MODEL}.json")
    if not source.is_file():
        pytest.skip("VMAF_MODEL_DIR has no HDR model")
    model = json.loads(source.read_text())
    target = model["model_dict"]["conversion_target"]
    del target["resolution"]
    target["assumed_color_if_untagged"] = target["colorspace"] | {"matrix": "bt2020nc"}
    (desk / "own.json").write_text(json.dumps(model))
    log = desk.log(f"{PAIR} -m own.json {ONE}")
    assert "the model own.json assumes" in said(log, "warnings")
    assert log["provenance"]["conversions"][-1]["to"].startswith("216x216")
    assert series_of(log) == desk.scores(f"{PAIR} -m own.json {ONE} {HDR10}")


def first_pixel(png):
    assert png[25] == 2  # RGB; no filter changes an image's first pixel
    return list(zlib.decompress(png[png.index(b"IDAT") + 4 :])[1:4])


@pytest.mark.parametrize(
    ("colours", "planes", "shown"),
    [
        (PQ, (573, 512, 512), [226] * 3),  # HDR's reference white, 203 cd/m²
        (HLG, (721, 512, 512), [226] * 3),
        (PQ, (723, 512, 512), [250] * 3),  # 1000 cd/m²
        (PQ, (327, 512, 512), [73] * 3),  # 10 cd/m² keeps its share of that white
        (PQ, (198, 439, 772), [238, 0, 0]),  # BT.2020's red at that white: 1.66 of BT.709's
    ],
)
def test_stills_are_tone_mapped(desk, colours, planes, shown):
    frame = [np.full((32 >> bool(i), 32 >> bool(i)), value) for i, value in enumerate(planes)]
    Clip([frame], 10).write(desk / "a.y4m")
    desk.run(f"-r a.y4m -d a.y4m {colours.flags('ref')} --report page.html")
    images = re.findall(r"base64,([\w+/=]+)", (desk / "page.html").read_text().replace("\\/", "/"))
    assert len(images) >= 2
    for image in images:
        assert first_pixel(base64.b64decode(image)) == pytest.approx(shown, abs=1)
