"""FFmpeg's NVDEC path, on a card that decodes every picture to grey."""

import os

import pytest
from support import h264
from support.program import BUILD

CARD = BUILD / "tests/media/card"
X264 = "-c:v libx264 -preset veryfast -qp 1 -g 12 -sc_threshold 0 -b_strategy 0"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none:keyint=14:qp=1"
ON_DEVICE = "0" * 16


@pytest.fixture
def card(bench):
    def read(name, words, fault="", **options):
        environment = {**os.environ, "LD_LIBRARY_PATH": str(CARD), "CARD_FAULT": fault}
        reading = bench.read(name, f"describe cuda {words}", env=environment, **options)
        lacking = [text for text in reading.all("obstacle") if "built without" in text]
        if lacking or not (CARD / "libcuda.so.1").exists():
            pytest.skip("this FFmpeg or this build has no NVDEC")
        return reading

    return read


def grey(bench, name, flags, pixels="yuv420p"):
    level = 512 if "10" in pixels else 128
    return bench.encode(name, f"-vf format={pixels},lutyuv=y={level}:u={level}:v={level} {flags}")


def times(reading):
    return [(frame.number, frame.time_stamp) for frame in reading.frames]


@pytest.mark.parametrize(
    ("name", "flags", "pixels"),
    [
        ("h264.mp4", X264, "yuv420p"),
        ("hevc.ts", X265, "yuv420p10le"),
        ("hevc.mkv", X265, "yuv444p10le"),
        ("vp9.webm", "-c:v libvpx-vp9 -cpu-used 5 -g 12 -lossless 1", "yuv420p"),
        ("av1.mp4", "-c:v libaom-av1 -cpu-used 8 -g 12 -crf 0", "yuv420p"),
    ],
)
def test_seeks_keep_the_frames_and_the_decoder(bench, card, name, flags, pixels):
    words = "0:17 44:50 30:35 14:16 14:29"
    reading = card(grey(bench, name, flags, pixels), f"ahead {words}")
    assert times(reading) == times(bench.read(name, words))
    assert {frame.hash for frame in reading.frames} == {ON_DEVICE}
    assert not reading.all("fault") + reading.all("fallback")
    assert len(reading.all("created")) == 1


def test_open_keys_lanes_and_pipes(bench, card):
    name = grey(bench, "a.ts", f"{X264} -g 14 -x264-params open-gop=1")
    for reading in (card(name, "lanes=3"), card(name, "0:", pipe=True)):
        assert {*times(reading)} == {*times(bench.read(name, "0:"))}
        assert {frame.hash for frame in reading.frames} == {ON_DEVICE}
        assert not reading.all("fault")


@pytest.mark.parametrize("words", ["0:1", "30:", "lanes=3"])
def test_a_card_that_decodes_wrongly_is_found_out(bench, card, words):
    assert "differ" in card(bench.encode("a.mp4", X264), words)["fault"]


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("fault", ["codec", "memory", "late"])
def test_software_takes_over(bench, card, fault, pipe):
    name = grey(bench, "a.mkv", X264)
    reading, software = card(name, "0:", fault, pipe=pipe), bench.read(name, "0:")
    assert times(reading) == times(software)
    assert reading.frames[20:] == software.frames[20:]
    assert (reading.frames[10].hash == ON_DEVICE) == (fault == "late")
    assert "refuses" in reading["fallback"]


def test_damage_and_a_new_size_go_to_software(bench, card):
    units = h264.units((bench / grey(bench, "a.h264", X264)).read_bytes())
    (bench / "size.h264").write_bytes(
        b"".join(units) + (bench / bench.encode("b.h264", X264, size="64x48")).read_bytes()
    )
    del units[[n for n, unit in enumerate(units) if unit[3] == 0x41][8]]
    (bench / "lost.h264").write_bytes(b"".join(units))
    for name, cause, first in (("lost.h264", "damaged", 24), ("size.h264", "size", 60)):
        reading = card(name, "0:")
        assert cause in reading["fallback"]
        assert reading.frames[0].hash == ON_DEVICE
        assert reading.frames[first:] == bench.read(name, f"{first}:").frames


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-c:v mpeg2video", "only H.264"),
        (f"{X264} -flags +ildct", "interlaced"),
        (f"{X264} -qp 0", "lossless"),
        (f"{X264} -pix_fmt yuv422p", "pixel format"),
        ("-c:v libaom-av1 -cpu-used 8 -aom-params film-grain-test=1", "film grain"),
    ],
)
def test_streams_that_stay_in_software(bench, card, flags, cause):
    reading = card(bench.encode("a.mkv", flags, frames=4), "0:")
    assert cause in reading["obstacle"] and reading["fallback"] == reading["obstacle"]
    assert reading.frames == bench.read("a.mkv", "0:").frames


def test_a_hole_of_zeros_goes_to_software(bench, card):
    name = bench.encode("a.mp4", f"{X264} -vf noise=alls=50:allf=t", frames=12)
    data = bytearray((bench / name).read_bytes())
    data[3000:3040] = bytes(40)
    (bench / name).write_bytes(data)
    reading = card(name, "0:")
    assert "damaged" in reading["fallback"]
    assert reading.frames == bench.read(name, "0:").frames


@pytest.mark.parametrize(
    ("first", "second"), [("-color_range pc", ""), ("-colorspace bt709", "-colorspace bt470bg")]
)
def test_tags_that_change_show_as_in_software(bench, card, first, second):
    parts = [grey(bench, f"{n}.h264", f"{X264} {tags}") for n, tags in enumerate((first, second))]
    (bench / "c.h264").write_bytes(b"".join((bench / part).read_bytes() for part in parts))
    for words, frames in (("58:62", ["60", "61"]), ("72:73", ["72"])):
        assert card("c.h264", words).all("retagged") == frames
        assert bench.read("c.h264", f"threads=3 {words}").all("retagged") == frames
