"""The conversion of colours in float64, as docs/colour.md states it."""

from dataclasses import dataclass

import numpy as np
from support.clips import CHROMA_SHIFT

WEIGHTS = {"bt709": (0.2126, 0.0722), "smpte170m": (0.299, 0.114), "bt2020nc": (0.2627, 0.0593)}
GAMMAS = {"bt709": 2.4, "gamma22": 2.2, "gamma28": 2.8, "linear": 1}
CORNERS = {
    "bt709": [(0.640, 0.330), (0.300, 0.600), (0.150, 0.060)],
    "bt2020": [(0.708, 0.292), (0.170, 0.797), (0.131, 0.046)],
    "bt470bg": [(0.640, 0.330), (0.290, 0.600), (0.150, 0.060)],
    "smpte170m": [(0.630, 0.340), (0.310, 0.595), (0.155, 0.070)],
    "smpte432": [(0.680, 0.320), (0.265, 0.690), (0.150, 0.060)],
}
M1, M2, C1, C2, C3 = 2610 / 16384, 2523 / 32, 107 / 128, 2413 / 128, 299 / 16
A = 0.17883277
B, C = 1 - 4 * A, 0.5 - A * np.log(4 * A)
LUMINANCE = [0.2627, 0.6780, 0.0593]


@dataclass
class Colours:
    range: str = "limited"
    matrix: str = "bt709"
    trc: str = "bt709"
    primaries: str = "bt709"

    def flags(self, side):
        return " ".join(f"--color_{name}_{side} {value}" for name, value in vars(self).items())

    def spans_and_zeros(self, depth):
        step = 2 ** (depth - 8)
        chroma = np.array([False, True, True]) & (self.matrix != "rgb")
        if self.range == "full":
            return 2**depth - 1, chroma * 128 * step
        return np.where(chroma, 224, 219) * step, np.where(chroma, 128, 16) * step

    def to_signal(self):
        """R', G' and B' from the planes."""
        if self.matrix == "rgb":
            return np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])
        kr, kb = WEIGHTS[self.matrix]
        red, blue = np.array([1, 0, 2 * (1 - kr)]), np.array([1, 2 * (1 - kb), 0])
        return np.array([red, ([1, 0, 0] - kr * red - kb * blue) / (1 - kr - kb), blue])

    def to_xyz(self):
        columns = np.array([(x, y, 1 - x - y) for x, y in CORNERS[self.primaries]]).T
        return columns * np.linalg.solve(columns, np.array([0.3127, 0.3290, 0.3583]) / 0.3290)


def light_of(v, trc):
    """In cd/m²."""
    v = np.maximum(v, 0)
    if trc in GAMMAS:
        return 100 * v ** GAMMAS[trc]
    if trc == "iec61966-2-1":
        return 100 * np.where(v <= 0.04045, v / 12.92, ((v + 0.055) / 1.055) ** 2.4)
    if trc == "smpte2084":
        t = np.minimum(v, 1) ** (1 / M2)
        return 10000 * (np.maximum(t - C1, 0) / (C2 - C3 * t)) ** (1 / M1)
    scene = np.where(v <= 0.5, v * v / 3, (np.exp((v - C) / A) + B) / 12)
    return 1000 * scene * (scene @ LUMINANCE)[..., None] ** 0.2


def signal_of(light, trc):
    x = np.maximum(light, 0) / 100
    if trc in GAMMAS:
        return x ** (1 / GAMMAS[trc])
    if trc == "iec61966-2-1":
        return np.where(x <= 0.04045 / 12.92, x * 12.92, 1.055 * x ** (1 / 2.4) - 0.055)
    if trc == "smpte2084":
        t = (x / 100) ** M1
        return ((C1 + C2 * t) / (1 + C3 * t)) ** M2
    scene = x / 10 * np.maximum(x / 10 @ LUMINANCE, 1e-300)[..., None] ** (-1 / 6)
    high = A * np.log(np.maximum(12 * scene - B, 1e-300)) + C
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)


def convert_pixels(samples, depth, source, target):
    """The last axis holds the planes."""
    span, zero = source.spans_and_zeros(depth)
    signal = (samples - zero) / span @ source.to_signal().T
    if (source.trc, source.primaries) != (target.trc, target.primaries):
        light = light_of(signal, source.trc)
        if source.primaries != target.primaries:
            light = light @ np.linalg.solve(target.to_xyz(), source.to_xyz()).T
        signal = signal_of(light, target.trc)
    span, zero = target.spans_and_zeros(depth)
    planes = signal @ np.linalg.inv(target.to_signal()).T * span + zero
    return np.clip(np.rint(planes), 0, 2**depth - 1)


def filtered(plane, axis, firsts, taps):
    """Each output weighs the samples from its `firsts` on, mirrored at the edges."""
    padded = np.pad(np.moveaxis(plane, axis, 0), ((4, 4), (0, 0)), "symmetric")
    rows = [
        np.dot(weights, padded[4 + first : 4 + first + len(weights)]) / sum(weights)
        for first, weights in zip(firsts, taps, strict=True)
    ]
    return np.moveaxis(np.array(rows), 0, axis)


def chroma_at_luma(plane, shape, shifts):
    height, width = shape
    plane = plane[: height >> shifts[1], : width >> shifts[0]].astype(float)
    if shifts[0]:
        taps = [(-1, 9, 9, -1) if x % 2 else (0, 1, 0, 0) for x in range(width)]
        plane = filtered(plane, 1, np.arange(width) // 2 - 1, taps)
    if shifts[1]:
        taps = [(-9, 111, 29, -3) if y % 2 else (-3, 29, 111, -9) for y in range(height)]
        plane = filtered(plane, 0, [y // 2 - 2 + y % 2 for y in range(height)], taps)
    return plane


def luma_at_chroma(plane, shape, shifts):
    height, width = shape
    if shifts[0]:
        plane = filtered(plane, 1, 2 * np.arange(width) - 1, [(1, 2, 1)] * width)
    if shifts[1]:
        plane = filtered(plane, 0, 2 * np.arange(height), [(1, 1)] * height)
    return plane


def convert(frame, depth, chroma, source, target):
    luma, cb, cr = frame
    shifts = CHROMA_SHIFT[chroma]
    at_luma = [luma, *(chroma_at_luma(plane, luma.shape, shifts) for plane in (cb, cr))]
    at_chroma = [luma_at_chroma(luma, cb.shape, shifts), cb, cr]
    fine, coarse = (
        convert_pixels(np.stack(planes, -1), depth, source, target)
        for planes in (at_luma, at_chroma)
    )
    return [fine[..., 0], coarse[..., 1], coarse[..., 2]]


def light_of_frame(frame, depth, chroma, colours):
    """As metrics read it: in cd/m² and BT.2020 primaries, with the components on the last axis."""
    luma, *rest = frame
    planes = [luma, *(chroma_at_luma(plane, luma.shape, CHROMA_SHIFT[chroma]) for plane in rest)]
    span, zero = colours.spans_and_zeros(depth)
    signal = (np.stack(planes, -1) - zero) / span @ colours.to_signal().T
    light = light_of(signal if colours.trc in GAMMAS else np.minimum(signal, 1), colours.trc)
    return light @ np.linalg.solve(Colours(primaries="bt2020").to_xyz(), colours.to_xyz()).T
