#!/usr/bin/env python3
"""The size of a ladder's report, and how fast Chromium draws it: as scored, and as a long film.

For the film, the clips' scores, frame types and sizes are repeated, with a cut every four seconds.
The pictures are the clips' own. It needs the Python package.
"""

import argparse
import itertools
import json
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import vmafx

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.page import seen_in_browser  # type: ignore[import-not-found]

TIMING = """
  const timed = (act) => {
    const start = performance.now();
    act();
    document.body.offsetHeight;
    return performance.now() - start;
  };
  const loading = performance.now();
  const zooms = ["#closer", "#further"].flatMap((id) =>
    Array.from({ length: 10 }, () => timed(() => all(id)[0].click())));
  return [loading, Math.max(...zooms)];
"""


def lengthened(result: vmafx.Result, hours: float, path: Path) -> vmafx.Result:
    rate = result.receipt["provenance"]["reference"]["frame_rate"]
    count = round(3600 * hours * rate)

    def repeated(values: Iterable[Any]) -> list[Any]:
        return list(itertools.islice(itertools.cycle(values), count))

    result.save(path)
    saved = json.loads(path.read_text())
    saved["frames"] = list(range(count))
    saved["series"] = {"vmaf": saved["series"]["vmaf"]}
    saved["series"]["vmaf"]["values"] = repeated(saved["series"]["vmaf"]["values"])
    saved["timeline"] |= {
        "times": [frame / rate for frame in range(count + 1)],
        "bytes": repeated(saved["timeline"]["bytes"]),
        "types": "".join(repeated(saved["timeline"]["types"])),
        "cuts": list(range(0, count, round(4 * rate)))[1:],
    }
    path.write_text(json.dumps(saved))
    return vmafx.Result.load(path)


def measure(title: str, results: list[vmafx.Result], page: Path) -> None:
    results[0].report(page, *results[1:])
    loading, zoom = seen_in_browser(page, TIMING, width=1280)
    size = page.stat().st_size / 1e6
    print(
        f"{len(results)} {title}: {size:.2f} MB, loaded in {loading:.0f} ms, zoom in {zoom:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("encodes", nargs="+", type=Path)
    parser.add_argument("--hours", type=float, default=2)
    asked = parser.parse_args()
    results = list(vmafx.score(asked.reference, asked.encodes))
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        films = [lengthened(one, asked.hours, Path(folder, "saved.json")) for one in results]
        measure("as scored", results, page)
        measure("lengthened", films[:1], page)
        measure("lengthened", films, page)


if __name__ == "__main__":
    main()
