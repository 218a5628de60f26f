"""After any seek, a reader gives the frames that one thread decodes from the start."""

import struct

import pytest
from support import h264

X264 = "-c:v libx264 -preset veryfast -g 12 -sc_threshold 0"
OPEN_X264 = f"{X264} -bf 3 -b_strategy 0 -g 14 -x264-params open-gop=1"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none:keyint=14:b-adapt=0"
MPEG2 = "-c:v mpeg2video -g 12 -bf 2"
VP9 = "-c:v libvpx-vp9 -cpu-used 5 -g 20 -keyint_min 20"
AV1 = "-c:v libaom-av1 -cpu-used 8 -g 20 -keyint_min 20"


def check(bench, name, least_entries):
    linear = bench.check_seeks(name)
    assert bench.samples(name) == bench.plain_decode(name)
    assert len(linear.entries) >= least_entries
    assert not any(frame.damaged for frame in linear.frames)
    # Decoding has not had to take back an entry that the index promised.
    assert bench.read(name, "entries").entries == linear.entries
    assert {*bench.read(name, "lanes=3").frames} == {*linear.frames}
    bench.check_seeks(name, "threads=3 ahead")
    return linear


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        *[(f"closed.{kind}", X264) for kind in ("mp4", "mkv", "ts", "avi", "h264")],
        *[(f"open.{kind}", OPEN_X264) for kind in ("mov", "mkv", "ts")],
        *[(f"hevc.{kind}", X265) for kind in ("mp4", "mkv", "ts", "hevc")],
        *[(f"mpeg2.{kind}", MPEG2) for kind in ("mxf", "ts", "mkv", "mov")],
        *[(f"mpeg4.{kind}", "-c:v mpeg4 -g 12 -bf 2") for kind in ("mp4", "avi")],
        *[(f"av1.{kind}", AV1) for kind in ("mp4", "mkv")],
        ("fragments.mp4", f"{X264} -movflags frag_keyframe+empty_moov"),
        ("dash.mp4", f"{X264} -movflags dash+global_sidx"),
        ("no_cues.mkv", f"{X264} -live 1"),
        ("radl.mp4", f"{X265}:open-gop=0:radl=2:min-keyint=14:scenecut=0"),
        ("mbaff.mp4", f"{X264} -flags +ildct+ilme"),
        ("deep.mkv", f"{X264} -pix_fmt yuv422p10le"),
        ("h264.mxf", X264),
        ("vp8.webm", "-c:v libvpx -g 15"),
        ("vp9.mp4", VP9),
        ("prores.mov", "-c:v prores"),
        ("ffv1.mkv", "-c:v ffv1 -g 12"),
    ],
)
def test_formats(bench, name, flags):
    check(bench, bench.encode(name, flags), 3)


@pytest.mark.parametrize("kind", ["mp4", "mkv", "ts"])
def test_a_pipe_gives_the_frames_of_the_file(bench, kind):
    name = bench.encode(f"a.{kind}", f"{OPEN_X264} -movflags faststart")
    frames = bench.read(name, "0:").frames
    for setup in ("threads=1", "threads=4 ahead"):
        piped = bench.read(name, f"{setup} entries 0:3 20:25 41:", pipe=True)
        assert piped.entries == [0]
        assert piped.frames == frames[:3] + frames[20:25] + frames[41:]


@pytest.mark.parametrize("kind", ["mp4", "mkv", "ts"])
def test_sound_between_the_frames(bench, kind):
    sources = "-f lavfi -i sine -f lavfi -i testsrc2=s=96x64 -map 0 -map 1"
    bench.ffmpeg(f"{sources} -t 2.4 {X264} -c:a mp2 a.{kind}")
    check(bench, f"a.{kind}", 5)


@pytest.mark.parametrize("flags", [X264, OPEN_X264, X265])
def test_an_edit_list_that_hides_the_start(bench, flags):
    bench.ffmpeg(f"-ss 0.75 -i {bench.encode('a.mp4', flags)} -c copy b.mp4")
    assert len(check(bench, "b.mp4", 3).frames) == 41


