"""What an input says about itself, how its samples are handed over, and Y4M's and raw seeks."""

import numpy as np
import pytest
from support.mp4 import TURNS, write_turned

FRAME_BYTES = 16 * 8 * 3 // 2


def planar(bench, name, header=b"", markers=lambda n: b""):
    frames = [np.random.default_rng(n).bytes(FRAME_BYTES) for n in range(9)]
    (bench / name).write_bytes(header + b"".join(markers(n) + f for n, f in enumerate(frames)))
    return frames


@pytest.mark.parametrize("setup", ["threads=0", "map"])
@pytest.mark.parametrize(
    "markers",
    [
        lambda n: b"FRAME\n",
        lambda n: b"FRAME Ip\n" if n % 3 else b"FRAME\n",
    ],
    ids=["plain", "tagged"],
)
def test_y4m_seeks(plain_bench, markers, setup):
    frames = planar(plain_bench, "a.y4m", b"YUV4MPEG2 W16 H8\n", markers)
    samples = plain_bench.samples("a.y4m", f"{setup} 7: 1:2 5:7 0:1")
    assert samples == b"".join(frames[n] for n in (7, 8, 1, 5, 6, 0))
    assert plain_bench.read("a.y4m", "99: totals").lines == [["end", "9 0"], ["totals", "9 0"]]


def test_raw_seeks_and_a_pipe_skips(plain_bench):
    frames = planar(plain_bench, "a.yuv")
    assert plain_bench.read("a.yuv", "raw=16x8 entries dump=b 8: 3:4").entries == [*range(9)]
    assert (plain_bench / "b").read_bytes() == frames[8] + frames[3]
    plain_bench.read("a.yuv", "raw=16x8 ahead dump=b 1:2 7:", pipe=True)
    assert (plain_bench / "b").read_bytes() == frames[1] + frames[7] + frames[8]
    assert "pipe" in plain_bench.read("a.yuv", "raw=16x8 4:5 1:2", pipe=True, status=1)["error"]


def test_y4m_tags(plain_bench):
    header = b"YUV4MPEG2 W16 H8 F30000:1001 A40:33 It C420mpeg2 XCOLORRANGE=FULL\n"
    planar(plain_bench, "a.y4m", header, lambda n: b"FRAME\n")
    facts = plain_bench.read("a.y4m", "describe").facts
    wanted = {"rate": "30000/1001", "aspect": "40:33", "siting": "1", "range": "2", "frames": "9"}
    assert wanted.items() <= facts.items()


@pytest.mark.parametrize("kind", ["mp4", "mkv", "ts", "h264"])
def test_a_container_is_described(bench, kind):
    colours = "colorprim=bt2020:transfer=smpte2084:colormatrix=bt2020nc:chromaloc=2"
    flags = f"-c:v libx264 -r 30000/1001 -vf setsar=4/3 -x264-params {colours}"
    facts = bench.read(bench.encode(f"a.{kind}", flags, frames=30), "describe").facts
    wanted = {"matrix": "9", "transfer": "16", "primaries": "9", "siting": "3", "range": "1"}
    assert {**wanted, "rate": "30000/1001", "aspect": "4:3"}.items() <= facts.items()


def test_a_turn_is_described_and_not_made(bench):
    write_turned(bench / bench.encode("a.mp4", "", frames=2), bench / "b.mp4", TURNS[90])
    facts = bench.read("b.mp4", "describe").facts
    assert (facts["size"], facts["orientation"]) == ("96x64", "6")
    assert bench.samples("b.mp4") == bench.samples("a.mp4")


@pytest.mark.parametrize(
    ("pixels", "planes"),
    [
        *[(pixels, "gbrp") for pixels in ("rgb24", "bgra", "gbrap", "rgb565le", "bgr555be")],
        *[(pixels, "gbrp16le") for pixels in ("rgb48be", "rgba64le", "gbrp16be")],
        ("gbrp9le", "gbrp10le"),
        ("gbrp12be", "gbrp12le"),
    ],
)
def test_rgb_planes_give_the_same_ycbcr_as_the_packed_form(bench, pixels, planes):
    noise = "-vf format=gbrp,noise=alls=60,format=gbrp16le,gblur"
    name = bench.encode("a.nut", f"{noise} -c:v rawvideo -pix_fmt {pixels}", frames=1)
    facts = bench.read(name, "describe dump=planes 0:").facts
    assert (facts["rgb"], facts["range"]) == ("1", "2")
    to = (
        f"-sws_flags bitexact+accurate_rnd -pix_fmt {planes.replace('gbr', 'yuv444')} -f rawvideo -"
    )
    ours = bench.ffmpeg(f"-f rawvideo -s 96x64 -pix_fmt {planes} -i planes {to}")
    assert ours == bench.ffmpeg(f"-i {name} {to}")


def test_a_palette_and_floating_point(bench):
    name = bench.encode("a.png", "-pix_fmt pal8", frames=1)
    packed = np.frombuffer(bench.plain_decode(name, "-pix_fmt rgb24"), np.uint8).reshape(-1, 3)
    assert bench.samples(name) == packed.T[[1, 2, 0]].tobytes()
    name = bench.encode("a.exr", "-pix_fmt gbrpf32le", frames=1)
    real = np.frombuffer(bench.plain_decode(name), np.float32)
    assert bench.samples(name) == np.rint(65535 * real.clip(0, 1)).astype("<u2").tobytes()


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("a.mp4", "-c:v libx264 -preset ultrafast -qp 1 -flags +ildct"),
        ("a.h264", "-c:v libx264 -preset ultrafast -qp 1 -slices 3"),
        ("a.mkv", "-c:v libx265 -preset ultrafast -x265-params log-level=none:qp=1:atc-sei=18"),
        ("a.ts", "-c:v libx265 -preset ultrafast -x265-params log-level=none:qp=1"),
        ("a.webm", "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -lossless 1"),
    ],
)
def test_the_start_of_a_large_first_frame_describes_all_of_it(bench, name, flags):
    tags = "setsar=4/3,setparams=range=pc:colorspace=bt709"
    bench.encode(name, f"-vf noise=alls=40,{tags} {flags}", frames=2, size="204x132")
    for pipe in (False, True):
        reading = bench.read(name, "describe dump=planes 0:", pipe=pipe)
        wanted = {"size": "204x132", "aspect": "4:3", "range": "2", "matrix": "1", "rate": "25/1"}
        wanted["interlaced"] = str(int("ildct" in flags))
        wanted["transfer"] = "18" if "atc-sei" in flags else "0"
        assert wanted.items() <= reading.facts.items()
        assert not any(frame.damaged or frame.reshaped for frame in reading.frames)
        assert (bench / "planes").read_bytes() == bench.plain_decode(name)
