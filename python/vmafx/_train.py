"""Fits a model to subjective scores."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, NamedTuple, cast
from unicodedata import normalize

import numpy as np

from ._catalogue import Running, default_folder, score_catalogue
from ._library import Error, Path, c_count, describe
from ._manifest import Manifest, read_manifest
from ._regressors import Matrix, Network, Regressor, SupportVectors
from ._result import Result, write_whole
from ._settings import REQUESTS, FileSettings, check_keywords, listed, questions_of

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_FEATURES = (
    "integer_adm2",
    "integer_motion2",
    *(f"integer_vif_scale{scale}" for scale in range(4)),
)
MOST_FEATURES = 64
FAILURES_LISTED = 10


class Training(NamedTuple):
    """How well each video was predicted by a model that saw none of its content."""

    pearson: float
    spearman: float
    rmse: float
    folds: int
    predictions: pd.DataFrame


def _extractors_for(features: list[str]) -> list[str]:
    providers: dict[str, str] = {}
    for extractor in describe("features"):
        for name in extractor["outputs"]:
            providers.setdefault(name, extractor["name"])
    for name in features:
        if name not in providers:
            nearest = ", ".join(get_close_matches(name, providers, cutoff=0.3))
            raise Error(f"no metric has the output '{name}'; the nearest are {nearest}", "name")
    if not 0 < len(set(features)) == len(features) <= MOST_FEATURES:
        raise Error(f"a model takes 1 to {MOST_FEATURES} features, each once", "option")
    return list(dict.fromkeys(providers[name] for name in features))


def _refuse(sheet: Manifest, failures: list[tuple[int, object]]) -> None:
    """A model must not be fitted to fewer videos than its author believes."""
    if failures:
        lines = "".join(f"\n  line {n}: {failure}" for n, failure in failures[:FAILURES_LISTED])
        raise Error(f'{len(failures)} of the rows of "{sheet.path}" failed:{lines}', "input")


def _labels(sheet: Manifest) -> tuple[Matrix, list[str]]:
    """Each row's subjective score, and its source content."""
    sheet.require("reference")
    sheet.require("score")
    scores, contents = [], []
    failures: list[tuple[int, object]] = []
    for row in sheet.rows:
        try:
            scores.append(sheet.number(row, "score"))
            if sheet.column("content") is None:
                contents.append(os.path.realpath(sheet.file(row, "reference")))
            elif content := sheet.text(row, "content"):
                contents.append(" ".join(normalize("NFKC", content).casefold().split()))
            else:
                raise Error("the content cell is empty")
        except Error as failure:
            failures.append((row.line, failure))
    _refuse(sheet, failures)
    if len(set(contents)) < 2 or len(set(scores)) < 2:
        raise Error("training needs two source contents or more, and scores that differ", "input")
    return np.array(scores), contents


def _read_features(
    sheet: Manifest, outcomes: list[str | Error], features: list[str]
) -> tuple[list[Matrix], list[str]]:
    """Each video's values by frame and feature, and the features' names in model files."""
    videos, keys = [], []
    failures: list[tuple[int, object]] = []
    for row, outcome in zip(sheet.rows, outcomes, strict=True):
        try:
            if isinstance(outcome, Error):
                raise outcome
            result = Result.load(outcome)
            videos.append(np.column_stack([result[name] for name in features]))
            keys = [result._find(name).key for name in features]
            for name in np.array(features)[~np.isfinite(videos[-1]).all(axis=0)]:
                raise Error(f"{name} is not finite in every frame")
        except Error as failure:
            failures.append((row.line, failure))
    _refuse(sheet, failures)
    return videos, keys


def _check_output(path: pathlib.Path, manifest: Path, onnx: bool) -> None:
    suffix = ".onnx" if onnx else ".json"
    if path.suffix != suffix:
        raise Error(f'the name of this kind of model must end in {suffix}, not "{path}"', "output")
    if not os.access(path.parent, os.W_OK):
        raise Error(f'cannot write "{path}": its folder is missing or read-only', "output")
    json_path = path.with_suffix(".json")
    other_kind = b'"model_dict"' if onnx else b'"feature_order"'
    if json_path.is_file() and (
        other_kind in json_path.read_bytes() or json_path.samefile(manifest)
    ):
        raise Error(
            f'"{json_path}" has another use and would be lost: choose another name', "output"
        )


