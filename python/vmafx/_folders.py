"""Keeps the MCP server's requests inside the folders that it was given."""

import contextlib
import json
import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import PurePath
from typing import Any

from ._library import Error, c_text
from ._requests import feature_options, parse_models

LARGEST_MODEL = 64 << 20


def _refuse_writing(options: Iterable[str]) -> None:
    """Options that name a path, such as CAMBI's heatmaps_path, write files."""
    for option in options:
        if "_path" in option:
            raise Error(f"the option {option} is not allowed: this server writes no files")


def _check_model_file(path: str) -> None:
    def check(members: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, value in members:
            if key == "feature_opts_dicts" and isinstance(value, list):
                _refuse_writing(name for one in value if isinstance(one, dict) for name in one)
        return dict(members)

    try:
        with open(path, "rb") as file:
            json.loads(file.read(LARGEST_MODEL), object_pairs_hook=check)
    except (OSError, ValueError, RecursionError) as cause:
        raise Error(f'cannot read the model "{path}": {cause}', "model") from None


class Folders:
    def __init__(self, folders: Sequence[str]) -> None:
        for folder in folders:
            if not os.path.isdir(folder):
                raise Error(f'"{folder}" is not a folder', "input")
        self.roots = [os.path.realpath(folder) for folder in folders]
        self._drives = {PurePath(path).drive.lower() for path in (*self.roots, *folders)}

    def _real(self, path: str) -> str:
        """The refusal does not tell whether a file outside exists."""
        c_text(path)
        whole = os.path.join(self.roots[0], path)
        # On Windows, to resolve a path of another host would already contact that host.
        if PurePath(whole).drive.lower() in self._drives:
            real = os.path.realpath(whole)
            # At a loop of links, realpath gives up and leaves later links unresolved.
            settled = os.path.realpath(real) == real
            if settled and any(PurePath(real).is_relative_to(root) for root in self.roots):
                return real
        allowed = ", ".join(self.roots)
        raise Error(f'"{path}" is outside the folders that may be read: {allowed}', "input")

    def file(self, path: str) -> str:
        """The real path."""
        if not os.path.isfile(real := self._real(path)):
            raise Error(f'"{path}" is not a file', "input")
        return real

    def entries(self, folder: str | None, pattern: str) -> list[dict[str, Any]]:
        """The files that match and the folders, as far as they may be read."""
        found: list[dict[str, Any]] = []
        for shown in [folder] if folder else ["", *self.roots[1:]]:
            try:
                names = sorted(os.listdir(self._real(shown)))
            except OSError as cause:
                raise Error(f'cannot list "{shown}": {cause.strerror}', "input") from None
            for name in names:
                path = os.path.join(shown, name)
                with contextlib.suppress(Error, OSError, UnicodeError):
                    name.encode()  # no reply could hold a name that is not UTF-8
                    if os.path.isdir(self._real(path)):
                        found.append({"folder": path})
                    elif fnmatch(name.lower(), pattern.lower()):
                        found.append({"file": path, "bytes": os.path.getsize(self.file(path))})
        return found

    def model(self, text: str) -> str:
        (request,) = parse_models(text)
        _refuse_writing(option for option, _ in request.options)
        if "path" in request.source:
            request.source["path"] = self.file(request.source["path"])
            _check_model_file(request.source["path"])
        if parse_models(checked := request.text()) != [request]:
            raise Error(f'the model "{text}" is ambiguous: leave out its backslashes')
        return checked

    def feature(self, text: str) -> str:
        _refuse_writing(feature_options(text))
        return text
