"""The MCP server. The tools' docstrings and fields are what an assistant reads."""

import json
import math
import os
from bisect import bisect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, cast

import anyio
from mcp.server.mcpserver import Context as Request
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field, create_model

from ._context import Context
from ._decisions import NO_METRIC, decide
from ._files import Distorted, decision_of, describe_files, read_stills, run_files
from ._folders import Folders
from ._library import Error, describe, version
from ._options import OPTIONS, looks_at_pictures
from ._result import Result, read_result
from ._settings import FileSettings, Progress, Questions, questions_of, with_default_model
from ._store import identity

POOLING = ["mean", "harmonic_mean", "perc5", "perc1", "min", "max"]
MOST_IMAGE_BYTES = 700_000  # under 1 MB in base64
RESULTS_KEPT = 16
MOST_SEGMENTS = 200  # in one reply
MOST_ENTRIES = 500
PROBE_OPTIONS = {"width", "height", "chroma", "depth", "rate", "dist_stream"}

T = TypeVar("T")
Video = Annotated[str, Field(description="path of a Y4M, raw, container or image file")]


def _field_of(option: dict[str, Any]) -> Any:
    kinds = {"bool": bool, "int": int, "string": str | float}
    kind: Any = cast(Any, Literal)[tuple(option["choices"])] if "choices" in option else None
    description = ": ".join(option[key] for key in ("help", "form") if key in option)
    return (kind or kinds[option["type"]]) | None, Field(None, description=description)


if TYPE_CHECKING:
    PairOptions = BaseModel
else:
    PairOptions = create_model(
        "PairOptions", **{name: _field_of(one) for name, one in OPTIONS.items() if one["plain"]}
    )


class Options(PairOptions):
    model_config = ConfigDict(extra="forbid")

    model: str | None = Field(
        None,
        description='a name from list_models, "v1" (which suits HDR too) or a JSON file; by '
        'default vmaf_v0.6.1, or its form for the display. With "none", the first of the features '
        "ranks encodes and frames",
    )
    features: list[str] = Field(
        [],
        max_length=16,
        description='further metrics, such as "ssimulacra2" or "psnr=enable_chroma=false"',
    )
    backend: Literal["auto", "cpu", "cuda", "hip", "sycl", "opencl"] | None = None
    device: int | list[int] | str | None = Field(None, description='GPU numbers, or "all"')
    decoder: Literal["auto", "software", "hardware"] = "auto"
    memory: int | str | None = Field(None, description='a cap in bytes, or such as "2G"')
    subsample: int = Field(1, ge=1, description="score every Nth frame; odd numbers are safer")
    first_frame: int = Field(0, ge=0)
    end_frame: int | None = Field(None, ge=1, description="the first frame that is not scored")
    align: Literal["check", "auto", "off"] | None = Field(
        None, description="auto corrects an offset, and dropped or repeated frames"
    )
    scale: Literal["bicubic", "bilinear", "lanczos", "none"] | None = None
    frame_skip_ref: int = Field(0, ge=0, description="the reference's first frames to drop")
    frame_skip_dist: int = Field(0, ge=0, description="the encodes' first frames to drop")
    frame_cnt: int | None = Field(None, ge=1, description="the videos end after so many frames")
    width: int | None = Field(None, description="width, height, chroma and depth are for raw files")
    height: int | None = None
    chroma: Literal["420", "422", "444", "400"] = "420"
    depth: int = 8
    require: str | None = Field(
        None, description='rules such as "mean>=93,perc1>=80,psnr_y.min>=30,coverage>=100"'
    )
    group: str | None = Field(
        None, description='marks convex hulls by "codec", "size" or a regular expression on paths'
    )
    anchor: str | None = Field(None, description="the group against which BD-rates are taken")


DEFAULTS = Options.model_validate({})


def _short(value: float) -> float | str:
    return round(value, 6) if math.isfinite(value) else str(value)


def _text(facts: dict[str, Any]) -> TextContent:
    return TextContent(type="text", text=json.dumps(facts, separators=(",", ":")))


def _reply(facts: dict[str, Any]) -> CallToolResult:
    return CallToolResult(content=[_text(facts)], structured_content=facts)


