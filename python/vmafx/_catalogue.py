"""Takes each row of a manifest through splitting, scoring and joining."""

import math
import os
import sys
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Any, TypedDict, cast

from tqdm import tqdm

from ._columns import frames_of, notes_on, settings_of
from ._context import Context
from ._files import Range
from ._library import Error, Path
from ._manifest import Manifest, Row
from ._options import options_of
from ._ranges import WHOLE, Pair, codes_of, join, lies_past_the_end
from ._requests import portable_models
from ._result import Result
from ._revisions import REVISION
from ._settings import (
    REQUESTS,
    FileSettings,
    Questions,
    count_of,
    listed,
    memory_of,
    questions_of,
    with_default_model,
)
from ._store import Store
from ._workers import Workers, cluster_workers, local_workers

SCHEDULER_GONE = "the Dask scheduler has gone or cancelled the work; what was finished is kept"


class Running(TypedDict):
    scheduler: Any
    frames_per_task: int | None
    progress: bool


@dataclass
class Job:
    """The rows that name the same pair."""

    pair: Pair
    key: str
    ranges: list[Range] = field(default_factory=lambda: [WHOLE])
    outcomes: dict[Range, Result | Error] = field(default_factory=dict)
    failure: Error | None = None
    share_done: float = 0
    needs_timeline: bool = False  # which the results of the first release lack


class Run:
    def __init__(
        self, store: Store, workers: Workers, bar: "tqdm[Any]", frames_per_task: int
    ) -> None:
        self._frames_per_task = frames_per_task
        self._store = store
        self._workers = workers
        self._bar = bar
        self._answers: SimpleQueue[tuple[Callable[[Any], None], Future[Any]]] = SimpleQueue()
        self._pending = 0

    def begin(self, job: Job) -> None:
        job.pair.settings["threads"] = self._workers.threads
        job.pair.settings["memory"] = math.ceil(memory_of(job.pair.settings) / self._workers.lanes)
        kept = self._kept(job, WHOLE) if job.pair.can_be_kept() else None
        if kept is None or kept._revision >= REVISION:
            return self._keep_or_split(job, kept is not None)
        self._submit(partial(self._keep_or_split, job), job.pair.warns_of, codes_of(kept))

    def complete(self) -> None:
        while self._pending:
            then, future = self._answers.get()
            self._pending -= 1
            if future.cancelled():
                raise Error(SCHEDULER_GONE, "backend")
            failure = future.exception()
            if failure is not None and not isinstance(failure, Error):
                failure = Error(f"{type(failure).__name__}: {failure}", "backend")
            then(future.result() if failure is None else failure)

    def _submit(self, then: Callable[[Any], None], task: Callable[..., Any], *given: Any) -> None:
        try:
            future = self._workers.executor.submit(task, *given)
        except Exception as cause:
            if not self._workers.on_cluster:
                raise
            raise Error(SCHEDULER_GONE, "backend") from cause
        future.add_done_callback(lambda done: self._answers.put((then, done)))
        self._pending += 1

    def _kept(self, job: Job, frames: Range) -> Result | None:
        kept = self._store.load(job.key, frames)
        return None if kept is None or (job.needs_timeline and not kept._timeline) else kept

    def _advance(self, job: Job, share: float) -> None:
        step = max(0.0, share - job.share_done)
        job.share_done += step
        self._bar.update(min(step, (self._bar.total or 0) - self._bar.n))

    def _keep_or_split(self, job: Job, up_to_date: bool | Error) -> None:
        if up_to_date is True:
            return self._advance(job, 1)
        self._submit(partial(self._score, job), job.pair.split, self._frames_per_task)

    def _score(self, job: Job, ranges: list[Range] | Error) -> None:
        if isinstance(ranges, Error):
            return self._take(job, WHOLE, ranges)
        job.ranges, job.outcomes = ranges, {}
        for frames in ranges:
            kept = None if frames == WHOLE else self._kept(job, frames)
            if kept is not None and (kept._revision >= REVISION or not kept.warnings):
                self._note(job, frames, kept)
            else:
                then = partial(self._take, job, frames)
                self._submit(then, job.pair.score, frames, self._workers.progress)

    def _take(self, job: Job, frames: Range, outcome: Result | Error) -> None:
        if isinstance(outcome, Result):
            outcome = self._store.refusal(job.key, job.pair, outcome) or outcome
        if isinstance(outcome, Result):
            self._store.save(job.key, frames, outcome)
        self._note(job, frames, outcome)

    def _note(self, job: Job, frames: Range, outcome: Result | Error) -> None:
        job.outcomes[frames] = outcome
        self._advance(job, len(job.outcomes) / len(job.ranges))
        if len(job.outcomes) == len(job.ranges):
            self._conclude(job)

    def _conclude(self, job: Job) -> None:
        ranges = job.ranges
        outcomes = [job.outcomes.pop(frames) for frames in ranges]
        parts = [outcome for outcome in outcomes if isinstance(outcome, Result)]
        job.failure = next((outcome for outcome in outcomes if isinstance(outcome, Error)), None)
        if job.failure and (ranges == [WHOLE] or not lies_past_the_end(job.failure)):
            return
        if ranges != [WHOLE]:
            if not job.failure and job.pair.fit_together(ranges, parts):
                self._store.save(job.key, WHOLE, join(ranges, parts))
            else:
                self._score(job, [WHOLE])
        self._store.drop_ranges(job.key, ranges)


