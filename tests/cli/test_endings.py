"""Cut or not, raw or not, and the machine's faults."""

import contextlib
import os
import resource
import shutil
import subprocess
import threading
import time

import pytest
from support.program import series_of

RAW = "-w 96 -h 64 -p 420 -b 8"
PSNR = "-n --feature psnr --align off"
H264 = "-c:v libx264 -preset veryfast -qp 4 -bf 3"


def codes(log):
    return {warning["code"] for warning in log["warnings"]}


def with_parity(data):
    return b"".join(data[at : at + 188] + bytes(16) for at in range(0, len(data), 188))


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("b.ts", H264),
        ("b.m2ts", H264),
        ("204.ts", H264),
        ("b.mpg", "-c:v mpeg2video -q:v 1 -bf 2"),
        ("b.h264", H264),
        ("b.m2v", "-q:v 1"),
        ("b.obu", "-c:v libaom-av1 -cpu-used 8 -usage realtime -crf 4"),
        ("b.mjpeg", "-q:v 1"),
    ],
)
def test_a_format_without_a_length_is_scored_to_its_last_whole_frame(studio, name, flags):
    studio.derive(flags, name)
    data = (studio / name).read_bytes()
    data = with_parity(data) if name == "204.ts" else data
    (studio / name).write_bytes(data)
    whole = studio.log(f"-r ref.y4m -d {name} {PSNR}")
    assert not codes(whole) - {"range"} and len(whole["frames"]) == 12
    (studio / name).write_bytes(data[: len(data) * 2 // 3 | 1])
    log = studio.log(f"-r ref.y4m -d {name} {PSNR}")
    scores = series_of(log)["psnr_y"]
    assert 3 <= len(scores) < 12 and scores == series_of(whole)["psnr_y"][: len(scores)]
    assert codes(log) - {"range"} == {"damaged", "length"}
    piped = {"input": (studio / name).read_bytes(), "text": False}
    assert studio.scores(f"-r ref.y4m -d - {PSNR}", **piped)["psnr_y"] == scores


@pytest.mark.parametrize("name", ["b.ts", "b.m2ts"])
def test_part_of_a_packet_after_the_last_frame(studio, name):
    studio.derive(H264, name)
    data = (studio / name).read_bytes()
    (studio / name).write_bytes(data + data[:50])
    log = studio.log(f"-r ref.y4m -d {name} {PSNR}")
    assert len(log["frames"]) == 12 and codes(log) == {"damaged"}


@pytest.mark.parametrize(
    ("name", "flags", "lost"),
    [
        ("b.mkv", H264, 10),
        ("b.mkv", f"-vf setpts=(N+N*N/4)/25/TB -vsync vfr {H264}", 10),
        ("b.mkv", f"-f lavfi -i sine=d=3 -c:a pcm_s16le {H264}", 30000),
        ("b.mov", f"-f lavfi -i sine=d=3 -c:a pcm_s16le {H264} -movflags faststart", 30000),
    ],
)
def test_a_file_with_all_its_frames_is_not_cut(studio, name, flags, lost):
    studio.derive(flags, name)
    expected = studio.scores(f"-r ref.y4m -d {name} {PSNR}")
    os.truncate(studio / name, (studio / name).stat().st_size - lost)
    assert studio.scores(f"-r ref.y4m -d {name} {PSNR}") == expected


def test_a_lost_frame_before_the_last_one_shown_is_a_cut(studio):
    studio.derive(f"{H264} -frames:v 5 -x264-params b-adapt=0:scenecut=0", "b.mkv")
    data = (studio / "b.mkv").read_bytes()
    os.truncate(studio / "b.mkv", data.rindex(b"\x1c\x53\xbb\x6b") - 20)
    studio.refused(f"-r ref.y4m -d b.mkv {PSNR}", 234, "cut")


def test_a_file_that_is_completed_while_it_is_read(studio):
    studio.ffmpeg("-stream_loop 19 -i dis.y4m a.y4m")
    studio.ffmpeg(f"-i a.y4m {H264} b.mkv")
    line = f"-r - -d b.mkv {PSNR} --threads 0"
    frames, coded = (studio / "a.y4m").read_bytes(), (studio / "b.mkv").read_bytes()
    os.truncate(studio / "b.mkv", len(coded) - 20000)
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(studio.command(line), cwd=studio.folder, **pipes) as process:
        early = 5 << 18  # more than a pipe holds, so both inputs are open by then
        process.stdin.write(frames[:early])
        with open(studio / "b.mkv", "ab") as file:
            file.write(coded[-20000:])
        said = process.communicate(frames[early:], timeout=60)[1]
    assert (process.returncode, said) == (0, b"")


def test_raw_flags_that_fit_win_over_a_weak_signature(desk):
    frame = bytearray(b"G" * (96 * 64 * 3 // 2))
    frame[3] = 63
    (desk / "a.yuv").write_bytes(frame * 3)
    log = desk.log(f"-r a.yuv -d - {RAW} {PSNR}", input=bytes(frame * 3), text=False)
    assert log["provenance"]["distorted"]["format"] == "raw" and len(log["frames"]) == 3


def test_raw_flags_leave_a_piped_transport_stream_alone(studio):
    studio.derive(H264, "b.ts")
    piped = {"input": (studio / "b.ts").read_bytes(), "text": False}
    expected = studio.scores(f"-r ref.y4m -d b.ts {PSNR}")
    assert studio.scores(f"-r ref.y4m -d - {RAW} {PSNR}", **piped) == expected


# ---- The machine ----

SHIM = r"""
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/statvfs.h>
int pthread_create(void *thread, void *attributes, void *work, void *argument)
{
    static _Atomic int started;
    int (*real)(void *, void *, void *, void *) = dlsym(RTLD_NEXT, "pthread_create");
    return started++ < atoi(getenv("THREADS")) ? real(thread, attributes, work, argument) : EAGAIN;
}
int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    int (*real)(void **, size_t, size_t) = dlsym(RTLD_NEXT, "posix_memalign");
    if (getenv("SECOND_TRY"))
        errno = ENOMEM;
    return real(memory, alignment, bytes);
}
int statvfs(const char *path, struct statvfs *disk)
{
    *disk = (struct statvfs){.f_frsize = 1 << 20, .f_blocks = 100, .f_bavail = 12};
    return 0;
}
"""


@pytest.fixture(scope="module")
def small_machine(tmp_path_factory):
    """The environment of a machine with 12 MiB of free disk, and so many threads."""
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    folder = tmp_path_factory.mktemp("shim")
    (folder / "shim.c").write_text(SHIM)
    flags = ["-shared", "-fPIC", "-w", "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64"]
    subprocess.run(["cc", *flags, "shim.c", "-o", "shim.so", "-ldl"], cwd=folder, check=True)
    return lambda threads: {
        **os.environ,
        "LD_PRELOAD": str(folder / "shim.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
        "THREADS": str(threads),
    }


def right_or_blames_the_machine(studio, word, **options):
    line = studio.command(f"-r b.mp4 -d c.ivf {PSNR} --threads 3 --backend cpu --csv -o -")
    done = subprocess.run(line, cwd=studio.folder, capture_output=True, text=True, **options)
    assert done.returncode >= 0 and (not done.returncode or word in done.stderr), done.stderr
    assert "damaged" not in done.stderr
    return None if done.returncode else done.stdout


@pytest.fixture
def coded_pair(studio):
    studio.derive(f"{H264} -g 4", "b.mp4")
    studio.derive("-c:v libaom-av1 -cpu-used 8 -usage realtime", "c.ivf")
    return right_or_blames_the_machine(studio, "no failure is expected")


@pytest.mark.posix
@pytest.mark.parametrize("threads", [0, 3])
def test_an_allocation_at_the_second_try_is_no_lack_of_memory(
    studio, coded_pair, small_machine, threads
):
    """glibc then leaves ENOMEM in errno. Here every allocation of FFmpeg's does."""
    studio.ffmpeg("-i b.mp4 -c copy b.ts")
    second_try = {**small_machine(99), "SECOND_TRY": "1"}
    for name in ("b.mp4", "b.ts", "c.ivf"):
        line = f"-r ref.y4m -d {name} {PSNR} --threads {threads}"
        assert studio.scores(line, env=second_try) == studio.scores(line)


@pytest.mark.posix
def test_too_few_descriptors(studio, coded_pair):
    outcomes = {
        right_or_blames_the_machine(
            studio,
            "Too many open files",
            preexec_fn=lambda most=most: resource.setrlimit(resource.RLIMIT_NOFILE, (most, most)),
        )
        for most in range(4, 10)
    }
    assert outcomes == {None, coded_pair}


@pytest.mark.posix
def test_too_few_threads(studio, coded_pair, small_machine):
    outcomes = {
        right_or_blames_the_machine(studio, "thread", env=small_machine(threads))
        for threads in (0, 1, 2, 3, 4, 6, 8, 10, 99)
    }
    assert outcomes == {None, coded_pair}


@pytest.mark.posix
def test_a_silent_pipe_does_not_fill_the_disk(desk, small_machine):
    for name in "ab":
        os.mkfifo(desk / name)
    written = []

    def flood():
        with contextlib.suppress(BrokenPipeError), open(desk / "b", "wb", buffering=0) as pipe:
            while len(written) < 64:
                written.append(pipe.write(bytes(1 << 20)))

    line = desk.command(f"-r a -d b {RAW} {PSNR} --backend cpu")
    with subprocess.Popen(line, cwd=desk.folder, env=small_machine(99)) as process:
        threading.Thread(target=flood, daemon=True).start()
        deadline = time.monotonic() + 30
        while len(written) < 3 and time.monotonic() < deadline:
            time.sleep(0.05)
        time.sleep(0.5)
        waits = process.poll() is None
        process.kill()
    assert waits and 3 <= len(written) <= 7
