"""Prints the .def file of a DLL that exports the functions of a folder's headers."""

import re
import sys
from pathlib import Path

text = "".join(header.read_text() for header in Path(sys.argv[1]).glob("*.h"))
print("EXPORTS", *sorted(set(re.findall(r"\b(vmaf_\w+)\(", text))), sep="\n")
