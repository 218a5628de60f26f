"""Metrics that read linear light, and the HDR metrics, against their definitions."""

import json

import numpy as np
import pytest
from support.clips import Clip, make_clip
from support.colour import Colours, light_of_frame
from support.hdr import itp_of, light_scores, wpsnr_scores
from support.program import series_of

LIGHT = "-n --feature pu21 --feature delta_e_itp"
PAIR = "-r a.y4m -d b.y4m"
PQ = Colours(matrix="bt2020nc", trc="smpte2084", primaries="bt2020")
HLG = Colours(matrix="bt2020nc", trc="arib-std-b67", primaries="bt2020")
SRGB = Colours("full", "rgb", "iec61966-2-1")


def write(path, side, depth=10, chroma="420", pattern="natural", size=(45, 23), frames=1):
    clip = make_clip(pattern, side, *size, depth, chroma, frames)
    clip.write(path)
    return clip


def expected(*sides):
    lights = [light_of_frame(c.frames[0], c.depth, c.chroma, colours) for c, colours in sides]
    return {
        name: [pytest.approx(v, rel=3e-6, abs=3e-6)] for name, v in light_scores(*lights).items()
    }


def used(log, side, metric="pu21"):
    return list(log["provenance"]["light"][metric][side].values())


def codes(log, kind):
    return {entry["code"] for entry in log[kind]}


def test_the_definition_gives_the_example_of_bt2124():
    planes = [np.full((1, 1), code) for code in (201, 582, 296)]
    light = light_of_frame(planes, 10, "444", Colours("full", "rgb", "smpte2084", "bt2020"))
    assert itp_of(light)[0, 0] == pytest.approx([0.355721, 0.134647, -0.161395], abs=1e-6)


@pytest.mark.parametrize("pattern", ["natural", "noise"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ((PQ, 10, "420"), (PQ, 10, "420")),
        ((HLG, 12, "422"), (PQ, 10, "420")),
        ((Colours("full"), 8, "420"), (Colours(matrix="smpte170m"), 16, "444")),
        ((SRGB, 8, "444"), (Colours("full", trc="iec61966-2-1"), 10, "422")),
        ((Colours(trc="gamma22", primaries="smpte432"), 8, "420"), (SRGB, 16, "444")),
        ((Colours("limited", "rgb", "linear"), 12, "444"), (Colours(trc="gamma28"), 9, "420")),
    ],
)
def test_each_side_is_read_by_its_own_description(desk, pattern, ours, theirs):
    a = write(desk / "a.y4m", 0, *ours[1:], pattern, (531, 15))
    b = write(desk / "b.y4m", 1, *theirs[1:], pattern, (531, 15))
    log = desk.log(f"{PAIR} {LIGHT} --align off {ours[0].flags('ref')} {theirs[0].flags('dist')}")
    assert series_of(log) == expected((a, ours[0]), (b, theirs[0]))
    assert not log["warnings"] + log["notes"]
    assert {step["kind"] for step in log["provenance"]["conversions"]} <= {"depth"}


@pytest.mark.parametrize(("depth", "chroma"), [(8, "420"), (10, "422"), (16, "444")])
def test_wpsnr_is_its_definition(desk, depth, chroma):
    a, b = (write(desk / n, s, depth, chroma, "noise") for s, n in enumerate(["a.y4m", "b.y4m"]))
    wanted = wpsnr_scores(a.frames[0], b.frames[0], depth, chroma)
    scores = desk.scores(f"{PAIR} -n --feature wpsnr")
    assert scores == {name: [pytest.approx(v, abs=1e-5)] for name, v in wanted.items()}


def test_identical_frames_score_the_most(desk):
    write(desk / "a.y4m", 0)
    scores = desk.scores(f"-r a.y4m -d a.y4m {LIGHT} --feature wpsnr")
    assert scores.pop("pu21_psnr") == [pytest.approx(148.1648)]
    assert list(scores.values()) == [[1], [0], [72], [72], [72]]


@pytest.mark.parametrize(("depth", "kind"), [(8, "warnings"), (10, "notes")])
def test_untagged_video_is_taken_as_pq_and_that_is_said(desk, depth, kind):
    a, b = write(desk / "a.y4m", 0, depth), write(desk / "b.y4m", 1, depth)
    log = desk.log(f"{PAIR} {LIGHT}")
    assert series_of(log) == expected((a, PQ), (b, PQ))
    assert log["warnings"] + log["notes"] == log[kind]
    assert codes(log, kind) == {"transfer"}
    assert '"a.y4m" states no transfer' in log[kind][0]["message"]
    assert used(log, "distorted") == ["limited", "bt2020nc", "smpte2084", "bt2020"]


