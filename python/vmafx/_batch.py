"""Scores a catalogue, and sums it up in one table."""

from __future__ import annotations

import csv
import io
import os
import re
from typing import TYPE_CHECKING, Any

from ._catalogue import Running, default_folder, score_catalogue
from ._columns import notes_on
from ._library import Error, Path
from ._manifest import Manifest, read_manifest
from ._result import Result, write_whole
from ._settings import FileSettings, check_keywords
from ._sources import without_secrets

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

POOLING = ["harmonic_mean", "perc5", "perc1", "min"]
CLOSING_COLUMNS = ["warnings", "error", "result"]


def _measures(outcome: str | Error) -> dict[str, Any]:
    if isinstance(outcome, Error):
        return {"warnings": "", "error": str(outcome), "result": ""}
    result = Result.load(outcome)
    values: dict[str, Any] = {"frames": len(result)}
    for name in result._headlines():
        titles = [name, *(f"{name}_{method}" for method in POOLING)]
        values.update(zip(titles, result._pool(["mean", *POOLING], name), strict=True))
    values |= {name: result.pool("mean", name) for name in result if name not in values}
    codes = " ".join(dict.fromkeys(warning["code"] for warning in result.warnings))
    return values | result.aggregates | {"warnings": codes, "error": "", "result": outcome}


def _own_titles(manifest: Manifest, taken: list[str]) -> dict[int, str]:
    """The manifest's columns are carried along, under titles that clash with no other."""
    titles: dict[int, str] = {}
    for column, title in enumerate(manifest.header):
        while title in taken or title in titles.values():
            title = f"manifest_{title}"
        if title:
            titles[column] = title
    for meaning in ("reference", "distorted"):
        if (known := manifest.column(meaning)) is not None:
            titles[known] = meaning
    return titles


def _inert(cell: object) -> object:
    """A spreadsheet would run a cell that begins like a formula."""
    formula = isinstance(cell, str) and re.match(r"[=@\t\r]|[-+](?![\d.,]+$)", cell)
    return f"'{cell}" if formula else cell


def _write_summary(path: str, table: pd.DataFrame) -> None:
    text = io.StringIO()
    cells = table.astype(object).where(table.notna(), "")
    rows: list[Any] = [table.columns, *cells.itertuples(index=False)]
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    write_whole(path, text.getvalue().encode(errors="replace"))


def summary_path(manifest: Path, output: Path | None) -> str:
    return os.path.join(output or default_folder(manifest), "summary.csv")


def batch(
    manifest: Path,
    output: Path | None = None,
    *,
    scheduler: Any = None,
    frames_per_task: int | None = None,
    progress: bool = True,
    **settings: Unpack[FileSettings],
) -> pd.DataFrame:
    """Scores each row of a CSV manifest, with `score`'s keywords. The table is indexed by line.

    output: the folder for summary.csv and the results, by default MANIFEST_scores. Work that is
        there already is not done again.
    scheduler: a Dask scheduler's address, a cluster or a Client; None uses the local cores.
    frames_per_task: the least length of the ranges into which videos are split.

    A row that fails has its message in the column "error".
    """
    import pandas as pd

    check_keywords(settings, FileSettings, "batch")
    sheet = read_manifest(manifest)
    summary = os.path.abspath(summary_path(manifest, output))
    if os.path.exists(summary) and os.path.samefile(summary, manifest):
        raise Error(f'"{manifest}" would be overwritten: choose another output folder', "output")
    running = Running(scheduler=scheduler, frames_per_task=frames_per_task, progress=progress)
    outcomes = score_catalogue(sheet, os.path.dirname(summary), settings, running)

    measures = [_measures(outcome) for outcome in outcomes]
    found = dict.fromkeys(["frames", *(title for row in measures for title in row)])
    ours = [title for title in found if title not in CLOSING_COLUMNS] + CLOSING_COLUMNS
    theirs = _own_titles(sheet, ours)
    for row, values in zip(sheet.rows, measures, strict=True):
        cells = enumerate(map(without_secrets, row.cells))
        values.update({theirs[i]: cell for i, cell in cells if i in theirs})
    lines = pd.Index([row.line for row in sheet.rows], name="line")
    table = pd.DataFrame(measures, lines, [*theirs.values(), *ours]).astype({"frames": "Int64"})
    table.attrs["notes"] = notes_on(sheet)
    _write_summary(summary, table)
    return table
