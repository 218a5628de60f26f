"""Video pairs made from integer arithmetic alone, so that they have the same bytes everywhere."""

import re
from dataclasses import dataclass

import numpy as np

CHROMA_SHIFT = {"420": (1, 1), "422": (1, 0), "444": (0, 0)}


@dataclass
class Clip:
    frames: list  # frames[i] = [Y, Cb, Cr]
    depth: int = 8
    chroma: str = "420"

    def __getitem__(self, frames):
        return Clip(self.frames[frames], self.depth, self.chroma)

    def samples(self, frame):
        return b"".join(p.astype("<u2" if self.depth > 8 else "u1").tobytes() for p in frame)

    def raw(self):
        return b"".join(map(self.samples, self.frames))

    def y4m(self):
        height, width = self.frames[0][0].shape
        tag = self.chroma + (f"p{self.depth}" if self.depth > 8 else "")
        header = f"YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 C{tag}\n".encode()
        return header + b"".join(b"FRAME\n" + self.samples(frame) for frame in self.frames)

    def write(self, path):
        path.write_bytes(self.y4m() if path.suffix == ".y4m" else self.raw())
        return path


def noise(y, x, seed):
    """16 random bits for each position."""
    z = (y.astype(np.uint64) << np.uint64(20)) + x.astype(np.uint64) + np.uint64(seed << 40)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        z = (z ^ (z >> np.uint64(shift))) * np.uint64(factor)
    return (z >> np.uint64(48)).astype(np.int64)


def clouds(y, x, cell, seed):
    """Noise on a grid of `cell` samples, interpolated; centred on zero."""
    (row, fy), (column, fx) = np.divmod(y, cell), np.divmod(x, cell)
    total = sum(
        noise(row + i, column + j, seed) * (fy if i else cell - fy) * (fx if j else cell - fx)
        for i in (0, 1)
        for j in (0, 1)
    )
    return total // cell**2 - 32768


def scenery(y, x, time, plane):
    """A pan of uneven speed over smooth areas, texture and edges."""
    x = x + 3 * time + time * time % 5
    y = y + time
    smooth = 30000 + clouds(y, x, 48, plane) // 3
    detail = clouds(y, x, 7, 3 + plane) // 5 + clouds(y, x, 2, 6 + plane) // 9
    edges = (noise(y // 29, x // 41, 9 + plane) & 1) * 6000
    return smooth + np.where(clouds(y, x, 90, 12) > -6000, detail + edges, 0)


def natural(y, x, time, plane, side):
    clean = scenery(y, x, time, plane)
    if not side:
        return clean
    blurred = (2 * clean + scenery(y, x + 1, time, plane) + scenery(y + 1, x, time, plane)) // 4
    step = 512 * side
    return (blurred + noise(y // 4, x // 4, 20 + time) // 64 - 512) // step * step + step // 2


def enhanced(y, x, time, plane, side):
    return 32768 + (scenery(y, x, time, plane) - 32768) * (4 + side) // 4


def bands(y, x, time, plane, side):
    ramp = 8000 + 11 * x + 5 * y + 100 * time + 20000 * bool(plane)
    return ramp >> 8 << 8 if side else ramp


PATTERNS = {
    "natural": natural,
    "enhanced": enhanced,
    "bands": bands,
    "noise": lambda y, x, time, plane, side: noise(y, x, 30 + plane + 3 * time + 1000 * side),
    "lines": lambda y, x, time, plane, side: ((x + time + side * (y // 16 % 2)) % 5 == 0) * 65535,
    "identical": lambda y, x, time, plane, side: scenery(y, x, time, plane),
    "flat": lambda y, x, time, plane, side: 0 * x + 25600 + 2560 * side,
}


def make_clip(pattern, side, width=352, height=288, depth=8, chroma="420", frames=3):
    """Side 0 is the reference; sides 1, 2, ... are ever more distorted."""
    across, down = CHROMA_SHIFT[chroma]
    small = ((height + down) >> down, (width + across) >> across)
    grids = [np.indices(shape) for shape in ((height, width), small, small)]

    def plane(time, index):
        samples = PATTERNS[pattern](*grids[index], time, index, side)
        return np.clip(samples, 0, 65535) >> (16 - depth)

    return Clip([[plane(time, i) for i in range(3)] for time in range(frames)], depth, chroma)


def make_film(lengths, side, width=96, height=64):
    """Shots of these lengths, each a slow pan over another place."""
    y, x = np.indices((height, width))
    grey = [np.full((height // 2, width // 2), 128)] * 2
    return Clip(
        [
            [np.clip(natural(y + 500 * shot, x - 2 * time, time, 0, side), 0, 65535) >> 8, *grey]
            for shot, length in enumerate(lengths)
            for time in range(10, 10 + length)
        ]
    )


def make_pair(name):
    """The pair named PATTERN[_WxH][_Nbit][_420|_422|_444][_Nframes], such as noise_64x48_10bit."""
    form = r"([a-z]+)(?:_(\d+)x(\d+))?(?:_(\d+)bit)?(?:_(42[02]|444))?(?:_(\d+)frames)?"
    pattern, width, height, depth, chroma, frames = re.fullmatch(form, name).groups()
    size = (int(width or 352), int(height or 288))
    return [
        make_clip(pattern, side, *size, int(depth or 8), chroma or "420", int(frames or 3))
        for side in (0, 1)
    ]
