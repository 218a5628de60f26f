"""Containers and images, and the conversions that need FFmpeg's libraries."""

import os
import threading

import pytest
from support.mp4 import write_turned
from support.program import series_of

PAIR = "-r ref.y4m -d dis.y4m"
RAW = "-w 96 -h 64 -p 420 -b 8"
H264 = "-c:v libx264 -preset veryfast -bf 3"
DECODE = "-vsync passthrough -strict -1"


def exact(studio, first, second):
    scores = studio.scores(f"-r {first} -d {second} -n --feature psnr=enable_mse=true")
    return not any(scores["mse_y"] + scores["mse_cb"] + scores["mse_cr"])


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("b.mp4", H264),
        ("b.mov", "-c:v prores -pix_fmt yuv422p10le"),
        ("b.mkv", f"{H264} -pix_fmt yuv444p10le"),
        ("b.webm", "-c:v libvpx-vp9 -cpu-used 8"),
        ("b.ivf", "-c:v libvpx -cpu-used 8"),
        ("b.ts", H264),
        ("b.h264", H264),
        ("b.avi", "-c:v mpeg4 -bf 2"),
        ("b.nut", "-c:v rawvideo -pix_fmt yuv411p"),
        ("sound.mp4", f"-f lavfi -i sine=d=2 -map 1 -map 0 {H264}"),
    ],
)
def test_a_container_scores_as_its_decode(studio, name, flags):
    studio.derive(flags, name)
    studio.ffmpeg(f"-i {name} {DECODE} b.y4m")
    expected = studio.scores("-r ref.y4m -d b.y4m --feature psnr")
    assert len(expected["vmaf"]) == 12
    log = studio.log(f"-r ref.y4m -d {name} --feature psnr {RAW} --threads 3")
    assert series_of(log) == expected
    assert not log["warnings"]
    data = (studio / name).read_bytes()
    piped = studio.scores("-r ref.y4m -d - --feature psnr --threads 0", input=data, text=False)
    assert piped == expected


@pytest.mark.parametrize(
    ("stored", "planar"),
    [("nv12", "yuv420p"), ("uyvy422", "yuv422p"), ("yuv420p10be", "yuv420p10le")],
)
def test_packed_samples_are_only_rearranged(studio, stored, planar):
    studio.derive(f"-pix_fmt {planar}")
    studio.ffmpeg(f"-i b.y4m -c:v rawvideo -pix_fmt {stored} b.nut")
    assert exact(studio, "b.y4m", "b.nut")


def test_images(studio):
    studio.derive("-frames:v 1", "a.png")
    studio.ffmpeg("-i a.png -sws_flags bitexact+accurate_rnd -pix_fmt yuv444p a.y4m")
    assert exact(studio, "a.png", "a.y4m")
    studio.ffmpeg("-i a.png -q:v 2 b.jpg")
    log = studio.log("-r a.png -d b.jpg --feature psnr")
    assert not log["warnings"], "RGB takes the range of the other input"
    assert log["pooled_metrics"]["psnr_y"]["mean"] > 40
    assert log["provenance"]["conversions"][0]["from"] == "rgb24"


@pytest.mark.parametrize("name", ["a.tiff", "a.exr", "a.bmp", "a.dpx"])
def test_other_images_from_a_file_and_a_pipe(studio, name):
    studio.derive("-frames:v 1", name)
    data = (studio / name).read_bytes()
    scores = studio.scores(
        f"-r {name} -d - -n --feature psnr=enable_mse=true", input=data, text=False
    )
    assert scores["mse_y"] == [0]


def test_frames_pair_by_order_whatever_their_times(studio):
    studio.ffmpeg(f"-r 24000/1001 -i dis.y4m {H264} b.mp4")
    studio.ffmpeg("-i b.mp4 -c copy b.mkv")
    assert exact(studio, "b.mp4", "b.mkv")
    assert not studio.warnings("-r b.mp4 -d b.mkv")
    studio.derive("-vf 'setpts=(N+N*N/4)/25/TB' -vsync vfr -c:v ffv1", "varying.mkv")
    assert studio.scores("-r ref.y4m -d varying.mkv") == studio.scores(PAIR)


