"""The keywords that describe colours."""

from collections.abc import Mapping

from . import _abi
from ._library import Error
from ._options import OPTIONS

SIDES = ("ref", "dist")
FIELDS = {"range": "range", "matrix": "matrix", "trc": "transfer", "primaries": "primaries"}
FULL_RANGE = 2
PQ = 16
RGB = 256


def _code_of(settings: Mapping[str, object], name: str) -> int:
    given, option = settings.get(name), OPTIONS[name]
    if given is None:
        return 0
    if given not in option["choices"]:
        *others, last = option["choices"]
        raise Error(f'{name} must be {", ".join(others)} or {last}, not "{given}"')
    return int(option["codes"][option["choices"].index(given)])


def colours_of(settings: Mapping[str, object], side: str) -> dict[str, int]:
    """By the fields of a VmafxVideo; 0 is unknown."""
    return {
        field: _code_of(settings, f"color_{word}_{side}") or _code_of(settings, f"color_{word}")
        for word, field in FIELDS.items()
    }


def is_called_pq(settings: Mapping[str, object]) -> bool:
    """Whether both sides are described in full, with that transfer."""
    sides = [colours_of(settings, side) for side in SIDES]
    return all(all(side.values()) and side["transfer"] == PQ for side in sides)


def video_of(
    colours: dict[str, int], shape: _abi.VmafxFormat, rate: tuple[int, int]
) -> _abi.VmafxVideo:
    """Of frames in memory, whose subsampled chroma may round down."""
    video = _abi.VmafxVideo(format=shape, frame_rate=rate, **colours)
    chroma = _abi.CHROMAS[shape.chroma]
    video.chroma_width = shape.width // 2 if chroma in ("420", "422") else 0
    video.chroma_height = shape.height // 2 if chroma == "420" else 0
    if video.matrix == RGB:
        video.rgb, video.matrix, video.range = True, 0, video.range or FULL_RANGE
    return video
