#!/usr/bin/env python3
"""Compares a back end or implementation with the CPU's C code at zero tolerance.

It also checks in the receipt that what was asked for really ran. With no arguments for vmaf, it
scores generated pairs with every extractor and a model of each family. Rust is compared in every
twin and v1 model, at 0, 1 and 4 threads, and may refuse a job if C does so in the same words.

    scripts/parity.py --backend cuda --dispatch graph
    scripts/parity.py --feature_impl rust --pairs clips
    scripts/parity.py --backend sycl -- -r ref.y4m -d dis.y4m --feature cambi
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Log = dict[str, Any]

# Width, height, depth and the noise's share of the range.
PAIRS = [(352, 288, 8, 0.03), (417, 323, 10, 0.02), (400, 320, 12, 1.0)]
MODELS = ["vmaf_v0.6.1", "vmaf_v0.6.1neg", "vmaf_v1.0.16_3d0h", "vmaf_float_v0.6.1"]
# Grouped by the smallest frame that they take.
V1_MODELS = [
    [f"vmaf_v1.0.16_{rate}{viewing}" for viewing in group for rate in ("", "hfr_")]
    for group in (["3d0h", "1d5h_2160"], ["5d0h"], ["3d0h_2160"])
]
RUST_THREADS = [0, 1, 4]


class ParityError(Exception):
    """A run failed, or differs from the CPU's."""


class RefusalError(ParityError):
    """The program ended by itself, with a message."""


