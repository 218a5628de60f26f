"""A rendition scores as its encode does; a playlist stays within bounds, and loses no segment."""

import json
import re
import shutil

import pytest

H264 = "-c:v libx264 -preset ultrafast -g 3 -r 25"
HLS = "-f hls -hls_time 0.1 -hls_playlist_type vod"
DASH = "-f dash -seg_duration 0.12"
NUMBERED = "-f dash -seg_duration 1 -use_timeline 0 a.mpd"
FORMS = {
    "ts": f"{HLS} p/a.m3u8",
    "fmp4": f"{HLS} -hls_segment_type fmp4 p/a.m3u8",
    "ts ranges": f"{HLS} -hls_flags single_file p/a.m3u8",
    "fmp4 ranges": f"{HLS} -hls_segment_type fmp4 -hls_flags single_file p/a.m3u8",
    "encrypted": f"{HLS} -hls_key_info_file key.txt p/a.m3u8",
    "timeline": f"{DASH} p/a.mpd",
    "list": f"{DASH} -use_template 0 p/a.mpd",
    "one file": f"{DASH} -single_file 1 p/a.mpd",
}
SEGMENTS = {"ts": "a2.ts", "fmp4": "a2.m4s", "timeline": "chunk-stream0-00003.m4s"}


def package(studio, form):
    (studio / "p").mkdir()
    (studio / "p/a.key").write_bytes(bytes(range(16)))
    (studio / "key.txt").write_text("a.key\np/a.key\n")
    studio.derive(H264, "b.mp4")
    studio.ffmpeg(f"-i b.mp4 -c copy {FORMS[form]}")
    return FORMS[form].split()[-1]


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.mark.parametrize("form", FORMS)
def test_a_rendition_scores_as_its_encode(studio, store, form):
    name = package(studio, form)
    expected = studio.log("-r ref.y4m -d b.mp4")
    store.limit = lambda _: 700
    for path in (name, f"{store.url}/{name}?token=1"):
        log = studio.log(f"-r ref.y4m -d {path} --threads 3")
        assert (log["frames"], log["warnings"]) == (expected["frames"], expected["warnings"])
        store.limit = lambda name: 700 if name.endswith(("ts", "m3u8", "mpd")) else None


@pytest.mark.parametrize("form", ["ts", "timeline"])
def test_ranges_stills_and_matching_work(studio, store, form):
    name = package(studio, form)
    store.ranges = False
    for flags in ("--frames 7:11 --report r.html", "--match"):
        expected = studio.scores(f"-r ref.y4m -d b.mp4 {flags}")
        for path in (name, f"{store.url}/{name}"):
            assert studio.scores(f"-r ref.y4m -d {path} {flags}") == expected
            assert "data:image/png" in (studio / "r.html").read_text()


@pytest.mark.parametrize("name", ["master.m3u8", "master.mpd"])
def test_every_video_rendition_is_an_input(studio, store, name):
    studio.derive(f"{H264} -b:v 300k", "0.mp4")
    studio.derive(f"{H264} -b:v 100k -s 48x32", "1.mp4")
    inputs = "-i 0.mp4 -i 1.mp4 -f lavfi -i sine=d=0.48 -map 2 -map 0 -map 1 -c:v copy"
    groups = "-var_stream_map 'a:0,agroup:s v:0,agroup:s v:1,agroup:s'"
    hls = f"{HLS} {groups} v%v.m3u8"
    studio.ffmpeg(f"{inputs} {hls if name.endswith('8') else f'{DASH} {name}'}")
    if name.endswith("8"):  # one is listed again, as for another group of sound tracks
        sound = '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="s",NAME="a",URI="v0.m3u8"\n'
        video = '#EXT-X-STREAM-INF:BANDWIDTH=200000,AUDIO="s"\nv{}.m3u8\n'
        (studio / name).write_text("#EXTM3U\n" + sound + "".join(map(video.format, (1, 2, 1))))
    store.redirects[f"moved/{name}"] = f"{store.url}/{name}"
    expected = [studio.log(f"-r ref.y4m -d {i}.mp4")["frames"] for i in (0, 1)]
    for path in (name, f"{store.url}/moved/{name}"):
        table = studio.run(f"-r ref.y4m -d {path} --precision max -o out_{{}}.json").stdout
        assert re.search(rf"{path}#0-96x64-\d+k.*\n.*{path}#1-48x32-\d+k", table)
        logs = sorted(studio.folder.glob("out_master_*.json"))
        assert [json.loads(log.read_text())["frames"] for log in logs] == expected
    assert studio.log(f"-r ref.y4m -d {name} --dist_stream 1")["frames"] == expected[1]
    assert "streams 0 to 1. Stream 0 is scored" in studio.run(f"-r {name} -d 0.mp4").stderr
    studio.refused(f"-r ref.y4m -d {name} --dist_stream 2", 1, "0 to 1")


