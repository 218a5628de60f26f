"""The options that make a pair comparable. The library lists them, and judges their values."""

import os
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Any

from ._library import describe

OPTIONS: dict[str, dict[str, Any]] = {option["name"]: option for option in describe("options")}


def _text_of(name: str, value: object) -> str:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if OPTIONS[name]["type"] == "bool" and not isinstance(value, str):
        return "true"
    if isinstance(value, float):
        return f"{Decimal(str(value)):f}"  # without an exponent
    if isinstance(value, tuple | list):
        return ("x" if name == "display" else ":").join(map(str, value))
    return os.fsdecode(value) if isinstance(value, bytes) else str(value)


def options_of(settings: Mapping[str, object]) -> dict[str, str]:
    """Those that are given, as the program's flags would have them."""
    return {
        name: _text_of(name, value)
        for name, value in settings.items()
        if name in OPTIONS and value is not None and (value or OPTIONS[name]["type"] != "bool")
    }


def is_matched(settings: Mapping[str, object]) -> bool:
    return options_of(settings).get("match") in ("true", "1", "")


def looks_at_pictures(settings: Mapping[str, object]) -> bool:
    """Whether the pairing depends on what the whole videos show."""
    searching = (settings.get(name) == "auto" for name in ("align", "crop", "deinterlace"))
    return is_matched(settings) or any(searching)