@pytest.mark.parametrize(("height", "matrix"), [(650, "smpte170m"), (652, "bt709")])
def test_an_encode_takes_the_references_values_whatever_its_size(desk, height, matrix):
    write(desk / "a.y4m", 0, size=(24, height))
    write(desk / "b.y4m", 1, size=(12, height // 2))
    log = desk.log(f"{PAIR} {LIGHT} --color_trc_ref gamma22")
    assert (
        used(log, "reference") == used(log, "distorted") == ["limited", matrix, "gamma22", "bt709"]
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--color_trc_dist pq", "give the right value with --color_trc_ref"),
        ("--color_trc_ref pq --color_trc_dist bt709", "is SDR and the reference is HDR"),
    ],
)
def test_sdr_against_hdr_draws_one_warning(desk, flags, words):
    write(desk / "a.y4m", 0)
    write(desk / "b.y4m", 1)
    (warning,) = desk.log(f"{PAIR} -n --feature ssimulacra2 --feature butteraugli {flags}")[
        "warnings"
    ]
    assert warning["code"] == "transfer" and words in warning["message"]


def test_y4m_without_a_range_takes_the_references(desk):
    line = f"-r ref.y4m -d dis.y4m {LIGHT} --color_range_ref full"
    assert used(desk.log(line), "distorted")[0] == "full"
    assert used(desk.log(f"{line} --color_range_dist tv"), "distorted")[0] == "limited"


def test_other_metrics_and_their_flags_change_nothing(desk):
    write(desk / "a.y4m", 0, 10, "422")
    write(desk / "b.y4m", 1, 8)
    line = f"{PAIR} {LIGHT} --color_trc bt709 --color_range_dist full"
    alone = desk.scores(line)
    assert "range" in desk.warnings(f"{line} --feature psnr")
    assert not desk.log(f"{line} --color match")["notes"]
    for flags in ["--color match", "--score_chroma 420"]:
        assert desk.scores(f"{line} --feature psnr {flags}").items() > alone.items()


def test_a_ladder_and_a_range_score_as_single_runs(desk):
    write(desk / "a.y4m", 0, frames=3)
    rungs = [(10, "420", (45, 23)), (8, "444", (45, 23)), (8, "420", (32, 16))]
    for i, (depth, chroma, size) in enumerate(rungs):
        write(desk / f"{i}.y4m", 1 + i, depth, chroma, size=size, frames=3)
    flags = f"-r a.y4m {LIGHT} --feature wpsnr"
    desk.run(f"{flags} -d 0.y4m -d 1.y4m -d 2.y4m --frames 1:3 --precision max --json -o {{}}.json")
    for i in range(len(rungs)):
        whole = desk.scores(f"{flags} -d {i}.y4m")
        part = series_of(json.loads((desk / f"{i}.json").read_text()))
        assert part == {name: values[1:] for name, values in whole.items()}


def test_grey_video_has_neutral_chroma(desk):
    a, b = write(desk / "a.y4m", 0, 8), write(desk / "b.y4m", 1, 8, "444")
    luma, cb, _ = a.frames[0]
    grey = Clip([[luma]], 8, "mono")
    grey.write(desk / "a.y4m")
    a.frames[0][1:] = 2 * [0 * cb + 128]
    assert desk.scores(f"{PAIR} {LIGHT}") == expected((a, PQ), (b, PQ))


def test_an_image_against_a_video_is_told_of_the_guess(studio):
    a, b = write(studio / "a.y4m", 0, 8, "444"), write(studio / "b.y4m", 1, 8)
    (studio / "a.rgb").write_bytes(a.raw())
    studio.ffmpeg("-f rawvideo -pix_fmt gbrp -s 45x23 -i a.rgb a.png")
    log = studio.log(f"-r a.png -d b.y4m {LIGHT} --color_trc_dist bt709")
    assert series_of(log) == expected((a, SRGB), (b, Colours(matrix="smpte170m")))
    assert not log["warnings"]
    assert codes(log, "notes") == {"color"}
    assert "--color_trc_ref" in log["notes"][0]["message"]


@pytest.mark.parametrize("image", ["b.jpg", "-pix_fmt gray b.png"])
def test_untagged_images_are_srgb(studio, image):
    studio.ffmpeg("-i ref.y4m -frames:v 1 a.png")
    studio.ffmpeg(f"-i ref.y4m -frames:v 1 {image}")
    log = studio.log(f"-r a.png -d {image.split()[-1]} {LIGHT}")
    assert used(log, "distorted") == ["full", "smpte170m", "iec61966-2-1", "bt709"]
    assert not log["warnings"] + log["notes"]


def test_floating_point_light_above_white_is_kept(studio):
    lights = [np.full((12, 12, 3), level) for level in (2.0, 8.0)]
    for light, name in zip(lights, "ab", strict=True):
        (studio / f"{name}.pfm").write_bytes(b"PF\n12 12\n-1\n" + light.astype("<f4").tobytes())
    wanted = light_scores(*(100 * light for light in lights))
    scores = studio.scores(f"-r a.pfm -d b.pfm {LIGHT}")
    assert scores == {name: [pytest.approx(v, rel=1e-4)] for name, v in wanted.items()}
    studio.ffmpeg("-i ref.y4m -frames:v 1 -s 12x12 b.png")
    assert used(studio.log(f"-r a.pfm -d b.png {LIGHT}"), "distorted")[2] == "iec61966-2-1"


def test_a_tag_that_cannot_be_read_is_refused_with_its_flag(studio):
    studio.derive("-c:v ffv1 -color_trc log100", "b.mkv")
    line = f"-r ref.y4m -d b.mkv {LIGHT}"
    studio.refused(line, 255, '"b.mkv" has the transfer log100', "pu21", "--color_trc_dist")
    assert studio.scores(f"{line} --color_trc_dist pq") == studio.scores(
        f"-r ref.y4m -d dis.y4m {LIGHT}"
    )
