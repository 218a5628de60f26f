"""Filters give the scores of the pair that ffmpeg filtered by hand."""

import re
import shutil
import subprocess

import pytest
from support.clips import make_clip
from support.mp4 import TURNS, write_turned
from support.program import BUILD, series_of

EXACT = "sws_flags=bicubic+bitexact+accurate_rnd;"
H264 = "-c:v libx264 -preset veryfast -crf 23"
LOSSLESS = "-c:v ffv1"
PSNR = "-n --feature psnr"


@pytest.fixture
def lab(studio, need_module):
    need_module("filters")
    return studio


def by_hand(lab, name, graph, made="hand.nut", before=""):
    lab.ffmpeg(
        f'{before} -i {name} -vf "{EXACT}{graph}" -fps_mode passthrough -c:v rawvideo {made}'
    )
    return made


def assert_as_by_hand(lab, name, graph, flags="", before="", **options):
    """The filtered file has the very samples, and as many frames."""
    hand = by_hand(lab, name, graph, before=before)
    wanted = lab.scores(f"-r {hand} -d {hand} {PSNR} --align off")
    source = "-" if options else name
    log = lab.log(f'-r {source} -d {hand} --ref_filter "{graph}" {PSNR} {flags}', **options)
    assert series_of(log) == wanted
    assert "length" not in codes(log)
    return log


def codes(log, kind="warnings"):
    return [one["code"] for one in log[kind]]


def methods(log, kind):
    return [step["method"] for step in log["provenance"]["conversions"] if step["kind"] == kind]


def film(lab, name, rate, frames, size=(128, 96)):
    """A picture that pans, so that every frame differs from the last."""
    make_clip("natural", 0, size[0] + 2 * frames, size[1], frames=1).write(lab / "wide.y4m")
    graph = f"loop=-1:1,setpts=N/({rate})/TB,crop={size[0]}:{size[1]}:2*n:0"
    lab.ffmpeg(f"-r {rate} -i wide.y4m -vf '{graph}' -r {rate} -frames:v {frames} {name}")


# ---- Users' graphs ----


@pytest.mark.parametrize(
    "graph",
    [
        "vflip",
        "scale=64:40,format=yuv422p10le",
        "format=nv12",
        "split[a][b];[a]hflip[c];[b][c]hstack",
        "fps=10",
        "tmix=3,trim=start=0.1:end_frame=9",
        "reverse",
        "sws_flags=neighbor;scale=48:32",
    ],
)
def test_a_graph(lab, graph):
    if graph.startswith("sws_flags"):
        by_hand(lab, "ref.y4m", "scale=48:32:flags=neighbor")
        line = f"-r ref.y4m -d hand.nut --ref_filter '{graph}' {PSNR}"
        assert set(lab.scores(line)["psnr_y"]) == {60}
    else:
        assert methods(assert_as_by_hand(lab, "ref.y4m", graph), "filter") == [graph]


@pytest.mark.system_ffmpeg
@pytest.mark.parametrize(
    ("making", "graph"),
    [
        (f"{H264} a.ts", "fade=in:d=0.3,fps=15"),
        (f"{H264} a.h264", "yadif=1"),
        (f"-vf 'setpts=(N+N*N/4)/25/TB' -fps_mode vfr {H264} a.mkv", "fps=25"),
        (f"-vf setsar=4/3 {H264} a.mp4", "scale=iw*sar:ih"),
        (f"-colorspace bt709 -color_range pc {LOSSLESS} a.mkv", "format=gbrp,format=yuv444p"),
        ("-vf setfield=bff a.y4m", "bwdif"),
        ("-pix_fmt gray a.y4m", "negate,format=yuv420p"),
        ("-frames:v 1 -vf format=rgba,colorchannelmixer=aa=0.5 a.png", "alphaextract"),
    ],
)
def test_a_graph_sees_what_ffmpeg_shows_it(lab, making, graph):
    lab.ffmpeg(f"-i ref.y4m {making}")
    assert_as_by_hand(lab, making.split()[-1], graph)


@pytest.mark.system_ffmpeg
@pytest.mark.parametrize(
    ("making", "graph"),
    [
        ("-vf format=rgba,colorchannelmixer=aa=0.5 %02d.png", "alphaextract"),
        ("-vf format=gbrpf32le,exposure=2 %02d.exr", "exposure=-2,format=gbrp10le"),
    ],
)
def test_a_graph_sees_a_sequence_as_it_is_decoded(lab, making, graph):
    lab.ffmpeg(f"-i ref.y4m -frames:v 3 {making}")
    assert_as_by_hand(lab, making.split()[-1], graph)


