"""Scores that have left the library. Numpy, pandas and matplotlib load only when asked for."""

from __future__ import annotations

import ctypes
import json
import math
import os
from array import array
from collections.abc import Iterator, Mapping
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _abi
from ._context import Context
from ._library import Error, Path, c_text, call_for_json
from ._revisions import REVISION
from ._settings import Questions
from ._sources import without_secrets

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from matplotlib.axes import Axes
    from numpy.typing import NDArray
    from typing_extensions import Unpack

FORMAT_VERSION = 1


class Series(NamedTuple):
    key: str  # its name in model files
    kind: str
    values: array[float]
    lower_is_better: bool | None = None  # release 1.0.0 did not say
    listing: int = 0  # a VmafxListing


class Result:
    """The scores of one distorted video. `result["vmaf"]` is a series' value for each frame."""

    __module__ = "vmafx"

    aggregates: dict[str, float]
    """Values that exist once for the whole video, such as apsnr_y."""
    receipt: dict[str, Any]
    """What ran: back ends, inputs, conversions, models."""

    decision: Mapping[str, Any] = {}
    """The answers to `score`'s require, group and anchor: "pass" and "failures"; "group", "hull"
    and "bd_rate"."""

    # These stand for arrays, and for results from before there were any.
    _revision = 0
    _timeline: Mapping[str, Any] = {}  # as of vmafx_timeline
    _origin: Mapping[str, Any] = {}  # how to read its frames again

    def __init__(
        self,
        frames: array[int],
        series: dict[str, Series],
        aggregates: dict[str, float],
        receipt: dict[str, Any],
        revision: int = REVISION,
    ) -> None:
        self._frames = frames
        self._series = series
        self.aggregates = aggregates
        self.receipt = receipt
        self._revision = revision

    @property
    def names(self) -> list[str]:
        """The series, in the order of the logs."""
        return list(self._series)

    @property
    def frames(self) -> NDArray[np.int64]:
        """The numbers of the frames that were scored."""
        return _view(self._frames)

    @property
    def mean(self) -> float:
        """The mean of the first model or, without one, of the first feature; or its aggregate."""
        return self._figure(None)

    @property
    def warnings(self) -> list[dict[str, str]]:
        """Each has a "code" and a "message"."""
        return list(self.receipt["warnings"])

    @property
    def notes(self) -> list[dict[str, str]]:
        """What was done or assumed, in the form of `warnings`."""
        return list(self.receipt.get("notes", []))

    @property
    def segments(self) -> list[dict[str, Any]]:
        """What the keyword `segments` made, as in the program's JSON logs."""
        return list(self._timeline.get("segments", []))

    def __len__(self) -> int:
        return len(self._frames)

    def __iter__(self) -> Iterator[str]:
        return iter(self._series)

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        return _view(self._find(name).values)

    def __repr__(self) -> str:
        means = "".join(f", {name} {self._figure(name):f}" for name in self._headlines())
        return f"<vmafx.Result: {len(self)} frames{means}>"

    def pool(self, method: str, name: str | None = None) -> float:
        """By "mean", "harmonic_mean", "min", "max", "median", "stddev" or "percN"."""
        return self._pool([method], name)[0]

    def table(self) -> pd.DataFrame:
        """A row for each frame and a column for each series."""
        import pandas as pd

        index = pd.Index(self.frames, name="frame")
        return pd.DataFrame({name: self[name] for name in self}, index=index)

    def plot(self, *names: str, ax: Axes | None = None) -> Axes:
        """Draws series against the frame number; by default the models' scores."""
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=(9, 4), layout="constrained")[1]
        for name in names or self._headlines():
            ax.plot(self.frames, self[name], label=name, marker="o" if len(self) == 1 else "")
        ax.set(xlabel="frame", ylabel="score")
        ax.locator_params(axis="x", integer=True)
        ax.legend()
        return ax

    def report(self, path: Path, *others: Result, **questions: Unpack[Questions]) -> None:
        """Writes the program's HTML report, on this result and on others of the same reference.

        The files are read again for the pictures. require, group and anchor are as for `score`.
        """
        from ._decisions import write_report

        write_report(path, [self, *others], questions)

    def save(self, path: Path) -> None:
        """Writes JSON that `Result.load` reads back to the same doubles."""
        origin = {
            key: without_secrets(value) if isinstance(value, str) else value
            for key, value in self._origin.items()
        }
        write_whole(path, json.dumps(self._document() | {"origin": origin}).encode())

    def _document(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "revision": self._revision,
            "frames": self._frames.tolist(),
            "series": {
                name: series._asdict() | {"values": list(map(_to_json, series.values))}
                for name, series in self._series.items()
            },
            "aggregates": {name: _to_json(value) for name, value in self.aggregates.items()},
            "receipt": self.receipt,
            "timeline": self._timeline,
            "decision": self.decision,
        }

    @staticmethod
    def load(path: Path) -> Result:
        """Reads a file of `save` or of `batch`."""
        try:
            with open(path, "rb") as file:
                return _from_document(json.load(file))
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as cause:
            raise Error(f'cannot read the result "{path}": {cause}', "input") from None

    def _headlines(self) -> list[str]:
        models = [model["name"] for model in self.receipt["provenance"]["models"]]
        return [name for name in models if name in self._series] or self.names[:1]

    def _find(self, name: str | None) -> Series:
        if not self._series:
            raise Error("no frame has been scored", "no_score")
        name = self._headlines()[0] if name is None else name
        found = self._series.get(name) or next(
            (series for series in self._series.values() if series.key == name), None
        )
        if not found:
            raise Error(f"there is no series '{name}'; there are {', '.join(self)}", "no_score")
        return found

    def _figure(self, name: str | None) -> float:
        """As in tables, an aggregate of a series' own name stands for its mean."""
        mean = self.pool("mean", name)
        return self.aggregates.get(name or self._headlines()[0], mean)

    def _pool(self, methods: list[str], name: str | None) -> list[float]:
        """The library pools, so that the doubles are the program's."""
        pooled = []
        value = ctypes.c_double()
        with Context({"backend": "cpu"}) as context:
            for frame, score in enumerate(self._find(name).values):
                context.call("write_score", 0, b"scores", frame, score)
            for method in methods:
                context.call("pool", 0, b"scores", c_text(method), 0, _abi.LAST_FRAME, value)
                pooled.append(value.value)
        return pooled


