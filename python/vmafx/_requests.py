"""Models and features as text, which the library reads."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from . import _abi
from ._library import Path, c_text, call, library
from ._settings import DEFAULT_MODEL, MODEL_FOR_DISPLAY, listed

SOURCE_KEYS = ("version", "path", "name")


class ModelRequest(NamedTuple):
    source: dict[str, str]  # its version or path, and its name
    switches: dict[str, str]
    options: list[tuple[str, str]]  # EXTRACTOR.OPTION and the value

    def is_chosen_later(self) -> bool:
        """Whether the videos decide which model runs."""
        return self.source.get("version", "" if "path" in self.source else "v1") == "v1"

    def text(self) -> str:
        """Stored results are filed under this spelling."""
        return _joined([*self.source.items(), *self.switches.items(), *self.options])


def _joined(items: list[tuple[str, str]]) -> str:
    return ":".join(f"{key}={value}".replace(":", "\\:") for key, value in items)


@contextmanager
def _parsed(function: str, *arguments: object) -> Iterator[Any]:
    request = ctypes.POINTER(_abi.VmafxRequest)()
    call(function, request, *arguments)
    try:
        yield request.contents
    finally:
        library.vmafx_free(request)


def _items_of(request: _abi.VmafxRequest) -> list[tuple[str, str]]:
    items = request.items[: request.item_count]
    return [(os.fsdecode(item.name), os.fsdecode(item.value)) for item in items]


def read_models(models: Path | Sequence[Path] | None) -> Iterator[_abi.VmafxRequest]:
    """Each request lasts until the next one is asked for."""
    taken: list[bytes] = []
    for model in listed(models):
        text = model if isinstance(model, str) else _joined([("path", os.fspath(model))])
        names = _abi.array_of(ctypes.c_char_p, taken)
        unnamed = text == MODEL_FOR_DISPLAY
        text = DEFAULT_MODEL if unnamed else text
        with _parsed("parse_model", c_text(text), names, len(taken)) as request:
            if unnamed:
                request.item_count = 0
            taken.append(request.series)
            yield request


def read_features(features: str | Sequence[str] | None) -> Iterator[_abi.VmafxRequest]:
    """Each request lasts until the next one is asked for."""
    for feature in listed(features):
        with _parsed("parse_feature", c_text(str(feature))) as request:
            yield request


def parse_models(models: Path | Sequence[Path] | None) -> list[ModelRequest]:
    parsed = []
    for request in read_models(models):
        parsed.append(model := ModelRequest({}, {}, []))
        for key, value in _items_of(request):
            if "." in key:
                model.options.append((key, value))
            else:
                (model.source if key in SOURCE_KEYS else model.switches)[key] = value
        model.source.setdefault("name", os.fsdecode(request.series))
    return parsed


def feature_options(feature: str) -> list[str]:
    return [name for request in read_features(feature) for name, _ in _items_of(request)]


def portable_models(models: Path | Sequence[Path] | None, folder: str = "") -> list[str]:
    """The same requests, in words that do not depend on the working folder."""
    requests = parse_models(models)
    for source, _, _ in requests:
        if "path" in source:
            source["path"] = os.path.abspath(os.path.join(folder, source["path"]))
    return [request.text() for request in requests]
