"""Warnings and notes about pairs: each cause is named, and ordinary pairs draw none."""

import json

import pytest
from support.clips import make_clip

LOSSLESS = "-c:v libx264 -preset ultrafast -qp 0"
PSNR = "-n --feature psnr"


def codes(desk, line, kind="warnings"):
    return [entry["code"] for entry in desk.log(line)[kind]]


def with_header(desk, name, old, new, source="dis.y4m"):
    (desk / name).write_bytes((desk / source).read_bytes().replace(old, new, 1))


@pytest.mark.parametrize(
    ("size", "warnings", "notes"),
    [
        ((320, 244), ["size", "aspect"], []),
        ((320, 242), ["size"], []),
        ((312, 234), ["size"], []),
        ((304, 228), [], []),
        ((640, 480), [], ["larger"]),
    ],
)
def test_nearly_equal_and_swapped_sizes(desk, size, warnings, notes):
    make_clip("flat", 0, 320, 240, frames=1).write(desk / "a.y4m")
    make_clip("flat", 1, *size, frames=1).write(desk / "b.y4m")
    line = f"-r a.y4m -d b.y4m {PSNR}"
    assert set(codes(desk, line)) == set(warnings)
    assert codes(desk, line, "notes") == notes
    assert "size" not in codes(desk, f"{line} --scale bicubic")


@pytest.mark.parametrize(
    ("size", "shape", "warns"),
    [
        ((72, 64), b"A4:3", False),
        ((72, 64), b"A1:1", True),
        ((72, 64), b"A0:0", True),
        ((96, 64), b"A4:3", True),
        ((96, 64), b"A0:0", False),
        ((48, 32), b"A0:0", False),
    ],
)
def test_proportions_are_compared_as_displayed(desk, size, shape, warns):
    make_clip("natural", 1, *size, frames=12).write(desk / "b.y4m")
    with_header(desk, "b.y4m", b"A1:1", shape, "b.y4m")
    assert codes(desk, f"-r ref.y4m -d b.y4m {PSNR} --align off") == ["aspect"] * warns


def test_an_unstated_shape_matches_any_at_equal_size(desk):
    with_header(desk, "a.y4m", b"A1:1", b"A0:0", "ref.y4m")
    with_header(desk, "b.y4m", b"A1:1", b"A32:27")
    assert not codes(desk, f"-r a.y4m -d b.y4m {PSNR}")


@pytest.mark.parametrize(
    ("first", "second", "warns"),
    [
        ("-colorspace bt709", "-colorspace smpte170m", True),
        ("-colorspace bt709", "-colorspace bt2020nc", True),
        ("-color_primaries bt709", "-color_primaries bt2020", True),
        ("-colorspace bt470bg", "-colorspace smpte170m", False),
        ("-color_primaries bt470bg", "-color_primaries smpte170m", False),
        ("", "-colorspace bt709 -color_primaries bt709 -color_trc bt709", False),
        ("-color_trc bt709", "-color_trc iec61966-2-1", False),
    ],
)
def test_differing_matrices_and_primaries(studio, first, second, warns):
    studio.ffmpeg(f"-i ref.y4m {LOSSLESS} {first} a.mkv {LOSSLESS} {second} b.mkv")
    assert codes(studio, f"-r a.mkv -d b.mkv {PSNR}") == ["matrix"] * warns


def test_rgb_against_coded_video(studio):
    one = "-frames:v 1"
    studio.ffmpeg(
        f"-i ref.y4m {one} a.png {one} a.exr {one} a.jpg {one} plain.y4m "
        f"{one} {LOSSLESS} -colorspace bt470bg tagged.mkv"
    )
    for pair, warnings in {
        "a.png plain.y4m": ["matrix"],
        "plain.y4m a.png": ["matrix"],
        "a.png tagged.mkv": [],
        "a.png a.jpg": [],
        "a.exr tagged.mkv": ["transfer"],
        "a.exr a.png": ["transfer"],
        "a.exr a.exr": [],
    }.items():
        assert codes(studio, "-r {} -d {} ".format(*pair.split()) + PSNR) == warnings, pair


def test_a_v1_model_on_finer_chroma_than_the_encode_has(desk, need_models):
    need_models("vmaf_v1.0.16_3d0h")
    make_clip("natural", 0, 480, 360, chroma="444", frames=1).write(desk / "a.y4m")
    make_clip("natural", 1, 480, 360, chroma="444", frames=1).write(desk / "fine.y4m")
    make_clip("natural", 1, 480, 360, frames=1).write(desk / "coarse.y4m")
    assert codes(desk, "-r a.y4m -d coarse.y4m -m vmaf_v1.0.16_3d0h") == ["chroma"]
    assert not codes(desk, "-r a.y4m -d fine.y4m -m vmaf_v1.0.16_3d0h")
    assert not codes(desk, "-r a.y4m -d coarse.y4m -m v1")
    assert not codes(desk, "-r a.y4m -d coarse.y4m")


@pytest.mark.parametrize(
    ("size", "rate", "words"),
    [
        ((1920, 64), b"F25:1", None),
        ((64, 1920), b"F30:1", None),
        ((1280, 64), b"F25:1", "--display 1080p"),
        ((176, 144), b"F25:1", "--display 1080p"),
        ((96, 64), b"F25:1", None),
        ((3840, 64), b"F25:1", "a 4K model"),
        ((1920, 64), b"F60:1", "--model v1"),
    ],
)
def test_a_note_says_what_the_model_assumes(desk, size, rate, words):
    make_clip("flat", 0, *size, frames=1).write(desk / "a.y4m")
    with_header(desk, "a.y4m", b"F25:1", rate, "a.y4m")
    notes = desk.log("-r a.y4m -d a.y4m --strict")["notes"]
    assert [(note["code"], words in note["message"]) for note in notes] == [
        ("viewing", True)
    ] * bool(words)


def test_a_short_input_hears_nothing_of_the_reference_beyond_its_end(studio):
    make_clip("natural", 0, 96, 64, frames=100).write(studio / "long.y4m")
    studio.ffmpeg("-i long.y4m -c:v mpeg2video -g 10 -q:v 2 a.ts -frames:v 8 short.y4m")
    data = bytearray((studio / "a.ts").read_bytes())
    middle = len(data) // 188 * 9 // 10 * 188
    del data[middle : middle + 3 * 188]
    (studio / "a.ts").write_bytes(data)
    studio.run(f"-r a.ts -d short.y4m long.y4m {PSNR} -o {{}}.json")
    for name, damaged in (("short", False), ("long", True)):
        together = json.loads((studio / f"{name}.json").read_text())
        alone = studio.log(f"-r a.ts -d {name}.y4m {PSNR}")
        assert ("damaged" in [warning["code"] for warning in alone["warnings"]]) == damaged
        for key in ("warnings", "notes"):
            assert together[key] == alone[key]
        assert together["provenance"]["reference"] == pytest.approx(
            alone["provenance"]["reference"]
        )
