"""However a run is cut into spans, lanes and devices, each frame has the same scores."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.clips import make_clip
from support.program import HAS_CUDA, MOCK_CUDA, build_option, series_of

FRAMES = 600  # with fewer, some runs would have too few spans for a second lane
H264 = "-c:v libx264 -preset veryfast -sc_threshold 0 -threads 1"
FEATURES = "--feature psnr=enable_apsnr=true --feature motion=motion_five_frame_window=true"


@pytest.fixture(scope="module")
def film():
    return make_clip("natural", 0, 64, 48, frames=FRAMES)


@pytest.fixture
def reel(studio, film):
    """A studio with long.y4m, and master.mp4 in GOPs of 12 frames."""
    film.write(studio / "long.y4m")
    studio.ffmpeg(f"-i long.y4m {H264} -g 12 -crf 12 master.mp4")
    return studio


def facts(log):
    """All of a log that may not depend on how the work was shared."""
    return {key: value for key, value in log.items() if key != "fps"}


def assert_same_in_spans(reel, line, threads=(2, 5)):
    alone = facts(reel.log(f"{line} --threads 0"))
    for count in threads:
        assert facts(reel.log(f"{line} --threads {count}")) == alone
    return alone


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("b.mp4", f"{H264} -g 12"),
        ("b.mkv", f"{H264} -g 7 -x264-params open-gop=1 -s 48x32"),
        ("b.ts", f"{H264} -g 24 -pix_fmt yuv420p10le"),
        ("b.webm", "-c:v libvpx-vp9 -cpu-used 8 -deadline realtime -g 12"),
        ("b.mov", "-c:v prores"),
        ("b.y4m", "-vf gblur"),
    ],
)
def test_spans_give_the_scores_of_the_decoded_video(reel, name, flags):
    reel.ffmpeg(f"-i long.y4m {flags} {name}")
    log = assert_same_in_spans(reel, f"-r master.mp4 -d {name} {FEATURES}")
    for coded, plain in (("master.mp4", "m.y4m"), (name, "d.y4m")):
        reel.ffmpeg(f"-i {coded} -vsync passthrough -strict -1 {plain}")
    assert len(log["frames"]) == FRAMES
    assert series_of(log) == reel.scores(f"-r m.y4m -d d.y4m {FEATURES}")


@pytest.mark.parametrize(
    "flags",
    [
        "--frames 31:567",
        "--frame_cnt 517",
        "--subsample 5",
        "--frame_skip_ref 5 --frame_skip_dist 5",
        "--frame_skip_dist 3",
        "--frame_skip_dist 3 --align auto",
        "--feature speed_temporal=speed_prescale=2 --subsample 3",
    ],
)
def test_limits_and_alignment_in_spans(reel, flags):
    reel.ffmpeg(f"-i long.y4m -vf 'select=not(eq(n\\,150))' -vsync vfr {H264} -g 12 b.mp4")
    log = assert_same_in_spans(reel, f"-r master.mp4 -d b.mp4 {FEATURES} {flags}")
    assert "misaligned" in [warning["code"] for warning in log["warnings"]]


def test_a_ladder_of_other_lengths_sizes_and_depths_scores_as_each_alone(reel):
    rungs = {"a": "-frames:v 250", "b": "-s 48x32", "c": "-pix_fmt yuv420p10le -vf tpad=stop=9"}
    for name, flags in rungs.items():
        reel.ffmpeg(f"-i long.y4m {H264} -g 12 {flags} {name}.mp4")
    inputs = " ".join(f"-d {name}.mp4" for name in rungs)
    reel.run(f"-r master.mp4 {inputs} {FEATURES} --threads 4 --precision max -o {{}}.json")
    for name in rungs:
        alone = reel.log(f"-r master.mp4 -d {name}.mp4 {FEATURES} --threads 0")
        together = json.loads((reel / f"{name}.json").read_text())
        for log in (alone, together):  # measured only if the reference is read to its end
            del log["provenance"]["reference"]["bit_rate"]
        assert facts(together) == facts(alone)


@pytest.mark.parametrize("name", ["b.mp4", "b.mkv", "b.ts"])
@pytest.mark.parametrize("place", [0.3, 0.55])
def test_damage_that_loses_frames_scores_as_on_one_thread(reel, name, place):
    reel.ffmpeg(f"-i long.y4m {H264} -g 12 {name}")
    data = bytearray((reel / name).read_bytes())
    at = int(len(data) * place)
    data[at : at + 1500] = bytes(1500)
    (reel / name).write_bytes(data)
    log = assert_same_in_spans(reel, f"-r master.mp4 -d {name} {FEATURES}")
    assert log["warnings"]


def test_lines_come_in_order(reel):
    reel.run("-r master.mp4 -d master.mp4 --threads 4 -o a.ndjson")
    lines = [json.loads(line) for line in (reel / "a.ndjson").read_text().splitlines()]
    assert [line["frameNum"] for line in lines[:-1]] == list(range(FRAMES))


def test_an_interrupted_run_keeps_an_unbroken_beginning(reel):
    reel.ffmpeg("-stream_loop 119 -i master.mp4 -c copy b.mp4")
    line = "-r b.mp4 -d b.mp4 --threads 4 -q -o a.ndjson"
    with subprocess.Popen(reel.command(line), cwd=reel.folder) as process:
        while process.poll() is None and not (reel / "a.ndjson").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    lines = [json.loads(line) for line in (reel / "a.ndjson").read_text().splitlines()]
    assert lines[-1]["incomplete"]
    assert [line["frameNum"] for line in lines[:-1]] == list(range(len(lines) - 1))


def test_any_memory_cap_gives_the_same_bits_or_says_what_it_needs(reel):
    line = "-r master.mp4 -d master.mp4 --threads 6"
    expected = reel.scores(line)
    for cap in ("16M", "40M", "1G"):
        assert reel.scores(f"{line} --memory {cap}") == expected
    reel.refused(f"{line} --memory 20K", 255, "memory cap", "MB")


@pytest.mark.posix
@pytest.mark.skipif(build_option("b_sanitize") != "none", reason="a sanitizer's memory would count")
def test_the_memory_cap_holds(studio):
    studio.ffmpeg(f"-f lavfi -i testsrc2=s=1920x1080 -frames:v 8 {H264} -preset ultrafast a.mp4")
    studio.ffmpeg(f"-i a.mp4 -s 640x360 {H264} -preset ultrafast b.mp4")
    for name in "ab":
        studio.ffmpeg(f"-stream_loop 11 -i {name}.mp4 -c copy long_{name}.mp4")
    line = "-r long_a.mp4 -d long_b.mp4 -d long_b.mp4 -n --feature psnr --threads 64 --memory 250M"
    command = ["time", "-f", "%M", *studio.command(line)]
    done = subprocess.run(command, cwd=studio.folder, capture_output=True, text=True, check=True)
    assert int(done.stderr.split()[-1]) < 250 * 1024


@pytest.mark.posix
@pytest.mark.skipif(build_option("b_sanitize") != "none", reason="a sanitizer's memory would count")
def test_the_pictures_of_a_long_ladder_fit_the_memory_of_its_scoring(studio):
    studio.ffmpeg(f"-f lavfi -i testsrc2=s=1280x720 -frames:v 3 {H264} -preset ultrafast a.mp4")
    line = f"-r a.mp4 -d {'a.mp4 ' * 24} -n --feature psnr --threads 2 --memory 60M"

    def peak(flags):
        command = ["time", "-f", "%M", *studio.command(f"{line} {flags}")]
        done = subprocess.run(command, cwd=studio.folder, capture_output=True, check=True)
        return int(done.stderr.split()[-1])

    assert peak("--report a.html") < peak("") + 20 * 1024


@pytest.mark.posix
@pytest.mark.skipif(build_option("b_sanitize") != "none", reason="a sanitizer's memory would count")
def test_a_log_of_many_segments_takes_no_more_memory(desk):
    (desk / "a.yuv").write_bytes(bytes(8000 * 8 * 8 * 3))
    line = "-r a.yuv -d a.yuv -w 8 -h 8 -p 444 -b 8 --rate 1 -n --feature psnr -o a.json"

    def peak(flags):
        command = ["time", "-f", "%M", *desk.command(f"{line} --threads 0 {flags}")]
        done = subprocess.run(command, cwd=desk.folder, capture_output=True, check=True)
        return int(done.stderr.split()[-1])

    assert peak("--segments 1s") < peak("") + 2 * 1024


@pytest.mark.skipif(len(os.sched_getaffinity(0)) <= 4, reason="four threads are all the cores")
def test_many_decoders_do_not_each_get_a_thread_beyond_the_limit(studio):
    studio.ffmpeg(f"-f lavfi -i testsrc2=s=640x360 -frames:v 100 {H264} -preset ultrafast a.mp4")
    line = f"-r a.mp4 -d {'a.mp4 ' * 8} -n --feature psnr --threads 4 -q"
    counts = []
    with subprocess.Popen(studio.command(line), cwd=studio.folder) as process:
        while process.poll() is None:
            counts.append(len(os.listdir(f"/proc/{process.pid}/task")))
            time.sleep(0.002)
    assert process.returncode == 0
    assert 1 + 4 < max(counts) < 1 + 4 + 9


def test_a_master_is_not_indexed_for_an_encode_of_one_gop(reel):
    reel.ffmpeg(f"-i long.y4m -c:v prores a.mkv {H264} -g 9999 b.mp4")

    def bytes_read(threads):
        counter = Path("/proc/self/io")  # takes in each child that has ended
        before = int(counter.read_text().split()[1])
        reel.run(f"-r a.mkv -d b.mp4 -n --feature psnr --threads {threads}")
        return int(counter.read_text().split()[1]) - before

    assert bytes_read(4) < bytes_read(0) + (reel / "a.mkv").stat().st_size / 2


def test_an_rgb_reference_is_converted_for_each_input(studio):
    studio.ffmpeg("-i ref.y4m -frames:v 3 -c:v png rgb.mov")
    tags = {"a": "bt709:out_range=tv", "b": "bt601:out_range=pc"}
    for name, tag in tags.items():
        flags = "-colorspace bt709" if name == "a" else "-colorspace smpte170m -color_range pc"
        studio.ffmpeg(
            f"-i rgb.mov -vf scale=out_color_matrix={tag},format=yuv420p {H264} {flags} {name}.mp4"
        )
    for order in ("-d a.mp4 -d b.mp4", "-d b.mp4 -d a.mp4"):
        studio.run(f"-r rgb.mov {order} --feature psnr --precision max -o {{}}.json")
        for name in tags:
            alone = studio.log(f"-r rgb.mov -d {name}.mp4 --feature psnr")
            assert facts(json.loads((studio / f"{name}.json").read_text())) == facts(alone)


def test_hardware_runs_or_exits_100(reel):
    pair = "-r master.mp4 -d master.mp4"
    reel.refused(f"{pair} --backend cpu --decoder hardware", 100, "master.mp4", "CUDA")
    assert (
        reel.log(f"{pair} --decoder software")["provenance"]["distorted"]["decoder"] == "software"
    )
    reel.run("-r ref.y4m -d dis.y4m --backend cpu --decoder hardware")


@pytest.mark.posix
@pytest.mark.skipif(not HAS_CUDA, reason="this build lacks CUDA")
@pytest.mark.parametrize(
    ("flags", "variables"),
    [
        ("--device all", {}),
        ("--device 1,1", {}),
        ("--device 0,2 --align auto", {}),
        ("--decoder auto", {"MOCK_CUDA_DECODERS": "2"}),
        ("--threads 8", {"MOCK_CUDA_MEMORY": str(1 << 20)}),
    ],
)
def test_spans_on_gpus(reel, flags, variables):
    reel.ffmpeg(f"-i long.y4m {H264} -g 12 -s 48x32 a.mp4 {H264} -g 12 -pix_fmt yuv420p10le b.mp4")
    line = f"-r master.mp4 -d a.mp4 -d b.mp4 -n {FEATURES} --threads 3 {flags} --precision max"
    reel.run(f"{line} --backend cpu -o cpu_{{}}.json")
    reel.run(f"{line} --backend cuda -o gpu_{{}}.json", env=os.environ | MOCK_CUDA | variables)
    for name in "ab":
        cpu, gpu = (json.loads((reel / f"{on}_{name}.json").read_text()) for on in ("cpu", "gpu"))
        assert gpu["backend_used"] == "cuda"
        assert series_of(gpu) == series_of(cpu)
        assert gpu["warnings"] == cpu["warnings"]
        assert gpu["provenance"]["alignment"] == cpu["provenance"]["alignment"]
