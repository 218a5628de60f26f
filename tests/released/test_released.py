"""What was written against release 1.0.0 works on today's build.

The release's examples, and its tests of the public interfaces, come from the git history. C sources
are compiled against the release's own headers, and run on today's libraries.
"""

import ctypes.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.clips import make_pair
from support.program import BUILD, HAS_CUDA, MOCKS, ROOT, build_option

pytestmark = pytest.mark.full

RELEASE = "b870ed8"
LIBVMAFX = BUILD / "src/libvmafx.so"
LIBVMAF = BUILD / "src/compat/libvmaf.so"

LAYOUTS = ["tests/compat/layout.c", "tests/compat/native_layout.c"]
C_TESTS = {
    "tests/unit/engine.c": [LIBVMAFX],
    "tests/compat/pictures.c": [*LAYOUTS, LIBVMAF],
    "tests/compat/scores.c": [*LAYOUTS, LIBVMAF],
    "tests/compat/cuda.c": [*LAYOUTS, LIBVMAF, MOCKS / "libcuda.so"],
}
PYTHON_TESTS = [
    "tests/cli/test_align.py",
    "tests/cli/test_containers.py",
    "tests/cli/test_flags.py",
    "tests/cli/test_ladder.py",
    "tests/cli/test_planar.py",
    "tests/golden/test_golden.py",
    "tests/learned/test_learned.py",
    "tests/python/test_batch.py",
    "tests/python/test_bjontegaard.py",
    "tests/python/test_dlpack.py",
    "tests/python/test_mcp.py",
    "tests/python/test_score.py",
    "tests/python/test_train.py",
    "tests/test_cambi.py",
    "tests/test_companion_metrics.py",
    "tests/test_logs.py",
    "tests/test_metric_limits.py",
]
# Tests in those files that reach behind the public interfaces.
PRIVATE = [
    "tests/python/test_batch.py::test_ranges_join_exactly[settings1-10]",  # counts inner tasks
]


def exceptions():
    text = (Path(__file__).parent / "exceptions.txt").read_text()
    entries = re.findall(r"^([^#\s].*)\n((?: +\S.*\n)*)", text, re.MULTILINE)
    assert all(reason for _, reason in entries), "each exception needs its reason"
    return [name for name, _ in entries]


def judge(results):
    """Takes each test that ran, with its failure or None. Exactly the exceptions must fail."""
    if not results:
        pytest.skip("all of these tests were skipped")
    unexplained = {name: failure for name, failure in results.items() if failure is not None}
    for exception in exceptions():
        pattern = re.compile(re.escape(exception).replace(r"\*", ".*"))
        covered = [name for name in results if pattern.fullmatch(name)]
        needed = any(results[name] is not None for name in covered)
        assert needed or not covered, f"{exception} passes: remove it from exceptions.txt"
        for name in covered:
            unexplained.pop(name, None)
    if unexplained:
        failures = "\n".join(f"{name}\n{failure[-1500:]}" for name, failure in unexplained.items())
        pytest.fail(f"today's build fails these tests of the release:\n{failures}", pytrace=False)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The release's tree, with today's Python package in place of its own."""
    folder = tmp_path_factory.mktemp("release")
    git = ["git", "-C", ROOT, "archive", RELEASE, "--"]
    paths = ["cli", "docs", "examples", "include", "pytest.ini", "src", "tests"]
    archive = shutil.which("git") and subprocess.run(git + paths, capture_output=True, check=False)
    if not archive or archive.returncode:
        pytest.skip(f"the git history with commit {RELEASE} is absent")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    (folder / "python").symlink_to(ROOT / "python")
    return folder


def compile_client(release, source, *inputs):
    program = release / Path(source).stem
    flags = ["-std=c11", "-D_GNU_SOURCE", "-Iinclude", "-Iinclude/libvmaf", "-Isrc"]
    flags += [f"-DHAS_CUDA_BACKEND={HAS_CUDA:d}"]
    flags += [f"-Wl,-rpath,{path.parent}" for path in inputs if isinstance(path, Path)]
    command = ["cc", *flags, source, *inputs, "-pthread", "-lm", "-o", program]
    subprocess.run(command, cwd=release, check=True)
    return program


def test_the_examples_print_the_program_s_scores(release, vmaf, pair, need_models, tmp_path):
    need_models("vmaf_v0.6.1")
    files = pair("natural_64x48")
    log = vmaf.log(*files, "--feature", "psnr")
    score = compile_client(release, "examples/score.c", LIBVMAFX)
    mean = log["pooled_metrics"]["vmaf"]["mean"]
    assert subprocess.check_output([score, *files[1::2]], text=True) == f"{mean:f}\n"

    raw = [tmp_path / "ref.yuv", tmp_path / "dis.yuv"]
    for clip, path in zip(make_pair("natural_64x48"), raw, strict=True):
        clip.write(path)
    frames = compile_client(release, "examples/frames.c", LIBVMAFX)
    assert subprocess.check_output([frames, "64", "48", *raw], text=True).splitlines() == [
        f"{frame['frameNum']} {frame['metrics']['vmaf']:f} {frame['metrics']['psnr_y']:f}"
        for frame in log["frames"]
    ]


@pytest.mark.parametrize("source", C_TESTS)
def test_c_client(release, source, record_property):
    if source.endswith("cuda.c") and not HAS_CUDA:
        pytest.skip("this build lacks CUDA")
    program = compile_client(release, source, *C_TESTS[source], "-lcmocka")
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    done = subprocess.run([program], cwd=release, timeout=300, check=False, **output)
    assert "test(s) run." in done.stdout, done.stdout
    results = {
        f"{source}::{name}": done.stdout if verdict == "FAILED" else None
        for verdict, name in re.findall(r"\[ +(OK|FAILED) +\] ([a-z]\w+)$", done.stdout, re.M)
    }
    assert results, done.stdout
    for name in sorted(set(re.findall(r"\[ +SKIPPED +\] ([a-z]\w+)$", done.stdout, re.M))):
        record_property("skipped", f"{source}::{name} of the release")
    judge(results)


@pytest.mark.parametrize("path", PYTHON_TESTS)
def test_program_and_package(release, path, tmp_path, record_property):
    if "learned" in path and not (build_option("onnx") or ctypes.util.find_library("onnxruntime")):
        pytest.skip("this build lacks ONNX Runtime")
    report = tmp_path / "report.xml"
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", path, f"--junit-xml={report}"]
    command += [f"--basetemp={tmp_path / 'files'}", *(f"--deselect={name}" for name in PRIVATE)]
    variables = {name: value for name, value in os.environ.items() if "PYTEST_" not in name}
    variables["VMAFX_BUILD"] = str(BUILD)
    done = subprocess.run(
        command, cwd=release, env=variables, capture_output=True, text=True, check=False
    )
    assert done.returncode in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED), done.stdout
    results = {}
    for case in ElementTree.parse(report).iter("testcase"):
        failures = [part.text or "" for part in case if part.tag in ("failure", "error")]
        name, skipped = f"{path}::{case.get('name')}", case.find("skipped")
        if failures or skipped is None:
            results[name] = "\n".join(failures) if failures else None
        else:
            record_property("skipped", f"{name} of the release: {skipped.get('message')}")
    judge(results)
