#!/usr/bin/env python3
"""Compiles the kernels' OpenCL form with compilers that need no GPU.

    syntax   clang accepts every kernel, for each kind of driver
    intel    ocloc, for Arc A: no spills and no private memory; v0.6.1 compiles in 10 CPU seconds
    amd      clang 18 or later, for gfx1030, gfx1100 and gfx1201: no scratch memory
    nvidia   clang and ptxas accept the dialect's PTX, for compute capabilities 7.5 and 9.0

Without sources, `syntax` takes all, and the others those of the models v0.6.1 and v1. The time
counts only without sources and --match.
"""

import argparse
import json
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
BUILTINS = ROOT / "scripts/opencl_builtins.h"
MODEL_SOURCES = ("vif/vif", "adm/adm", "motion/motion", "cambi/cambi_*", "speed/speed")
V061_KERNELS = re.compile(r"vif_(0_bytes|[123])|adm_(first_8|second|later|finish)|motion_8")
MOST_SECONDS = 10
AMD_TARGETS = ("gfx1030", "gfx1100", "gfx1201")
MORE_REGISTERS = " -DGPU_REQUIRED_LANES=8 -cl-intel-256-GRF-per-thread"  # as in opencl/build.c
EXACT = "-cl-fp32-correctly-rounded-divide-sqrt"


class Kernel(NamedTuple):
    name: str
    is_resident: bool
    file: Path


def run(*command: str | Path) -> str:
    if not shutil.which(command[0]):
        sys.exit(f"{command[0]} is missing; docs/gpu-kernels.md says what each check needs")
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def clang() -> str:
    names = [*(f"clang-{version}" for version in range(30, 17, -1)), "clang"]
    return next(filter(shutil.which, names), "clang")


def kernels_of(sources: list[Path], folder: Path) -> Iterator[Kernel]:
    for source in sources:
        listing = run(sys.executable, ROOT / "src/gpu/opencl/sources.py", "programs", source, "cc")
        for program in json.loads(listing):
            file = folder / f"{program['name']}.cl"
            file.write_text(program["text"])
            yield Kernel(program["name"], program["groups"] != "0", file)


def check_syntax(kernel: Kernel) -> list[str]:
    """Arc A has no float64, and a constant without its `f` would ask for it."""
    plain = "-cl-ext=-cl_khr_fp64,-cl_intel_subgroups,-cl_intel_required_subgroup_size"
    for flags in (["-Xclang", plain], ["-DGPU_NVIDIA=90", "--target=nvptx64-nvidia-nvcl"]):
        run(clang(), "--target=spir64", "-cl-std=CL2.0", "-fsyntax-only", *flags, kernel.file,
            "-Werror", "-Wno-ignored-pragmas", "-Wno-constant-conversion")  # fmt: skip
    return []


def check_intel(kernel: Kernel) -> list[str]:
    options = f"-cl-std=CL3.0 {EXACT} -w" + MORE_REGISTERS * kernel.is_resident
    folder = kernel.file.with_suffix("")
    run("ocloc", "compile", "-file", kernel.file, "-device", "dg2", "-options", options,
        "--format", "zebin", "-output_no_suffix", "-out_dir", folder)  # fmt: skip
    binary = b"".join(path.read_bytes() for path in folder.iterdir())
    if b"execution_env:" not in binary:
        return ["ocloc's binary does not describe it"]
    buffers = set(re.findall(rb"usage: +(\w+)\s+size: +(\d+)", binary))
    return [f"{int(size)} bytes of {usage.decode()}" for usage, size in sorted(buffers)]


def check_amd(kernel: Kernel) -> list[str]:
    faults = []
    for target in AMD_TARGETS:
        text = run(clang(), "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib", "-O3",
                   "-cl-std=CL2.0", EXACT, "-w", "-include", BUILTINS,
                   "-S", "-o", "-", kernel.file)  # fmt: skip
        scratch = int(re.findall(r"\.private_segment_fixed_size: (\d+)", text)[0])
        if scratch or ".uses_dynamic_stack: true" in text:
            faults.append(f"{scratch} bytes of scratch memory on {target}")
    return faults


def check_nvidia(kernel: Kernel) -> list[str]:
    ptx = kernel.file.with_suffix(".ptx")
    ptxas = shutil.which("ptxas") or "/usr/local/cuda/bin/ptxas"
    for capability in (75, 90):
        run(clang(), "--target=nvptx64-nvidia-nvcl", f"-march=sm_{capability}", "-nogpulib", "-O2",
            "--cuda-feature=+ptx78", "-cl-std=CL2.0", f"-DGPU_NVIDIA={capability // 10}0", "-w",
            "-include", BUILTINS, "-S", "-o", ptx, kernel.file)  # fmt: skip
        ptx.write_text(ptx.read_text().replace(", texmode_independent", ""))
        run(ptxas, f"-arch=sm_{capability}", ptx, "-o", ptx.with_suffix(".o"))
    return []


CHECKS = {"syntax": check_syntax, "intel": check_intel, "amd": check_amd, "nvidia": check_nvidia}


def default_sources(check: str) -> list[Path]:
    names = ["**/*"] if check == "syntax" else [f"metric/{name}" for name in MODEL_SOURCES]
    return [path for name in names for path in sorted(ROOT.glob(f"src/{name}_kernels.c"))]


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("check", choices=CHECKS)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--match", default="", help="only the kernels with such names")
    arguments = parser.parse_args()
    failures, model_seconds = 0, 0.0
    with tempfile.TemporaryDirectory() as folder:
        sources = arguments.sources or default_sources(arguments.check)
        for kernel in kernels_of(sources, Path(folder)):
            if not re.search(arguments.match, kernel.name):
                continue
            began = cpu_seconds()
            faults = CHECKS[arguments.check](kernel)
            seconds = cpu_seconds() - began
            model_seconds += seconds if V061_KERNELS.fullmatch(kernel.name) else 0
            failures += bool(faults)
            print(f"{kernel.name:28} {seconds:5.1f} s  {'; '.join(faults) or 'good'}", flush=True)
    if arguments.check == "intel" and not (arguments.sources or arguments.match):
        print(f"v0.6.1 at 8 bits: {model_seconds:.1f} CPU seconds; the most is {MOST_SECONDS}")
        failures += model_seconds >= MOST_SECONDS
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
