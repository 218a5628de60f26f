"""What an HTML report holds, and what a browser makes of it."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import unquote

import pytest

PROBE = """<script>addEventListener("load", () => {{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const seen = (() => {{ {body} }})();
  document.body.textContent = "SEEN" + encodeURIComponent(JSON.stringify([seen])) + "END";
}})</script>"""


def page_data(path):
    text = Path(path).read_text()
    return json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', text, re.S)[1])


def seen_in_browser(path, body, width=500):
    """What the body of a JavaScript function returns once the page has loaded."""
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("Chromium is not installed")
    flags = f"--headless --no-sandbox --disable-gpu --window-size={width},900 --dump-dom"
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        probed = Path(folder, "probed.html")
        probed.write_text(Path(path).read_text() + PROBE.format(body=body))
        command = [browser, *flags.split(), *offline, f"--user-data-dir={folder}", probed.as_uri()]
        done = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True)
    return json.loads(unquote(re.search("SEEN(%.*)END", done.stdout)[1]))[0]
