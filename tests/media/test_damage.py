"""Damage gives the same frames and the same report to every reader, and is never made up."""

import random
import resource

import pytest
from support import h264

X264 = "-c:v libx264 -preset veryfast -g 12 -sc_threshold 0 -crf 14"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none:keyint=14:b-adapt=0"


def spoil(bench, name, seed):
    """A copy with some bytes overwritten inside one frame."""
    data = bytearray((bench / name).read_bytes())
    noise = random.Random(seed)
    at = noise.randrange(len(data) // 8, len(data) * 7 // 8)
    if name.endswith(".ivf"):  # VP9 notices damage only in its headers
        at = 32
        for _ in range(5 + 9 * seed):
            at += 12 + int.from_bytes(data[at : at + 4], "little")
        at += 13
    data[at : at + 24] = noise.randbytes(24) if seed % 2 else bytes(24)
    (bench / f"spoilt_{name}").write_bytes(data)
    return f"spoilt_{name}"


def check_every_way(bench, name):
    linear = bench.read(name, "0:")
    for setup in ("threads=2", "threads=8 ahead"):
        assert bench.read(name, f"{setup} 0:").lines == linear.lines
    assert bench.read(name, "threads=4 0:", pipe=True).lines == linear.lines
    # Once the file has been read, no seek goes by a count that damage has made wrong.
    backwards = " ".join(f"{n}:{n + 3}" for n in range(len(linear.frames), 0, -3))
    assert {*bench.read(name, f"0: new threads=3 {backwards}").frames} == {*linear.frames}
    return linear


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("h264.mp4", f"{X264} -movflags faststart"),
        ("slices.ts", f"{X264} -slices 3 -x264-params open-gop=1"),
        ("hevc.mkv", X265),
        ("mpeg2.ts", "-c:v mpeg2video -g 12 -bf 2 -q:v 2"),
        ("mpeg4.mkv", "-c:v mpeg4 -g 12 -bf 2 -q:v 2"),
        ("vp9.ivf", "-c:v libvpx-vp9 -cpu-used 5 -g 12"),
        ("av1.mkv", "-c:v libaom-av1 -cpu-used 8 -g 12"),
        ("prores.mov", "-c:v prores -frames:v 12 -movflags faststart"),
    ],
)
def test_every_reader_gets_the_same(bench, name, flags):
    bench.encode(name, flags, frames=48, size="160x96")
    bench.ffmpeg(
        f"-i {name} -c copy -movflags faststart -bsf:v noise=1500*gt(n\\\\,3) noisy_{name}"
    )
    readings = [check_every_way(bench, spoil(bench, name, seed)) for seed in range(4)]
    readings.append(check_every_way(bench, f"noisy_{name}"))
    assert any(frame.damaged for reading in readings for frame in reading.frames)


def test_h264_is_concealed_as_by_one_thread_that_starts_at_the_key_frame(bench):
    bench.encode("a.mp4", X264, frames=48, size="160x96")
    keys = []
    for seed in range(6):
        name = spoil(bench, "a.mp4", seed)
        damaged = [frame.number for frame in bench.read(name, "0:").frames if frame.damaged]
        if not damaged:
            continue
        key = max(damaged[0] - 1, 0) // 12 * 12
        keys.append(key)
        bench.ffmpeg(f"-ss {key / 25} -i {name} -c copy rest.mp4")
        assert bench.samples(name, f"threads=8 {key}:") == bench.plain_decode("rest.mp4")
    assert keys


def test_a_damaged_key_frame_is_no_entry(bench):
    units = h264.units((bench / bench.encode("a.h264", X264)).read_bytes())
    key = [n for n, unit in enumerate(units) if unit[3] & 31 == 5][2]
    units[key] = units[key][: len(units[key]) // 2]
    (bench / "b.h264").write_bytes(b"".join(units))
    linear = check_every_way(bench, "b.h264")
    assert [frame.number for frame in linear.frames if frame.damaged] == [*range(24, 36)]
    sought = bench.read("b.h264", "30:32 entries")
    assert (sought.frames, sought.entries) == (linear.frames[30:32], [0, 12, 36, 48])
    assert bench.samples("b.h264", "30:32") == bench.plain_decode(
        "b.h264", "-vf trim=start_frame=30:end_frame=32"
    )


@pytest.mark.parametrize(("name", "flags", "header"), [("a.hevc", X265, 2), ("a.h264", X264, 0x41)])
def test_a_lost_reference_is_damage(bench, name, flags, header):
    units = h264.units((bench / bench.encode(name, flags)).read_bytes())
    del units[[n for n, unit in enumerate(units) if unit[3] == header][2]]
    (bench / name).write_bytes(b"".join(units))
    damaged = [frame.number for frame in check_every_way(bench, name).frames if frame.damaged]
    assert damaged and max(damaged) < 14


def test_a_slip_in_every_frame_is_no_damage(bench):
    """Cameras write such messages: this one claims more bytes than it has."""
    slip = b"\0\0\1\6\5\x40" + bytes(range(1, 21)) + b"\x80"
    units = h264.units((bench / bench.encode("a.h264", X264)).read_bytes())
    (bench / "b.h264").write_bytes(b"".join(slip * (u[3] & 31 in (1, 5)) + u for u in units))
    assert check_every_way(bench, "b.h264").frames == bench.read("a.h264", "0:").frames


def test_lack_of_memory_is_not_damage(bench):
    name = bench.encode("a.mp4", f"{X264} -preset ultrafast -bf 3 -refs 4", 8, "1920x1080")

    def read(megabytes, words):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

        return bench.read(name, words, status=None, preexec_fn=limit)

    try:
        frames = read(4000, "0:").frames
    except AssertionError:
        pytest.skip("a sanitizer needs more address space")
    for words in ("0:", "threads=3 0:"):
        refusals, low, high = 0, 100, 1000
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if read(middle, words).status else (low, middle)
        for megabytes in range(high - 24, high + 1, 2):
            reading = read(megabytes, words)
            assert reading.frames == frames[: len(reading.frames)]
            assert reading.frames == frames or reading["error"].startswith("memory")
            refusals += reading.status
        assert refusals
