"""Which pictures of a file are scored, and what is said of them."""

import re
import struct

import pytest
from support.program import series_of

H264 = "-c:v libx264 -preset ultrafast"
HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none"
AV1 = "-c:v libaom-av1 -cpu-used 8 -usage realtime"
ERRORS = "-n --feature psnr=enable_mse=true"
FULL = "range=pc"


def join(studio, name, *parts):
    (studio / name).write_bytes(b"".join((studio / part).read_bytes() for part in parts))


def notes(log):
    return {note["code"]: note["message"] for note in log["notes"]}


def is_exact(log):
    return not any(any(series_of(log)[f"mse_{plane}"]) for plane in ("y", "cb", "cr"))


def has_ffmpeg_7_1(studio):
    studio.derive("-frames:v 1", "version.png")
    log = studio.log(f"-r version.png -d version.png {ERRORS}")
    release = re.match(r"n?(\d+)\.(\d+)", log["provenance"]["distorted"]["ffmpeg"])
    return not release or tuple(map(int, release.groups())) >= (7, 1)


# ---- Streams ----


@pytest.mark.parametrize("name", ["b.mkv", "b.mov"])
@pytest.mark.parametrize("marked", [0, 1])
def test_a_thumbnail_track_is_passed_over(studio, name, marked):
    studio.derive(H264, "a.mp4")
    studio.derive("-frames:v 1 -s 48x32", "small.jpg")
    marks = f"-disposition:v:{marked} default -disposition:v:{1 - marked} 0"
    studio.ffmpeg(f"-i small.jpg -i a.mp4 -map 0 -map 1 -c copy {marks} {name}")
    expected = studio.scores("-r ref.y4m -d a.mp4")
    log = studio.log(f"-r ref.y4m -d {name}")
    assert series_of(log) == expected and not log["warnings"]
    assert re.search(r"0 \(mjpeg, 48x32.*Stream 1 is scored.*dist_stream", notes(log)["streams"])
    piped = {"input": (studio / name).read_bytes(), "text": False}
    assert studio.scores("-r ref.y4m -d -", **piped) == expected


@pytest.mark.parametrize("name", ["b.mkv", "b.mp4", "b.ts"])
def test_a_stream_is_marked_or_named(studio, name):
    streams = "-i ref.y4m -i dis.y4m -f lavfi -i sine=d=0.4 -map 2 -map 0 -map 1"
    studio.ffmpeg(f"{streams} {H264} -qp 0 -disposition:v:0 0 -disposition:v:1 default {name}")
    assert is_exact(studio.log(f"-r {'ref' if name == 'b.ts' else 'dis'}.y4m -d {name} {ERRORS}"))
    log = studio.log(f"-r {name} -d {name} --ref_stream 0 --dist_stream 1")
    assert series_of(log) == studio.scores("-r ref.y4m -d dis.y4m")
    assert "streams" not in notes(log)
    studio.refused(f"-r ref.y4m -d {name} --dist_stream 2", 1, "no video stream 2", "1 (h264")
    studio.refused(f"-r ref.y4m -d {name} --ref_stream 1", 1, "ref.y4m", "only 0")


# ---- Stills ----


def with_index(jpeg, order):
    index = b"MPF\0" + (b"MM\0*" if order == ">" else b"II*\0")
    index += struct.pack(f"{order}IHHHIII", 8, 1, 0xB001, 4, 1, 2, 0)
    return jpeg[:2] + b"\xff\xe2" + struct.pack(">H", len(index) + 2) + index + jpeg[2:]


@pytest.mark.parametrize(("order", "size"), [(">", "48x32"), ("<", "96x64"), (None, "48x32")])
def test_what_follows_a_photograph_is_left_out(studio, order, size):
    studio.derive("-frames:v 1", "a.jpg")
    studio.derive(f"-frames:v 1 -s {size} -vf negate", "map.jpg")
    main = (studio / "a.jpg").read_bytes()
    photo = (with_index(main, order) if order else main) + (studio / "map.jpg").read_bytes()
    (studio / "b.jpg").write_bytes(photo)
    log = studio.log(f"-r a.jpg -d b.jpg {ERRORS}")
    assert is_exact(log) and not log["warnings"]
    if order:
        (studio / "c.jpg").write_bytes(photo * 3)
        assert studio.scores(f"-r c.jpg -d c.jpg {ERRORS}")["mse_y"] == [0] * 3


