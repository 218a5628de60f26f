"""H.264 that x264 cannot write: a picture for each field. And a way into start-coded streams."""

import random
import re


def units(stream):
    """The pieces of a stream, each with its start code."""
    return [b"\0\0\1" + piece for piece in stream.split(b"\0\0\1")[1:]]


def number(value):
    bits = f"{value + 1:b}"
    return "0" * (len(bits) - 1) + bits


def nal(header, bits):
    bits += "1" + "0" * (-(len(bits) + 1) % 8)
    payload = int(bits, 2).to_bytes(len(bits) // 8, "big")
    return b"\0\0\0\1" + bytes([header]) + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", payload)


def field(noise, frame, bottom):
    """Two macroblocks of plain samples. A predicted field copies one from an earlier field."""
    idr = not frame and not bottom
    bits = number(0) + number(7 if idr else 5) + number(0) + f"{frame:04b}" + f"1{bottom}"
    bits += (number(noise.randrange(999)) + "00" if idr else "000") + number(0)
    for before in [number(25)] * 2 if idr else [number(1) + number(30)]:
        bits += before
        bits += "0" * (-len(bits) % 8) + f"{noise.getrandbits(8 * 384):03072b}"
    return nal(0x65 if idr else 0x61, bits)


def field_stream(frames, gop):
    """32x32, in the Main profile."""
    noise = random.Random(1)
    order = number(0) + number(0) + number(2)
    size = number(1) + number(0)
    sequence = nal(0x67, f"{77:08b}{0:08b}{30:08b}" + order + number(2) + "0" + size + "00100")
    picture = nal(0x68, number(0) * 2 + "00" + number(0) * 3 + "000" + number(0) * 3 + "000")
    return b"".join(
        (b"" if n % gop else sequence + picture)
        + field(noise, n % gop, 0)
        + field(noise, n % gop, 1)
        for n in range(frames)
    )
