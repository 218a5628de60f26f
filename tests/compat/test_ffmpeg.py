"""Unmodified FFmpeg on our libvmaf.so.3 gives the scores and logs of the program."""

import fcntl
import json
import re
import subprocess

import pytest
from support.program import ROOT

pytestmark = pytest.mark.full

FOLDER = ROOT / ".cache" / "ffmpeg"

# The pair, the filter's options, and the same as the program's flags.
CASES = {
    "default": ("natural", "n_threads=0", ""),
    "threads_odd_size": ("natural_355x201_12frames", "n_threads=3", ""),
    "subsampling": ("natural_176x144_8frames", "n_threads=2:n_subsample=3", "--subsample 3"),
    "deep_444": (
        "natural_12bit_444",
        "feature='name=psnr|name=ciede'",
        "--feature psnr --feature ciede",
    ),
    "models": (
        "enhanced_10bit_422",
        r"model='version=vmaf_v0.6.1\:enable_transform=true\:name=phone"
        r"|version=vmaf_v0.6.1neg\:name=neg|version=vmaf_4k_v0.6.1\:disable_clip=true'",
        "-m version=vmaf_v0.6.1:enable_transform:name=phone -m version=vmaf_v0.6.1neg:name=neg"
        " -m version=vmaf_4k_v0.6.1:disable_clip",
    ),
    "overload": (
        "enhanced",
        r"model='version=vmaf_v0.6.1\:vif.vif_enhn_gain_limit=1.1'",
        "-m version=vmaf_v0.6.1:vif.vif_enhn_gain_limit=1.1",
    ),
    "v1": (
        "natural_640x360_10bit",
        "model=version=vmaf_v1.0.16_3d0h:n_threads=2",
        "-m vmaf_v1.0.16_3d0h",
    ),
    "feature_options": (
        "natural",
        r"feature='name=psnr\:enable_apsnr=true|name=float_ssim\:enable_db=true|name=cambi'",
        "--feature psnr=enable_apsnr=true --feature float_ssim=enable_db=true --feature cambi",
    ),
}


@pytest.fixture(scope="module")
def run_filter(installed):
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        installed.run(ROOT / "tests/compat/build-ffmpeg", FOLDER)

    def run(arguments, options, **environment):
        _, reference, _, distorted = arguments
        command = [FOLDER / "ffmpeg", "-nostdin", "-i", distorted, "-i", reference]
        command += ["-lavfi", f"libvmaf={options}", "-f", "null", "-"]
        settings = {"capture_output": True, "text": True, "timeout": 120}
        return subprocess.run(
            command, env=installed.environment | environment, check=False, **settings
        )

    return run


@pytest.mark.parametrize("case", CASES)
def test_scores(case, run_filter, vmaf, pair, tmp_path):
    name, options, flags = CASES[case]
    done = run_filter(pair(name), f"{options}:log_fmt=json:log_path={tmp_path}/log")
    assert done.returncode == 0, done.stderr
    log = json.loads((tmp_path / "log").read_text())
    expected = vmaf.log(*pair(name), *flags.split())
    for key in ("frames", "pooled_metrics", "aggregate_metrics"):
        assert json.dumps(log[key]) == json.dumps(expected[key])
    assert f"VMAF score: {expected['pooled_metrics']['vmaf']['mean']:f}" in done.stderr


@pytest.mark.parametrize("form", ["xml", "csv", "sub"])
def test_logs(form, run_filter, vmaf, pair, tmp_path):
    def scores(text):
        """Without the speed and the receipt."""
        return re.sub(r'fps="[^"]*"|(?<=<aggregate_metrics />).*', "", text, flags=re.DOTALL)

    assert run_filter(pair("natural"), f"log_fmt={form}:log_path={tmp_path}/log").returncode == 0
    expected = vmaf.run(*pair("natural"), f"--{form}", "-o", "-").stdout
    assert "vmaf" in expected
    assert scores((tmp_path / "log").read_text()) == scores(expected)


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("natural", "model=version=vmaf_v0.61", "did you mean 'vmaf_v0.6.1'"),
        ("natural", "feature=name=pnsr", "did you mean 'psnr'"),
        ("natural_8x8", "n_threads=2", "8x8"),
    ],
)
def test_failures_say_why(name, options, reason, run_filter, pair):
    done = run_filter(pair(name), options)
    assert done.returncode > 0
    assert reason in done.stderr


def test_a_forced_back_end_runs_or_fails(run_filter, pair, tmp_path):
    done = run_filter(
        pair("natural"), f"log_fmt=json:log_path={tmp_path}/log", VMAF_FORCE_BACKEND="cuda"
    )
    if done.returncode == 0:
        assert json.loads((tmp_path / "log").read_text())["backend_used"] == "cuda"
    else:
        assert re.search("libvmaf ERROR .*cuda", done.stderr, re.IGNORECASE)
        assert not (tmp_path / "log").exists()
