"""Reads a manifest, as spreadsheets and people write them."""

import codecs
import csv
import difflib
import io
import math
import os
import re
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

from ._library import Error, Path
from ._settings import FileSettings
from ._sources import is_url

# A column option.NAME takes a keyword's name, or the program's flag for it.
ROW_OPTIONS = {name: [name] for name in sorted(FileSettings.__optional_keys__ - {"threads"})}
ROW_OPTIONS |= {
    "frames": ["frames"],
    "features": ["features", "feature"],
    "chroma": ["chroma", "pixel_format"],
    "depth": ["depth", "bitdepth"],
}
SPELLINGS = {
    "reference": ("reference", "ref", "referencepath", "refpath"),
    "distorted": ("distorted", "dis", "dist", "distortedpath", "dispath"),
    "width": ("width",),
    "height": ("height",),
    "chroma": ("chroma", "pixelformat"),
    "depth": ("depth", "bitdepth"),
    "score": ("score", "mos", "dmos"),
    "content": ("content", "contentid"),
} | {
    f"option.{name}": tuple(f"option{spelling.replace('_', '')}" for spelling in spellings)
    for name, spellings in ROW_OPTIONS.items()
}
MEANINGS = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}
LINES_BEFORE_HEADER = 20


@dataclass
class Row:
    line: int
    cells: list[str]


@dataclass
class Manifest:
    path: str
    header: list[str]
    rows: list[Row]

    @property
    def folder(self) -> str:
        return os.path.dirname(os.path.abspath(self.path))

    @cached_property
    def meanings(self) -> list[str | None]:
        return list(map(meaning_of, self.header))

    def column(self, meaning: str) -> int | None:
        found = [i for i, known in enumerate(self.meanings) if known == meaning]
        if len(found) > 1:
            titles = " and ".join(f'"{self.header[i]}"' for i in found)
            raise Error(f'"{self.path}": the columns {titles} mean the same; rename one', "input")
        return found[0] if found else None

    def require(self, meaning: str) -> None:
        if self.column(meaning) is None:
            raise Error(
                f'"{self.path}" has no column "{meaning}", only {", ".join(self.header)}', "input"
            )

    def text(self, row: Row, meaning: str) -> str:
        column = self.column(meaning)
        if any(row.cells[len(self.header) :]):
            raise Error(
                f"the row has {len(row.cells)} cells and the header {len(self.header)}: put "
                "quotes around a cell that holds the separator",
                "input",
            )
        return row.cells[column] if column is not None and column < len(row.cells) else ""

    def file(self, row: Row, meaning: str) -> str:
        """Relative paths start at the manifest's folder."""
        text = self.text(row, meaning)
        if not text:
            raise Error(f"the {meaning} cell is empty", "input")
        if is_url(text):
            return text
        plain = os.path.expanduser(text).replace("\\", "/").replace("\N{NO-BREAK SPACE}", " ")
        spellings = (text, normalize("NFC", plain), normalize("NFD", plain))
        paths = [os.path.join(self.folder, spelling) for spelling in spellings]
        return next(filter(os.path.exists, paths), paths[0])

    def number(self, row: Row, meaning: str) -> float:
        """A comma is a decimal comma: no subjective scale reaches the thousands."""
        text = self.text(row, meaning)
        try:
            value = float(normalize("NFKC", text).replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise Error(f'the {meaning} "{text}" is not a number', "input")
        return value

    def raw_format(self, row: Row) -> FileSettings:
        settings = FileSettings()
        for meaning in ("width", "height", "depth"):
            if text := self.text(row, meaning):
                settings[meaning] = whole_number(meaning, text)
        if text := self.text(row, "chroma"):
            settings["chroma"] = chroma_of(text.lower())
        return settings


def whole_number(name: str, text: str) -> int:
    found = re.fullmatch(r"(\d{1,2}[.,'\s]\d{3}|\d+)(?:[.,]0{1,2})?", text)
    if not found:
        raise Error(f'the {name} "{text}" is not a whole number', "input")
    return int(re.sub(r"\D", "", found[1]))


def chroma_of(text: str) -> str:
    """A spreadsheet takes 4:2:0 for a time, and saves it as 04:02:00."""
    found = re.fullmatch(r"(?:yuv)?0?4(?::0?)?(\d)(?::0?)?(\d)p?(?:[.,]0+)?", text)
    return (
        f"4{found[1]}{found[2]}" if found else "400" if text in ("gray", "grey", "mono") else text
    )


def meaning_of(title: str) -> str | None:
    return MEANINGS.get(re.sub(r"[\W_]", "", title.lower()))


def _decode(path: str, content: bytes) -> str:
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise Error(f'"{path}" is a workbook: save it as CSV', "input")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def _split(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = (Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [row for row in rows if any(row.cells)]


def read_manifest(given: Path) -> Manifest:
    """The header is the first row that names the distorted column, under any separator."""
    path = os.fspath(given)
    try:
        with open(path, "rb") as file:
            text = _decode(path, file.read()).rstrip("\x1a")
        splits = [_split(text, separator) for separator in ",;\t|"]
    except (OSError, csv.Error) as cause:
        reason = getattr(cause, "strerror", cause)
        raise Error(f'cannot read "{path}": {reason}', "input") from None
    for rows in splits:
        for position, header in enumerate(rows[:LINES_BEFORE_HEADER]):
            if "distorted" in map(meaning_of, header.cells):
                body = [row for row in rows[position + 1 :] if row.cells != header.cells]
                return _checked(Manifest(path, header.cells, body))
    raise Error(f'"{path}" needs a header row with the columns reference and distorted', "input")


def _checked(manifest: Manifest) -> Manifest:
    if not manifest.rows:
        raise Error(f'"{manifest.path}" has a header but no rows', "input")
    for meaning in SPELLINGS.keys() - {"score", "content"}:
        manifest.column(meaning)
    for title, known in zip(manifest.header, manifest.meanings, strict=True):
        if not known and title.lower().startswith("option."):
            names = [f"option.{name}" for name in ROW_OPTIONS]
            (nearest,) = difflib.get_close_matches(title.lower(), names, n=1, cutoff=0)
            message = f"the column {title!r} names no option; the nearest is {nearest}"
            raise Error(f'"{manifest.path}": {message}', "input")
    return manifest