def _segments(result: Result, most: int) -> dict[str, Any]:
    """In order; of too many, the worst."""
    model = result._headlines()[0]
    segments = [
        {key: value for key, value in one.items() if key != "metrics"} | one["metrics"][model]
        for one in result.segments
        if one["metrics"].get(model, {}).get("mean") is not None
    ]
    worst = sorted(segments, key=lambda one: _merit(result) * one["mean"])[:most]
    shown = [
        {key: _short(value) if isinstance(value, float) else value for key, value in one.items()}
        for one in sorted(worst, key=lambda one: one["first_frame"])
    ]
    return {"segment_count": len(result.segments), "segments": shown} if result.segments else {}


def _summaries(results: list[Result], options: Options) -> tuple[list[dict[str, Any]], Any]:
    """Each result's, and the groups if they were asked for."""
    questions = questions_of(options.model_dump())
    most = max(MOST_SEGMENTS // len(results), 3)
    summaries = [_summary(result) | _segments(result, most) for result in results]
    if not questions:
        return summaries, None
    answers = decide(results, **questions)
    for index, summary in enumerate(summaries):
        summary |= decision_of(answers, index, "group" in questions)
    return summaries, answers["groups"] if "group" in questions else None


def _summary(result: Result) -> dict[str, Any]:
    """Its size does not depend on the video's length."""
    model = result._headlines()[0]
    facts = result.receipt["provenance"]
    distorted = facts["distorted"]
    members = f"{model}_0"  # of a bootstrap collection
    others = [name for name in result if name != model and not name.startswith(members)]
    pooled = dict(zip(POOLING, result._pool(POOLING, model), strict=True)) | {"mean": result.mean}
    used: dict[str, Any] = next(iter(facts["models"]), {})
    return {
        "frames": len(result),
        model: {method: _short(value) for method, value in pooled.items()},
        "model_used": used.get("version") or used.get("path"),
        "means": {name: _short(result.pool("mean", name)) for name in others}
        | {name: _short(value) for name, value in result.aggregates.items() if name != model},
        "size": "{width}x{height}".format_map(distorted),
        **{key: distorted[key] for key in ("codec", "bytes", "bit_rate") if key in distorted},
        "backend": result.receipt["backend_used"],
        "warnings": result.warnings,
        "notes": result.notes,
    }


def _merit(result: Result) -> int:
    """The factor by which a higher score is a better one."""
    return -1 if result._find(None).lower_is_better else 1


def _worst(result: Result, count: int) -> list[tuple[int, float]]:
    """Of different shots, or in a single one far apart: neighbours show the same fault."""
    scores, merit = result._find(None).values, _merit(result)
    gap = len(scores) // (4 * count)
    cuts = result._timeline.get("cuts", [])
    shots = [bisect(cuts, frame) for frame in result._frames]

    def differ(one: int, other: int) -> bool:
        return shots[one] != shots[other] if cuts else abs(one - other) > gap

    chosen: list[int] = []
    for index in sorted(range(len(scores)), key=lambda index: merit * scores[index]):
        if len(chosen) < count and all(differ(index, other) for other in chosen):
            chosen.append(index)
    return [(result._frames[index], scores[index]) for index in chosen]


class Scoring:
    """One checked request."""

    def __init__(self, folders: Folders, paths: Sequence[str], options: Options) -> None:
        reference, *self.distorted = real = [folders.file(path) for path in paths]
        given = options.model_dump(exclude={"first_frame", "end_frame"}, exclude_none=True)
        given["features"] = [folders.feature(text) for text in options.features]
        if options.model is not None:
            given["model"] = None if options.model == "none" else folders.model(options.model)
        self.settings = with_default_model(cast(FileSettings, given))
        frames = options.first_frame, options.end_frame
        videos = list(map(Distorted, self.distorted, paths[1:]))
        self.files = describe_files(reference, videos, self.settings, frames, "json")
        self.files.plain_files = True
        self._facts = [
            options.model_dump(
                exclude={"device", "decoder", "memory", *Questions.__optional_keys__}
            ),
            paths[1:],
            list(map(identity, real)),
        ]

    def key(self, context: Context) -> str:
        return json.dumps([self._facts, context.receipt()["provenance"]["models"]])


class Tools:
    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._turn = anyio.CapacityLimiter(1)  # one run already uses every core
        self._kept: dict[str, list[Result]] = {}

    async def _run(self, request: Request[Any, Any], work: Callable[[Progress], T]) -> T:
        reported = 0

        def progress(done: int, total: int) -> None:
            nonlocal reported
            anyio.from_thread.check_cancelled()
            if done > reported:  # the protocol wants each report to be greater than the last
                reported = done
                known = total if total >= done else None
                anyio.from_thread.run(request.report_progress, done, known, "frames scored")

        try:
            return await anyio.to_thread.run_sync(work, progress, limiter=self._turn)
        except Error as failure:
            raise ToolError(str(failure)) from None

    def _results(self, scoring: Scoring, context: Context, progress: Progress) -> list[Result]:
        """Kept, because the worst frames are usually asked for after the score. Pairs that were
        found by their pictures can be read only from the context that found them."""
        key = scoring.key(context)
        if key not in self._kept or looks_at_pictures(scoring.settings):
            run_files(context, scoring.files, progress)
            self._kept[key] = [read_result(context, i) for i in range(len(scoring.distorted))]
        results = self._kept[key]
        if len(self._kept) > RESULTS_KEPT:
            del self._kept[next(iter(self._kept))]
        return results

    def _score(self, paths: list[str], options: Options, progress: Progress) -> list[Result]:
        scoring = Scoring(self._folders, paths, options)
        with Context(scoring.settings, inputs=len(scoring.distorted)) as context:
            context.decide(questions_of(scoring.settings))
            return self._results(scoring, context, progress)

    async def score(
        self,
        reference: Video,
        distorted: Video,
        request: Request[Any, Any],
        options: Options = DEFAULTS,
    ) -> CallToolResult:
        """Scores a distorted video against its reference with VMAF: 0 is bad, and 100 is
        indistinguishable. Heed the warnings: they tell when a score misleads. The option "match"
        corrects most of their causes."""
        paths = [reference, distorted]

        def work(progress: Progress) -> dict[str, Any]:
            return _summaries(self._score(paths, options, progress), options)[0][0]

        return _reply(await self._run(request, work))

    async def compare(
        self,
        reference: Video,
        encodes: Annotated[list[Video], Field(min_length=1)],
        request: Request[Any, Any],
        options: Options = DEFAULTS,
    ) -> CallToolResult:
        """Scores any number of encodes of one reference, and lists them, best first. The option
        "group" adds each group's convex hull, the rungs worth keeping; "anchor" adds BD-rates in
        percent, where a negative one is a saving."""

        def work(progress: Progress) -> dict[str, Any]:
            results = self._score([reference, *encodes], options, progress)
            summaries, groups = _summaries(results, options)
            ranks = sorted(range(len(results)), key=lambda i: -_merit(results[i]) * results[i].mean)
            ranked = [{"file": encodes[i]} | summaries[i] for i in ranks]
            return {"encodes": ranked} | ({"groups": groups} if groups else {})

        return _reply(await self._run(request, work))

    async def list_files(
        self,
        request: Request[Any, Any],
        folder: Annotated[str | None, Field(description="by default, all that may be read")] = None,
        pattern: Annotated[str, Field(description='for the names, such as "*.mp4"')] = "*",
        offset: Annotated[int, Field(ge=0, description="entries to pass over")] = 0,
    ) -> CallToolResult:
        """Lists the files of a folder with their sizes, and the folders in it."""

        def work(_: Progress) -> dict[str, Any]:
            entries = self._folders.entries(folder, pattern)
            return {"count": len(entries), "entries": entries[offset : offset + MOST_ENTRIES]}

        return _reply(await self._run(request, work))

    async def probe_file(
        self, path: Video, request: Request[Any, Any], options: Options = DEFAULTS
    ) -> CallToolResult:
        """Describes a video without scoring it: codec, size, depth, colours, frame rate, and the
        length and bit rate that its container states."""

        def work(progress: Progress) -> dict[str, Any]:
            given = options.model_dump(include=PROBE_OPTIONS, exclude_none=True)
            video = Distorted(self._folders.file(path))
            files = describe_files(None, [video], cast(FileSettings, given), (0, 1), "json")
            files.plain_files = True
            with Context(NO_METRIC) as context:
                run_files(context, files, progress)
                receipt = context.receipt()
            facts = receipt["provenance"]["distorted"] | {"path": path}
            return dict(facts, warnings=receipt["warnings"], notes=receipt["notes"])

        return _reply(await self._run(request, work))

    async def worst_frames(
        self,
        reference: Video,
        distorted: Video,
        request: Request[Any, Any],
        count: Annotated[int, Field(ge=1, le=4)] = 2,
        max_side: Annotated[int, Field(ge=64, le=1920, description="pixels")] = 480,
        crop: Annotated[bool, Field(description="the area that differs most, unscaled")] = False,
        options: Options = DEFAULTS,
    ) -> CallToolResult:
        """Shows the frames with the worst scores, from different shots: for each,
        the reference and then the distorted picture. Images shrink to keep the reply small."""

        def work(progress: Progress) -> CallToolResult:
            scoring = Scoring(self._folders, [reference, distorted], options)
            with Context(scoring.settings) as context:
                worst = _worst(self._results(scoring, context, progress)[0], count)
                pairs = _small_stills(context, scoring, [n for n, _ in worst], max_side, crop)
            reply = CallToolResult(content=[])
            for (frame, score), pair in zip(worst, pairs, strict=True):
                reply.content.append(_text({"frame": frame, "score": _short(score)}))
                reply.content += [Image(data=png, format="png").to_image_content() for png in pair]
            return reply

        return await self._run(request, work)


def _small_stills(
    context: Context, scoring: Scoring, frames: list[int], side: int, crop: bool
) -> list[tuple[bytes, ...]]:
    while True:
        anyio.from_thread.check_cancelled()
        pairs = read_stills(context, scoring.files, frames, side, crop)
        size = sum(len(png) for pair in pairs for png in pair)
        if size <= MOST_IMAGE_BYTES:
            return pairs
        if side == 1:
            raise Error("these frames are too narrow to shrink: use crop")
        png = pairs[0][0]
        longer = max(int.from_bytes(png[at : at + 4], "big") for at in (16, 20))
        side = max(1, int(min(side, longer) * 0.95 * math.sqrt(MOST_IMAGE_BYTES / size)))


def list_models() -> CallToolResult:
    """The built-in VMAF models, and the viewing conditions that each is for."""
    models = [model for model in describe("models") if model["available"]]
    return _reply({"models": {model["name"]: model["description"] for model in models}})


def list_metrics(name: str | None = None) -> CallToolResult:
    """The metrics for `features`; with a name, that metric's outputs and options."""
    metrics = {metric["name"]: metric for metric in describe("features")}
    if name is None:
        return _reply({"metrics": {key: metric["summary"] for key, metric in metrics.items()}})
    if name not in metrics:
        raise ToolError(f"there is no metric '{name}'; there are {', '.join(metrics)}")
    return _reply(metrics[name])


def probe_backends() -> CallToolResult:
    """Tries the CPU and each kind of GPU, and says why those that do not work fail."""
    return _reply({"backends": describe("backends")})


def serve(folders: Sequence[str]) -> None:
    allowed = Folders(folders)
    os.chdir(allowed.roots[0])  # where a model's bare file name is looked for
    server: MCPServer[Any] = MCPServer(
        "vmafx",
        version=version(),
        instructions=f"Measures video quality. It reads only under {', '.join(allowed.roots)}; "
        "relative paths start at the first of these.",
        log_level="WARNING",
    )
    tools = Tools(allowed)
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    listings = [tools.list_files, tools.probe_file, list_models, list_metrics, probe_backends]
    for tool in tools.score, tools.compare, tools.worst_frames, *listings:
        server.add_tool(cast(Callable[..., Any], tool), annotations=hints)
    server.run("stdio")