def _cross_validate(
    model: Regressor, videos: list[Matrix], scores: Matrix, contents: list[str], folds: int
) -> tuple[Matrix, Matrix]:
    """A model is fitted to the videos' means, but is judged as it is used: frame by frame."""
    from sklearn.model_selection import GroupKFold

    means = np.array([video.mean(axis=0) for video in videos])
    predicted, fold_of = np.empty(len(videos)), np.empty(len(videos))
    for fold, (seen, unseen) in enumerate(GroupKFold(folds).split(means, groups=contents)):
        model.fit(means[seen], scores[seen])
        predicted[unseen] = [model.predict(videos[i]).mean() for i in unseen]
        fold_of[unseen] = fold
    model.fit(means, scores)
    return predicted, fold_of


def _report(
    sheet: Manifest, contents: list[str], scores: Matrix, predicted: Matrix, fold_of: Matrix
) -> Training:
    import pandas as pd
    from scipy import stats

    columns = {
        "distorted": [sheet.text(row, "distorted") for row in sheet.rows],
        "content": contents,
        "fold": fold_of.astype(int),
        "score": scores,
        "predicted": predicted,
    }
    return Training(
        pearson=float(stats.pearsonr(scores, predicted)[0]),
        spearman=float(stats.spearmanr(scores, predicted)[0]),
        rmse=float(np.sqrt(np.mean((scores - predicted) ** 2))),
        folds=len(set(fold_of)),
        predictions=pd.DataFrame(columns, pd.Index([row.line for row in sheet.rows], name="line")),
    )


def train(
    manifest: Path,
    output: Path,
    *,
    features: Sequence[str] = DEFAULT_FEATURES,
    onnx: bool = False,
    folds: int = 5,
    c: float = 4.0,
    gamma: float = 0.04,
    nu: float = 0.9,
    scores_folder: Path | None = None,
    scheduler: Any = None,
    frames_per_task: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> Training:
    """Fits a model to the manifest's column "score", and writes it to `output`.

    features: the model's inputs, named as in logs.
    onnx: a small network, FILE.onnx and FILE.json, instead of a nu-SVR in FILE.json.
    folds: of the cross-validation, which never splits a source content.
    c, gamma, nu: the nu-SVR's parameters.
    scores_folder: `batch`'s output folder, where the features are kept for the next fit.

    The other keywords are `batch`'s, without the models.
    """
    check_keywords(settings, FileSettings, "train")
    if questions_of(settings):
        raise Error("require, group and anchor are for scoring, not for training")
    if settings.get("model") or settings.get("tiny_model"):
        raise TypeError("train takes no model: name its inputs in `features`")
    names = [str(name) for name in listed(features)]
    extraction = cast(FileSettings, settings) | FileSettings(
        model=None, features=_extractors_for(names)
    )
    path = pathlib.Path(output)
    sheet = read_manifest(manifest)
    for name in REQUESTS:
        if sheet.column(f"option.{name}") is not None:
            raise Error(f"training measures every row alike: remove the column option.{name}")
    _check_output(path, manifest, onnx)
    scores, contents = _labels(sheet)
    folds = min(c_count("folds", folds, least=2), len(set(contents)))
    model = Network() if onnx else SupportVectors(c, gamma, nu)

    running = Running(scheduler=scheduler, frames_per_task=frames_per_task, progress=progress)
    folder = os.path.abspath(scores_folder or default_folder(manifest))
    videos, keys = _read_features(sheet, score_catalogue(sheet, folder, extraction, running), names)
    predicted, fold_of = _cross_validate(model, videos, scores, contents, folds)
    if isinstance(model, Network):
        write_whole(path, model.model_file())
        write_whole(path.with_suffix(".json"), model.sidecar(path.stem, names))
    else:
        write_whole(path, model.model_file(keys))
    return _report(sheet, contents, scores, predicted, fold_of)