@pytest.mark.parametrize("rate", ["30000/1001", "120000/1001", "240000/1001"])
@pytest.mark.parametrize("name", ["b.flv", "b.mkv", "b.ts"])
def test_coarse_time_stamps_are_no_other_frame_rate(studio, rate, name):
    studio.ffmpeg("-stream_loop 9 -i dis.y4m a.y4m")
    clip = studio / "a.y4m"
    clip.write_bytes(clip.read_bytes().replace(b"F25:1", b"F" + rate.replace("/", ":").encode(), 1))
    studio.ffmpeg(f"-i a.y4m -r {rate} {H264} {name}")
    assert "frame_rate" not in studio.warnings(f"-r a.y4m -d {name} -n --feature psnr")
    assert "frame_rate" in studio.warnings(f"-r ref.y4m -d {name} -n --feature psnr")


@pytest.mark.parametrize(
    ("matrix", "filters"),
    [
        ((0, 1, -1, 0), "transpose=clock"),
        ((0, -1, 1, 0), "transpose=cclock"),
        ((-1, 0, 0, -1), "hflip,vflip"),
        ((-1, 0, 0, 1), "hflip"),
    ],
)
@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p10le"])
def test_rotation_is_applied(studio, matrix, filters, pixels):
    studio.derive(f"{H264} -pix_fmt {pixels}", "b.mp4")
    write_turned(studio / "b.mp4", studio / "turned.mp4", matrix)
    studio.ffmpeg(f"-i b.mp4 -vf {filters} {DECODE} b.y4m")
    assert exact(studio, "b.y4m", "turned.mp4")
    (step,) = studio.log("-r b.y4m -d turned.mp4")["provenance"]["conversions"]
    assert step["kind"] == "rotation"


@pytest.mark.parametrize(
    ("method", "flags"),
    [
        ("bicubic", "-s 48x32"),
        ("bilinear", "-s 192x128"),
        ("lanczos", "-s 71x47"),
        ("bicubic", "-s 48x32 -pix_fmt yuv420p10le"),
    ],
)
def test_scaling_is_that_of_ffmpeg(studio, method, flags):
    studio.derive(flags)
    studio.ffmpeg(f"-i b.y4m -vf scale=96:64:flags={method}+bitexact+accurate_rnd {DECODE} c.y4m")
    log = studio.log(f"-r ref.y4m -d b.y4m --scale {method} --feature psnr")
    assert series_of(log) == studio.scores("-r ref.y4m -d c.y4m --feature psnr")
    assert not log["warnings"]
    (step,) = (step for step in log["provenance"]["conversions"] if step["kind"] == "scale")
    assert (step["to"], step["method"]) == ("96x64", method)


def test_other_proportions_warn_and_none_refuses(studio):
    studio.derive("-vf scale=64:64,setsar=1")
    assert list(studio.warnings("-r ref.y4m -d b.y4m")) == ["aspect"]
    studio.refused("-r ref.y4m -d b.y4m --scale none", 255, "64x64", "96x64")


def test_chroma_is_converted_only_if_read(studio):
    studio.derive("-pix_fmt yuv444p")
    unread, read = (studio.log(f"-r ref.y4m -d b.y4m {f}") for f in ("", "--feature psnr"))
    assert series_of(unread) == studio.scores(PAIR)
    assert [log["provenance"]["conversions"][0]["method"] for log in (unread, read)] == [
        "not read",
        "bicubic",
    ]
    studio.ffmpeg("-i b.y4m -sws_flags bicubic+bitexact+accurate_rnd -pix_fmt yuv420p c.y4m")
    assert series_of(read) == studio.scores("-r ref.y4m -d c.y4m --feature psnr")


@pytest.mark.parametrize(
    ("filters", "flags", "codes"),
    [
        ("setparams=range=pc", "-color_range pc", {"range"}),
        ("setparams=color_trc=smpte2084", "-color_trc smpte2084", {"transfer", "model_fit"}),
        ("setparams=color_trc=bt709", "-color_trc bt709", set()),
        ("setfield=tff", "-flags +ildct", {"interlaced"}),
    ],
)
def test_tags_of_a_coded_stream(studio, filters, flags, codes):
    studio.derive(f"-vf {filters} {H264} {flags}", "b.mp4")
    assert set(studio.warnings("-r ref.y4m -d b.mp4")) == codes


