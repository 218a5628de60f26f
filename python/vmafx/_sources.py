"""What an input's name stands for: a file, an image sequence, a playlist or a URL."""

import glob
import os
import re

URL = re.compile(
    r"""([a-z0-9+.-]+://)
    (?: (?!\[) [^/?#:@]* : (?!\d+[/?#]) [^@]* @ )?  # no port, so a password, even with / ? or #
    (?: [^/?#]* @ )?
    ([^?#]*) .*""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
NUMBER = re.compile(r"%\d*d")
PLAYLIST_MARKS = (b"#EXTM3U", b"<MPD")


def is_url(path: str) -> bool:
    return path.lower().startswith(("http://", "https://"))


def without_secrets(text: str) -> str:
    """A URL loses its password and query, as in the library's messages. Other text stays."""
    found = URL.fullmatch(text)
    return found[1] + found[2] if found else text


def images_of(path: str) -> list[str]:
    """Those of a sequence; none for any other input."""
    folder, name = os.path.split(path)
    if os.path.lexists(path) or not NUMBER.search(name) or "\0" in path:
        return []
    parts = [glob.escape(part.replace("%%", "%")) for part in NUMBER.split(name, maxsplit=1)]
    return sorted(glob.glob(os.path.join(glob.escape(folder), "[0-9]*".join(parts))))


def may_change_unseen(path: str) -> bool:
    """A URL, or a playlist, whose video lies in other files."""
    if not os.path.isfile(path):
        return is_url(path)
    try:
        with open(path, "rb") as file:
            start = file.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()
    except OSError:
        return False
    return start.startswith((b"#", b"<")) and any(mark in start for mark in PLAYLIST_MARKS)