def _view(values: array[Any]) -> NDArray[Any]:
    import numpy as np

    return np.asarray(memoryview(values).toreadonly())


def _to_json(value: float) -> float | str:
    return value if math.isfinite(value) else str(value)


def _from_document(document: dict[str, Any]) -> Result:
    if (found := document.get("format_version")) != FORMAT_VERSION:
        raise ValueError(f"its format version is {found}, and this vmafx reads {FORMAT_VERSION}")
    series = {
        name: Series(
            one["key"],
            one["kind"],
            array("d", map(float, one["values"])),
            one.get("lower_is_better"),
            one.get("listing", 0),
        )
        for name, one in document["series"].items()
    }
    aggregates = {name: float(value) for name, value in document["aggregates"].items()}
    frames, revision = array("q", document["frames"]), int(document.get("revision", 0))
    result = Result(frames, series, aggregates, document["receipt"], revision)
    result._timeline, result._origin, result.decision = (
        dict(document.get(key, {})) for key in ("timeline", "origin", "decision")
    )
    return result


def write_whole(path: Path, content: bytes) -> None:
    """A reader finds the old file or the new one, never a part."""
    target = os.path.realpath(path)
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        if os.path.exists(target) and not os.path.isfile(target):
            raise Error(f'cannot write "{path}": it is not a regular file', "output")
        with open(draft, "xb") as file:
            file.write(content)
        os.replace(draft, target)
    except OSError as cause:
        raise Error(f'cannot write "{path}": {cause.strerror}', "output") from None
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def read_result(
    context: Context, index: int = 0, first_frame: int = 0, ended: bool = True
) -> Result:
    """The frames from `first_frame` on for which every series has its value."""
    aggregates = {}
    columns = []
    for found in context.series(index):
        if _abi.SERIES_KINDS[found.kind] == "aggregate":
            if ended:
                aggregates[os.fsdecode(found.name)] = found.aggregate
        elif found.end_frame > found.first_frame or not ended:
            columns.append(found)
    first = max([first_frame, *(column.first_frame for column in columns)])
    frames = range(first, min((column.end_frame for column in columns), default=0))

    series = {}
    present = (ctypes.c_bool * len(frames))()
    for column in columns:
        values = array("d", bytes(8 * len(frames)))
        address = values.buffer_info()[0]
        context.call("read_scores", index, column.name, first, len(frames), address, present)
        series[os.fsdecode(column.name)] = Series(
            os.fsdecode(column.key),
            _abi.SERIES_KINDS[column.kind],
            array("d", compress(values, bytes(present))),
            column.lower_is_better,
            column.listing,
        )
    scored = array("q", compress(frames, bytes(present)))
    result = Result(scored, series if scored else {}, aggregates, context.receipt(index))
    result._timeline = call_for_json("timeline", context.handle, index)
    return result
