"""Compiles kernel sources with nvcc, and writes the C table that embeds the results.

images.py targets NVCC [CARD]...
images.py compile SOURCE FATBIN TABLE TARGETS NVCC [FLAG]...
images.py embed OUTPUT NVCC [FATBIN TABLE]...
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Each serves its major version, and other cards compile the PTX.
DEFAULT_TARGETS = (75, 80, 90, 100, 120)

# The dialect has faster primitives from this compute capability on.
NEWER_PRIMITIVES = 80

ENTRY = re.compile(r"\.entry (\w+)\(\s*\.param [^\[]*\[(\d+)\]\s*\)\s*\.maxntid (\d+)")


def print_targets(nvcc: str, *cards: str) -> int:
    """Given the compute capabilities of cards, only the nearest target at or below each."""
    if not all(card.isdecimal() for card in cards):  # such as nvidia-smi's "[N/A]"
        cards = ()
    listing = subprocess.run([nvcc, "--list-gpu-code"], check=True, capture_output=True, text=True)
    targets = [target for target in DEFAULT_TARGETS if f"sm_{target}" in listing.stdout.split()]
    nearest = {max((t for t in targets if t <= int(card)), default=targets[0]) for card in cards}
    print(*sorted(nearest or targets))
    return 0


def target_flags(targets: list[int]) -> list[str]:
    """Runs the slow front end twice at most, however many targets there are."""
    older = sorted(target for target in targets if target < NEWER_PRIMITIVES)
    newer = sorted(target for target in targets if target >= NEWER_PRIMITIVES)
    flags = []
    for family in filter(None, (older, newer)):
        code = [f"sm_{target}" for target in family]
        if family[-1] == max(targets):
            code.append(f"compute_{family[0]}")
        flags.append(f"-gencode=arch=compute_{family[0]},code=[{','.join(code)}]")
    return flags


def compile_source(source: str, fatbin: str, table: str, targets: str, *nvcc: str) -> int:
    flags = target_flags([int(target) for target in targets.split(",")])
    with tempfile.TemporaryDirectory() as folder:
        keep = ["--keep", "--keep-dir", folder, "-MD", "-MF", fatbin + ".d"]
        command = [*nvcc, *flags, *keep, "-fatbin", "-Xfatbin=-compress-all", source, "-o", fatbin]
        status = subprocess.run(command, check=False).returncode
        if status == 0:
            ptx = next(Path(folder).glob("*.ptx")).read_text()
            rows = [
                f'{{"{name}", {threads}, .argument_size = {size}}},\n'
                for name, size, threads in ENTRY.findall(ptx)
            ]
            Path(table).write_text("".join(rows))
    return status


def embed(output: str, nvcc: str, *files: str) -> int:
    version = subprocess.run([nvcc, "--version"], check=True, capture_output=True, text=True)
    major = re.findall(r"release (\d+)", version.stdout)[0]
    lines = ['#include "gpu/cuda/cuda.h"', f"const int vx_cuda_toolkit_major = {major};"]
    images = []
    for number, (fatbin, table) in enumerate(zip(files[::2], files[1::2], strict=True)):
        text = "".join(f"\\x{byte:02x}" for byte in Path(fatbin).read_bytes())
        lines.append(f'static const _Alignas(16) char fatbin_{number}[] = "{text}";')
        rows = Path(table).read_text()
        lines.append(f"static const GpuKernel kernels_{number}[] = {{\n{rows}{{0}}}};")
        images.append(f"{{fatbin_{number}, kernels_{number}}}, ")
    lines.append(f"static const CudaImage images[] = {{{''.join(images)}{{0}}}};")
    lines.append("const CudaImage *const vx_cuda_images = images;\n")
    Path(output).write_text("\n".join(lines))
    return 0


if __name__ == "__main__":
    if sys.argv[1] == "targets":
        sys.exit(print_targets(*sys.argv[2:]))
    if sys.argv[1] == "compile":
        sys.exit(compile_source(*sys.argv[2:]))
    sys.exit(embed(*sys.argv[2:]))
