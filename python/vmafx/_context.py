"""A VmafxContext with its requests."""

import ctypes
import os
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

from . import _abi
from ._library import Error, c_text, call, call_for_json, core_count, library, onnx_runtime
from ._requests import read_features, read_models
from ._settings import Questions, Settings, count_of, devices_of, listed, memory_of

FORKED = (
    "this scoring began in the parent process, and its threads do not survive a fork: make a new "
    "Scorer, or call score, in the child"
)


def _destroy(handle: ctypes.c_void_p, process: int, _borrowed: object) -> None:
    """A forked child would wait for ever for its parent's threads, so it lets the memory lie."""
    if process == os.getpid():
        library.vmafx_destroy(handle)


def c_questions(questions: Questions) -> _abi.VmafxQuestions:
    return _abi.VmafxQuestions(**{name: c_text(str(text)) for name, text in questions.items()})


class Context(AbstractContextManager["Context"]):
    def __init__(
        self,
        settings: Settings,
        inputs: int = 1,
        default_backend: str = "auto",
        borrowed: object = None,
        device_context: int | None = None,
    ) -> None:
        """`borrowed` holds lent frames, and lives until the library's threads have stopped."""
        devices = devices_of(settings)
        several = ",".join(map(str, devices)) or "all"
        config = _abi.VmafxConfig(
            threads=count_of(settings, "threads", core_count()),
            subsample=count_of(settings, "subsample", 1, least=1),
            inputs=inputs,
            backend=c_text(settings.get("backend")),
            default_backend=c_text(default_backend),
            device=devices[0] if len(devices) == 1 else 0,
            devices=None if len(devices) == 1 else c_text(several),
            device_context=device_context,
            memory=memory_of(settings),
        )
        self._handle = ctypes.c_void_p()
        call("create", self._handle, config)
        self._process = os.getpid()
        self._finalizer = weakref.finalize(self, _destroy, self._handle, self._process, borrowed)
        for request in read_models(settings.get("model")):
            self._add_model(request)
        for request in read_features(settings.get("features")):
            self.call("add_feature", request.subject, request.items, request.item_count)
        self._add_learned_models(settings)

    def close(self) -> None:
        self._finalizer()

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def inherited(self) -> bool:
        return self._process != os.getpid()

    @property
    def closed(self) -> bool:
        return not self._finalizer.alive

    @property
    def handle(self) -> ctypes.c_void_p:
        if self.inherited:
            raise Error(FORKED)
        if self.closed:
            raise Error("the scorer is closed")
        return self._handle

    def call(self, name: str, *arguments: object) -> None:
        call(name, self.handle, *arguments)

    def receipt(self, index: int = 0) -> dict[str, Any]:
        return call_for_json("receipt", self.handle, index)

    def decide(self, questions: Questions) -> dict[str, Any]:
        """Before scoring, this only checks them."""
        return call_for_json("decide", self.handle, c_questions(questions))

    def series(self, index: int) -> Iterator[_abi.VmafxSeries]:
        position = 0
        while library.vmafx_series(self.handle, index, position, found := _abi.VmafxSeries()):
            yield found
            position += 1

    def _add_model(self, request: _abi.VmafxRequest) -> None:
        model = ctypes.c_void_p()
        call("model_load_request", model, request)
        try:
            self.call("add_model", model, _abi.PREDICT_ALL)
        finally:
            library.vmafx_model_destroy(model)

    def _add_learned_models(self, settings: Settings) -> None:
        paths = listed(settings.get("tiny_model"))
        if paths and (runtime := onnx_runtime()):
            ctypes.CDLL(runtime)  # the library then finds it by its soname
        for path in paths:
            config = _abi.VmafxLearnedConfig(
                path=c_text(path),
                device=c_text(settings.get("tiny_device")),
                threads=count_of(settings, "tiny_threads", 1),
            )
            self.call("add_learned_model", config)
