"""--color match and the flags that describe colours."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from support.clips import CHROMA_SHIFT, Clip
from support.colour import Colours, convert, convert_pixels
from support.program import series_of

EXACT = "flags=bicubic+bitexact+accurate_rnd"
LOSSLESS = "-c:v ffv1"
PQ = Colours(matrix="bt2020nc", trc="smpte2084", primaries="bt2020")
HLG = Colours(matrix="bt2020nc", trc="arib-std-b67", primaries="bt2020")

# ---- The samples, against the definition ----


def noise_frame(width, height, depth, chroma):
    """Every code value above, and paler colours below, most of which lie in every gamut."""
    random = np.random.default_rng(depth)
    across, down = CHROMA_SHIFT[chroma]
    sizes = [(height, width), *2 * [(-(-height >> down), -(-width >> across))]]
    planes = [random.integers(0, 2**depth, size) for size in sizes]
    for plane in planes[1:]:
        plane[len(plane) // 2 :] = plane[len(plane) // 2 :] // 8 + 7 * 2 ** (depth - 4)
    return planes


CHANGES = [
    (Colours(range="full"), Colours()),
    (Colours(matrix="smpte170m"), Colours()),
    (Colours("full", "bt2020nc"), Colours(matrix="smpte170m")),
    (Colours("full", trc="iec61966-2-1"), Colours()),
    (Colours(trc="gamma22"), Colours(trc="iec61966-2-1")),
    (Colours(trc="gamma28", primaries="bt470bg"), Colours(primaries="smpte170m")),
    (Colours(trc="linear", primaries="smpte432"), Colours(trc="gamma28")),
    (Colours(primaries="bt2020"), Colours()),
    (HLG, PQ),
    (PQ, HLG),
    (Colours(trc="smpte2084", primaries="smpte432"), PQ),
]
FORMATS = [(8, "420"), (10, "422"), (12, "444"), (16, "420")]
RGB_CHANGES = [
    (Colours("limited", "rgb"), Colours()),
    (Colours("full", "rgb", "iec61966-2-1"), Colours()),
    (Colours("full", "rgb", "linear"), PQ),
]


@pytest.mark.parametrize(
    ("source", "target", "depth", "chroma"),
    [(*change, *FORMATS[(i + k) % 4]) for i, change in enumerate(CHANGES) for k in (0, 3)]
    + [(*change, 12, "444") for change in RGB_CHANGES],
)
def test_samples_are_those_of_float64(desk, source, target, depth, chroma):
    frame = noise_frame(531, 19, depth, chroma)
    Clip([frame], depth, chroma).write(desk / "a.y4m")
    Clip([convert(frame, depth, chroma, source, target)], depth, chroma).write(desk / "b.y4m")
    scores = desk.scores(
        f"-r b.y4m -d a.y4m -n --feature psnr=enable_mse=true --align off --color match "
        f"{target.flags('ref')} {source.flags('dist')}"
    )
    # An error of e steps rounds that share of the samples the other way. Allow e = 4e-6 of white.
    for plane in ("y", "cb", "cr"):
        assert scores[f"mse_{plane}"][0] <= 4e-6 * 2**depth


@pytest.mark.parametrize(("target", "octaves"), [(PQ, 6.6), (Colours(), 0.2)])
def test_floating_point_light_keeps_its_highlights_and_shadows(studio, target, octaves):
    light = 2 ** np.random.default_rng(1).uniform(-22, octaves, (32, 48, 3)).astype("<f4")
    light[0, :3] = [[0, 0, 0], [-1, 1, 1], [1, 1, 1]]
    (studio / "a.pfm").write_bytes(b"PF\n48 32\n-1.0\n" + light.tobytes())
    source = Colours("full", "rgb", "linear", target.primaries)
    planes = convert_pixels(light[..., [1, 2, 0]] * 65535.0, 16, source, target)
    psnrs = []
    for rows in (planes, planes[::-1]):  # FFmpeg's versions differ in the order of rows
        Clip([np.moveaxis(rows, -1, 0)], 16, "444").write(studio / "b.y4m")
        scores = studio.scores(
            f"-r a.pfm -d b.y4m -n --feature psnr --color match {target.flags('dist')}"
        )
        psnrs.append(min(scores[f"psnr_{plane}"][0] for plane in ("y", "cb", "cr")))
    assert max(psnrs) > 90  # 11 bits of fraction move a signal by less than 3e-5


def test_the_definition_has_the_published_gamut_matrix():
    matrix = np.linalg.solve(Colours().to_xyz(), PQ.to_xyz())
    assert matrix[0] == pytest.approx([1.660491, -0.587641, -0.072850], abs=1e-6)


# ---- Scores, against FFmpeg's filters ----


def mean(log):
    return log["pooled_metrics"]["vmaf"]["mean"]


def codes(log, kind="warnings"):
    return [entry["code"] for entry in log.get(kind, []) if entry["code"] != "viewing"]


def steps(log):
    return [
        (step["input"], step["kind"], step.get("from"), step.get("to"))
        for step in log["provenance"]["conversions"]
    ]


def tags(matrix="bt709", trc="bt709", primaries="bt709"):
    """Both for the frames and for the stream."""
    return (
        f"setparams=colorspace={matrix}:color_trc={trc}:color_primaries={primaries} "
        f"-colorspace {matrix} -color_trc {trc} -color_primaries {primaries} {LOSSLESS}"
    )


@pytest.fixture
def full(desk):
    """A desk that also has both clips at full range."""
    for name in ("ref", "dis"):
        desk.ffmpeg(f"-i {name}.y4m -vf scale=in_range=tv:out_range=pc:{EXACT} full_{name}.y4m")
    return desk


def limit(desk, name):
    desk.ffmpeg(f"-i {name} -vf scale=in_range=pc:out_range=tv:{EXACT} by_hand.y4m")


def test_a_full_range_encode(full):
    assert "--color match" in full.warnings("-r ref.y4m -d full_dis.y4m")["range"]
    log = full.log("-r ref.y4m -d full_dis.y4m --color match")
    limit(full, "full_dis.y4m")
    assert mean(log) == pytest.approx(mean(full.log("-r ref.y4m -d by_hand.y4m")), abs=0.1)
    assert (codes(log), codes(log, "notes")) == ([], ["color"])
    assert steps(log) == [("distorted", "range", "full", "limited")]


def test_a_small_full_range_encode_has_the_samples_of_one_scale_filter(desk):
    desk.derive(f"-vf scale=60:40:in_range=tv:out_range=pc:{EXACT}")
    desk.ffmpeg(f"-i b.y4m -vf scale=96:64:in_range=pc:out_range=tv:{EXACT} by_hand.y4m")
    scores = desk.scores("-r by_hand.y4m -d b.y4m --color match -n --feature psnr=enable_mse=true")
    # FFmpeg 7.1 and later round a few samples the other way; two roundings would give 0.2.
    assert max(scores["mse_y"]) < 0.02


def test_a_full_range_reference_serves_each_input_as_if_alone(full):
    line = "-r full_ref.y4m --color match"
    alone = [full.log(f"{line} -d {name}") for name in ("dis.y4m", "full_dis.y4m")]
    assert [steps(log) for log in alone] == [[("reference", "range", "full", "limited")], []]
    limit(full, "full_ref.y4m")
    assert mean(alone[0]) == pytest.approx(mean(full.log("-r by_hand.y4m -d dis.y4m")), abs=0.1)
    assert series_of(alone[1]) == full.scores("-r full_ref.y4m -d full_dis.y4m")
    full.run(f"{line} -d dis.y4m -d full_dis.y4m --precision max -o {{}}.json")
    for name, log in zip(("dis", "full_dis"), alone, strict=True):
        assert json.loads((full / f"{name}.json").read_text())["frames"] == log["frames"]


def zscale(source, target):
    names = ("matrix", "transfer", "primaries")
    pairs = zip(names, source.split(), target.split(), strict=True)
    exact = "zscale=agamma=0:npl=1000:f=bicubic:chromalin=left:chromal=left:"
    return exact + ":".join(f"{n}in={a}:{n}={b}" for n, a, b in pairs)


@pytest.fixture(scope="module")
def has_zscale():
    if not shutil.which("ffmpeg") or b" zscale " not in subprocess.check_output(
        ["ffmpeg", "-v", "error", "-filters"]
    ):
        pytest.skip("no ffmpeg with zscale is installed")


@pytest.mark.parametrize(
    ("ours", "theirs", "warning", "kinds"),
    [
        ("smpte170m bt709 bt709", "bt709 bt709 bt709", "matrix", ["matrix"]),
        ("bt709 iec61966-2-1 bt709", "bt709 bt709 bt709", None, ["transfer"]),
        ("bt2020nc bt709 bt2020", "bt709 bt709 bt709", "matrix", ["matrix", "primaries"]),
        ("bt2020nc arib-std-b67 bt2020", "bt2020nc smpte2084 bt2020", "transfer", ["transfer"]),
    ],
)
def test_tagged_encodes_score_as_after_zscale(studio, has_zscale, ours, theirs, warning, kinds):
    deep = "format=yuv420p10le"
    master = zscale("bt709 bt709 bt709", theirs)
    studio.ffmpeg(f"-i ref.y4m -vf {deep},{master},{tags(*theirs.split())} a.mkv")
    studio.derive(f"-vf {deep},{master},{zscale(theirs, ours)},{tags(*ours.split())}", "b.mkv")
    studio.ffmpeg(f"-i b.mkv -vf {zscale(ours, theirs)},{tags(*theirs.split())} by_hand.mkv")
    assert set(studio.warnings("-r a.mkv -d b.mkv")) - {"model_fit"} == {warning} - {None}
    log = studio.log("-r a.mkv -d b.mkv --color match")
    assert mean(log) == pytest.approx(mean(studio.log("-r a.mkv -d by_hand.mkv")), abs=0.1)
    assert set(codes(log)) <= {"model_fit"}
    assert [step[1] for step in steps(log)] == kinds
    used = log["provenance"]["distorted"]
    assert [used[f"color_{name}"] for name in ("matrix", "trc", "primaries")] == ours.split()


@pytest.mark.system_ffmpeg
def test_a_floating_point_master_gets_the_encodes_transfer(studio, has_zscale):
    linear = zscale("bt709 bt709 bt709", "gbr linear bt709")
    studio.ffmpeg(f"-i ref.y4m -frames:v 1 -vf {linear},format=gbrpf32le a.pfm")
    studio.derive(f"-frames:v 1 -vf {tags()}", "b.mkv")
    coded = zscale("gbr linear bt709", "bt709 bt709 bt709")
    studio.ffmpeg(f"-i a.pfm -vf {coded}:r=tv,format=yuv444p16le {LOSSLESS} by_hand.mkv")
    assert "linear" in studio.warnings("-r a.pfm -d b.mkv")["transfer"]
    log = studio.log("-r a.pfm -d b.mkv --color match")
    assert mean(log) == pytest.approx(mean(studio.log("-r by_hand.mkv -d b.mkv")), abs=0.1)
    assert ("reference", "transfer", "linear", "bt709") in steps(log)
    assert not codes(log)


# ---- What is left alone, said or refused ----

PAIR = "-r ref.y4m -d dis.y4m"


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--color_range full",
        "--color_matrix_dist bt709 --color_trc_dist gamma22 --color_primaries_dist bt2020",
        "--color_matrix_ref bt709 --color_trc_ref gamma22 --color_primaries_ref bt2020",
        "--color_matrix_ref bt470bg --color_matrix_dist smpte170m",
        "--color_trc_ref bt709 --color_trc_dist bt2020-10",
    ],
)
def test_only_a_known_difference_is_converted(desk, flags):
    log = desk.log(f"{PAIR} --color match {flags}")
    assert series_of(log) == desk.scores(PAIR)
    assert (codes(log), codes(log, "notes"), steps(log)) == ([], [], [])


def test_flags_cause_and_cure_warnings(full):
    assert not full.warnings("-r ref.y4m -d full_dis.y4m --color_range_dist tv")
    assert list(full.warnings(f"{PAIR} --color_range pc --color_range_ref tv")) == ["range"]
    for name, value in (("matrix", "bt2020nc"), ("primaries", "smpte432")):
        line = f"{PAIR} --color_{name} bt709 --color_{name}_dist {value}"
        assert value in full.warnings(line)["matrix"]


def test_sdr_is_never_converted_to_hdr(desk):
    log = desk.log(f"{PAIR} --color match --color_trc_dist pq --color_primaries_dist bt2020 "
                   "--color_primaries_ref bt709")  # fmt: skip
    assert series_of(log) == desk.scores(PAIR)
    assert set(codes(log)) == {"transfer", "model_fit"}


def test_bt601_from_an_untagged_hd_master_is_doubted(desk):
    Clip([noise_frame(64, 720, 8, "420")]).write(desk / "a.y4m")
    line = "-r a.y4m -d a.y4m --color match --color_matrix_dist smpte170m"
    log = desk.log(line)
    assert (codes(log), steps(log)) == (["matrix"], [])
    log = desk.log(f"{line} --color_matrix_ref bt709")
    assert (codes(log), steps(log)) == ([], [("distorted", "matrix", "smpte170m", "bt709")])


def test_a_flag_names_the_matrix_for_rgb(studio):
    studio.ffmpeg("-i ref.y4m -frames:v 1 a.png")
    line = "-r a.png -d dis.y4m --frame_cnt 1"
    assert "--color_matrix_dist" in studio.warnings(line)["matrix"]
    log = studio.log(f"{line} --color_matrix bt709")
    assert not codes(log)
    assert log["provenance"]["conversions"][0]["method"] == "BT.709"


def test_an_unsupported_value_is_refused_only_when_needed(studio):
    studio.derive(f"-vf {tags(trc='log100')}", "b.mkv")
    line = "-r ref.y4m -d b.mkv --color match"
    assert studio.scores(line) == studio.scores(PAIR)
    studio.refused(f"{line} --color_trc_ref bt709", 255, "b.mkv", "log100", "--color_trc_dist")
    assert studio.scores(f"{line} --color_trc bt709") == studio.scores(PAIR)
