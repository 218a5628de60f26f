"""The MCP server. The tools' docstrings and fields are what an assistant reads."""

import json
import math
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, cast

import anyio
from mcp.server.mcpserver import Context as Request
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field, create_model

from ._context import Context
from ._files import Distorted, describe_files, read_stills, run_files
from ._folders import Folders
from ._library import Error, describe, version
from ._options import OPTIONS, looks_at_pictures
from ._result import Result, read_result
from ._settings import FileSettings, Progress, with_default_model
from ._store import identity

POOLING = ["mean", "harmonic_mean", "perc5", "perc1", "min", "max"]
MOST_IMAGE_BYTES = 700_000  # under 1 MB in base64
RESULTS_KEPT = 16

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
        "default vmaf_v0.6.1, or its form for the display",
    )
    features: list[str] = Field(
        [],
        max_length=16,
        description='further metrics, such as "psnr" or "psnr=enable_chroma=false"',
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


DEFAULTS = Options.model_validate({})


def _short(value: float) -> float | str:
    return round(value, 6) if math.isfinite(value) else str(value)


def _text(facts: dict[str, Any]) -> TextContent:
    return TextContent(type="text", text=json.dumps(facts, separators=(",", ":")))


def _reply(facts: dict[str, Any]) -> CallToolResult:
    return CallToolResult(content=[_text(facts)], structured_content=facts)


def _summary(result: Result) -> dict[str, Any]:
    """Its size does not depend on the video's length."""
    model = result._headlines()[0]
    facts = result.receipt["provenance"]
    distorted = facts["distorted"]
    members = f"{model}_0"  # of a bootstrap collection
    others = [name for name in result if name != model and not name.startswith(members)]
    return {
        "frames": len(result),
        model: dict(zip(POOLING, map(_short, result._pool(POOLING, model)), strict=True)),
        "model_used": facts["models"][0].get("version") or facts["models"][0].get("path"),
        "means": {name: _short(result.pool("mean", name)) for name in others}
        | {name: _short(value) for name, value in result.aggregates.items()},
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
    """Frames that lie apart, since the neighbours of a bad frame show the same fault."""
    scores, merit = result._find(None).values, _merit(result)
    gap = len(scores) // (4 * count)
    chosen: list[int] = []
    for index in sorted(range(len(scores)), key=lambda index: merit * scores[index]):
        if len(chosen) < count and all(abs(index - other) > gap for other in chosen):
            chosen.append(index)
    return [(result._frames[index], scores[index]) for index in chosen]


class Scoring:
    """One checked request."""

    def __init__(self, folders: Folders, paths: Sequence[str], options: Options) -> None:
        reference, *self.distorted = real = [folders.file(path) for path in paths]
        given = options.model_dump(exclude={"first_frame", "end_frame"}, exclude_none=True)
        given["features"] = [folders.feature(text) for text in options.features]
        if options.model is not None:
            given["model"] = folders.model(options.model)
        self.settings = with_default_model(cast(FileSettings, given))
        frames = options.first_frame, options.end_frame
        videos = list(map(Distorted, self.distorted))
        self.files = describe_files(reference, videos, self.settings, frames, "json")
        self.files.plain_files = True
        self._facts = [
            options.model_dump(exclude={"device", "decoder", "memory"}),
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
        facts = await self._run(request, lambda p: _summary(self._score(paths, options, p)[0]))
        return _reply(facts)

    async def compare(
        self,
        reference: Video,
        encodes: Annotated[list[Video], Field(min_length=1, max_length=16)],
        request: Request[Any, Any],
        options: Options = DEFAULTS,
    ) -> CallToolResult:
        """Scores several encodes of one reference in one pass, and lists them, best first."""

        def work(progress: Progress) -> list[dict[str, Any]]:
            results = self._score([reference, *encodes], options, progress)
            ranked = sorted(
                zip(encodes, results, strict=True), key=lambda pair: -_merit(pair[1]) * pair[1].mean
            )
            return [{"file": path} | _summary(result) for path, result in ranked]

        return _reply({"encodes": await self._run(request, work)})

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
        """Shows the frames with the worst scores, from different parts of the video: for each,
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
    listings = [list_models, list_metrics, probe_backends]
    for tool in tools.score, tools.compare, tools.worst_frames, *listings:
        server.add_tool(cast(Callable[..., Any], tool), annotations=hints)
    server.run("stdio")
