"""GPU tensors, on the mock CUDA driver, whose device memory is the host's."""

import json
import os
import subprocess
import sys

import pytest
from support.program import HAS_CUDA, MOCK_CUDA, ROOT

pytestmark = pytest.mark.skipif(not HAS_CUDA, reason="this build lacks CUDA")


@pytest.fixture(scope="module")
def found():
    variables = MOCK_CUDA | {"PYTHONPATH": f"{ROOT / 'python'}:{ROOT / 'tests'}"}
    output = subprocess.check_output([sys.executable, __file__], env=os.environ | variables)
    return json.loads(output)


def test_tensors_score_as_arrays_on_their_own_device(found):
    assert len(found["scored"]) == 11
    for case, (number, device, same) in found["scored"].items():
        assert (device, same) == (f"Mock GPU {number}", True), case
    assert (found["streams"], found["current device"]) == ([1], 0)


def test_refusals(found):
    assert "on cuda:0, but the back end is cpu" in found["cpu"]
    assert "on cuda:1, but the back end is cuda:0" in found["two devices"]
    assert "on cuda:1, but the back end is cuda:0" in found["other device named"]
    assert "contiguous" in found["strided"] and "contiguous" in found["strided interface"]
    assert "masked" in found["masked"]
    assert "driver refuses" in found["host address"]


def main():
    import ctypes
    from ctypes import byref, c_size_t, c_void_p

    import numpy as np
    import vmafx
    from support.clips import make_pair
    from support.results import frames_of, values_of

    driver = ctypes.CDLL("libcuda.so.1")
    contexts = [c_void_p(), c_void_p()]
    for number, context in enumerate(contexts):
        assert not driver.cuDevicePrimaryCtxRetain(byref(context), number)
    assert not driver.cuCtxPushCurrent_v2(contexts[0])
    streams = set()

    def current_device():
        number = ctypes.c_int()
        assert not driver.cuCtxGetDevice(byref(number))
        return number.value

    def upload(array, device, stream=None):
        """The emulator leaves what is queued on a stream undone until someone waits for it."""
        address, samples = c_void_p(), array.tobytes()
        assert not driver.cuCtxPushCurrent_v2(contexts[device])
        assert not driver.cuMemAlloc_v2(byref(address), c_size_t(len(samples)))
        if stream is None:
            assert not driver.cuMemcpyHtoD_v2(address, samples, c_size_t(len(samples)))
        else:
            assert not driver.cuStreamCreate(byref(stream), 1)
            source = c_void_p(array.ctypes.data)
            assert not driver.cuMemcpyHtoDAsync_v2(address, source, c_size_t(len(samples)), stream)
        assert not driver.cuCtxPopCurrent_v2(byref(c_void_p()))
        memory = (ctypes.c_char * array.nbytes).from_address(address.value)
        return np.frombuffer(memory, array.dtype).reshape(array.shape)

    class Tensor:
        """Like PyTorch's, it can be exported only from the current device."""

        def __init__(self, array, device=0, step=1):
            self.view, self.device = upload(array, device)[:, ::step], device

        def __dlpack_device__(self):
            return 2, self.device

        def __dlpack__(self, stream):
            if current_device() != self.device:
                raise BufferError("not the current device")
            streams.add(stream)
            return self.view.__dlpack__()

    class Interface:
        def __init__(self, array, device=0, part=..., queued=False, **facts):
            stream = c_void_p()
            view = upload(array, device, stream if queued else None)[part]
            ours = {"stream": stream.value, **facts}
            self.__cuda_array_interface__ = view.__array_interface__ | ours

    def refusal(*videos, **options):
        with pytest.raises(vmafx.Error) as raised:
            vmafx.score(*videos, depth=10, **options)
        return str(raised.value)

    def moved(kind, *arguments, **options):
        return [[[kind(p, *arguments, **options) for p in f] for f in video] for video in host]

    def scored(number, videos, expected, **options):
        result = vmafx.score(*videos, depth=10, **options)
        same = values_of(result) == values_of(
            vmafx.score(*expected, depth=10, backend="cpu", features=options.get("features"))
        )
        return number, result.receipt["provenance"]["device"], same

    host = [frames_of(clip) for clip in make_pair("natural_96x64_10bit")]
    lumas = [np.array([frame[0] for frame in video]) for video in host]
    luma, inner = lumas[0][0], np.s_[1:, 3:-3, 5:-5]
    psnr = {"features": "psnr"}
    cases = {
        "first": scored(0, moved(Tensor), host, **psnr),
        "mixed": scored(0, [host[0], moved(Tensor)[1]], host, **psnr),
        "second": scored(1, moved(Tensor, 1), host, **psnr),
        "second, named": scored(1, moved(Tensor, 1), host, backend="cuda", device=1),
        "second, of all": scored(1, moved(Tensor, 1), host, device="all"),
        "second, of a list": scored(1, moved(Tensor, 1), host, device=[0, 1]),
        "interface": scored(0, moved(Interface), host, **psnr),
        "interface, second": scored(1, moved(Interface, 1), host, backend="auto"),
        "interface, queued": scored(1, moved(Interface, 1, queued=True), host, **psnr),
        "interface, a video": scored(
            1, [Interface(video, 1, inner) for video in lumas], [video[inner] for video in lumas]
        ),
        "interface, a picture": scored(0, [Interface(v[0]) for v in lumas], [v[0] for v in lumas]),
    }
    found = {
        "scored": cases,
        "streams": list(streams),
        "cpu": refusal(*moved(Tensor), backend="cpu"),
        "two devices": refusal([Tensor(luma, 1)], [Tensor(luma)]),
        "other device named": refusal(*moved(Interface, 1), device=0),
        "strided": refusal(*[[Tensor(luma, step=2)]] * 2),
        "strided interface": refusal(*[Interface(luma, 0, np.s_[:, ::2])] * 2),
        "masked": refusal(*[Interface(luma, mask=object())] * 2),
        "host address": refusal(*[Interface(luma, data=(luma.ctypes.data, False))] * 2),
        "current device": current_device(),
    }
    print(json.dumps(found), flush=True)
    os._exit(0)  # the mock would report the tensors as leaks


if __name__ == "__main__":
    main()
