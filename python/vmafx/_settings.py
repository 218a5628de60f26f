"""What to measure and how: the keywords that all entry points share."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from fractions import Fraction
from typing import Any, TypedDict, TypeVar, cast

from ._colours import is_called_pq
from ._library import Error, Path, c_count

DEFAULT_MODEL = "vmaf_v0.6.1"
DEFAULT_FOR_PQ = "hdr_vmaf_v1.1.8_3d0h"
MODEL_FOR_DISPLAY = "name=vmaf"  # neither a version nor a path, so the library chooses

REQUESTS = ("model", "features", "tiny_model")  # the keywords that say what is measured

Time = str | float | timedelta
Area = str | tuple[int, int, int, int]  # width, height, left, top
Progress = Callable[[int, int], object]


class Settings(TypedDict, total=False):
    model: Path | Sequence[Path] | None
    features: str | Sequence[str]
    tiny_model: Path | Sequence[Path] | None
    tiny_device: str | None
    tiny_threads: int
    backend: str | None
    device: int | Sequence[int] | str | None
    memory: int | str | None
    threads: int | None
    subsample: int
    depth: int | None


class ColourSettings(TypedDict, total=False):
    color_range: str | None
    color_range_ref: str | None
    color_range_dist: str | None
    color_matrix: str | None
    color_matrix_ref: str | None
    color_matrix_dist: str | None
    color_trc: str | None
    color_trc_ref: str | None
    color_trc_dist: str | None
    color_primaries: str | None
    color_primaries_ref: str | None
    color_primaries_dist: str | None


class FrameSettings(Settings, ColourSettings, total=False):
    rate: str | float | Fraction | None


class PairSettings(ColourSettings, total=False):
    """The types of the library's options. A test holds the names to its list."""

    match: bool | None
    display: str | tuple[int, int] | None
    crop: Area | None
    crop_dist: Area | None
    start: Time | None
    end: Time | None
    ref_start: Time | None
    dist_start: Time | None
    fps: str | None
    deinterlace: str | None
    ref_filter: str | None
    dist_filter: str | None
    color: str | None
    score_chroma: str | int | None
    ref_stream: int | None
    dist_stream: int | None
    width_ref: int | None
    height_ref: int | None
    width_dist: int | None
    height_dist: int | None
    rate: str | float | Fraction | None
    segments: str | None


class Questions(TypedDict, total=False):
    """What is decided from the scores. They change none."""

    require: str | Sequence[str] | None
    group: str | None
    anchor: str | None


class FileSettings(Settings, PairSettings, Questions, total=False):
    width: int | None
    height: int | None
    chroma: str | None
    scale: str | None
    align: str | None
    decoder: str | None
    frame_skip_ref: int | None
    frame_skip_dist: int | None
    frame_cnt: int | None
    label: str | Sequence[str | None] | None


AnySettings = TypeVar("AnySettings", FrameSettings, FileSettings)


def check_keywords(given: Mapping[str, object], known: Any, where: str) -> None:
    names = sorted(known.__optional_keys__)
    for keyword in given:
        if keyword not in names and keyword in FileSettings.__optional_keys__:
            raise TypeError(f"'{keyword}' is no keyword for {where}: it needs both videos as files")
        if keyword not in names:
            raise TypeError(f"'{keyword}' is no keyword for {where}; there are {', '.join(names)}")


def questions_of(settings: Mapping[str, Any]) -> Questions:
    """Those that are asked, as the program's flags would have them."""
    return cast(
        Questions,
        {
            name: ",".join(map(str, listed(settings[name])))
            for name in Questions.__optional_keys__
            if settings.get(name)
        },
    )


def count_of(settings: Mapping[str, Any], name: str, default: int, least: int = 0) -> int:
    value = settings.get(name)
    return default if value is None else c_count(name, value, least)


def rate_of(settings: FrameSettings) -> tuple[int, int]:
    """As a numerator and a denominator, which are 0 if it is unknown."""
    given = settings.get("rate")
    if given is None:
        return 0, 0
    try:
        rate = Fraction(str(given)).limit_denominator(1001)
    except (ValueError, ZeroDivisionError):
        rate = Fraction(0)
    if not 0 < rate <= 1000000:
        raise Error(f'rate must be frames per second, such as 25 or "30000/1001", not {given!r}')
    # As for files, 29.97 and its kin stand for the rates that they round.
    whole = round(rate)
    if whole % 6 == 0 and whole <= 120 and abs(1000 * rate - 999 * whole) <= 5 < whole:
        return 1000 * whole, 1001
    return rate.numerator, rate.denominator


def devices_of(settings: Settings) -> list[int]:
    """Their numbers; none for "all"."""
    given: Any = settings.get("device")
    if isinstance(given, str):
        if not re.fullmatch(r"all|\d{1,9}(,\d{1,9})*", given, re.ASCII):
            raise Error(f'device must be a number, a list of numbers or "all", not {given!r}')
        return [] if given == "all" else [int(number) for number in given.split(",")]
    if isinstance(given, Sequence) and given:
        return [c_count("device", number) for number in given]
    return [count_of(settings, "device", 0)]


def memory_of(settings: Settings) -> int:
    """In bytes; 0 leaves it to the library."""
    given = settings.get("memory") or 0
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+)(?:B|([KMGT])(B|IB)?)?", str(given).upper(), re.ASCII)
    if found:
        base = 1000 if found[3] == "B" else 1024
        size = float(found[1]) * base ** " KMGT".index(found[2] or " ")
        if size == 0 or 1 <= size < 2**64:
            return int(size)
    raise Error(f"memory must be a size such as 2G, 512M or 1.5GiB, or bytes; not {given!r}")


def listed(value: Path | Sequence[Path] | None) -> list[Path]:
    if value is None:
        return []
    return [value] if isinstance(value, str | os.PathLike) else list(value)


def with_default_model(settings: AnySettings, has_reference: bool = True) -> AnySettings:
    """A copy, in which `model` is spelled out."""
    complete = settings.copy()
    usual = DEFAULT_FOR_PQ if is_called_pq(complete) else DEFAULT_MODEL
    default = MODEL_FOR_DISPLAY if complete.get("display") else usual
    complete.setdefault("model", default if has_reference else None)
    if not (complete["model"] or complete.get("features") or complete.get("tiny_model")):
        raise Error('there is nothing to measure: give a model, or features such as "cambi"')
    return complete