def _portable(settings: FileSettings, has_reference: bool) -> FileSettings:
    """Workers have other working folders, and a key needs one spelling of each value."""
    complete = with_default_model(settings, has_reference)
    options = cast(FileSettings, options_of(complete))
    complete |= options | FileSettings(
        model=portable_models(complete.get("model")),
        features=[str(feature) for feature in listed(complete.get("features"))],
        tiny_model=[os.path.abspath(path) for path in listed(complete.get("tiny_model"))],
    )
    if "heatmaps_path=" in str([complete["model"], complete["features"]]):
        raise Error("heatmaps_path is for one pair: the rows would overwrite each other's files")
    return complete


def _check_questions(settings: FileSettings) -> None:
    if questions := questions_of(settings):
        with Context(settings) as context:
            context.decide(questions)


def questions_for(manifest: Manifest, row: Row, settings: FileSettings) -> Questions:
    return questions_of(settings | settings_of(manifest, row))


def _pair_of(manifest: Manifest, row: Row, settings: FileSettings) -> Pair:
    alone = manifest.column("reference") is None
    reference = None if alone else manifest.file(row, "reference")
    own = _portable(settings | settings_of(manifest, row), not alone)
    _check_questions(own)
    own = cast(FileSettings, {k: v for k, v in own.items() if k not in Questions.__optional_keys__})
    return Pair(reference, manifest.file(row, "distorted"), own, frames_of(manifest, row))


def default_folder(manifest: Path) -> str:
    return os.path.splitext(manifest)[0] + "_scores"


def score_catalogue(
    manifest: Manifest, folder: str, settings: FileSettings, running: Running, reports: bool = False
) -> list[str | Error]:
    """For each row, the file that holds its result, or its failure."""
    in_rows = any(manifest.column(f"option.{name}") is not None for name in REQUESTS)
    if "model" not in settings and not in_rows and not any(map(settings.get, REQUESTS)):
        manifest.require("reference")
    has_reference = manifest.column("reference") is not None
    common = _portable(settings, has_reference) if not in_rows else settings
    for note in notes_on(manifest) if running["progress"] else []:
        tqdm.write(f"vmafx: note [{note['code']}]: {note['message']}", file=sys.stderr)
    frames_per_task = count_of(running, "frames_per_task", 0, least=1)
    if not in_rows and manifest.column("option.group") is None:
        _check_questions(common)
    store = Store(folder, common)
    jobs: dict[str, Job] = {}
    rows: list[Job | Error] = []
    for row in manifest.rows:
        try:
            pair = _pair_of(manifest, row, settings)
            key = store.key(pair)
            job = jobs.setdefault(key, Job(pair, key))
            rules = questions_for(manifest, row, settings).get("require") or ""
            job.needs_timeline |= reports or "coverage" in rules
            rows.append(job)
        except Error as failure:
            rows.append(failure)

    threads = settings.get("threads")
    with (
        local_workers(threads, len(jobs))
        if running["scheduler"] is None
        else cluster_workers(running["scheduler"], threads) as workers,
        tqdm(
            total=len(jobs),
            disable=not running["progress"] or not jobs,
            bar_format="{l_bar}{bar}| {n:.1f}/{total} videos [{elapsed}<{remaining}]",
        ) as bar,
    ):
        run = Run(store, workers, bar, frames_per_task)
        for job in jobs.values():
            run.begin(job)
        run.complete()
    return [row if isinstance(row, Error) else row.failure or store.path(row.key) for row in rows]
