"""Edits of MP4 files that no one flag makes in every version of ffmpeg."""

import struct

TURNS = {90: (0, -1, 1, 0), 180: (-1, 0, 0, -1), 270: (0, 1, -1, 0)}  # anticlockwise


def packed(a, b, c, d):
    return struct.pack(">9i", a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30)


def write_turned(source, target, matrix):
    head, track = source.read_bytes().split(b"tkhd")
    assert packed(1, 0, 0, 1) in track
    target.write_bytes(head + b"tkhd" + track.replace(packed(1, 0, 0, 1), packed(*matrix)))
