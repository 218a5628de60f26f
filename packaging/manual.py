"""Turns the text of `vmaf --help` into a manual page.

usage: manual.py HELP_TEXT CLOSING_SECTIONS VERSION
"""

import re
import sys
from pathlib import Path


def escape(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def flag_lines(lines: list[str]) -> list[str]:
    """Flags stand two columns in, and their meanings beside them or on deeper lines."""
    page = []
    for line in lines:
        if line.startswith("  -"):
            flags, *meaning = re.split(r" {2,}", line.strip(), maxsplit=1)
            page += [".TP", f"\\fB{escape(flags)}\\fR", *map(escape, meaning)]
        else:
            page.append(escape(line.strip()))
    return page


def section(paragraph: str) -> list[str]:
    first, *rest = paragraph.splitlines()
    title, _, text = first.partition(":")
    if title in ("Usage", "Exit status"):
        heading = "SYNOPSIS" if title == "Usage" else "EXIT STATUS"
        return [f".SH {heading}", *(escape(line.strip()) for line in (text, *rest))]
    if title == "Examples":
        return [".SH EXAMPLES", ".nf", *(escape(line.strip()) for line in rest), ".fi"]
    if not first.endswith(":"):
        return [".SH DESCRIPTION", *map(escape, [first, *rest])]
    heading, _, remark = first.removesuffix(":").partition(" (")
    remark = remark.removesuffix(")")
    opening = [escape(f"{remark[0].upper()}{remark[1:]}.")] if remark else []
    return [f".SH {heading.upper()}", *opening, *flag_lines(rest)]


def main() -> None:
    help_text, closing, version = sys.argv[1:]
    print(f'.TH VMAF 1 "" "vmafx {version}"\n.nh\n.ad l\n.SH NAME\nvmaf \\- measure video quality')
    for paragraph in Path(help_text).read_text(encoding="utf-8").strip().split("\n\n"):
        print("\n".join(section(paragraph)))
    print(Path(closing).read_text(encoding="utf-8"), end="")


if __name__ == "__main__":
    main()
