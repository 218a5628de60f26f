"""Files and playlists that are joined from parts score as those parts do, or are refused."""

import subprocess

import pytest

PSNR = "-r ref.y4m -n --feature psnr"
X264 = "-c:v libx264 -preset ultrafast -g 3"
X265 = "-c:v libx265 -preset ultrafast -tag:v hvc1 -x265-params log-level=0:keyint=3:open-gop=0"
VP9 = "-c:v libvpx-vp9 -deadline realtime -g 3"

# Decoded by the first part's parameter sets, the second one gives wrong pictures and no error.
ENCODERS = {
    "h264": (f"{X264} -crf 20", f"{X264} -crf 26"),
    "hevc": (X265, f"{X265}:cbqpoffs=6"),
    "vp9": (f"{VP9} -b:v 100k", f"{VP9} -b:v 300k"),
    "same": (X264, X264),
}
HLS = "-f hls -hls_time 0.1 -hls_playlist_type vod -hls_segment_type fmp4"


def concatenate(studio, name, parts):
    (studio / name).write_bytes(b"".join((studio / part).read_bytes() for part in parts))


def join_segments(studio, encoders, numbers):
    """Writes a playlist and a plain file, with each encoder's segments of those numbers."""
    text, files = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n", []
    for part, encoder in enumerate(encoders):
        names = f"-hls_fmp4_init_filename {part}.mp4 {part}_.m3u8"
        studio.ffmpeg(f"-i dis.y4m -r 25 {encoder} {HLS} {names}")
        segments = [f"{part}_{number}.m4s" for number in numbers[part]]
        text += f'#EXT-X-DISCONTINUITY\n#EXT-X-MAP:URI="{part}.mp4"\n'
        text += "".join(f"#EXTINF:0.12,\n{name}\n" for name in segments)
        files += [f"{part}.mp4", *segments]
    (studio / "joined.m3u8").write_text(text + "#EXT-X-ENDLIST\n")
    concatenate(studio, "joined.mp4", files)


def through_a_pipe(studio, name):
    return subprocess.Popen(["cat", studio / name], stdout=subprocess.PIPE)


def check_every_way(studio, name, first, second):
    """Frames 0 to 5 are those of the file `first`, and the rest those of `second`."""
    early, late = (studio.scores(f"{PSNR} -d {part}") for part in (first, second))
    expected = {series: early[series][:6] + late[series][6:] for series in early}
    assert len(expected["psnr_y"]) == 12
    for threads in (0, 4):
        assert studio.scores(f"{PSNR} -d {name} --strict --threads {threads}") == expected
    for start, end in ((4, 8), (9, 12)):
        part = studio.scores(f"{PSNR} -d {name} --frames {start}:{end}")
        assert part == {series: values[start:end] for series, values in expected.items()}
    if not name.endswith("m3u8"):
        with through_a_pipe(studio, name) as pipe:
            assert studio.scores(f"{PSNR} -d -", stdin=pipe.stdout) == expected


@pytest.mark.posix
@pytest.mark.parametrize("codec", ENCODERS)
def test_each_mp4_part_is_decoded_by_its_own_header(studio, codec):
    join_segments(studio, ENCODERS[codec], [(0, 1), (2, 3)])
    for name in ("joined.m3u8", "joined.mp4"):
        check_every_way(studio, name, "0_.m3u8", "1_.m3u8")


@pytest.mark.posix
@pytest.mark.parametrize("live", [0, 1])
@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_each_matroska_part_is_decoded_by_its_own_header(studio, codec, live):
    for part, encoder in enumerate(ENCODERS[codec]):
        studio.ffmpeg(f"-i dis.y4m {encoder} {part}.mkv")
        drop = f"noise=drop={'lt' if part else 'gte'}(n\\\\,6)"
        studio.ffmpeg(f"-i {part}.mkv -c copy -bsf:v {drop} -live {live} half{part}.mkv")
    concatenate(studio, "joined.mkv", ["half0.mkv", "half1.mkv"])
    check_every_way(studio, "joined.mkv", "0.mkv", "1.mkv")


@pytest.mark.posix
def test_fragments_whose_times_start_again_are_refused(studio, store):
    join_segments(studio, ENCODERS["same"], [(0, 1), (0, 1)])
    for name in ("joined.m3u8", "joined.mp4"):
        for path in (name, f"{store.url}/{name}"):
            studio.refused(f"{PSNR} -d {path} --threads 3", 255, name, "lose frames")
    with through_a_pipe(studio, "joined.mp4") as pipe:
        studio.refused(f"{PSNR} -d -", 255, "lose frames", stdin=pipe.stdout)


@pytest.mark.parametrize("flags", ["0", "faststart", "frag_keyframe+default_base_moof"])
def test_whole_mp4_files_in_a_row_are_refused(studio, flags):
    studio.derive(f"{X264} -movflags {flags}", "b.mp4")
    concatenate(studio, "joined.mp4", ["b.mp4", "b.mp4"])
    studio.refused(f"{PSNR} -d joined.mp4", 255, "lose frames")


def test_a_stale_copy_of_the_header_is_passed_over(studio):
    studio.derive(X264, "whole.mp4")
    studio.ffmpeg("-ss 0.04 -i whole.mp4 -c copy b.mp4")  # an edit list hides its first key
    whole = (studio / "whole.mp4").read_bytes()
    stale = whole[whole.index(b"moov") - 4 :]
    (studio / "c.mp4").write_bytes((studio / "b.mp4").read_bytes() + stale)
    assert studio.scores(f"{PSNR} -d c.mp4") == studio.scores(f"{PSNR} -d b.mp4")
