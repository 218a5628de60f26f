"""The settings that a manifest gives a row, as spreadsheets save them."""

import os
import re
from typing import cast

from ._files import Range
from ._library import Error
from ._manifest import ROW_OPTIONS, Manifest, Row, chroma_of, meaning_of, whole_number
from ._options import OPTIONS
from ._requests import portable_models
from ._settings import FileSettings, devices_of, memory_of

COUNTS = (
    *("width", "height", "depth", "subsample", "tiny_threads"),
    *("frame_skip_ref", "frame_skip_dist", "frame_cnt"),
)
DECIMALS = ("start", "end", "ref_start", "dist_start", "rate")
VERBATIM = ("label", "ref_filter", "dist_filter", "require", "group", "anchor")
SWITCHES = dict.fromkeys(("true", "yes", "on", "1", "1.0"), True)
SWITCHES |= dict.fromkeys(("false", "no", "off", "0", "0.0"), False)


def _value_of(name: str, text: str, folder: str) -> object:
    kind = OPTIONS.get(name, {}).get("type")
    if name in VERBATIM:
        return text
    if name == "model":
        return portable_models(text, folder)
    if name == "tiny_model":
        return os.path.join(folder, text)
    if name == "features":
        return text.split()
    if name in COUNTS or kind == "int":
        return whole_number(name, text)
    word = "".join(text.lower().split())
    if name in DECIMALS:
        return word.replace(",", ".")
    if name in ("chroma", "score_chroma"):
        return chroma_of(word)
    return SWITCHES.get(word, word) if kind == "bool" else word


def settings_of(manifest: Manifest, row: Row) -> FileSettings:
    cells = {name: manifest.text(row, f"option.{name}") for name in ROW_OPTIONS if name != "frames"}
    given = {name: _value_of(name, text, manifest.folder) for name, text in cells.items() if text}
    settings = manifest.raw_format(row) | cast(FileSettings, given)
    devices_of(settings)
    memory_of(settings)
    return settings


def frames_of(manifest: Manifest, row: Row) -> Range:
    text = manifest.text(row, "option.frames")
    found = re.fullmatch(r"(\d*):(\d*)", text or ":", re.ASCII)
    if not found:
        raise Error(f'option.frames must be A:B, such as 100:200, not "{text}"', "input")
    return int(found[1] or 0), int(found[2]) if found[2] else None


def notes_on(manifest: Manifest) -> list[dict[str, str]]:
    """A column that is named like an option may be meant as one."""
    options = (
        meaning_of(f"option.{title}")
        for title, meaning in zip(manifest.header, manifest.meanings, strict=True)
        if not meaning
    )
    return [
        {
            "code": "column",
            "message": f'the column "{option.removeprefix("option.")}" is only copied to the '
            f"summary: to apply it to its rows, name it {option}",
        }
        for option in dict.fromkeys(options)
        if option and option not in manifest.meanings
    ]