def test_motion_jpeg_stays_video(studio):
    studio.derive("", "b.mjpeg")
    assert len(studio.scores("-r b.mjpeg -d b.mjpeg")["vmaf"]) == 12


def box(kind, *parts):
    return struct.pack(">I", 8 + sum(map(len, parts))) + kind + b"".join(parts)


def contents(data, kind):
    at = data.index(kind) - 4
    return data[at + 8 : at + struct.unpack_from(">I", data, at)[0]]


def tiled_image(studio, codec, turn=b""):
    """Two by two tiles of 64x64, which hang over a picture of 120x100."""
    flags, brand, kind, record = {
        "av1": (f"{AV1} -crf 30", b"avif", b"av01", b"av1C"),
        "hevc": (HEVC, b"heic", b"hvc1", b"hvcC"),
    }[codec]
    items = [struct.pack(">4B2H", 0, 0, 1, 1, 120, 100)]
    for n in range(4):
        studio.derive(f"-frames:v 1 -vf crop=64:64:{8 * n}:0 {flags}", f"{n}.mp4")
        data = (studio / f"{n}.mp4").read_bytes()
        items.append(contents(data, b"mdat"))
    sizes = [box(b"ispe", struct.pack(">3I", 0, *size)) for size in ((120, 100), (64, 64))]
    kinds = enumerate([b"grid"] + 4 * [kind], 1)
    infos = [box(b"infe", struct.pack(">IHH", 2 << 24, n, 0), name, b"\0") for n, name in kinds]
    links = [b"\0\1\2\1\x84" if turn else b"\0\1\1\1"]
    links += [struct.pack(">H3B", n, 2, 2, 0x83) for n in range(2, 6)]

    def head(start):
        places = []
        for n, item in enumerate(items, 1):
            places.append(struct.pack(">3H2I", n, 0, 1, start, len(item)))
            start += len(item)
        return box(b"ftyp", brand, bytes(4), b"mif1", brand) + box(
            b"meta",
            bytes(4),
            box(b"hdlr", bytes(8), b"pict", bytes(13)),
            box(b"pitm", bytes(4), b"\0\1"),
            box(b"iloc", bytes(4), b"\x44\0\0\5", *places),
            box(b"iinf", bytes(4), b"\0\5", *infos),
            box(b"iref", bytes(4), box(b"dimg", struct.pack(">6H", 1, 4, 2, 3, 4, 5))),
            box(
                b"iprp",
                box(b"ipco", *sizes, box(record, contents(data, record)), turn),
                box(b"ipma", struct.pack(">2I", 0, 5), *links),
            ),
        )

    (studio / "tiled").write_bytes(head(len(head(0)) + 8) + box(b"mdat", *items))


@pytest.mark.parametrize(
    ("codec", "turn", "by_hand"),
    [
        ("av1", b"", "null"),
        ("hevc", box(b"irot", b"\3"), "transpose=clock"),
        ("av1", box(b"imir", b"\1"), "hflip"),
    ],
    ids=["avif", "turned heic", "mirrored avif"],
)
def test_tiles_are_assembled_or_refused(studio, codec, turn, by_hand):
    tiled_image(studio, codec, turn)
    if not has_ffmpeg_7_1(studio):
        studio.refused("-r tiled -d tiled", 255, "tiled AVIF or HEIC", "FFmpeg 7.1")
        pytest.skip("refused, since assembling needs FFmpeg 7.1")
    graph = f"xstack=4:layout=0_0|64_0|0_64|64_64,crop=120:100:0:0,{by_hand}"
    studio.ffmpeg(f"-i 0.mp4 -i 1.mp4 -i 2.mp4 -i 3.mp4 -lavfi '{graph}' whole.y4m")
    log = studio.log(f"-r whole.y4m -d tiled {ERRORS}")
    assert is_exact(log) and not log["warnings"] and "streams" not in notes(log)
    (studio / "cut").write_bytes((studio / "tiled").read_bytes()[:-40])
    studio.refused("-r whole.y4m -d cut", 255, "cut")


@pytest.mark.parametrize("frames", [1, 12])
def test_avif_is_a_still_or_its_animation(studio, frames):
    studio.derive(f"-frames:v {frames}", "a.y4m")
    studio.ffmpeg(f"-i a.y4m {AV1} b.avif")
    log = studio.log(f"-r a.y4m -d b.avif {ERRORS}")
    assert len(log["frames"]) == frames and not log["warnings"]


