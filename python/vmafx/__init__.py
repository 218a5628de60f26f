"""VMAF and its companion metrics, on files, arrays and GPU tensors."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._decisions import decide
from ._library import Error, describe, version
from ._result import Result
from ._score import Scorer, score

if TYPE_CHECKING:
    from ._batch import batch
    from ._bjontegaard import bd_rate
    from ._train import train

__all__ = ["Error", "Result", "Scorer", "batch", "bd_rate", "decide", "describe", "score", "train"]
__version__ = version()
del version

_ON_DEMAND = {"batch": "._batch", "bd_rate": "._bjontegaard", "train": "._train"}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'vmafx' has no attribute '{name}'")
        return getattr(import_module(_ON_DEMAND[name], __name__), name)

    def __dir__():
        return [*__all__, "__version__"]
