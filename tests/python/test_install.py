"""The package as users get it: in a clean environment, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support.program import BUILD, ROOT, Program
from support.results import program_values, run_examples

pytestmark = pytest.mark.full

SCORE = """
import json, sys, vmafx
result = vmafx.score(*sys.argv[1:])
print(json.dumps({name: list(result._find(name).values) for name in result}))
"""


def build_settings():
    """The main build's Meson and warnings, so that ccache knows most objects; and no GPU code."""
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    werror = next(option["value"] for option in options if option["name"] == "werror")
    flags = ["-Dcuda=disabled", f"-Dwerror={json.dumps(werror)}"]
    return [f"--config-settings=setup-args={flag}" for flag in flags]


def test_both_ways(vmaf, write_pair, tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    variables = {k: v for k, v in os.environ.items() if k not in ("VMAFX_LIBRARY", "PYTHONPATH")}
    variables["MESON"] = shutil.which("meson")

    def run(*command):
        options = {"env": variables, "cwd": tmp_path, "text": True}
        return subprocess.check_output(list(map(str, command)), **options)

    def install(name, *what):
        run(sys.executable, "-m", "venv", "--without-pip", name)
        python = tmp_path / name / "bin/python"
        run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *what)
        return python.parent

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", *build_settings(), ROOT)
    (wheel,) = tmp_path.glob("vmafx-*.whl")
    from_wheel = install("wheel", f"{wheel}[mcp,onnx]")
    from_git = install("git", "--no-deps", *build_settings(), f"git+file://{ROOT}")

    reference, distorted = write_pair("natural_96x64")
    run("ffmpeg", "-v", "error", "-i", distorted, "-c:v", "ffv1", "coded.mkv")
    expected = program_values(vmaf, reference, distorted)
    for commands in from_wheel, from_git:
        assert json.loads(run(commands / "python", "-c", SCORE, reference, "coded.mkv")) == expected
        program = Program(f"env -u PYTHONPATH -u VMAFX_LIBRARY {commands}/vmaf")
        assert program_values(program, reference, tmp_path / "coded.mkv") == expected
        (package,) = commands.parent.glob("lib/*/site-packages/vmafx")
        assert (package / "py.typed").exists() and (package / "LICENSE.models").exists()
        libraries = run("ldd", package / "libvmafx.so", package / "vmaf")
        assert libraries.count(f"=> {package}/libjansson.so.4") == 2

    variables["PATH"] = f"{from_wheel}:{variables['PATH']}"
    for page in "python.md", "batch.md", "mcp.md":
        run_examples(page, tmp_path / page, variables)
