"""Joins the report's page, style and scripts into one C string.

usage: embed_page.py OUTPUT PAGE STYLE SCRIPT...
"""

import sys
from pathlib import Path

page, style, *scripts = (Path(name).read_bytes() for name in sys.argv[2:])
text = page.replace(b"/*STYLE*/", style).replace(b"/*SCRIPT*/", b"\n".join(scripts))
rows = (
    '"' + "".join(f"\\{byte:03o}" for byte in line) + '"' for line in text.splitlines(keepends=True)
)
Path(sys.argv[1]).write_text("const char vx_report_page[] =\n" + "\n".join(rows) + ";\n")