def test_a_playlist(lab):
    lab.ffmpeg(f"-i ref.y4m {H264} -g 5 -hls_time 0.2 -hls_list_size 0 a.m3u8")
    assert_as_by_hand(lab, "a.m3u8", "yadif=1")


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_graph_sees_turned_pictures(lab, turn):
    lab.ffmpeg(f"-i ref.y4m {H264} flat.mp4")
    write_turned(lab / "flat.mp4", lab / "turned.mp4", TURNS[turn])
    assert_as_by_hand(lab, "turned.mp4", "crop=40:48:6:12")


@pytest.mark.parametrize("making", ["a.y4m", f"{H264} a.mkv"])
def test_a_pipe(lab, making):
    lab.ffmpeg(f"-i ref.y4m {making}")
    name = making.split()[-1]
    with subprocess.Popen(["cat", lab / name], stdout=subprocess.PIPE) as writer:
        assert_as_by_hand(lab, name, "yadif=1", stdin=writer.stdout)


def test_raw_video_has_a_rate_only_if_the_graph_sets_one(lab):
    lab.ffmpeg("-i ref.y4m -f rawvideo a.yuv")
    before = "-s 96x64 -pix_fmt yuv420p"
    raw = "-w 96 -h 64 -p 420 -b 8"
    log = assert_as_by_hand(lab, "a.yuv", "yadif=1", raw, before)
    assert not methods(log, "frame_rate")
    assert log["warnings"] == []
    assert methods(assert_as_by_hand(lab, "a.yuv", "fps=10", raw, before), "frame_rate")


def test_the_output_is_described_anew(lab):
    line = "-r ref.y4m -d dis.y4m --dist_filter"
    assert "range" in lab.warnings(f"{line} scale=out_range=pc")
    assert "interlaced" in lab.warnings(f"{line} setfield=tff")
    assert "frame_rate" in lab.warnings(f"{line} fps=50")
    distorted = lab.log(f"{line} scale=48:32,fps=50")["provenance"]["distorted"]
    assert (distorted["width"], distorted["frame_rate"]) == (96, 25)


@pytest.mark.parametrize(
    "flags",
    [
        "--threads 1",
        "--threads 4 --frames 3:9",
        "--frame_skip_ref 2 --frame_skip_dist 2",
        "--start 0.1 --end 0.3",
        "--subsample 3 --memory 200M",
        "--align auto",
    ],
)
def test_selections_count_filtered_frames(lab, flags):
    graph = "tmix=3,fps=50"
    for name in ("ref", "dis"):
        by_hand(lab, f"{name}.y4m", graph, f"{name}.nut")
    line = f"-r ref.y4m -d dis.y4m --ref_filter {graph} --dist_filter {graph} {flags}"
    assert lab.scores(line) == lab.scores(f"-r ref.nut -d dis.nut {flags}")


def test_times_are_those_that_the_graph_gives(lab):
    graph = "select='not(mod(n,2))'"
    both = f'-r ref.y4m -d dis.y4m --ref_filter "{graph}" --dist_filter "{graph}"'
    assert lab.scores(f"{both} --start 0.16") == lab.scores(f"{both} --frames 2:")


def test_a_change_of_size_passes_through_the_graph(lab):
    lab.ffmpeg(f"-i ref.y4m -frames:v 6 {H264} a.h264")
    lab.ffmpeg(f"-i ref.y4m -vf trim=start_frame=6,setpts=N/25/TB,scale=48:32 {H264} b.h264")
    (lab / "c.h264").write_bytes((lab / "a.h264").read_bytes() + (lab / "b.h264").read_bytes())
    assert "format_change" not in codes(assert_as_by_hand(lab, "c.h264", "scale=96:64"))
    assert "format_change" in lab.warnings("-r ref.y4m -d c.h264 --dist_filter null")


def test_damage_is_reported(lab):
    lab.ffmpeg(f"-i ref.y4m {H264} -bf 0 -bsf:v 'noise=drop=eq(n\\,5)' a.h264")
    line = "-r ref.y4m -d a.h264"
    log = lab.log(f"{line} --dist_filter null")
    assert "damaged" in codes(log)
    assert series_of(log) == lab.scores(line)


@pytest.mark.system_ffmpeg
@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("yadiff", ["No such filter", "yadiff", "ffmpeg -filters"]),
        ("crop=w=4000", ["4000", "ffmpeg -h filter="]),
        ("scale=wdith=3", ["wdith"]),
        ("split", ["inputs are 1, and the outputs 2"]),
        ("testsrc", ["inputs are 0, and the outputs 1"]),
        ("volume=2", ["sound"]),
    ],
)
def test_a_bad_graph(lab, graph, words):
    lab.refused(f"-r ref.y4m -d dis.y4m --dist_filter {graph}", 1, "dis.y4m", *words)


