#!/usr/bin/env python3
"""Finds ColorVideoVDP's data files and writes the C source that embeds them.

They come as the models do: by their SHA-256, from a local folder, the cache, or the package on
PyPI. It takes the arguments of embed_models.py.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import embed_models as models

PACKAGE = "cvvdp==0.5.7"
# Below a folder that is named: itself, a folder beside the models, and the unzipped package.
PLACES = (".", "cvvdp", "pycvvdp/vvdp_data", "cvvdp-0.5.7.dist-info/licenses")
LICENCE_NOTICE = b"""ColorVideoVDP's data are Copyright (c) 2024 Graphics and Displays group.
They come from the PyPI package cvvdp 0.5.7, under the MIT licence, whose terms that package holds.
"""


def gather(shelf: models.Shelf, options: argparse.Namespace) -> None:
    for folder in models.named_folders(options):
        for place in PLACES:
            models.take_from_folder(shelf, folder / place)
    cache = options.cache / "cvvdp"
    models.take_from_folder(shelf, cache)
    if shelf.missing_models() and not options.offline:
        models.take_from_package(shelf, PACKAGE)
    models.keep_in_cache(shelf, cache)


def c_source(shelf: models.Shelf) -> str:
    lines = ['#include "metric/cvvdp/trained.h"\n']
    for name in sorted(shelf.sums.keys() - {models.LICENCE}):
        text = models.c_string(shelf.found[name]) if name in shelf.found else "NULL"
        lines.append(f"const char *const vx_cvvdp_{Path(name).stem} =\n{text};\n")
    return "\n".join(lines)


def main() -> None:
    options = models.parse_arguments()
    shelf = models.Shelf(models.read_sums(options.sums))
    gather(shelf, options)
    models.write_if_changed(options.source, c_source(shelf).encode())
    models.write_if_changed(options.licence, shelf.found.get(models.LICENCE, LICENCE_NOTICE))
    models.report_missing(shelf, options)


if __name__ == "__main__":
    main()
