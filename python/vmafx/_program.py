"""The `vmaf` command: hands over to the bundled program."""

import os
import signal
import subprocess
import sys

from ._library import FOLDER, onnx_runtime


def main() -> None:
    if sys.argv[1:2] in (["batch"], ["train"], ["mcp"]):  # `vmafx` need not be on the PATH
        from .__main__ import main as package_main

        sys.exit(package_main())
    if runtime := onnx_runtime():
        os.environ["VMAF_ONNX_RUNTIME"] = runtime
    if sys.platform == "win32":  # whose exec would return to the shell at once
        for number in signal.SIGINT, signal.SIGBREAK:
            signal.signal(number, lambda *_: None)  # the program gets them too
        sys.exit(subprocess.call([os.path.join(FOLDER, "vmaf.exe"), *sys.argv[1:]]))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which exec would pass on
    os.execv(os.path.join(FOLDER, "vmaf"), ["vmaf", *sys.argv[1:]])