def test_a_graph_that_gives_nothing(lab):
    lab.refused("-r ref.y4m -d dis.y4m --ref_filter select=0", 234, "the filters give none")


def test_a_program_without_the_module(lab):
    shutil.copy(BUILD / "vmaf", lab / "vmaf")
    line = [lab / "vmaf", "-r", "ref.y4m", "-d", "dis.y4m"]
    options = {"cwd": lab.folder, "capture_output": True, "text": True}
    assert subprocess.run([*line, "--deinterlace", "auto"], **options).returncode == 0
    assert "libavfilter" in subprocess.run([*line, "--ref_filter", "null"], **options).stderr


# ---- Deinterlacing ----

AUTO = "--deinterlace auto"
TELECINE = "telecine=first_field={}"


def assert_deinterlaced(lab, master, graph, flags=AUTO):
    by_hand(lab, master, graph)
    lab.ffmpeg(f"-i hand.nut {H264} encode.mp4")
    log = lab.log(f"-r {master} -d encode.mp4 {flags}")
    assert series_of(log) == lab.scores("-r hand.nut -d encode.mp4")
    assert log["warnings"] == []
    assert codes(log, "notes").count("interlaced") == 1
    assert len(methods(log, "deinterlace")) == 1


def assert_unchanged(lab, line):
    log = lab.log(f"{line} {AUTO}")
    assert series_of(log) == lab.scores(line)
    assert not methods(log, "deinterlace")
    return log


@pytest.mark.system_ffmpeg
@pytest.mark.parametrize("order", ["tff", "bff"])
@pytest.mark.parametrize("mode", ["send_frame", "send_field"])
@pytest.mark.parametrize(
    "making", ["m.y4m", "-c:v mpeg2video -q 2 -flags +ildct+ilme m.ts", "-vf setfield=prog m.y4m"]
)
def test_an_interlaced_master(lab, order, mode, making):
    film(lab, "p.y4m", "50", 32)
    lab.ffmpeg(f"-i p.y4m -vf interlace=scan={order} i.y4m")
    lab.ffmpeg(f"-i i.y4m {making}")
    assert_deinterlaced(lab, making.split()[-1], f"bwdif=mode={mode}:parity={order}")


@pytest.mark.parametrize("first", ["top", "bottom"])
def test_a_telecined_master(lab, first):
    film(lab, "p.y4m", "24000/1001", 32)
    lab.ffmpeg(f"-i p.y4m -vf {TELECINE.format(first)},setfield=prog m.y4m")
    assert_deinterlaced(lab, "m.y4m", f"fieldmatch=order={first[0]}ff,decimate")
    assert AUTO in lab.warnings("-r m.y4m -d encode.mp4")["frame_rate"]


def test_the_warning_advises_it(lab):
    lab.derive("-vf setfield=tff")
    assert AUTO in lab.warnings("-r b.y4m -d dis.y4m")["interlaced"]


def test_progressive_pictures_are_never_changed(lab):
    film(lab, "p.y4m", "30000/1001", 30)
    lab.ffmpeg("-i p.y4m -vf setfield=tff wrapped.y4m")
    for rate in ("30000/1001", "24000/1001", "60000/1001"):
        lab.ffmpeg(f"-i p.y4m -vf fps={rate} {H264} encode.mp4")
        assert_unchanged(lab, "-r p.y4m -d encode.mp4")
        assert "interlaced" not in codes(assert_unchanged(lab, "-r wrapped.y4m -d encode.mp4"))


@pytest.mark.parametrize("graph", ["interlace", TELECINE.format("top")])
@pytest.mark.parametrize("flags", ["-flags +ildct+ilme", "-vf setfield=prog -crf 30"])
def test_combs_on_both_sides_are_never_changed(lab, graph, flags):
    film(lab, "p.y4m", "24000/1001", 32)
    lab.ffmpeg(f"-i p.y4m -vf {graph},setfield=tff m.y4m")
    lab.ffmpeg(f"-i m.y4m {H264} {flags} encode.mp4")
    assert "interlaced" in codes(assert_unchanged(lab, "-r m.y4m -d encode.mp4"))


