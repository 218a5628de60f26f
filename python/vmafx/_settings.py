"""What to measure and how: the keywords that all entry points share."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict, TypeVar

from ._library import Error, Path, c_count

DEFAULT_MODEL = "vmaf_v0.6.1"
MODEL_KEYS = ("version", "path", "name")
MODEL_FLAGS = ("disable_clip", "enable_transform")

Progress = Callable[[int, int], object]


class Settings(TypedDict, total=False):
    model: Path | Sequence[Path] | None
    features: str | Sequence[str]
    tiny_model: Path | Sequence[Path] | None
    tiny_device: str | None
    tiny_threads: int
    backend: str | None
    device: int | None
    threads: int | None
    subsample: int
    depth: int | None


class FileSettings(Settings, total=False):
    width: int | None
    height: int | None
    chroma: str | None
    scale: str | None
    align: str | None


AnySettings = TypeVar("AnySettings", Settings, FileSettings)


class ModelRequest(NamedTuple):
    config: dict[str, str]
    flags: dict[str, bool]
    options: list[tuple[str, str, str]]  # extractor, option, value

    def text(self) -> str:
        items = [f"{key}={value}" for key, value in self.config.items()]
        items += [f"{flag}={str(on).lower()}" for flag, on in self.flags.items()]
        items += ["{}.{}={}".format(*option) for option in self.options]
        return ":".join(item.replace(":", "\\:") for item in items)


def check_keywords(given: Mapping[str, object], known: Any, where: str) -> None:
    names = sorted(known.__optional_keys__)
    for keyword in given:
        if keyword not in names:
            raise TypeError(f"'{keyword}' is no keyword for {where}; there are {', '.join(names)}")


def count_of(settings: Mapping[str, Any], name: str, default: int, least: int = 0) -> int:
    value = settings.get(name)
    return default if value is None else c_count(name, value, least)


def listed(value: Path | Sequence[Path] | None) -> list[Path]:
    if value is None:
        return []
    return [value] if isinstance(value, str | os.PathLike) else list(value)


def _items(text: str) -> list[str]:
    return [item.replace("\\:", ":") for item in re.split(r"(?<!\\):", text)]


def _shorthand(item: str) -> dict[str, str]:
    """A first item that is a bare name or file, as the program reads it."""
    is_file = item.lower().endswith((".json", ".pkl"))
    if item.partition("=")[0] in MODEL_KEYS + MODEL_FLAGS or ("=" in item and not is_file):
        return {}
    is_file |= "/" in item or (not item.startswith("vmaf_") and os.path.exists(item))
    return {"path" if is_file else "version": item} if item else {}


def _parse_model(model: Path) -> ModelRequest:
    if not isinstance(model, str):
        return ModelRequest({"path": os.fspath(model)}, {}, [])
    items = _items(model)
    request = ModelRequest(_shorthand(items[0]), {}, [])
    for item in items[len(request.config) :]:
        key, has_value, value = item.partition("=")
        extractor, _, option = key.partition(".")
        if key in MODEL_FLAGS and (not has_value or value in ("true", "false")):
            request.flags[key] = value != "false"
        elif key in MODEL_KEYS and value:
            request.config[key] = value
        elif option and value:
            request.options.append((extractor, option, value))
        else:
            raise Error(
                f'the model "{model}" has the item "{item}"; there are version=, path=, name=, '
                "disable_clip, enable_transform and EXTRACTOR.OPTION="
            )
    if not request.config.keys() & {"version", "path"}:
        raise Error(f'the model "{model}" needs version=NAME or path=FILE')
    return request


def parse_models(models: Path | Sequence[Path] | None) -> list[ModelRequest]:
    """The first model without a name is "vmaf", and later ones go by their version or path."""
    requests = [_parse_model(model) for model in listed(models)]
    names: set[str] = set()
    for config, _, _ in requests:
        label = config.get("version") or config["path"]
        name = config.setdefault("name", label if "vmaf" in names else "vmaf")
        if name in names:
            raise Error(f'two models have the name "{name}": give one :name=OTHER')
        names.add(name)
    return requests


def portable_models(models: Path | Sequence[Path] | None) -> list[str]:
    """The same requests, in words that do not depend on the working folder."""
    requests = parse_models(models)
    for config, _, _ in requests:
        if "path" in config:
            config["path"] = os.path.abspath(config["path"])
    return [request.text() for request in requests]


def parse_feature(text: str) -> tuple[str, list[tuple[str, str]]]:
    extractor, has_options, rest = text.partition("=")
    options = [item.partition("=")[::2] for item in _items(rest)] if has_options else []
    if not all(name and value for name, value in options):
        raise Error(f'the feature "{text}": options go as EXTRACTOR=option=value:option=value')
    return extractor, options


def with_default_model(settings: AnySettings, has_reference: bool = True) -> AnySettings:
    """A copy, in which `model` is spelled out."""
    complete = settings.copy()
    complete.setdefault("model", DEFAULT_MODEL if has_reference else None)
    if not (complete["model"] or complete.get("features") or complete.get("tiny_model")):
        raise Error('there is nothing to measure: give a model, or features such as "cambi"')
    return complete