@pytest.mark.parametrize("form", SEGMENTS)
def test_a_lost_segment_is_an_error(studio, store, form):
    name = package(studio, form)
    segment = studio / "p" / SEGMENTS[form]
    whole = segment.read_bytes()
    for content in (whole[:-50], b"", b"<html>Sorry</html>", None):
        segment.unlink() if content is None else segment.write_bytes(content)
        for path in (name, f"{store.url}/{name}"):
            studio.refused(f"-r ref.y4m -d {path}", 255, segment.name)


def test_numbered_dash_segments_end_by_the_duration(studio):
    studio.ffmpeg(f"-stream_loop 4 -i dis.y4m {H264} -g 25 b.mp4")
    line = "-r b.mp4 -d a.mpd"
    for frames in (50, 60):
        studio.ffmpeg(f"-i b.mp4 -frames:v {frames} -c copy {NUMBERED}")
        assert len(studio.scores(line)["vmaf"]) == frames
    (studio / "chunk-stream0-00003.m4s").unlink()
    studio.refused(line, 234, "segment is missing")


def test_numbered_dash_with_longer_sound(studio):
    studio.ffmpeg(f"-stream_loop 6 -i dis.y4m -frames:v 75 {H264} -g 25 b.mp4")
    studio.ffmpeg(f"-i b.mp4 -f lavfi -i sine=d=3.5 -map 1 -map 0 -c:v copy {NUMBERED}")
    assert len(studio.scores("-r b.mp4 -d a.mpd")["vmaf"]) == 75
    assert "PT3.5S" in (studio / "a.mpd").read_text()
    (studio / "chunk-stream1-00003.m4s").unlink()
    studio.refused("-r b.mp4 -d a.mpd", 255, "chunk-stream1-00003.m4s")


def test_numbered_dash_of_a_varying_rate(studio):
    thinned = "-vf 'select=lt(n\\,50)+not(mod(n\\,5))' -fps_mode vfr -c:v libx264 -bf 0"
    studio.ffmpeg(f"-stream_loop 8 -i dis.y4m {thinned} -force_key_frames 0,1,2,3,4 b.mp4")
    studio.ffmpeg(f"-i b.mp4 -c copy {NUMBERED}")
    assert studio.scores("-r ref.y4m -d a.mpd") == studio.scores("-r ref.y4m -d b.mp4")
    assert len(studio.scores("-r a.mpd -d a.mpd")["vmaf"]) == 62


def test_a_duration_without_seconds(studio):
    studio.ffmpeg("-r 1 -stream_loop 4 -i dis.y4m -c:v libx264 -g 10 b.mp4")
    studio.ffmpeg("-i b.mp4 -c copy -f dash -seg_duration 10 -use_timeline 0 a.mpd")
    edit(studio / "a.mpd", '"PT1M0.0S"', '"PT1M" minBufferTime="PT1.5S"')
    edit(studio / "a.mpd", 'minBufferTime="PT20.0S"', "")
    assert len(studio.scores("-r b.mp4 -d a.mpd")["vmaf"]) == 60