def write_clip(path: Path, width: int, height: int, depth: int, noise: float) -> None:
    """Three frames: a smooth ramp, which bands, above a moving texture with noise."""
    generator = random.Random(path.name)
    peak = (1 << depth) - 1
    chroma = ((width + 1) // 2, (height + 1) // 2)
    tag = "420jpeg" if depth == 8 else f"420p{depth}"

    def sample(x: int, y: int, time: int, textured: bool) -> bytes:
        value = 0.1 + (x + y) / 9000
        if textured:
            texture = ((x + 2 * time) ** 2 + 3 * y * y) % 997 / 2000
            value += texture + noise * (generator.random() - 0.3)
        return round(min(max(value, 0), 1) * peak).to_bytes(1 + (depth > 8), "little")

    with path.open("wb") as out:
        out.write(f"YUV4MPEG2 W{width} H{height} F25:1 Ip C{tag}\n".encode())
        for time in range(3):
            out.write(b"FRAME\n")
            for columns, rows in ((width, height), chroma, chroma):
                for y in range(rows):
                    out.write(b"".join(sample(x, y, time, y > rows // 4) for x in range(columns)))


def run(command: list[str], environment: dict[str, str] | None = None) -> Log:
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode:
        kind = RefusalError if done.returncode > 0 else ParityError
        raise kind(f"exit status {done.returncode}: {done.stderr.strip()}")
    result: Log = json.loads(done.stdout)
    return result


def generated_pairs(folder: Path) -> Iterator[list[str]]:
    for width, height, depth, noise in PAIRS:
        paths = [folder / f"{side}_{width}x{height}_{depth}bit.y4m" for side in ("ref", "dis")]
        for path in paths:
            write_clip(path, width, height, depth, noise)
        yield ["-r", str(paths[0]), "-d", str(paths[1])]


def pairs_in(folder: Path) -> Iterator[list[str]]:
    for reference in sorted(folder.glob("*_ref.*")):
        distorted = reference.with_stem(reference.stem.removesuffix("ref") + "dis")
        if not distorted.exists():
            raise ParityError(f"{distorted} is missing")
        yield ["-r", str(reference), "-d", str(distorted)]


def default_requests(asked: argparse.Namespace, features: list[Log]) -> list[list[str]]:
    listed = run([asked.vmaf, "--list-models"])["models"]
    available = {model["name"] for model in listed if model["available"]}
    if asked.feature_impl == "rust":
        # Apart, so that a refusal hides nothing else.
        extractors = [[feature["name"]] for feature in features if feature["rust"]]
        families = V1_MODELS
    else:
        extractors, families = [[feature["name"] for feature in features]], [MODELS]
    requests = [["-n", *(f"--feature={name}" for name in names)] for names in extractors]
    for family in families:
        requests.append([f"--model=version={n}:name={n}" for n in family if n in available])
    return [request for request in requests if request]


def jobs_of(asked: argparse.Namespace, features: list[Log], folder: Path) -> Iterator[list[str]]:
    if asked.arguments and not asked.pairs:
        yield asked.arguments
        return
    requests = [asked.arguments] if asked.arguments else default_requests(asked, features)
    for pair in pairs_in(asked.pairs) if asked.pairs else generated_pairs(folder):
        for request in requests:
            yield [*pair, *request]


def values_of(log: Log) -> dict[str, str]:
    """As text, so that signed zeros and missing values count too."""
    sections = {f"frame {frame['frameNum']}": frame["metrics"] for frame in log["frames"]}
    sections |= {"pooled": log["pooled_metrics"], "aggregate": log["aggregate_metrics"]}
    return {f"{where}: {k}": repr(v) for where, part in sections.items() for k, v in part.items()}


def compare_values(expected: Log, got: Log) -> int:
    wanted, found = values_of(expected), values_of(got)
    wrong = [key for key in wanted | found if wanted.get(key) != found.get(key)]
    if wrong:
        lines = [f"{key} is {found.get(key)}, on the CPU {wanted.get(key)}" for key in wrong[:5]]
        raise ParityError("\n    ".join([f"{len(wrong)} values differ", *lines]))
    if not any(frame["metrics"] for frame in expected["frames"]):
        raise ParityError("there are no values to compare")
    return len(wanted)


def check_receipt(expected: Log, got: Log, features: list[Log], asked: argparse.Namespace) -> None:
    offered = {feature["name"]: feature["backends"] for feature in features}
    ran = {entry["extractor"]: entry for entry in got["feature_backends"]}
    if got["backend_used"] != asked.backend:
        raise ParityError(f"the back end was {got['backend_used']}")
    if asked.feature_impl == "rust" and not any(name.endswith("_rust") for name in ran):
        raise ParityError("no Rust twin ran")
    for name in (entry["extractor"] for entry in expected["feature_backends"]):
        if asked.backend == "cpu" or asked.backend not in offered.get(name, []):
            continue
        entry = ran.get(f"{name}_{asked.backend}")
        if not entry:
            raise ParityError(f"{name} did not run on {asked.backend}")
        if asked.dispatch not in (None, entry["dispatch"]):
            raise ParityError(f"{name} ran with {entry['dispatch']} dispatch")


def check_twins(expected: Log, got: Log, features: list[Log]) -> None:
    twins = {feature["name"] for feature in features if feature["rust"]}
    names = [entry["extractor"] for entry in expected["feature_backends"]]
    wanted = [f"{name}_rust" if name in twins else name for name in names]
    ran = [entry["extractor"] for entry in got["feature_backends"]]
    if ran != wanted:
        raise ParityError(f"{', '.join(ran)} ran in place of {', '.join(wanted)}")
    if any(
        model.get("prediction") != "rust"
        for model in got["provenance"]["models"]
        if "provider" not in model
    ):
        raise ParityError("prediction did not run in Rust")
    if got["warnings"] != expected["warnings"]:
        raise ParityError(f"the warnings are {got['warnings']}, in C {expected['warnings']}")


def attempt(command: list[str], environment: dict[str, str] | None = None) -> Log | str:
    """The log, or the exit status and message of a refusal."""
    try:
        return run(command, environment)
    except RefusalError as refusal:
        return str(refusal)


def check(job: list[str], features: list[Log], asked: argparse.Namespace) -> int:
    """The number of equal values; 0 if C and Rust refuse the job alike."""
    environment = dict(os.environ)
    if asked.dispatch:
        environment[f"VMAF_{asked.backend.upper()}_DISPATCH"] = asked.dispatch
    rust = asked.feature_impl == "rust"
    common = [asked.vmaf, *job, "-q", "--precision=max", "--json", "-o", "-"]
    expected = attempt([*common, "--backend=cpu", "--feature_impl=c"])
    choice = [f"--backend={asked.backend}", f"--feature_impl={asked.feature_impl}"]
    compared = 0
    for threads in [[f"--threads={count}"] for count in RUST_THREADS] if rust else [[]]:
        got = attempt([*common, *choice, *threads, f"--device={asked.device}"], environment)
        if isinstance(expected, str) or isinstance(got, str):
            if rust and got == expected:
                continue
            outcomes = [side if isinstance(side, str) else "scores" for side in (got, expected)]
            raise ParityError("{}\n    on the CPU: {}".format(*outcomes))
        check_receipt(expected, got, features, asked)
        if rust and asked.backend == "cpu":
            check_twins(expected, got, features)
        compared += compare_values(expected, got)
    return compared


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--vmaf", default=str(Path(__file__).parents[1] / "build/vmaf"))
    parser.add_argument(
        "--backend", default="cpu", choices=["cpu", "cuda", "hip", "sycl", "opencl"]
    )
    parser.add_argument("--device", default=0, type=int)
    parser.add_argument("--dispatch", choices=["direct", "graph"])
    parser.add_argument("--feature_impl", default="c", choices=["c", "rust"])
    parser.add_argument("--pairs", type=Path, help="a folder of NAME_ref.EXT and NAME_dis.EXT")
    parser.add_argument("arguments", nargs="*", help="for vmaf, after --")
    asked = parser.parse_args()
    if asked.backend == "cpu" and asked.feature_impl == "c":
        parser.error("name a --backend or a --feature_impl to compare with the CPU")

    features = run([asked.vmaf, "--list-features"])["features"]
    if asked.feature_impl == "rust" and not any(feature["rust"] for feature in features):
        raise ParityError("this build has no Rust twins")
    compared = refused = failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for job in jobs_of(asked, features, Path(folder)):
            try:
                count = check(job, features, asked)
                compared, refused = compared + count, refused + (count == 0)
            except ParityError as failure:
                print(f"FAIL {' '.join(job)}\n    {failure}")
                failed += 1
    if refused:
        print(f"{refused} runs were refused alike")
    print(f"{compared} values are equal, {failed} runs failed")
    return int(failed > 0 or compared == 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ParityError) as cause:
        sys.exit(f"parity: {cause}")
