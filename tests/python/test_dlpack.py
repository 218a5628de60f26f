"""GPU tensors, on the mock CUDA driver, whose device memory is the host's."""

import json
import os
import subprocess
import sys

import pytest
from support.program import HAS_CUDA, MOCK_CUDA, ROOT

pytestmark = pytest.mark.skipif(not HAS_CUDA, reason="this build lacks CUDA")


def test_tensors_score_as_arrays():
    variables = MOCK_CUDA | {"PYTHONPATH": f"{ROOT / 'python'}:{ROOT / 'tests'}"}
    output = subprocess.check_output([sys.executable, __file__], env=os.environ | variables)
    found = json.loads(output)
    assert found["on device"] == found["mixed"] == found["on host"]
    assert (found["backend"], found["streams"]) == ("cuda", [1])
    assert "on cuda:0, but the back end is cpu" in found["cpu"]
    assert "on cuda:1, but the back end is cuda:0" in found["other device"]
    assert "contiguous" in found["strided"]


def main():
    import ctypes

    import numpy as np
    import vmafx
    from support.clips import make_pair
    from support.results import frames_of, values_of

    driver = ctypes.CDLL("libcuda.so.1")
    streams = set()

    class Tensor:
        def __init__(self, array, device=0, step=1):
            context, address = ctypes.c_void_p(), ctypes.c_void_p()
            size = ctypes.c_size_t(array.nbytes)
            assert not driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), device)
            assert not driver.cuCtxPushCurrent_v2(context)
            assert not driver.cuMemAlloc_v2(ctypes.byref(address), size)
            assert not driver.cuMemcpyHtoD_v2(address, array.tobytes(), size)
            assert not driver.cuCtxPopCurrent_v2(ctypes.byref(context))
            memory = (ctypes.c_char * array.nbytes).from_address(address.value)
            self.view = np.frombuffer(memory, array.dtype).reshape(array.shape)[:, ::step]
            self.device = device

        def __dlpack_device__(self):
            return 2, self.device

        def __dlpack__(self, stream):
            streams.add(stream)
            return self.view.__dlpack__()

    def refusal(*videos, **options):
        with pytest.raises(vmafx.Error) as raised:
            vmafx.score(*videos, depth=10, **options)
        return str(raised.value)

    host = [frames_of(clip) for clip in make_pair("natural_96x64_10bit")]
    device = [[tuple(map(Tensor, frame)) for frame in video] for video in host]
    settings = {"depth": 10, "features": "psnr"}
    result = vmafx.score(*device, **settings)
    luma = host[0][0][0]
    found = {
        "on device": values_of(result),
        "mixed": values_of(vmafx.score(host[0], device[1], **settings)),
        "on host": values_of(vmafx.score(*host, backend="cpu", **settings)),
        "backend": result.receipt["backend_used"],
        "streams": list(streams),
        "cpu": refusal(*device, backend="cpu"),
        "other device": refusal([Tensor(luma, 1)], [Tensor(luma)]),
        "strided": refusal(*[[Tensor(luma, step=2)]] * 2),
    }
    print(json.dumps(found), flush=True)
    os._exit(0)  # the mock would report the tensors as leaks


if __name__ == "__main__":
    main()
