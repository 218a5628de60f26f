"""The `vmafx` command."""

import argparse
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from ._library import Error, version
from ._options import OPTIONS
from ._result import Result

EXIT_ROWS_FAILED = 2
EXIT_WARNED = 3
EXIT_RULE_FAILED = 4
EXIT_INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    """Flags that are not given are left out, so that the functions' defaults stand once."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, argument_default=argparse.SUPPRESS, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        self.exit(1, f"{self.prog}: {message}; see {self.prog} --help\n")


def _say(message: object) -> None:
    """A terminal would obey control characters in a file's name."""
    text = re.sub(r"[\0-\t\v-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", str(message))
    print(f"vmafx: {text}", file=sys.stderr)


def _spellings(name: str) -> list[str]:
    return list(dict.fromkeys([f"--{name}", f"--{name.replace('_', '-')}"]))


def _add_catalogue_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("manifest", metavar="MANIFEST.csv")
    add = parser.add_argument_group("running").add_argument
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler (default: the local cores)")
    add("--frames-per-task", type=int, metavar="N", help="split videos into ranges of N or more")
    add("--threads", type=int, metavar="N", help="in all; on a cluster, for each task")
    add("--backend", metavar="NAME", help="auto, cpu, cuda, hip, sycl or opencl")
    add("--device", metavar="N[,N...]|all", help="which of the back end's devices")
    add("--decoder", choices=["auto", "software", "hardware"])
    add("--memory", metavar="SIZE", help="a cap such as 2G, in all; on a cluster, for each task")
    add("-q", "--quiet", dest="progress", action="store_false", help="no progress bar or notes")
    add = parser.add_argument_group("inputs").add_argument
    add("--subsample", type=int, metavar="N", help="score every Nth frame")
    add("--scale", choices=["bicubic", "bilinear", "lanczos", "none"])
    add("--align", choices=["check", "auto", "off"])
    add("--width", type=int, metavar="N", help="of raw files whose row gives none")
    add("--height", type=int, metavar="N")
    add("--chroma", "--pixel_format", choices=["420", "422", "444", "400"])
    add("--depth", "--bitdepth", type=int, metavar="BITS")
    for name in "frame_skip_ref", "frame_skip_dist", "frame_cnt":
        add(*_spellings(name), type=int, metavar="N", help="as for vmaf")
    add = parser.add_argument_group("making pairs comparable, as with vmaf").add_argument
    for name, option in OPTIONS.items():
        if option["type"] == "bool":
            add(*_spellings(name), action="store_true", help=option["help"])
        else:
            values = option.get("form") or ", ".join(option["choices"])
            add(*_spellings(name), metavar="VALUE", help=f"{option['help']}: {values}")


def _batch(strict: bool = False, **options: Any) -> int:
    from ._batch import batch, summary_path

    table = batch(**options)
    gated = table.attrs["gated"]
    for line, row in table.iterrows():
        if row["error"]:
            _say(f"line {line}: {row['error']}")
            continue
        if gated and not row["pass"]:
            _say(f'line {line}: "{row["distorted"]}" fails {row["failures"]}')
        if row["warnings"]:
            _say(f"line {line}: warnings: {row['warnings']}")
        for note in Result.load(row["result"]).notes if options.get("progress", True) else []:
            _say(f"line {line}: note [{note['code']}]: {note['message']}")
    scored = (table["error"] == "").sum()
    summary = summary_path(options["manifest"], options.get("output"))
    passing = f", {table['pass'].sum()} pass" if gated else ""
    print(f"{scored} of {len(table)} rows scored{passing}: {summary}")
    if scored < len(table):
        return EXIT_ROWS_FAILED
    if strict and table.attrs["warned"]:
        _say("--strict: there were warnings about the inputs")
        return EXIT_WARNED
    return EXIT_RULE_FAILED if gated and not table["pass"].all() else 0


def _define_batch(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FOLDER", help="default: MANIFEST_scores")
    add("-m", "--model", action="append", help="as for vmaf; may be repeated")
    add("-n", "--no-model", dest="model", action="store_const", const=[], help="features only")
    add("--feature", dest="features", action="append", metavar="NAME", help="as for vmaf")
    add("--tiny-model", action="append", metavar="FILE.onnx")
    add("--tiny-device", metavar="NAME")
    add("--tiny-threads", type=int, metavar="N")
    add = parser.add_argument_group("decisions").add_argument
    add("--require", action="append", metavar="RULES", help="exit 4 unless each row keeps them")
    add("--strict", action="store_true", help="exit 3 after a warning about the inputs")
    add("--group", metavar="codec|size|REGEX", help="mark the hulls among each reference's rows")
    add("--anchor", metavar="GROUP", help="add each other group's BD-rate against this one")
    add("--reports", action="store_true", help="write each row's HTML report beside its result")
    _add_catalogue_flags(parser)
    parser.set_defaults(run=_batch)


def _train(**options: Any) -> int:
    from ._train import train

    found = train(**options)
    contents = found.predictions["content"].nunique()
    print(f"{len(found.predictions)} videos of {contents} contents, in {found.folds} folds")
    print(f"Pearson {found.pearson:.4f}\nSpearman {found.spearman:.4f}\nRMSE {found.rmse:.4f}")
    print(f"wrote {options['output']}")
    return 0


def _define_train(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FILE", help="MODEL.json, or MODEL.onnx")
    add("--onnx", action="store_true", help="fit a small network instead of a nu-SVR")
    add("--feature", dest="features", action="append", metavar="NAME", help="an input, as in logs")
    add("--folds", type=int, metavar="N", help="of the cross-validation (default 5)")
    for name, default in ("c", 4), ("gamma", 0.04), ("nu", 0.9):
        add(f"--{name}", type=float, metavar="X", help=f"of the nu-SVR (default {default})")
    add("--scores-folder", metavar="FOLDER", help="keeps the features (default: MANIFEST_scores)")
    _add_catalogue_flags(parser)
    parser.set_defaults(run=_train)


def _serve(folders: list[str]) -> int:
    try:
        from ._mcp import serve
    except ImportError as cause:
        raise Error(f"the server needs an extra: pip install 'vmafx[mcp]' ({cause})") from None
    serve(folders)
    return 0


def _define_mcp(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", metavar="FOLDER", help="the only places it may read")
    parser.set_defaults(run=_serve)


def _parser() -> Parser:
    parser = Parser(prog="vmafx", description="To score one pair of videos, use vmaf.")
    parser.add_argument("--version", action="version", version=version())
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, define, summary in (
        ("batch", _define_batch, "score each row of a manifest: reference, distorted"),
        ("train", _define_train, "fit a model to a manifest: reference, distorted, score"),
        ("mcp", _define_mcp, "serve an assistant over standard input and output"),
    ):
        define(commands.add_parser(name, help=summary, description=summary))
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_: _say(text)
            return int(options.pop("run")(**options))
    except Error as failure:
        _say(failure)
        return 1
    except KeyboardInterrupt:
        _say("interrupted; the finished work is kept")
        return EXIT_INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
