"""The crates in bindings/rust: their declarations, their own tests, and their packages in use."""

import json
import os
import re
import shutil
import subprocess

import pytest
from support.clips import make_clip
from support.program import BUILD, ROOT, series_of
from support.rust_declarations import Mismatch, check

pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(not shutil.which("cargo"), reason="cargo is not installed"),
]

WORKSPACE = ROOT / "bindings/rust"
HEADER = ROOT / "include/vmafx.h"
LIBRARY = BUILD / "src"
CRATES = ("vmafx-sys", "vmafx")
HDR = "hdr_vmaf_v1.1.8_3d0h"
HLG = "arib-std-b67"


def run(*command, cwd, status=0, **variables):
    """The output. Only `variables` tell the build where the library is."""
    inherited = {name: value for name, value in os.environ.items() if name != "VMAFX_LIB_DIR"}
    env = inherited | {"LD_LIBRARY_PATH": LIBRARY, "CARGO_NET_OFFLINE": "true"} | variables
    env |= {"CARGO_INCREMENTAL": "0", "CARGO_PROFILE_DEV_DEBUG": "0"}
    done = subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, text=True, timeout=600, check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


def test_the_declarations_are_the_headers_and_any_change_shows(tmp_path):
    check(HEADER, WORKSPACE / "vmafx-sys", tmp_path)
    for old, new, complaint in [
        ("/* ---- Logs ---- */", "VMAFX_API void vmafx_more(void);", "declares vmafx_more"),
        ("/* ---- Logs ---- */", "#define VMAFX_MORE 1", "declares VMAFX_MORE"),
        ("/* ---- Logs ---- */", "extern int vmafx_more;", "cannot read"),
        ("VMAFX_LOG_LADDER,", "VMAFX_LOG_LADDER, VMAFX_LOG_MORE,", "declares VMAFX_LOG_MORE"),
        ("VMAFX_API void vmafx_free(void *memory);", "", "declares vmafx_free"),
        ("bool full_table;", "bool full_table; bool in_padding;", "field.*in_padding"),
        ("bool full_table;", "", "does not mention field `full_table`"),
        ("unsigned precision;", "int precision;", "mismatched types"),
        ("(const VmafxModel *model);", "(VmafxModel *model);", "mismatched types"),
        ("unsigned vmafx_core_count", "size_t vmafx_core_count", "mismatched types"),
        ("uint64_t done,", "uint32_t done,", "mismatched types"),
        ("VMAFX_PLANE_CR = 4", "VMAFX_PLANE_CR = 8", "VMAFX_PLANE_CR is 8 in C, 4 in Rust"),
        ("double rate;\n    double score;", "double score; double rate;", "rate is 8 in C, 0"),
    ]:
        assert HEADER.read_text().count(old) == 1
        (tmp_path / "changed.h").write_text(HEADER.read_text().replace(old, new))
        with pytest.raises(Mismatch, match=complaint):
            check(tmp_path / "changed.h", WORKSPACE / "vmafx-sys", tmp_path)


