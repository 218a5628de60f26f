"""The ctypes declarations against vmafx.h."""

import ctypes
import re
import subprocess

from support.program import ROOT
from vmafx import _abi

HEADER = re.sub(r"/\*.*?\*/", "", (ROOT / "include/vmafx.h").read_text(), flags=re.S)


def test_layouts_and_constants(tmp_path):
    facts = [f"VMAFX_PREDICT_ALL == {_abi.PREDICT_ALL}", f"VMAFX_LOG_HTML == {_abi.LOG_HTML}"]
    for prefix, names in {
        "TOPIC": _abi.TOPICS,
        "CHROMA": _abi.CHROMAS,
        "SERIES": _abi.SERIES_KINDS,
        "ERROR": _abi.STATUSES,
    }.items():
        facts += [f"VMAFX_{prefix}_{n.upper()} == {i}" for i, n in enumerate(names) if n != "ok"]
    for name, struct in vars(_abi).items():
        if name.startswith("Vmafx"):
            facts.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
            for member, _ in struct._fields_:
                field = getattr(struct, member)
                facts.append(f"offsetof({name}, {member}) == {field.offset}")
                facts.append(f"sizeof((({name} *)0)->{member}) == {field.size}")
    source = tmp_path / "layout.c"
    source.write_text(
        "#include <vmafx.h>\n" + "".join(f'_Static_assert({f}, "");\n' for f in facts)
    )
    subprocess.run(["cc", "-fsyntax-only", "-I", ROOT / "include", source], check=True)
    assert len(re.findall(r"VMAFX_ERROR_\w+,", HEADER)) == len(_abi.STATUSES) - 1


def test_parameters():
    scalars = {
        "unsigned": ctypes.c_uint,
        "uint32_t": ctypes.c_uint32,
        "uint64_t": ctypes.c_uint64,
        "size_t": ctypes.c_size_t,
        "double": ctypes.c_double,
        "VmafxTopic": ctypes.c_int,
    }
    declared = {name: [*types, ctypes.c_void_p] for name, types in _abi.FALLIBLE.items()}
    declared |= {name: types[1:] for name, types in _abi.INFALLIBLE.items()}
    for name, types in declared.items():
        text = re.search(rf"vmafx_{name}\((.*?)\);", HEADER, re.S)[1]
        wanted = [p.split()[0] if "*" not in p else "*" for p in text.split(",") if p != "void"]
        ours = [
            kind if kind in scalars.values() and w != "*" else "*"
            for kind, w in zip(types, wanted, strict=True)
        ]
        assert ours == [scalars.get(w, w) for w in wanted], name
