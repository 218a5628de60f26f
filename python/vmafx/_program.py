"""The `vmaf` command: hands over to the bundled program."""

import os
import signal
import sys

from ._library import FOLDER, onnx_runtime


def main() -> None:
    if sys.argv[1:2] in (["batch"], ["train"], ["mcp"]):  # `vmafx` need not be on the PATH
        from .__main__ import main as package_main

        sys.exit(package_main())
    if runtime := onnx_runtime():
        os.environ["VMAF_ONNX_RUNTIME"] = runtime
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which exec would pass on
    os.execv(os.path.join(FOLDER, "vmaf"), ["vmaf", *sys.argv[1:]])