@pytest.mark.parametrize(
    ("name", "flags"),
    [("a.png", "-flags +ildct"), ("a.tif", "-pix_fmt monob"), ("a.pgm", "-pix_fmt gray")],
)
def test_no_false_alarm_on_a_still(studio, name, flags):
    studio.derive(f"-frames:v 1 {flags}", name)
    studio.ffmpeg(f"-i {name} -pix_fmt gray -color_range pc grey.y4m")
    log = studio.log(f"-r {name} -d {name if 'png' in name else 'grey.y4m'} {ERRORS}")
    assert is_exact(log) and not log["warnings"]


# ---- Descriptions ----


def test_a_container_s_crop_is_applied(studio):
    if not has_ffmpeg_7_1(studio):
        pytest.skip("only FFmpeg 7.1 and later report a container's crop")
    studio.derive(f"-vf pad=112:80:12:4 {H264} -qp 0", "b.mp4")
    data = bytearray((studio / "b.mp4").read_bytes())
    crop = box(b"clap", struct.pack(">8i", 96, 1, 64, 1, 4, 1, -4, 1))
    for kind in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        at = data.rindex(kind) - 4
        struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] + len(crop))
    at = data.rindex(b"avcC") - 4
    (studio / "b.mp4").write_bytes(data[:at] + crop + data[at:])
    log = studio.log(f"-r dis.y4m -d b.mp4 {ERRORS}")
    assert is_exact(log) and not log["warnings"]


@pytest.mark.parametrize(
    ("codec", "first", "second", "warns"),
    [
        (H264, "", FULL, True),
        (H264, FULL, "", True),
        (H264, "colorspace=bt709", "colorspace=smpte170m", True),
        (H264, "color_trc=smpte2084", "", True),
        (H264, "colorspace=bt470bg", "colorspace=smpte170m", False),
        (H264, "color_trc=bt709", "", False),
        (HEVC, "", FULL, True),
        (HEVC, "color_trc=bt709", "color_trc=arib-std-b67", True),
    ],
)
def test_tags_that_change_midway(studio, codec, first, second, warns):
    kind, pixels = ("h264", "yuv420p") if codec == H264 else ("hevc", "yuv420p10le")
    studio.derive(f"-pix_fmt {pixels}")
    for name, part, tags in (("a", "end", first), ("b", "start", second)):
        graph = f"trim={part}_frame=6,setpts=N/25/TB,setparams={tags or 'range=auto'}"
        studio.ffmpeg(f"-i b.y4m -vf {graph} {codec} -f {kind} {name}")
    join(studio, "c", "a", "b")
    whole, late = (studio.log(f"-r ref.y4m -d c {ERRORS} {f}") for f in ("", "--frames 7:12"))
    assert series_of(late)["mse_y"] == series_of(whole)["mse_y"][7:]
    for log, frame in ((whole, 6), (late, 7)):
        said = [w["message"] for w in log["warnings"] if w["code"] == "format_change"]
        assert [f"transfer at frame {frame}." in message for message in said] == [True] * warns


@pytest.mark.parametrize(
    ("name", "flags"), [("b.obu", AV1), ("b.hevc", f"{HEVC}:vui-timing-info=0"), ("b.mjpeg", "")]
)
def test_an_unstated_rate_is_unknown_until_it_is_given(studio, name, flags):
    studio.derive(flags, name)
    line = f"-r ref.y4m -d {name} {ERRORS}"
    assert "frame_rate" not in studio.log(line)["provenance"]["distorted"]
    facts = studio.log(f"{line} --rate 50")["provenance"]
    assert (facts["reference"]["frame_rate"], facts["distorted"]["frame_rate"]) == (25, 50)
    bits = (studio / name).stat().st_size * 8
    assert facts["distorted"]["bit_rate"] == pytest.approx(bits * 50 / 12, rel=0.05)


def test_raw_video_takes_the_given_rate(desk):
    (desk / "a.yuv").write_bytes(bytes(96 * 64 * 3))
    log = desk.log(f"-r a.yuv -d a.yuv -w 96 -h 64 -p 420 -b 8 --rate 10 {ERRORS}")
    assert log["provenance"]["distorted"]["bit_rate"] == 96 * 64 * 12 * 10
