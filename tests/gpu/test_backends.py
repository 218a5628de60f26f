"""The program on each back end: CUDA on the mock driver, SYCL on the CPU device."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.program import BUILD, HAS_CUDA, MOCK_CUDA, MOCKS, ROOT, build_option

MOCK_HIP = {"LD_PRELOAD": str(MOCKS / "libmock_hip.so")}
KINDS = ("not built", "library missing", "no device", "no permission", "version mismatch")


def needs(condition, what):
    return pytest.mark.skipif(not condition, reason=f"this build lacks {what}")


needs_cuda = needs(HAS_CUDA, "CUDA")
needs_amd = needs(build_option("hip") == "amd", "HIP for AMD")
needs_sycl = needs(build_option("sycl"), "SYCL")


def listing(vmaf, **variables):
    done = vmaf.run("--list-backends", env=os.environ | variables)
    return {entry["name"]: entry for entry in json.loads(done.stdout)["backends"]}


def parity(*arguments, program=BUILD / "vmaf", **variables):
    command = [sys.executable, ROOT / "scripts/parity.py", "--vmaf", program, *arguments]
    return subprocess.run(
        list(map(str, command)),
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )


def test_a_named_back_end_runs_or_exits_100_with_the_listed_reason(vmaf, pair, monkeypatch):
    if icpx := build_option("sycl"):  # its own OpenCL loader and the system's must see one list
        monkeypatch.setenv("OCL_ICD_VENDORS", str(Path(icpx).parents[1] / "etc/OpenCL/vendors"))
    backends = listing(vmaf)
    assert list(backends) == ["cpu", "cuda", "hip", "sycl", "opencl"]
    for name, entry in backends.items():
        done = vmaf.run(*pair("natural_64x48"), "-n", "--feature=psnr", "--backend", name)
        assert done.returncode == (0 if entry["usable"] else 100)
        if not entry["usable"]:
            assert entry["reason"].startswith(KINDS)
            assert entry["reason"] in done.stderr


def test_the_documented_table_is_what_the_program_has(vmaf):
    rows = re.findall(
        r"^\| (`.*`) \| (yes|no) \|", (ROOT / "docs/gpu.md").read_text(), re.MULTILINE
    )
    claimed = {name: has == "yes" for names, has in rows for name in re.findall("`(.*?)`", names)}
    features = json.loads(vmaf.run("--list-features").stdout)["features"]
    built = {f["name"] for f in features if {"cuda", "hip", "sycl"} <= set(f["backends"])}
    assert {name for name, has in claimed.items() if has} == built


def test_every_source_with_kernels_is_compiled():
    commands = (BUILD / "compile_commands.json").read_text()
    sources = [p for p in (ROOT / "src").rglob("*.c") if "GPU_KERNEL" in p.read_text()]
    assert sources
    assert [p.name for p in sources if f"_{p.name}.o" not in commands] == []


@needs_cuda
@pytest.mark.parametrize(("dispatch", "device"), [("direct", 1), ("graph", 2)])
def test_cuda_equals_the_cpu(pair, dispatch, device):
    job = [
        *pair("natural_96x80_10bit_6frames"),
        "-n",
        "--feature=vif",
        "--feature=adm",
        "--feature=motion",
    ]
    done = parity(
        "--backend=cuda", "--dispatch", dispatch, "--device", device, "--", *job, **MOCK_CUDA
    )
    assert done.returncode == 0, done.stdout + done.stderr


@needs_cuda
@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        ('s/"psnr_y": [0-9]/&0/', "values differ"),
        ("s/psnr_cuda/psnr/", "did not run on cuda"),
        ('s/"graph"/"direct"/', "direct dispatch"),
    ],
)
def test_parity_notices_a_wrong_value_or_receipt(tmp_path, pair, edit, complaint):
    liar = tmp_path / "vmaf"
    liar.write_text(
        f"#!/bin/sh\ncase $* in *=cuda*) edit='{edit}';; esac\n"
        f'"{BUILD}/vmaf" "$@" | sed "$edit"\n'
    )
    liar.chmod(0o755)
    job = [*pair("natural_64x48"), "-n", "--feature=psnr"]
    done = parity("--backend=cuda", "--dispatch=graph", "--", *job, program=liar, **MOCK_CUDA)
    assert done.returncode == 1
    assert complaint in done.stdout


@needs_cuda
def test_the_environment_and_the_flags_choose(vmaf, pair):
    def used(*flags, **variables):
        job = [*pair("natural_64x48"), "-n", "--feature=psnr", "--json", "-o", "-", *flags]
        done = vmaf.run(*job, env=os.environ | MOCK_CUDA | variables)
        return json.loads(done.stdout)["backend_used"] if done.returncode == 0 else done.returncode

    assert used() == "cpu"
    assert used(VMAF_BACKEND="cuda") == "cuda"
    assert used(VMAF_BACKEND="cuda", VMAF_FORCE_BACKEND="cpu") == "cpu"
    assert used("--backend=cuda", VMAF_FORCE_BACKEND="cpu") == "cuda"
    assert used(VMAF_BACKEND="cuda", MOCK_CUDA_FAULT="mismatch") == 100
    assert used("--backend=cuda", "--device=7") == 100
    assert used(VMAF_CUDA_DISPATCH="quick") == 255


@needs_cuda
def test_each_round_of_a_ladder_has_its_own_receipt(vmaf, pair, tmp_path):
    """An IVF header that promises hours makes "auto" take the GPU, for the first round alone."""
    promising = tmp_path / "promising.ivf"
    subprocess.run(["ffmpeg", "-v", "error", "-i", pair("natural_64x48")[1], promising], check=True)
    with promising.open("r+b") as file:
        file.seek(24)
        file.write((10**7).to_bytes(4, "little"))
    full_round = [shutil.copy(promising, tmp_path / f"{n}.ivf") for n in range(32)]
    deep = pair("natural_64x48_10bit")[3]
    job = ["-r", promising, *(f"-d{path}" for path in (*full_round, deep)), "-n", "--feature=psnr"]
    done = vmaf.run(*job, "-o", tmp_path / "{}.json", env=os.environ | MOCK_CUDA)
    assert done.returncode == 0, done.stderr
    for path, backend, extractor in ((full_round[0], "cuda", "psnr_cuda"), (deep, "cpu", "psnr")):
        log = json.loads((tmp_path / f"{Path(path).stem}.json").read_text())
        assert log["backend_used"] == backend
        assert [entry["extractor"] for entry in log["feature_backends"]] == [extractor]
        assert (log["provenance"]["device"] is None) == (backend == "cpu")


@needs_cuda
def test_a_device_that_fails_at_any_point_leaves_no_log(vmaf, pair, tmp_path):
    """Which call has a number depends on the threads' order. One that only warms the device up,
    beside its start, or the last wait may fail without harm: the scores must then be right."""
    job = [*pair("natural_32x16_12frames"), "-n", "--feature=psnr", "--threads=2"]
    expected, log = vmaf.log(*job, "--backend=cpu")["frames"], tmp_path / "log.json"
    refused = []
    for call in itertools.count(1, 3):
        variables = os.environ | MOCK_CUDA | {"MOCK_CUDA_FAILING_CALL": str(call)}
        done = vmaf.run(*job, "--backend=cuda", "--json", "-o", log, env=variables, timeout=60)
        if done.returncode == 0:
            assert json.loads(log.read_text())["frames"] == expected
            log.unlink()
        else:
            assert done.returncode == 100
            assert "mock failure" in done.stderr
        assert not list(tmp_path.iterdir())
        if "never made" in done.stderr:
            break
        refused.append(done.returncode != 0)
    calls_of_frames = 12 * 6
    assert len(refused) > calls_of_frames // 3
    assert all(refused[-1 - calls_of_frames // 3 : -1])


@needs_cuda
def test_the_benchmark_of_device_frames_runs(pair):
    files = pair("natural_64x48")[1::2]
    command = [BUILD / "bench/gpu_frames", "cuda", "vmaf_v0.6.1", *files, "3", "2"]
    done = subprocess.run(command, env=os.environ | MOCK_CUDA, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "frames/s" in done.stdout


@pytest.mark.full
@needs_amd
def test_amd_kernels_use_no_scratch_memory():
    """Reads the MessagePack notes of the code objects; a size of 0 is a zero byte."""
    module = (BUILD / "src/gpu/vmafx_hip.so").read_bytes()
    note = rb"\.private_segment_fixed_size(.).*?\.symbol.{1,2}?([a-z]\w+)\.kd"
    notes = re.findall(note, module, re.DOTALL)
    assert len(notes) > 20
    assert {name for size, name in notes if size != b"\0"} == set()


@pytest.mark.full
@needs_amd
def test_hip_refuses_a_gpu_that_it_has_no_code_for(vmaf):
    assert listing(vmaf, **MOCK_HIP)["hip"]["usable"]
    reason = listing(vmaf, **MOCK_HIP, MOCK_HIP_TARGET="gfx700")["hip"]["reason"]
    assert reason.startswith("not built")
    assert "gfx700" in reason
    beside = listing(vmaf, **MOCK_HIP, MOCK_HIP_SECOND_TARGET="gfx700")["hip"]
    assert beside["usable"] or "HIP_VISIBLE_DEVICES" in beside["reason"]


@pytest.mark.full
@needs_amd
def test_hip_leaves_graphs_alone_unless_asked(vmaf, pair):
    job = [*pair("natural_64x48"), "-n", "--feature=psnr", "--backend=hip", "--json", "-o", "-"]
    variables = os.environ | MOCK_HIP | {"MOCK_CUDA_FAULT": "failing_graphs"}
    log = json.loads(vmaf.run(*job, env=variables).stdout)
    assert log["feature_backends"][0]["dispatch"] == "direct"
    done = vmaf.run(*job, env=variables | {"VMAF_HIP_DISPATCH": "graph"})
    assert done.returncode == 100
    assert "use direct dispatch" in done.stderr


@pytest.mark.full
@needs_amd
def test_hip_runs_while_another_thread_captures(vmaf):
    assert listing(vmaf, **MOCK_HIP, MOCK_CUDA_FAULT="foreign_capture")["hip"]["usable"]


@pytest.mark.full
@needs_sycl
def test_sycl_keeps_its_device_after_other_modules_have_loaded(vmaf):
    """The listing starts HIP first, which would bring in the system's libstdc++."""
    sycl = listing(vmaf)["sycl"]
    assert sycl["usable"], sycl["reason"]


@pytest.mark.full
@needs_sycl
@needs((BUILD / "src/gpu/vmafx_cxx.so").exists(), "a SYCL that is newer than the system")
def test_sycl_names_an_old_libstdcxx_that_the_program_brought(vmaf):
    sycl = listing(vmaf, LD_PRELOAD="libstdc++.so.6", ONEAPI_DEVICE_SELECTOR="opencl:cpu")["sycl"]
    assert sycl["reason"].startswith("version mismatch")
    remedy = re.search(r"LD_PRELOAD=(\S+)", sycl["reason"])[1]
    assert listing(vmaf, LD_PRELOAD=remedy)["sycl"]["usable"]
