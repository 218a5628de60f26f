"""Runs clang-tidy on the tree's own C files: python scripts/tidy.py BUILD_FOLDER

A file that is compiled several times is checked once, a vector source as AVX2.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The analyser's default of 225,000 steps for a function mostly goes into unrolling pixel loops.
EFFORT = [
    f"--extra-arg={word}" for word in ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=25000")
]


def own_commands(build: Path) -> dict[Path, dict[str, str]]:
    commands: dict[Path, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = Path(entry["directory"], entry["file"]).resolve()
        generated = path.is_relative_to(build)
        if path.suffix == ".c" and not generated and "-DSIMD_AVX512" not in entry["command"]:
            commands.setdefault(path, entry)
    return commands


def main() -> int:
    commands = own_commands(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(commands.values())))

        def check(path: Path) -> bool:
            call = ["clang-tidy", "-p", folder, "--quiet", *EFFORT, str(path)]
            done = subprocess.run(call, capture_output=True, text=True, check=False)
            if done.returncode:
                print(done.stdout or done.stderr, flush=True)
            return done.returncode == 0

        failures = list(pool.map(check, commands)).count(False)
    print(f"clang-tidy: {len(commands)} files, {failures} with findings")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
