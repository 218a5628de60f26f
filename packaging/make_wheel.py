"""Packs the Python package with a portable tree's binaries: make_wheel.py TREE VERSION FOLDER.

The package has no extension module, so it needs nothing of the target's Python, where the build
back end of pyproject.toml would.
"""

import base64
import hashlib
import sys
import zipfile
from pathlib import Path
from typing import Any

import tomllib

ROOT = Path(__file__).resolve().parents[1]


def package_files(tree: Path, windows: bool) -> dict[str, Path]:
    source, doc = ROOT / "python/vmafx", tree / "share/doc/vmafx"
    if windows:
        binaries = [path for path in tree.glob("bin/*") if path.name != "libvmaf.dll"]
    else:
        binaries = [tree / "bin/vmaf", tree / "lib/libvmafx.so", *tree.glob("lib/vmafx/*")]
    files = {path.name: path for path in [*binaries, *doc.glob("LICENSE.*")]}
    files |= {f"licences/{path.name}": path for path in doc.glob("licences/*")}
    for path in source.rglob("*"):
        if path.is_file() and "__pycache__" not in path.parts:
            files[path.relative_to(source).as_posix()] = path
    return files


def metadata(project: dict[str, Any], version: str) -> str:
    lines = [
        "Metadata-Version: 2.1",
        f"Name: {project['name']}",
        f"Version: {version}",
        f"Summary: {project['description']}",
        f"Requires-Python: {project['requires-python']}",
        "Description-Content-Type: text/markdown",
        *(f"Classifier: {classifier}" for classifier in project["classifiers"]),
        *(f"Requires-Dist: {need}" for need in project["dependencies"]),
    ]
    for extra, needs in project["optional-dependencies"].items():
        lines.append(f"Provides-Extra: {extra}")
        lines += [f'Requires-Dist: {need}; extra == "{extra}"' for need in needs]
    return "\n".join([*lines, "", (ROOT / project["readme"]).read_text()])


def record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def main(tree: Path, version: str, folder: Path) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    windows = (tree / "bin/vmaf.exe").exists()
    tag = "py3-none-" + ("win_amd64" if windows else "manylinux_2_28_x86_64")
    info = f"vmafx-{version}.dist-info"
    scripts = "".join(f"{name} = {entry}\n" for name, entry in project["scripts"].items())
    texts = {
        "METADATA": metadata(project, version),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: vmafx\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "entry_points.txt": f"[console_scripts]\n{scripts}",
        "LICENSE": (ROOT / "LICENSE").read_text(),
    }
    files = sorted(package_files(tree, windows).items())
    contents = {f"vmafx/{name}": path.read_bytes() for name, path in files}
    contents |= {f"{info}/{name}": text.encode() for name, text in texts.items()}
    records = "".join(record(*entry) for entry in contents.items())
    contents[f"{info}/RECORD"] = f"{records}{info}/RECORD,,\n".encode()

    path = folder / f"vmafx-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"\x7fELF") else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    print(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