@pytest.mark.system_ffmpeg
def test_each_rung_gets_its_own_deinterlacer(lab):
    film(lab, "p.y4m", "50", 32)
    lab.ffmpeg("-i p.y4m -vf interlace m.y4m")
    rungs = {"a.mp4": "bwdif=0", "b.mp4": "bwdif=1", "c.mp4": "bwdif=0,fps=12.5,scale=64:48"}
    for name, graph in rungs.items():
        lab.ffmpeg(f"-i m.y4m -vf {graph} {H264} {name}")
    flags = f"{AUTO} --fps match"
    lab.run(f"-r m.y4m -d a.mp4 -d b.mp4 -d c.mp4 {flags} --strict")
    by_hand(lab, "m.y4m", "bwdif=0,fps=12.5")
    assert lab.scores(f"-r m.y4m -d c.mp4 {flags}") == lab.scores("-r hand.nut -d c.mp4")


@pytest.mark.system_ffmpeg
@pytest.mark.parametrize("mode", [0, 1])
def test_a_deinterlaced_master_can_be_entered_anywhere(lab, mode):
    film(lab, "p.y4m", "50", 240, (96, 64))
    lab.ffmpeg(f"-i p.y4m -vf interlace {H264} -g 7 -flags +ildct+ilme m.mp4")
    by_hand(lab, "m.mp4", f"bwdif={mode}")
    lab.ffmpeg(f"-i hand.nut {H264} -g 5 encode.mp4")
    for flags in (
        "--threads 4",
        "--frames 8:12",
        "--frames 17:20",
        "--frames 31:35",
        "--frames 118:",
    ):
        log = lab.log(f"-r m.mp4 -d encode.mp4 {AUTO} {flags}")
        assert series_of(log) == lab.scores(f"-r hand.nut -d encode.mp4 {flags}")
    assert log["provenance"]["reference"]["seekable"]


@pytest.mark.system_ffmpeg
def test_the_encode_tells_the_field_that_wrong_tags_hide(lab):
    film(lab, "p.y4m", "50", 32)
    lab.ffmpeg("-i p.y4m -vf interlace=scan=bff,setfield=tff m.y4m")
    for graph in ("bwdif=0", "bwdif=0:parity=bff", "bwdif=1:parity=bff"):
        assert_deinterlaced(lab, "m.y4m", graph)


def make_soft_telecine(lab, name):
    """FFmpeg cannot ask for repeated fields, so the flags are set in each picture's header."""
    lab.ffmpeg(f"-i p.y4m -c:v mpeg2video -q 2 -flags +ildct {name}")
    data = bytearray((lab / name).read_bytes())
    top_first, repeat, progressive = 0x80, 0x02, 0x80
    cadence = [top_first | repeat, 0, repeat, top_first]
    for number, found in enumerate(re.finditer(rb"\x00\x00\x01\xb5[\x80-\x8f]", bytes(data))):
        data[found.start() + 7] = data[found.start() + 7] & ~0x82 | cadence[number % 4]
        data[found.start() + 8] |= progressive
    (lab / name).write_bytes(data)


@pytest.mark.parametrize(
    "files", ["m.m2v film.mp4", "m.vob film.mp4", "film.mp4 m.vob", "m.vob m.m2v"]
)
def test_soft_telecine_is_never_changed(lab, files):
    film(lab, "p.y4m", "30000/1001", 32)
    lab.ffmpeg(f"-r 24000/1001 -i p.y4m {H264} film.mp4")
    for name in {*files.split()} - {"film.mp4"}:
        make_soft_telecine(lab, name)
    line = "-r {} -d {}".format(*files.split())
    log = lab.log(f"{line} --match")
    assert series_of(log) == lab.scores(line)
    assert log["warnings"] == []


@pytest.mark.parametrize(
    ("rate", "scan", "cure", "final_rate"),
    [
        ("50", "interlace", "bwdif=0", "25"),
        ("24000/1001", "telecine", "fieldmatch,decimate", "24000/1001"),
    ],
)
def test_with_the_other_corrections(lab, rate, scan, cure, final_rate):
    film(lab, "p.y4m", rate, 100, (192, 112))
    lab.ffmpeg(f"-i p.y4m -vf pad=192:144:0:16,{scan} m.y4m")
    by_hand(
        lab,
        "m.y4m",
        f"{cure},crop=192:112:0:16,trim=start_frame=13:end_frame=43",
    )
    lab.ffmpeg(f"-r {final_rate} -i hand.nut {H264} encode.mp4")
    log = lab.log("-r m.y4m -d encode.mp4 --match")
    assert log["warnings"] == []
    assert series_of(log) == lab.scores("-r hand.nut -d encode.mp4")
