"""Scores a catalogue, and sums it up in one table."""

from __future__ import annotations

import csv
import io
import os
import re
from typing import TYPE_CHECKING, Any

from ._catalogue import Running, default_folder, questions_for, score_catalogue
from ._columns import notes_on
from ._decisions import decide
from ._files import answers_on, decision_of
from ._library import Error, Path
from ._manifest import Manifest, read_manifest
from ._result import Result, write_whole
from ._settings import FileSettings, Questions, check_keywords, questions_of
from ._sources import without_secrets

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

INPUTS = ("reference", "distorted")
POOLING = ["harmonic_mean", "perc5", "perc1", "min"]
DECIDED_COLUMNS = ["group", "hull", "bd_rate", "pass", "failures"]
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


def _judge(named_rows: list[tuple[str, dict[str, Any]]], questions: Questions) -> None:
    """Adds the answers to rows that are one ladder, or to a single one. They are named as in the
    manifest, so that their groups do not depend on where it lies."""
    rows = [row for _, row in named_rows]
    results = [Result.load(row["result"]) for row in rows]
    for (name, _), result in zip(named_rows, results, strict=True):
        result.receipt["provenance"]["distorted"].setdefault("label", name)
    reference = results[0].receipt["provenance"].get("reference", {}).get("path")
    answers = answers_on(reference, lambda asked: decide(results, **asked), questions, stacklevel=5)
    for index, row in enumerate(rows):
        decision = decision_of(answers, index, "group" in questions)
        if "failures" in decision:
            decision["failures"] = "; ".join(one["message"] for one in decision["failures"])
        row |= {key: decision[key] for key in DECIDED_COLUMNS if key in decision}
        row["warned"] = answers["inputs"][index]["warned"]
        if "anchor" not in questions:
            row.pop("bd_rate", None)


def _decide_rows(
    sheet: Manifest, measures: list[dict[str, Any]], settings: FileSettings, reports: bool
) -> None:
    """The rows of one reference that are grouped alike are a ladder."""
    ladders: dict[tuple[str, str | None, str | None], list[tuple[str, dict[str, Any]]]] = {}
    for row, values in zip(sheet.rows, measures, strict=True):
        if values["error"]:
            continue
        questions = questions_for(sheet, row, settings)
        rules = questions_of({"require": questions.get("require")})
        named = without_secrets(sheet.text(row, "distorted")), values
        if rules or values["warnings"]:
            _judge([named], rules)
        if "group" in questions:
            reference = sheet.column("reference") is not None and sheet.file(row, "reference")
            key = reference or "", questions["group"], questions.get("anchor")
            ladders.setdefault(key, []).append(named)
        if reports:
            values["report"] = os.path.splitext(values["result"])[0] + ".html"
            Result.load(values["result"]).report(values["report"], **rules)
    for (_, group, anchor), rows in ladders.items():
        _judge(rows, questions_of({"group": group, "anchor": anchor}))
    gated = any("pass" in values for values in measures) or settings.get("require")
    for values in measures if gated else []:
        values.setdefault("pass", not values["error"])


def _own_titles(manifest: Manifest, taken: list[str]) -> dict[int, str]:
    """The manifest's columns are carried along, under titles that clash with no other."""
    titles: dict[int, str] = {}
    for column, title in enumerate(manifest.header):
        while title in taken or title in titles.values():
            title = f"manifest_{title}"
        if title:
            titles[column] = title
    for meaning in INPUTS:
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
    reports: bool = False,
    **settings: Unpack[FileSettings],
) -> pd.DataFrame:
    """Scores each row of a CSV manifest, with `score`'s keywords. The table is indexed by line.

    output: the folder for summary.csv and the results, by default MANIFEST_scores. Work that is
        there already is not done again.
    scheduler: a Dask scheduler's address, a cluster or a Client; None uses the local cores.
    frames_per_task: the least length of the ranges into which videos are split.
    reports: writes each row's HTML report beside its result.

    A row that fails has its message in the column "error". `require` adds the columns "pass" and
    "failures". The table's `attrs["warned"]` lists the lines with warnings about their inputs.
    """
    import pandas as pd

    check_keywords(settings, FileSettings, "batch")
    sheet = read_manifest(manifest)
    summary = os.path.abspath(summary_path(manifest, output))
    if os.path.exists(summary) and os.path.samefile(summary, manifest):
        raise Error(f'"{manifest}" would be overwritten: choose another output folder', "output")
    running = Running(scheduler=scheduler, frames_per_task=frames_per_task, progress=progress)
    outcomes = score_catalogue(sheet, os.path.dirname(summary), settings, running, reports)

    measures = [_measures(outcome) for outcome in outcomes]
    _decide_rows(sheet, measures, settings, reports)
    warned = [values.pop("warned", False) for values in measures]
    found = dict.fromkeys(["frames", *(title for row in measures for title in row)])
    last = [title for title in DECIDED_COLUMNS if title in found] + CLOSING_COLUMNS
    last += ["report"] if reports else []
    ours = [title for title in found if title not in last] + last
    theirs = _own_titles(sheet, ours)
    for row, values in zip(sheet.rows, measures, strict=True):
        values.update({theirs[i]: cell for i, cell in enumerate(row.cells) if i in theirs})
        values.update({name: without_secrets(values[name]) for name in INPUTS if name in values})
    lines = pd.Index([row.line for row in sheet.rows], name="line")
    table = pd.DataFrame(measures, lines, [*theirs.values(), *ours]).astype({"frames": "Int64"})
    table.attrs["notes"] = notes_on(sheet)
    table.attrs["gated"] = "pass" in found
    table.attrs["warned"] = lines[warned].tolist()
    _write_summary(summary, table)
    return table
