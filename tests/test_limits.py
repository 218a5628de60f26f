"""The stated limits, under caps on memory and processor time, and writes that fail part way."""

import resource
import signal
import subprocess
import threading

import numpy as np
import pytest
from support.clips import Clip, make_pair

MIB = 1 << 20


def capped(**limits):
    def apply():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        for name, value in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))

    return {"preexec_fn": apply}


@pytest.mark.parametrize("layout", ["xml", "json", "csv", "sub"])
def test_a_write_that_fails_at_any_point_keeps_the_old_log(vmaf, pair, tmp_path, layout):
    log = tmp_path / f"log.{layout}"
    job = [*pair("natural_40x36_90frames"), "-o", log]
    assert vmaf.run(*job).returncode == 0
    size = log.stat().st_size
    log.write_text("old")
    for limit in [0, *range(4000, size - 20, size // 6), size - 20]:
        done = vmaf.run(*job, **capped(FSIZE=limit))
        assert done.returncode == 255
        assert "File too large" in done.stderr
        assert [(p, p.read_text()) for p in tmp_path.iterdir()] == [(log, "old")]


def test_a_mapped_file_is_given_back_as_it_is_scored(vmaf, tmp_path):
    clip = tmp_path / "clip.yuv"
    clip.write_bytes(bytes(1920 * 1080 * 3 // 2 * 40))
    job = ["-r", clip, "-d", clip, "-w", 1920, "-h", 1080, "-p", 420, "-b", 8, "--threads", 0]

    def peak_kilobytes(frames):
        command = ["time", "-f", "%M", *vmaf.command, *map(str, job), "--frame_cnt", str(frames)]
        done = subprocess.run(
            [*command, "-n", "--feature", "psnr"], capture_output=True, check=True
        )
        return int(done.stderr.split()[-1])

    growth = peak_kilobytes(40) - peak_kilobytes(4)
    clip.unlink()
    assert growth < 10_000


@pytest.mark.full
@pytest.mark.parametrize(
    ("width", "height", "model"),
    [
        (7680, 4320, "vmaf_v0.6.1"),
        (7680, 4320, "vmaf_v1.0.16_3d0h_2160"),
        (16384, 64, "vmaf_v0.6.1"),
        (64, 16384, "vmaf_v0.6.1"),
    ],
)
def test_the_largest_frames(vmaf, tmp_path, width, height, model):
    arguments = ["-m", f"version={model}", "--backend", "cpu", "--precision", "max"]
    for flag, tile in zip(("-r", "-d"), make_pair("natural_480x270_10bit_2frames"), strict=True):
        shapes = [(height, width), *[(height // 2, width // 2)] * 2]
        frames = [
            [
                np.tile(plane.astype(np.uint16), (height // 270 + 1, width // 480 + 1))[:h, :w]
                for plane, (h, w) in zip(frame, shapes, strict=True)
            ]
            for frame in tile.frames
        ]
        arguments += [flag, Clip(frames, 10).write(tmp_path / f"{flag[1]}.y4m")]
    runs = [
        vmaf.run(*arguments, *way, "--csv", "-o", "-", **capped(DATA=640 * MIB, CPU=30))
        for way in (["--threads", 0, "--cpumask", 48], ["--threads", 4])
    ]
    for path in tmp_path.iterdir():
        path.unlink()
    assert [run.returncode for run in runs] == [0, 0], runs
    assert runs[0].stdout == runs[1].stdout
    assert len(runs[0].stdout.splitlines()) == 3


@pytest.mark.full
def test_200000_frames_through_pipes_need_memory_only_for_their_scores(vmaf, tmp_path):
    def feed(path, clip):
        header, body = clip.y4m().split(b"\n", 1)
        with path.open("wb") as pipe:
            pipe.write(header + b"\n")
            for _ in range(200_000 // len(clip.frames)):
                pipe.write(body)

    pipes = [tmp_path / "ref", tmp_path / "dis"]
    subprocess.run(["mkfifo", *pipes], check=True)
    for path, clip in zip(pipes, make_pair("natural_36x34_50frames"), strict=True):
        threading.Thread(target=feed, args=(path, clip), daemon=True).start()
    log = tmp_path / "log.csv"
    # 15 series of 200,000 doubles are 23 MiB, and each thread's stack counts as 8.
    limits = capped(DATA=80 * MIB, CPU=120)
    done = vmaf.run("-r", pipes[0], "-d", pipes[1], "--threads", 1, "-o", log, **limits)
    assert done.returncode == 0, done.stderr
    rows = [row.split(",", 1) for row in log.read_text().splitlines()[1:]]
    assert rows[-1][0] == "199999"
    assert rows[199_975][1] == rows[25][1]
