"""Finished work on disk, filed under a digest of all that its scores depend on."""

import contextlib
import hashlib
import json
import os
import pathlib
import re
import stat
from typing import Any, NamedTuple

from ._context import Context
from ._files import Range, check_options
from ._library import Error
from ._ranges import WHOLE, Pair
from ._requests import parse_models
from ._result import Result
from ._revisions import REVISION, may_be_corrected
from ._settings import REQUESTS, FileSettings, listed
from ._sources import images_of, is_url

# These change how fast the scores come, not what they are.
SPEED_SETTINGS = ("backend", "device", "threads", "tiny_threads", "memory", "decoder")

# Keys keep the format and version of the first release, so that later ones find its results.
KEY_FORMAT, KEY_VERSION = 1, "1.0.0"
RANGE_FILE = re.compile(r"(\w+)\.\d+-(?:\d+|end)\.json")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _engine_of(receipt: dict[str, Any]) -> list[str]:
    facts = receipt["provenance"]
    return [facts["version"], *(model["sha256"] for model in facts["models"])]


def identity(path: str) -> tuple[str, int, int]:
    try:
        facts = os.stat(path)
    except (OSError, ValueError) as cause:
        reason = getattr(cause, "strerror", cause)
        raise Error(f'cannot read "{path}": {reason}', "input") from None
    if not stat.S_ISREG(facts.st_mode):
        raise Error(f'"{path}" is not a regular file', "input")
    return os.path.realpath(path), facts.st_size, facts.st_mtime_ns


def _fingerprint(path: str) -> object:
    """Changes with the input, unless that `may_change_unseen`."""
    if is_url(path):
        return path
    return [path, *map(identity, images)] if (images := images_of(path)) else identity(path)


class Engine(NamedTuple):
    """What a row's requests load."""

    version: str
    models: list[str]  # their digests
    chosen_later: list[bool]
    sidecars: list[str]

    def made(self, result: Result) -> bool:
        version, *models = _engine_of(result.receipt)
        if version != self.version or len(models) != len(self.models):
            return False
        later = [*self.chosen_later, *[False] * len(models)]
        return all(a == b or free for a, b, free in zip(models, self.models, later, strict=False))


def _load_engine(settings: FileSettings) -> Engine:
    with Context(settings) as context:
        version, *models = _engine_of(context.receipt())
    later = [request.is_chosen_later() for request in parse_models(settings.get("model"))]
    networks = map(pathlib.Path, listed(settings.get("tiny_model")))
    sidecars = [_digest(path.with_suffix(".json").read_bytes()) for path in networks]
    return Engine(version, models, later, sidecars)


class Store:
    def __init__(self, folder: str, settings: FileSettings) -> None:
        """Fails on bad settings before it makes the folder."""
        self._engines: dict[str, Engine] = {}
        self._engine(settings)
        check_options(settings)
        self.folder = os.path.join(folder, "results")
        try:
            os.makedirs(self.folder, exist_ok=True)
            names = os.listdir(self.folder)
        except OSError as cause:
            raise Error(f'cannot make "{self.folder}": {cause.strerror}', "output") from None
        self._earlier_ranges: dict[str, list[str]] = {}
        for found in filter(None, map(RANGE_FILE.fullmatch, names)):
            self._earlier_ranges.setdefault(found[1], []).append(
                os.path.join(self.folder, found[0])
            )

    def _engine(self, settings: FileSettings) -> Engine:
        requests = repr([settings.get(name) for name in REQUESTS])
        if requests not in self._engines:
            self._engines[requests] = _load_engine(settings)
        return self._engines[requests]

    def key(self, pair: Pair) -> str:
        settings = {
            name: str(value)
            for name, value in pair.settings.items()
            if value and name not in SPEED_SETTINGS
        }
        if pair.frames != WHOLE:
            settings["frames"] = str(pair.frames)
        inputs = [_fingerprint(path) for path in pair.paths]
        engine = self._engine(pair.settings)
        facts = [KEY_FORMAT, [KEY_VERSION, *engine.models], engine.sidecars, settings, inputs]
        return _digest(json.dumps(facts, sort_keys=True).encode())

    def path(self, key: str, frames: Range = WHOLE) -> str:
        part = "" if frames == WHOLE else f".{frames[0]}-{frames[1] or 'end'}"
        return os.path.join(self.folder, f"{key}{part}.json")

    def load(self, key: str, frames: Range = WHOLE) -> Result | None:
        """None also for a file that is damaged, or whose scores may since have been corrected."""
        try:
            result = Result.load(self.path(key, frames))
            return None if may_be_corrected(result) else result
        except (Error, LookupError, TypeError, ValueError):
            return None

    def refusal(self, key: str, pair: Pair, result: Result) -> Error | None:
        """Why a fresh result does not belong under its key, if it does not."""
        if not self._engine(pair.settings).made(result) or result._revision != REVISION:
            return Error("a worker has another version of vmafx or of a model file", "model")
        with contextlib.suppress(Error):
            if self.key(pair) == key:
                return None
        return Error("an input changed while it was being scored: run the batch again", "input")

    def save(self, key: str, frames: Range, result: Result) -> None:
        result.save(self.path(key, frames))

    def drop_ranges(self, key: str, ranges: list[Range]) -> None:
        """Also those of an earlier run, which may have split the video otherwise."""
        ours = [self.path(key, frames) for frames in ranges if frames != WHOLE]
        for path in ours + self._earlier_ranges.pop(key, []):
            with contextlib.suppress(FileNotFoundError):
                os.remove(path)
