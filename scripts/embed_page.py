"""Joins the report's page, style and script into one C string.

usage: embed_page.py PAGE STYLE SCRIPT OUTPUT
"""

import sys
from pathlib import Path

page, style, script = (Path(name).read_bytes() for name in sys.argv[1:4])
text = page.replace(b"/*STYLE*/", style).replace(b"/*SCRIPT*/", script)
rows = (
    '"' + "".join(f"\\{byte:03o}" for byte in line) + '"' for line in text.splitlines(keepends=True)
)
Path(sys.argv[4]).write_text("const char vx_report_page[] =\n" + "\n".join(rows) + ";\n")
