"""Where modules are loaded from, and when. A planted module says that it was loaded."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from support.program import BUILD, Program

STRANGER = 54321


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    module = tmp_path_factory.mktemp("module") / "planted.so"
    source = """#include <stdio.h>
        __attribute__((constructor)) static void tell(void) { fputs("PLANTED\\n", stderr); }"""
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", module]
    subprocess.run(command, input=source, text=True, check=True)

    def copy(folder, name="hip"):
        folder.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(module, folder / f"vmafx_{name}.so"))

    return copy


def program_in(folder):
    folder.mkdir(parents=True, exist_ok=True)
    return Program(shlex.quote(str(shutil.copy(BUILD / "vmaf", folder / "vmaf"))))


def loads_planted(program):
    done = program.run("--list-backends")
    assert done.returncode == 0
    return "PLANTED" in done.stderr


@pytest.mark.parametrize("place", ["bin", "vmafx/bin", "src/bin", "lib"])
def test_an_installed_program_ignores_a_build_tree_above_it(tmp_path, plant, place):
    (tmp_path / "meson-info").mkdir()
    for folder in ("src", "src/gpu", "src/media"):
        plant(tmp_path / folder)
        plant(tmp_path / folder, "cxx")
    assert not loads_planted(program_in(tmp_path / place))


def test_the_installed_plugin_has_the_librarys_modules(tmp_path, plant):
    plant(tmp_path / "lib/vmafx")
    assert loads_planted(program_in(tmp_path / "lib/vapoursynth"))
    assert not loads_planted(program_in(tmp_path / "lib/other"))


@pytest.mark.parametrize(
    "place", [".", "src", "src/compat", "src/vapoursynth", "bench", "tests/gpu"]
)
def test_a_moved_build_tree_keeps_its_modules(tmp_path, plant, place):
    plant(tmp_path / "src/gpu")
    program = program_in(tmp_path / place)
    assert not loads_planted(program)
    (tmp_path / "meson-info").mkdir()
    assert loads_planted(program)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
@pytest.mark.parametrize("given", ["vmafx", "vmafx/vmafx_hip.so"])
def test_a_strangers_module_is_passed_over(tmp_path, plant, given):
    program = program_in(tmp_path)
    plant(tmp_path / "vmafx")
    assert loads_planted(program)
    os.chown(tmp_path / given, STRANGER, -1)
    assert not loads_planted(program)
    os.chown(tmp_path / "vmaf", STRANGER, -1)
    assert loads_planted(program)


@pytest.mark.skipif(
    any(Path("/dev", name).exists() for name in ("dri", "kfd", "nvidiactl", "dxg")),
    reason="this machine has a GPU",
)
@pytest.mark.parametrize("name", ["hip", "sycl"])
def test_auto_loads_no_run_time_without_a_gpu(tmp_path, plant, name):
    program = program_in(tmp_path)
    plant(tmp_path, name)
    # Long enough to repay a GPU's start, were there one.
    with (tmp_path / "long.yuv").open("wb") as file:
        file.truncate(1920 * 1080 * 3 // 2 * 400)
    raw = ["-w", 1920, "-h", 1080, "-p", 420, "-b", 8, "--threads", 1, "--align", "off"]
    job = ["-r", file.name, "-d", file.name, *raw, "-n", "--feature", "psnr"]
    done = program.run(*job, "--backend", "auto")
    assert done.returncode == 0, done.stderr
    assert "PLANTED" not in done.stderr
    assert "PLANTED" in program.run(*job, "--backend", name).stderr
