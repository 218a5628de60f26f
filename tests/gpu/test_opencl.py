"""The OpenCL back end, and the checks against the CPU, on the mock of an AMD card's driver."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.program import MOCKS, ROOT

LIGHT = ["-n", "--feature=psnr", "--feature=motion"]


@pytest.fixture
def card(vmaf, tmp_path):
    """card(*flags, WRONG="psnr_8") runs the program with a cache of its own; see the mock."""

    def run(*flags, **settings):
        variables = {f"MOCK_OPENCL_{name}": str(value) for name, value in settings.items()}
        variables |= {
            "LD_PRELOAD": str(MOCKS / "libmock_opencl.so"),
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
            "MOCK_OPENCL_LOG": str(tmp_path / "compiled"),
        }
        return vmaf.run(*flags, env=os.environ | variables)

    def compiled():
        log = tmp_path / "compiled"
        names = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return sorted(names)

    def score(*flags, **settings):
        done = run(*flags, "--json", "--precision=max", "-o", "-", **settings)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    run.compiled, run.score = compiled, score
    return run


@pytest.fixture(scope="module")
def promising(pair, tmp_path_factory):
    """Videos whose IVF headers promise that many frames, which is what "auto" goes by."""

    def make(frames, scale="64:48"):
        folder = tmp_path_factory.mktemp("promising")
        sides = pair("natural_64x48_20frames")[1::2]
        for name, source, size in zip("rd", sides, ("64:48", scale), strict=True):
            path = folder / f"{name}.ivf"
            subprocess.run(
                ["ffmpeg", "-v", "error", "-i", source, "-vf", f"scale={size}", path], check=True
            )
            with path.open("r+b") as file:
                file.seek(24)
                file.write(frames.to_bytes(4, "little"))
        return ["-r", folder / "r.ivf", "-d", folder / "d.ivf"]

    return make


def messages(log, kind, code):
    return [each["message"] for each in log[kind] if each["code"] == code]


def test_scores_are_the_cpus(card, pair):
    job = [*pair("natural_96x80_10bit_6frames"), *LIGHT, "--feature=vif", "--feature=adm"]
    log = card.score(*job, "--backend=opencl")
    assert log["frames"] == card.score(*job, "--backend=cpu")["frames"]
    assert {each["backend"] for each in log["feature_backends"]} == {"opencl"}


def test_only_what_is_used_is_compiled_and_only_once(card, pair, tmp_path):
    job = [*pair("natural_64x48"), *LIGHT, "--align=off", "--backend=opencl"]
    kernels = ["ingest", "motion_8", "psnr_8", "self_test"]
    assert "3 kernels" in messages(card.score(*job), "notes", "compiling")[0]
    assert card.compiled() == kernels
    assert not messages(card.score(*job), "notes", "compiling")
    assert card.compiled() == []

    first, second, *_ = sorted((tmp_path / "cache/vmafx/opencl").iterdir())
    first.write_bytes(first.read_bytes()[:-1])
    second.write_bytes(b"x" + second.read_bytes()[1:])
    card.score(*job)
    assert len(card.compiled()) == 2
    card.score(*job, DRIVER=2)
    assert card.compiled() == kernels


def test_runs_share_the_cache_or_do_without(card, pair, tmp_path):
    job = [*pair("natural_64x48"), *LIGHT, "--align=off", "--backend=opencl"]
    with ThreadPoolExecutor(6) as pool:
        logs = list(pool.map(lambda _: card.score(*job)["frames"], range(6)))
    assert len(list((tmp_path / "cache/vmafx/opencl").iterdir())) == 4
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()
    assert logs == 6 * [card.score(*job)["frames"]]


def test_what_is_too_large_for_the_card_runs_on_the_cpu(card, pair):
    job = [*pair("natural_96x80"), "-n", "--feature=vif", "--feature=adm"]
    log = card.score(*job, "--backend=opencl", LOCAL_BYTES=32768)
    assert log["frames"] == card.score(*job, "--backend=cpu")["frames"]
    assert {each["extractor"] for each in log["feature_backends"]} == {"vif", "adm_opencl"}
    assert "vif needs more local memory" in messages(log, "warnings", "no_kernels")[0]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"NO_SVM": 1}, "version mismatch: the OpenCL of Mock card lacks shared virtual memory"),
        ({"REFUSED": "psnr_8"}, "cannot compile psnr_8 (error: mock failure)"),
        ({"WRONG": "self_test"}, "wrong answer: Mock card failed"),
        ({"WRONG": "psnr_8"}, "wrong answer: Mock card and the CPU disagree on psnr in frame 0"),
        ({"WRONG": "motion_8", "WRONG_FROM": 3}, "disagree on motion in frame 3"),
    ],
)
def test_a_named_back_end_fails_with_the_reason(card, pair, tmp_path, settings, reason):
    job = [*pair("natural_64x48_20frames"), *LIGHT, "-o", tmp_path / "log.json"]
    done = card(*job, "--backend=opencl", **settings)
    assert done.returncode == 100
    assert reason in done.stderr
    assert not (tmp_path / "log.json").exists()


def test_auto_chooses(card, promising):
    long, middling = promising(10**8), promising(10**5)

    def used(job, *flags, **settings):
        return card.score(*job, *LIGHT, "--threads=1", *flags, **settings)["backend_used"]

    assert used(middling) == "cpu"  # it would repay a start, but not the compiling
    assert used(long) == "opencl"
    assert used(middling) == "opencl"
    assert used(long, "--no_cuda", "--no_sycl") == "opencl"
    assert used(long, "--no_hip") == used(long, "--no_opencl") == used(long, INTEGRATED=1) == "cpu"


@pytest.mark.parametrize(
    ("kernel", "launch", "flags"),
    [
        ("psnr_8", 0, ["--threads=0"]),
        ("motion_8", 4, ["--threads=3", "--feature=null"]),
        ("motion_8", 2, ["--subsample=3"]),
        ("scale_plane_8", 5, ["--threads=2"]),
        ("sum_patches", 0, ["--align=auto"]),
    ],
)
def test_a_mismatch_in_the_first_frames_sends_auto_to_the_cpu(
    card, promising, kernel, launch, flags
):
    job = [*promising(10**8, "48:36"), *LIGHT, *flags]
    log = card.score(*job, WRONG=kernel, WRONG_FROM=launch)
    assert any("wrong answer" in text for text in messages(log, "warnings", "gpu_unusable"))
    assert log["backend_used"] == "cpu"
    assert log["frames"] == card.score(*job, "--backend=cpu")["frames"]


def test_a_later_mismatch_ends_even_auto(card, pair, tmp_path):
    """The emulator is so slow that the time for a sample soon comes."""
    path = tmp_path / "long.ivf"
    source = ["-stream_loop", "50", "-i", pair("natural_64x48_20frames")[1]]
    subprocess.run(["ffmpeg", "-v", "error", *source, "-deadline", "realtime", path], check=True)
    with path.open("r+b") as file:
        file.seek(24)
        file.write((10**8).to_bytes(4, "little"))
    done = card("-r", path, "-d", path, *LIGHT, "--threads=0", WRONG="motion_8", WRONG_FROM=10)
    assert done.returncode == 100
    assert "wrong answer" in done.stderr


def test_samples_beyond_their_depth_are_not_the_cards_fault(card, tmp_path):
    path = tmp_path / "high.yuv"
    path.write_bytes(bytes(range(256)) * 36)
    job = ["-r", path, "-d", path, "-w", "64", "-h", "48", "-p", "420", "-b", "10", *LIGHT]
    done = card(*job, "--backend=opencl", WRONG="motion_deep")
    assert done.returncode == 234
    assert "10 bits reach only 1023" in done.stderr


def test_a_converted_sample_beyond_its_depth_is_the_cards_fault(card, tmp_path):
    for name, width, height in (("r", 64, 48), ("d", 32, 24)):
        header = f"YUV4MPEG2 W{width} H{height} F24:1 C420p10\nFRAME\n"
        (tmp_path / f"{name}.y4m").write_bytes(header.encode() + b"\1" * (3 * width * height))
    job = ["-r", tmp_path / "r.y4m", "-d", tmp_path / "d.y4m", *LIGHT, "--backend=opencl"]
    assert card(*job).returncode == 0
    done = card(*job, OVERFLOWS=1)
    assert done.returncode == 100
    assert "disagree on the converted picture in frame 0" in done.stderr


@pytest.mark.full
def test_the_check_of_a_device_finds_the_one_wrong_kernel(card):
    done = card("--check-device", "--backend=opencl", WRONG="recolour_planes")
    assert done.returncode == 100
    (report,) = json.loads(done.stdout)["backends"]
    assert (report["device"], report["passed"], report["not_run"]) == ("Mock card", False, [])
    failed = [job["kernels"] for job in report["jobs"] if job["result"] != "equal"]
    assert failed == [["recolour_planes"]]


def test_the_check_says_when_there_is_no_device(card):
    done = card("--check-device", "--backend=opencl", "--device=1")
    assert done.returncode == 100
    assert json.loads(done.stdout)["backends"][0]["reason"].startswith("no device")
    assert card("--check-device", "--backend=cpu").returncode == 1


def test_a_table_has_the_threads_that_the_driver_is_given(tmp_path):
    source, table = tmp_path / "wide_kernels.c", tmp_path / "wide.c"
    source.write_text("""
        #include "gpu/kernel.h"
        #ifdef VX_OPENCL
        enum { THREADS = 256 };
        #else
        enum { THREADS = 128 };
        #endif
        GPU_KERNEL(wide, GpuPlane, GpuNoLocal, THREADS) {}
    """)
    script = [sys.executable, ROOT / "src/gpu/opencl/sources.py"]
    subprocess.run([*script, "table", source, table, "cc"], check=True)
    table.write_text(table.read_text() + "int main(void) { return vx_wide->shape.threads / 64; }")
    folders = [f"-I{ROOT / name}" for name in ("src", "include")]
    subprocess.run(["cc", "-O1", *folders, table, "-o", tmp_path / "wide"], check=True)
    assert subprocess.run([tmp_path / "wide"], check=False).returncode == 4


def test_the_translation_drops_host_code_and_keeps_constants_bits(tmp_path):
    source = tmp_path / "odd_kernels.c"
    source.write_text("""
        #include "gpu/kernel.h"
        enum { UNUSED = 1 };
        static inline double for_host(double x) { return x; }
        VX_INLINE float mix(float half) { return half * (float)(0.055 / 1.055) + (float)(7 / 2); }
        GPU_KERNEL(odd, GpuPlane, GpuNoLocal, 64) { local->unused = mix(t.index); }
    """)
    command = [sys.executable, ROOT / "src/gpu/opencl/sources.py", "programs", source, "cc"]
    (program,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert "return half_ * (0x1.ab12320000000p-5f) + (float)(7 / 2);" in program["text"]
    assert "mix_(t.index)" in program["text"]
    assert not [word for word in ("for_host", "UNUSED", "double") if word in program["text"]]