def test_an_edit_list_that_repeats_and_skips(bench):
    data = (bench / bench.encode("a.mp4", X264)).read_bytes()
    edits = [(800, 6144), (600, 3072), (800, 20480)]  # milliseconds from a time in 12800ths
    rows = b"".join(struct.pack(">III", length, start, 1 << 16) for length, start in edits)
    at = data.index(b"elst") + 8
    data = bytearray(data[:at] + struct.pack(">I", len(edits)) + rows + data[at + 16 :])
    for box in (b"moov", b"trak", b"edts", b"elst"):
        at = data.index(box) - 4
        struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] + len(rows) - 12)
    (bench / "b.mp4").write_bytes(data)
    check(bench, "b.mp4", 3)


@pytest.mark.parametrize("kind", ["h264", "ts", "mp4", "mkv"])
def test_a_packet_for_each_field(bench, kind):
    (bench / "a.h264").write_bytes(h264.field_stream(30, 6))
    bench.ffmpeg(f"-i a.h264 -c copy -bsf:v setts=ts=N*DURATION b.{kind}")
    assert check(bench, f"b.{kind}", 5).entries == [0, 6, 12, 18, 24]


@pytest.mark.parametrize("codec", ["libvpx-vp9", "libvpx"])
def test_invisible_frames(bench, codec):
    flags = f"-c:v {codec} -cpu-used 5 -g 30 -b:v 60k -auto-alt-ref 1 -lag-in-frames 16"
    bench.encode("-", f"{flags} -pass 1 -f null", frames=90)
    check(bench, bench.encode("a.webm", f"{flags} -pass 2", frames=90), 3)
    if codec == "libvpx-vp9":
        bench.ffmpeg("-i a.webm -c copy -bsf:v vp9_superframe_split -f image2 %03d.vp9")
        packets = [path.read_bytes() for path in sorted(bench.folder.glob("*.vp9"))]
        assert len(packets) > 90
        header = struct.pack("<4s2H4s2H4I", b"DKIF", 0, 32, b"VP90", 96, 64, 25, 1, 90, 0)
        body = b"".join(struct.pack("<IQ", len(p), n) + p for n, p in enumerate(packets))
        (bench / "apart.ivf").write_bytes(header + body)
        check(bench, "apart.ivf", 3)


@pytest.mark.parametrize("kind", ["mp4", "mkv", "ts"])
def test_intra_refresh_offers_no_entries(bench, kind):
    name = bench.encode(f"a.{kind}", f"{X264} -intra-refresh 1")
    assert check(bench, name, 1).entries == [0]


def test_key_frames_that_the_container_only_claims(bench):
    data = (bench / bench.encode("a.mp4", X264)).read_bytes()
    (bench / "b.mp4").write_bytes(data.replace(b"stss", b"free"))
    assert bench.read("b.mp4", "until=30")["until"] in ("0", "24")
    check(bench, "b.mp4", 1)


