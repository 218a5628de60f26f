"""The script that finds the trained models, against a mock of GitHub and a local wheel."""

import functools
import hashlib
import http.server
import os
import subprocess
import sys
import tempfile
import threading
import unittest
import zipfile
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "embed_models.py"
UPSTREAM = {
    "vmaf_v0.6.1.json": "model",
    "vmaf_b_v0.6.3.json": "model",
    "vmaf_v1.0.16_3d0h.json": "model/vmaf_v1.0.16",
    "vmaf_v1.0.16_hfr_3d0h.json": "model/vmaf_v1.0.16_hfr",
    "vmaf_float_b_v0.6.3.json": "model/vmaf_float_b_v0.6.3",
    "hdr_vmaf_v1.1.8_3d0h.json": "model/hdr_vmaf_v1.1.8",
    "hdr_vmaf_v1.1.8_hfr_3d0h.json": "model/hdr_vmaf_v1.1.8_hfr",
}


def content(name):
    return f"text of {name}".encode()


def put(folder, name, data=None):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(data or content(name))


class Mock(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.broken:
            self.close_connection = True
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


class EmbedModels(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        sums = (f"{hashlib.sha256(content(name)).hexdigest()}  {name}\n" for name in UPSTREAM)
        (self.root / "sums").write_text("".join(sums))
        handler = functools.partial(Mock, directory=self.root / "github")
        self.server = http.server.HTTPServer(("127.0.0.1", 0), handler)
        self.server.requests, self.server.broken = [], False
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)

    def run_script(self, script, *options, model_dir=""):
        """The source that it wrote."""
        environment = {"VMAF_MODEL_DIR": model_dir, "no_proxy": "127.0.0.1"}
        environment |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(self.root)}
        command = [sys.executable, script, "sums", "out.c", "licence", "--depfile=out.d"]
        command += ["--cache=cache", f"--github=http://127.0.0.1:{self.server.server_port}"]
        self.messages = subprocess.run(
            [*command, *options],
            cwd=self.root,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=True,
        ).stderr
        return (self.root / "out.c").read_bytes()

    def embed(self, *options, model_dir=""):
        """The models that were embedded."""
        source = self.run_script(SCRIPT, *options, model_dir=model_dir)
        found = {name for name in UPSTREAM if content(name) in source}
        looks_again = "missing" in (self.root / "out.d").read_text()
        self.assertEqual(looks_again, found != set(UPSTREAM))
        return found

    def test_a_missing_model_is_named_and_a_later_build_adds_it(self):
        self.assertEqual(self.embed("--offline"), set())
        self.assertIn("vmaf_b_v0.6.3", self.messages)
        self.assertIn("VMAF_MODEL_DIR", self.messages)
        for name in UPSTREAM:
            put(self.root / "mine", name)
        self.assertEqual(self.embed(model_dir="mine"), set(UPSTREAM))
        self.assertEqual(self.server.requests, [])

    def test_the_model_folder_of_a_checkout_will_do(self):
        for name, folder in UPSTREAM.items():
            put(self.root / "vmaf" / folder, name)
        self.assertEqual(self.embed("--offline", "--folder=vmaf/model"), set(UPSTREAM))

    def test_wrong_bytes_give_way_to_a_download_which_is_kept(self):
        for name, folder in UPSTREAM.items():
            revision = "74f930d17de8c58e7c2ce55e2b897b0030ebd8ef" if "hdr" in name else "v3.2.0"
            put(self.root / "github" / revision / folder, name)
        put(self.root / "mine", "vmaf_v0.6.1.json", b"edited")
        self.assertEqual(self.embed("--folder=mine"), set(UPSTREAM))
        self.assertIn("SHA-256", self.messages)
        written = (self.root / "out.c").stat().st_mtime_ns
        self.server.requests.clear()
        self.assertEqual(self.embed(), set(UPSTREAM))
        self.assertEqual(self.server.requests, [])
        self.assertEqual((self.root / "out.c").stat().st_mtime_ns, written)

    def test_the_package_serves_when_github_does_not(self):
        self.server.broken = True
        stem = "ffmpeg_quality_metrics-3.12.1"
        with zipfile.ZipFile(self.root / f"{stem}-py3-none-any.whl", "w") as wheel:
            metadata = "Metadata-Version: 2.1\nName: ffmpeg-quality-metrics\nVersion: 3.12.1\n"
            wheel.writestr(f"{stem}.dist-info/METADATA", metadata)
            wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
            wheel.writestr("models/vmaf_v0.6.1.json", content("vmaf_v0.6.1.json"))
            wheel.writestr("models/vmaf_v1.0.16_3d0h.json", "edited")
        self.assertEqual(self.embed(), {"vmaf_v0.6.1.json"})
        self.assertEqual(len(self.server.requests), 1)

    def test_cvvdps_data_come_from_its_package_and_are_kept(self):
        names = ("LICENSE", "display_models.json", "color_spaces.json")
        sums = (f"{hashlib.sha256(content(name)).hexdigest()}  {name}\n" for name in names)
        (self.root / "sums").write_text("".join(sums))
        with zipfile.ZipFile(self.root / "cvvdp-0.5.7-py3-none-any.whl", "w") as wheel:
            metadata = "Metadata-Version: 2.1\nName: cvvdp\nVersion: 0.5.7\n"
            wheel.writestr("cvvdp-0.5.7.dist-info/METADATA", metadata)
            wheel.writestr("cvvdp-0.5.7.dist-info/WHEEL", "Wheel-Version: 1.0\n")
            wheel.writestr("cvvdp-0.5.7.dist-info/licenses/LICENSE", content(names[0]))
            wheel.writestr(f"pycvvdp/vvdp_data/{names[1]}", content(names[1]))
            wheel.writestr(f"pycvvdp/vvdp_data/{names[2]}", "edited")
        for options in ([], ["--offline"]):
            source = self.run_script(SCRIPT.with_name("embed_cvvdp.py"), *options)
            self.assertIn(content(names[1]), source)
            self.assertIn(b"vx_cvvdp_color_spaces =\nNULL;", source)
            self.assertIn("building without color_spaces", self.messages)
            self.assertEqual((self.root / "licence").read_bytes(), content(names[0]))


if __name__ == "__main__":
    unittest.main()