def test_a_live_playlist_is_refused(studio):
    name = package(studio, "ts")
    shutil.copy(studio / name, studio / "p/ended.m3u8")
    edit(studio / name, "#EXT-X-ENDLIST", "")
    variants = [f"#EXT-X-STREAM-INF:BANDWIDTH=1\n{each}.m3u8\n" for each in ("ended", "a")]
    (studio / "p/master.m3u8").write_text("#EXTM3U\n" + "".join(variants))
    edit(studio / name, "0.120000", "9999")
    studio.ffmpeg(f"-i b.mp4 -c copy {DASH} p/a.mpd")
    edit(studio / "p/a.mpd", '"static"', '"dynamic"')
    for path in (name, "p/master.m3u8", "p/a.mpd"):
        studio.refused(f"-r ref.y4m -d {path}", 255, "is live")


def test_a_manifest_of_several_periods_is_refused(studio):
    path = studio / package(studio, "timeline")
    period = re.search("<Period.*</Period>", path.read_text(), re.DOTALL)[0]
    edit(path, period, period * 2)
    studio.refused(f"-r ref.y4m -d {path}", 255, "several periods")


def escapes(studio, store, name):
    """Ways to name a copy of p/NAME that lies outside p."""
    outside = studio / "p2" / name
    outside.parent.mkdir()
    shutil.copy(studio / "p" / name, outside)
    (studio / "p/out").symlink_to(outside.parent)
    (studio / f"p/link_{name}").symlink_to(outside)
    local = [f"../p2/{name}", str(outside), f"file:{outside}", f"out/{name}", f"link_{name}"]
    protocols = ["concat:", "subfile,,start,0,end,0,,:", "crypto+file:", "crypto:", "cache:"]
    return [*local, *(f"{each}{outside}" for each in protocols), f"{store.url}/p2/{name}"]


@pytest.mark.parametrize(
    ("form", "target"),
    [
        ("ts", "a0.ts"),
        ("ts", "a2.ts"),
        ("ts", "a.m3u8"),
        ("fmp4", "init.mp4"),
        ("encrypted", "a.key"),
        ("list", "init-stream0.m4s"),
        ("list", "chunk-stream0-00003.m4s"),
    ],
)
def test_a_local_playlist_stays_in_its_folder(studio, store, form, target):
    path = studio / package(studio, form)
    text = path.read_text()
    if target == path.name:
        text = f"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{target}\n"
    for escape in [*escapes(studio, store, target), "data:text/plain,0123456789abcdef"]:
        path.with_stem("bad").write_text(text.replace(target, escape))
        studio.refused(f"-r ref.y4m -d {path.with_stem('bad')}", 255, "bad.")
    assert not store.requests


@pytest.mark.parametrize(
    ("form", "target"),
    [("ts", "a2.ts"), ("encrypted", "a.key"), ("list", "init-stream0.m4s")],
)
def test_a_remote_playlist_opens_no_file(studio, store, form, target):
    path = studio / package(studio, form)
    local = studio / "p" / target
    store.redirects["p/away"] = f"file:{local}"
    for escape in (f"file:{local}", f"crypto+file:{local}", f"concat:{local}", "away"):
        path.with_stem("bad").write_text(path.read_text().replace(target, escape))
        studio.refused(f"-r ref.y4m -d {store.url}/p/bad{path.suffix}", 255, "bad.")


def test_a_segment_is_no_further_playlist(studio):
    name = package(studio, "timeline")
    shutil.copy(studio / name, studio / "p/init-stream0.m4s")
    studio.refused(f"-r ref.y4m -d {name}", 255, "a.mpd")
    with (studio / name).open() as text:
        studio.refused("-r ref.y4m -d -", 255, "no folder", stdin=text)