def test_the_crates_own_tests_and_examples(need_models):
    need_models("vmaf_v0.6.1neg vmaf_4k_v0.6.1")
    target = BUILD / "tests/rust/bindings"
    command = ["cargo", "test", "--locked", "--target-dir", target]
    passed = re.findall(r"ok\. (\d+) passed", run(*command, cwd=WORKSPACE, VMAFX_LIB_DIR=LIBRARY))
    assert len(passed) >= 3 and "0" not in passed


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A built project outside the checkout. It has only the packages, and finds the library with
    pkg-config. Its programs are client.rs and the manual's examples."""
    folder = tmp_path_factory.mktemp("project")
    # The patch stands in for the registry. Building the project verifies the packages.
    patch = f'patch.crates-io.vmafx-sys.path="{WORKSPACE / "vmafx-sys"}"'
    for crate, flags in zip(CRATES, ([], ["--config", patch]), strict=True):
        command = ["cargo", "package", "--no-verify", "--allow-dirty", "--target-dir", folder]
        run(*command, *flags, cwd=WORKSPACE / crate)
    for package in folder.glob("package/*.crate"):
        run("tar", "xf", package, cwd=folder)
    unpacked = {crate: next(folder.glob(f"{crate}-[0-9]*")) for crate in CRATES}
    for path in unpacked.values():
        assert (path / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()

    patches = "".join(f'{crate} = {{ path = "{path}" }}\n' for crate, path in unpacked.items())
    (folder / "Cargo.toml").write_text(
        '[package]\nname = "client"\nversion = "0.0.0"\nedition = "2021"\n'
        f'[dependencies]\nvmafx = "1"\n[patch.crates-io]\n{patches}'
    )
    (folder / "src/bin").mkdir(parents=True)
    shutil.copy(ROOT / "tests/rust/client.rs", folder / "src/main.rs")
    examples = re.findall(r"```rust\n(.*?)```", (ROOT / "docs/rust-bindings.md").read_text(), re.S)
    (folder / "src/bin/manual.rs").write_text("".join(examples))

    prefix = folder / "a prefix"
    (prefix / "pkgconfig").mkdir(parents=True)
    (prefix / "libvmafx.so").symlink_to(LIBRARY / "libvmafx.so")
    places = {"PKG_CONFIG_LIBDIR": prefix / "pkgconfig", "PKG_CONFIG_PATH": ""}
    build = ["cargo", "build", "--target-dir", "target"]
    assert "set VMAFX_LIB_DIR" in run(*build, cwd=folder, status=101, **places)
    description = (BUILD / "packaging/vmafx.pc").read_text()
    description = re.sub("(?m)^libdir=.*", "libdir=${pcfiledir}/..", description)
    (prefix / "pkgconfig/vmafx.pc").write_text(description)
    run(*build, cwd=folder, **places)
    return folder / "target/debug"


def write_clips(folder, shapes, frames):
    """The reference first. A shape is a width, a height, a depth and a chroma format."""
    return [
        make_clip("natural", side, *shape, frames=frames).write(folder / f"side{side}.y4m")
        for side, shape in enumerate(shapes)
    ]


SMALL, DEEP, ODD = (96, 64, 8, "420"), (70, 50, 12, "422"), (97, 65, 10, "420")
TEMPORAL = "feature=motion=motion_five_frame_window=true feature=psnr=enable_apsnr=true"
MODELS = "model=vmaf_v0.6.1 model=vmaf_b_v0.6.3:name=b feature=float_ssim"
V1 = "model=vmaf_v1.0.16_hfr_3d0h feature=speed_temporal"
BT2100 = "option=color_range=tv option=color_matrix=bt2020nc option=color_primaries=bt2020"
ALL_WAYS = "files borrowed lent described"


@pytest.mark.parametrize(
    ("shapes", "frames", "requests", "ways"),
    [
        ([SMALL] * 4, 7, f"{MODELS} {TEMPORAL}", ALL_WAYS),
        ([DEEP] * 2, 7, f"model=default {TEMPORAL}", ALL_WAYS),
        ([ODD] * 2, 3, f"model=default {TEMPORAL}", ALL_WAYS),
        ([(216, 216, 10, "444")] * 2, 6, V1, "files lent"),
        ([ODD, SMALL, DEEP, ODD], 7, f"model=default {TEMPORAL}", "files described"),
        ([SMALL, DEEP], 2, "model=default option=display=phone option=scale=lanczos", "files"),
        ([(90, 90, 10, "420")] * 2, 1, f"model={HDR} {BT2100} option=color_trc=pq", "files pq"),
        ([(90, 90, 10, "420")] * 2, 1, f"model={HDR} {BT2100} option=color_trc={HLG}", "hlg"),
    ],
    ids=["ladder", "deep", "odd", "v1", "mixed ladder", "options", "pq", "hlg"],
)
def test_the_packages_give_the_programs_doubles(
    vmaf, project, need_models, tmp_path, shapes, frames, requests, ways
):
    need_models(f"vmaf_v0.6.1 {requests}")
    reference, *distorted = videos = write_clips(tmp_path, shapes, frames)
    flags = [f"--{w.removeprefix('option=')}" for w in requests.split() if w != "model=default"]
    flags += ["--backend=cpu", "--precision=max", "--pool=median,stddev,perc5"]
    logs = [vmaf.log("-r", reference, "-d", path, *flags) for path in distorted]

    for number, way in enumerate(ways.split()):
        arguments = [f"way={way}", f"threads={(2, 0, 3, 1)[number]}", *requests.split()]
        output = run(project / "client", *arguments, *(f"video={v}" for v in videos), cwd=tmp_path)
        for place, (line, log) in enumerate(zip(output.splitlines(), logs, strict=True)):
            series, pooled, receipt = json.loads(line)
            assert len(series["vmaf"]) == frames and series == series_of(log), way
            assert pooled == {
                f"{name} {method}": value
                for name, methods in log["pooled_metrics"].items()
                for method, value in methods.items()
            }
            assert receipt["provenance"]["models"] == log["provenance"]["models"]
            written = json.loads((tmp_path / f"{place}.json").read_text())
            for part in ("frames", "pooled_metrics", "aggregate_metrics"):
                assert written[part] == log[part]


def test_the_manuals_example(vmaf, project, need_models, tmp_path):
    need_models("vmaf_v0.6.1neg")
    reference, *rungs = write_clips(tmp_path, [SMALL, SMALL, DEEP], 3)
    flags = ["--model=vmaf_v0.6.1neg", "--match", "--precision=max"]
    logs = [vmaf.log("-r", reference, "-d", rung, *flags) for rung in rungs]
    lines = run(project / "manual", reference, *rungs, cwd=tmp_path).splitlines()
    means = [float(line.split(": ")[1]) for line in lines]
    assert means == [log["pooled_metrics"]["vmaf"]["mean"] for log in logs]
