"""The part of vmafx.h that the package uses. A test holds each layout to the header."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_ssize_t,
    c_uint,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import Any

STATUSES = (
    *("ok", "usage", "name", "option", "model", "input", "frame", "backend", "output"),
    *("no_score", "memory", "cancelled"),
)
TOPICS = ("models", "features", "backends", "options")
SPELLINGS = ("flag", "keyword", "json", "column")
CHROMAS = ("420", "422", "444", "400")
SERIES_KINDS = ("feature", "model", "bootstrap", "aggregate")
PREDICT_ALL = 3
LOG_HTML = 8
LAST_FRAME = 2**32 - 1

OnProgress = CFUNCTYPE(c_bool, c_void_p, c_uint64, c_uint64)


class Sized(Structure):
    """A structure that begins with its own size."""

    def __init__(self, **fields: object) -> None:
        super().__init__(size=sizeof(self), **fields)


def members(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


def array_of(struct: Any, rows: list[Any]) -> Any:
    return (struct * len(rows))(*rows)


class VmafxError(Structure):
    _fields_ = members(status=c_int, message=c_char * 1020)


class VmafxConfig(Sized):
    _fields_ = members(
        size=c_size_t,
        threads=c_uint,
        subsample=c_uint,
        inputs=c_uint,
        cpu_mask=c_uint64,
        backend=c_char_p,
        default_backend=c_char_p,
        excluded_backends=c_char_p,
        device=c_uint,
        device_context=c_void_p,
        feature_impl=c_char_p,
        lenient=c_bool,
        on_warning=c_void_p,
        user=c_void_p,
        on_note=c_void_p,
        memory=c_uint64,
        devices=c_char_p,
    )


class VmafxOption(Structure):
    _fields_ = members(name=c_char_p, value=c_char_p)


class VmafxRequest(Structure):
    _fields_ = members(
        subject=c_char_p,
        items=POINTER(VmafxOption),
        item_count=c_size_t,
        series=c_char_p,
        shorthand=c_bool,
    )


class VmafxLearnedConfig(Sized):
    _fields_ = members(size=c_size_t, path=c_char_p, device=c_char_p, threads=c_uint)


class VmafxFormat(Structure):
    _fields_ = members(width=c_uint, height=c_uint, depth=c_uint, chroma=c_int)


class VmafxVideo(Sized):
    _fields_ = members(
        size=c_size_t,
        format=VmafxFormat,
        chroma_width=c_uint,
        chroma_height=c_uint,
        rgb=c_bool,
        interlaced=c_bool,
        range=c_int,
        matrix=c_uint,
        transfer=c_uint,
        primaries=c_uint,
        siting=c_uint,
        crop=c_uint * 4,
        orientation=c_uint,
        sample_aspect=c_uint * 2,
        frame_rate=c_uint * 2,
    )


class VmafxNeeds(Sized):
    _fields_ = members(
        size=c_size_t,
        reference_planes=c_uint,
        distorted_planes=c_uint,
        frames_before=c_uint,
        frames_after=c_uint,
        frames_held=c_uint,
        on_device=c_bool,
    )


class VmafxFrame(Sized):
    _fields_ = members(
        size=c_size_t,
        data=c_void_p * 3,
        stride=c_ssize_t * 3,
        semiplanar=c_bool,
        on_device=c_bool,
        stream=c_void_p,
        event=c_void_p,
        unscored=c_bool,
        read=c_void_p,
        release=c_void_p,
        user=c_void_p,
        high_bits=c_bool,
    )


class VmafxSource(Structure):
    _fields_ = members(path=c_char_p, skip_frames=c_uint32)


class VmafxInput(Sized):
    _fields_ = members(
        size=c_size_t, path=c_char_p, label=c_char_p, skip_frames=c_uint32, stream=c_uint
    )


class VmafxFiles(Sized):
    _fields_ = members(
        size=c_size_t,
        reference=VmafxSource,
        distorted=POINTER(VmafxSource),
        raw_format=VmafxFormat,
        frame_limit=c_uint32,
        first_frame=c_uint32,
        end_frame=c_uint32,
        scale=c_char_p,
        align=c_char_p,
        map_files=c_bool,
        on_progress=OnProgress,
        user=c_void_p,
        decoder=c_char_p,
        reference_input=POINTER(VmafxInput),
        distorted_inputs=POINTER(POINTER(VmafxInput)),
        options=POINTER(VmafxOption),
        option_count=c_size_t,
        spelling=c_int,
        plain_files=c_bool,
    )


class VmafxStill(Structure):
    _fields_ = members(
        input=c_uint,
        frame=c_uint32,
        max_side=c_uint,
        crop=c_bool,
        png=c_void_p * 2,
        png_bytes=c_size_t * 2,
        left=c_uint,
        top=c_uint,
    )


class VmafxSeries(Sized):
    _fields_ = members(
        size=c_size_t,
        name=c_char_p,
        key=c_char_p,
        kind=c_int,
        first_frame=c_uint32,
        end_frame=c_uint64,
        aggregate=c_double,
        lower_is_better=c_bool,
        listing=c_int,
    )


class VmafxQuestions(Sized):
    _fields_ = members(size=c_size_t, require=c_char_p, group=c_char_p, anchor=c_char_p)


class VmafxPoint(Structure):
    _fields_ = members(rate=c_double, score=c_double)


class VmafxLogConfig(Sized):
    _fields_ = members(
        size=c_size_t,
        path=c_char_p,
        format=c_int,
        input=c_uint,
        precision=c_uint,
        pool=c_char_p,
        files=POINTER(VmafxFiles),
        questions=POINTER(VmafxQuestions),
        full_table=c_bool,
    )


_handle = c_void_p
_points = POINTER(VmafxPoint)
_out = POINTER(c_void_p)

# The calls that return a status, without their last parameter, which takes the error.
FALLIBLE: dict[str, list[Any]] = {
    "describe": [c_int, _out],
    "parse_model": [POINTER(POINTER(VmafxRequest)), c_char_p, POINTER(c_char_p), c_size_t],
    "parse_feature": [POINTER(POINTER(VmafxRequest)), c_char_p],
    "model_load_request": [_out, POINTER(VmafxRequest)],
    "create": [_out, POINTER(VmafxConfig)],
    "add_model": [_handle, _handle, c_uint],
    "add_feature": [_handle, c_char_p, POINTER(VmafxOption), c_size_t],
    "add_learned_model": [_handle, POINTER(VmafxLearnedConfig)],
    "start": [_handle, POINTER(VmafxFormat), c_uint64, POINTER(VmafxNeeds)],
    "start_videos": [
        *(_handle, POINTER(VmafxVideo), POINTER(POINTER(VmafxVideo))),
        *(c_uint64, POINTER(VmafxNeeds)),
    ],
    "submit": [_handle, c_uint32, POINTER(VmafxFrame), POINTER(POINTER(VmafxFrame))],
    "wait": [_handle],
    "finish": [_handle],
    "list_inputs": [c_char_p, c_void_p, POINTER(c_size_t)],
    "score_files": [_handle, POINTER(VmafxFiles)],
    "read_stills": [_handle, POINTER(VmafxFiles), POINTER(VmafxStill), c_size_t],
    "read_scores": [_handle, c_uint, c_char_p, c_uint32, c_size_t, c_void_p, c_void_p],
    "pool": [_handle, c_uint, c_char_p, c_char_p, c_uint32, c_uint32, POINTER(c_double)],
    "write_score": [_handle, c_uint, c_char_p, c_uint32, c_double],
    "receipt": [_handle, c_uint, _out],
    "timeline": [_handle, c_uint, _out],
    "restore": [_handle, c_uint, c_char_p],
    "decide": [_handle, POINTER(VmafxQuestions), _out],
    "bd_rate": [_points, c_size_t, _points, c_size_t, c_char_p, POINTER(c_double)],
    "log_open": [_out, _handle, POINTER(VmafxLogConfig)],
    "log_write": [_handle],
}

# The others, with their result first.
INFALLIBLE: dict[str, list[Any]] = {
    "version": [c_char_p],
    "core_count": [c_uint],
    "free": [None, c_void_p],
    "model_destroy": [None, _handle],
    "log_destroy": [None, _handle],
    "destroy": [None, _handle],
    "series": [c_bool, _handle, c_uint, c_uint, POINTER(VmafxSeries)],
}