@pytest.mark.parametrize("flags", [X264, OPEN_X264, X265, MPEG2])
@pytest.mark.parametrize("at", [12, 15, 16, 20])
def test_a_clock_that_jumps(bench, flags, at):
    bench.encode("a.ts", f"{flags} -output_ts_offset 500")
    data = bytearray((bench / "a.ts").read_bytes())
    starts = [n for n in range(0, len(data), 188) if data[n + 1] == 0x41 and not data[n + 2]]
    for start in starts[at:]:
        header = data.index(b"\0\0\1\xe0", start)
        for stamp in range(data[header + 8] // 5):
            data[header + 10 + 5 * stamp] -= 5  # 233 seconds
    (bench / "b.ts").write_bytes(data)
    check(bench, "b.ts", 1)
    if flags == X264:
        assert bench.read("b.ts", "entries").entries[-1] == 48


def test_a_clock_that_wraps(bench):
    check(bench, bench.encode("a.ts", f"{OPEN_X264} -output_ts_offset 95441"), 5)


def test_transport_streams_that_were_joined(bench):
    (bench / "b.ts").write_bytes((bench / bench.encode("a.ts", X264, frames=30)).read_bytes() * 2)
    assert bench.check_seeks("b.ts").entries == [0, 12, 24, 30, 42, 54]
    assert bench.samples("b.ts") == bench.plain_decode("b.ts")


@pytest.mark.parametrize("flags", [X264, OPEN_X264, X265, MPEG2])
def test_a_recording_that_begins_between_key_frames(bench, flags):
    data = (bench / bench.encode("a.ts", flags)).read_bytes()
    (bench / "b.ts").write_bytes(data[len(data) // 188 // 6 * 188 :])
    linear = bench.check_seeks("b.ts")
    # FFmpeg 5 shows HEVC's frames before the first key, and no index can tell how many.
    assert len(linear.entries) >= 3 or flags == X265
    assert linear.frames[-30:] == [
        frame._replace(number=frame.number - 60 + len(linear.frames))
        for frame in bench.read("a.ts", "30:").frames
    ]


def test_parameter_sets_that_came_long_before(bench):
    stream = b""
    for flags in ("-crf 20", "-crf 35 -coder cavlc"):
        name = bench.encode("a.h264", f"{X264} {flags}", frames=36)
        units = h264.units((bench / name).read_bytes())
        stream += b"".join(units[:2] + [unit for unit in units if unit[3] & 31 not in (7, 8)])
    (bench / "b.h264").write_bytes(stream)
    check(bench, "b.h264", 6)


def test_encodes_of_two_sizes_in_one_file(bench):
    bench.encode("a.ts", X264, frames=24)
    bench.encode("b.ts", X264, frames=24, size="64x48")
    (bench / "list").write_text("file a.ts\nfile b.ts\n")
    bench.ffmpeg("-f concat -i list -c copy c.mp4")
    linear = bench.check_seeks("c.mp4")
    assert linear.entries == [0, 12, 24, 36]
    assert [frame.reshaped for frame in linear.frames] == [0] * 24 + [1] * 24


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
def test_the_build_of_x264_that_only_the_first_frame_names(bench, kind):
    name = bench.encode(f"a.{kind}", f"{X264} -qp 0 -preset medium -vf noise=alls=4,gblur=sigma=3")
    data = (bench / name).read_bytes()
    (bench / f"old.{kind}").write_bytes(data.replace(b"x264 - core 1", b"x264 - core 0"))
    assert bench.samples(f"old.{kind}", "48:") != bench.samples(name, "48:")
    check(bench, f"old.{kind}", 5)


def test_the_name_of_xvid_that_only_the_first_frame_has(bench):
    units = h264.units((bench / bench.encode("a.m4v", "-c:v libxvid -g 12 -f m4v")).read_bytes())
    named = [n for n, unit in enumerate(units) if unit[3] == 0xB2]
    for name, dropped in (("first", named[1:]), ("none", named)):
        (bench / "b.m4v").write_bytes(b"".join(u for n, u in enumerate(units) if n not in dropped))
        bench.ffmpeg(f"-i b.m4v -c copy {name}.avi")
    assert bench.samples("first.avi", "48:") != bench.samples("none.avi", "48:")
    check(bench, "first.avi", 5)


def test_a_codec_whose_key_frames_cannot_be_told(bench):
    assert check(bench, bench.encode("a.avi", "-c:v wmv2 -g 12", frames=30), 1).entries == [0]


def test_a_late_range_reads_none_of_the_frames_before_it(bench):
    frames = bench.read(bench.encode("a.mp4", X264), "48:").frames
    data = bytearray((bench / "a.mp4").read_bytes())
    data[len(data) // 3 : len(data) // 2] = bytes(len(data) // 2 - len(data) // 3)
    (bench / "b.mp4").write_bytes(data)
    assert bench.read("b.mp4", "48:").frames == frames


def test_a_seek_past_the_end_tells_the_length(bench):
    reading = bench.read(bench.encode("a.mkv", X264), "until=999 from=49 999: totals 5:6")
    assert (reading["until"], reading["from"], reading["end"]) == ("48", "-1", "60 0")
    assert reading["totals"].startswith("60 ")
    assert [frame.number for frame in reading.frames] == [5]


@pytest.mark.parametrize("codec", [X264, f"{X265}:open-gop=0:keyint=12"])
def test_closed_keys_hold_where_time_stamps_are_out_of_order(bench, codec):
    name = bench.encode("a.mp4", f"{codec} -bsf:v setts=pts=DTS-STARTDTS:dts=DTS-STARTDTS")
    stamps = [frame.time_stamp for frame in bench.read(name, "0:").frames]
    assert stamps != sorted(stamps)
    assert bench.read(name, "36:48 12:24 entries").entries == [0, 12, 24, 36, 48]
    bench.check_seeks(name)