def test_even_subsampling_of_a_coded_stream_warns(studio):
    studio.derive(H264, "b.mp4")
    assert list(studio.warnings("-r ref.y4m -d b.mp4 --subsample 4")) == ["subsample"]
    assert not studio.warnings("-r ref.y4m -d b.mp4 --subsample 3")
    assert not studio.warnings(f"{PAIR} --subsample 4")


def test_a_change_of_size_midway(studio):
    studio.derive(f"-frames:v 6 {H264}", "a.h264")
    studio.derive(f"-vf trim=start_frame=6,setpts=N/25/TB -s 48x32 {H264}", "b.h264")
    (studio / "c.h264").write_bytes(b"".join((studio / f"{n}.h264").read_bytes() for n in "ab"))
    warnings = studio.warnings("-r ref.y4m -d c.h264")
    assert list(warnings) == ["format_change"]
    assert "frame 6" in warnings["format_change"]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("b.mp4", H264),
        ("b.mp4", f"{H264} -movflags faststart"),
        ("b.mkv", H264),
        ("b.ivf", "-c:v libvpx -cpu-used 8"),
        ("b.avi", "-c:v ffv1"),
    ],
)
def test_a_cut_container_is_refused(studio, name, flags):
    studio.derive(flags, name)
    os.truncate(studio / name, (studio / name).stat().st_size * 2 // 3 | 1)
    studio.refused(f"-r ref.y4m -d {name}", 234, name, "cut", "frame")


@pytest.mark.parametrize("name", ["b.png", "b.jpg"])
def test_a_cut_image_is_refused(studio, name):
    studio.derive("-frames:v 1", name)
    os.truncate(studio / name, (studio / name).stat().st_size * 2 // 3)
    studio.refused(f"-r {name} -d {name}", 255, name, "cut")


def test_damage_inside_a_stream_is_warned_of(studio):
    studio.derive("-c:v mpeg2video -q:v 2", "b.ts")
    data = (studio / "b.ts").read_bytes()
    lost = len(data) // 376 * 188
    (studio / "b.ts").write_bytes(data[:lost] + data[lost + 376 :])
    assert "damaged" in studio.warnings("-r ref.y4m -d b.ts")


@pytest.mark.system_ffmpeg
def test_files_without_video_are_refused(studio):
    studio.ffmpeg("-f lavfi -i sine=d=0.2 sound.wav")
    studio.refused("-r ref.y4m -d sound.wav", 255, "sound.wav", "no video")
    (studio / "list").write_text("ffconcat version 1.0\nfile dis.y4m\n")
    studio.refused("-r ref.y4m -d list", 255, "playlist")


def test_a_name_is_never_taken_for_a_protocol(studio):
    studio.derive(H264, "b.mp4")
    expected = studio.scores("-r ref.y4m -d b.mp4")
    studio.refused("-r ref.y4m -d file:b.mp4", 255, "No such file")
    (studio / "b.mp4").rename(studio / "take:1%d.mp4")
    assert studio.scores("-r ref.y4m -d take:1%d.mp4") == expected


@pytest.mark.posix
def test_one_ffmpeg_writing_two_pipes(studio):
    studio.derive("-frames:v 1", "b.png")  # skips here, and not on the thread, without ffmpeg
    for name in "ab":
        os.mkfifo(studio / name)
    line = "-i ref.y4m -i dis.y4m -map 1 -c:v ffv1 -f matroska b -map 0 -f yuv4mpegpipe a"
    writer = threading.Thread(target=studio.ffmpeg, args=(line,), daemon=True)
    writer.start()
    assert studio.scores("-r a -d b") == studio.scores(PAIR)
    writer.join()


def test_the_bit_rate_is_the_video_s_alone(studio):
    studio.derive(H264, "b.h264")
    studio.derive(f"-f lavfi -i anoisesrc=d=0.48 -c:a pcm_s16le {H264}", "b.mkv")
    rate = studio.log("-r ref.y4m -d b.mkv")["provenance"]["distorted"]["bit_rate"]
    assert rate == pytest.approx((studio / "b.h264").stat().st_size * 8 / 0.48, rel=0.03)
