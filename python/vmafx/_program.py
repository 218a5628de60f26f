"""The `vmaf` command: hands over to the bundled program."""

import os
import signal
import sys

from ._library import FOLDER, onnx_runtime


def main() -> None:
    if runtime := onnx_runtime():
        os.environ["VMAF_ONNX_RUNTIME"] = runtime
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which exec would pass on
    os.execv(os.path.join(FOLDER, "vmaf"), ["vmaf", *sys.argv[1:]])
