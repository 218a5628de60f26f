"""Holds the crate vmafx-sys against a header. The header's declarations become a Rust program,
which compiles only if the crate has them all with the same types, and which prints the sizes,
offsets and values that a C program must print too."""

import re
import subprocess
from dataclasses import dataclass, field

SCALARS = {
    "void": "c_void",
    "bool": "bool",
    "char": "c_char",
    "int": "c_int",
    "unsigned": "c_uint",
    "double": "f64",
    "size_t": "usize",
    "ptrdiff_t": "isize",
    "uint32_t": "u32",
    "uint64_t": "u64",
}
NOT_CONSTANTS = {"VMAFX_H", "VMAFX_API", "VMAFX_INIT"}


class Mismatch(Exception):
    pass


@dataclass
class Header:
    """Types are in Rust's spelling."""

    constants: dict = field(default_factory=dict)  # each one's enumeration, or None
    enumerations: list = field(default_factory=list)
    handles: list = field(default_factory=list)
    structures: dict = field(default_factory=dict)  # each one's fields and their types
    functions: dict = field(default_factory=dict)  # each one's signature


def split(text, separator):
    """At the separators outside all brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "({") - (character in ")}")
        if character == separator and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def read_variable(text, is_parameter=False):
    """The name and the type of a field or a parameter."""
    if callback := re.fullmatch(r"([^(]+)\(\*(\w+)\)\((.*)\)", text):
        result, name, parameters = callback.groups()
        return name, f'Option<unsafe extern "C" fn{read_signature(result, parameters)}>'
    plain = re.fullmatch(r"(const )?(\w+) ((?:\*(?:const )?)*)(\w+)(?:\[(\d+)\])?", text)
    if not plain:
        raise Mismatch(f"cannot read the declaration '{text}'")
    constant, base, pointers, name, length = plain.groups()
    kind = SCALARS.get(base, base)
    for qualifier in (pointers + "*" * bool(length and is_parameter)).split("*")[1:]:
        kind, constant = f"*{'const' if constant else 'mut'} {kind}", qualifier
    kind = f"[{kind}; {length}]" if length and not is_parameter else kind
    return "r#type" if name == "type" else name, kind


def read_signature(result, parameters):
    listed = [read_variable(text, True) for text in split(parameters, ",") if text != "void"]
    _, kind = read_variable(f"{result}result")
    arrow = "" if kind == "c_void" else f" -> {kind}"
    return "(" + ", ".join(map(": ".join, listed)) + ")" + arrow


def read_header(text):
    """Refuses what it does not understand, so that nothing new goes unseen."""
    header = Header()
    text = re.sub(r"/\*.*?\*/|//[^\n]*|#ifdef __cplusplus.*?#endif", "", text, flags=re.S)
    macros = re.findall(r"^\s*#\s*define\s+(\w+)", text, re.M)
    header.constants = {name: None for name in macros if name not in NOT_CONSTANTS}
    for item in split(" ".join(re.sub(r"^\s*#.*", "", text, flags=re.M).split()), ";"):
        if found := re.fullmatch(r"(?:typedef )?enum (?:\w+ )?\{(.*)\} ?(\w+)?", item):
            header.enumerations += [found[2]] if found[2] else []
            header.constants |= {entry.split()[0]: found[2] for entry in split(found[1], ",")}
        elif found := re.fullmatch(r"typedef struct (\w+) \1", item):
            header.handles.append(found[1])
        elif found := re.fullmatch(r"typedef struct (\w+) \{(.*)\} \1", item):
            header.structures[found[1]] = dict(map(read_variable, split(found[2], ";")))
        elif found := re.fullmatch(r"VMAFX_API ([^(]+[ *])(\w+)\((.*)\)", item):
            header.functions[found[2]] = read_signature(found[1], found[3])
        else:
            raise Mismatch(f"cannot read the declaration '{item}'")
    return header


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Mismatch(done.stderr)
    return done.stdout


def facts_of(program):
    return dict(line.split(": ") for line in run(program).splitlines())


def measure(header, path, folder):
    """The C compiler's values, sizes, alignments and offsets."""
    facts = {name: name for name in header.constants}
    for name in [*header.enumerations, *header.structures]:
        facts[name] = f"sizeof({name}), _Alignof({name})"
    for name, fields in header.structures.items():
        facts |= {f"{name}.{one}": f"offsetof({name}, {one.removeprefix('r#')})" for one in fields}
    shown = "\n".join(f'SHOW("{name}", {values});' for name, values in facts.items())
    (folder / "facts.c").write_text(f"""#include <stdio.h>
#include "{path}"
#define LIST(...) (long long[]){{__VA_ARGS__}}
#define SHOW(name, ...) show(name, LIST(__VA_ARGS__), sizeof LIST(__VA_ARGS__))
static void show(const char *name, const long long *values, size_t bytes)
{{
    printf(bytes == sizeof *values ? "%s: %lld" : "%s: (%lld", name, values[0]);
    for (size_t i = 1; i < bytes / sizeof *values; i++)
        printf(", %lld", values[i]);
    puts(bytes == sizeof *values ? "" : ")");
}}
int main(void) {{ {shown} }}
""")
    run("cc", "-std=c11", "-o", folder / "c_facts", folder / "facts.c")
    return facts_of(folder / "c_facts")


def rust_statements(header):
    for name, enumeration in header.constants.items():
        yield f"let _: {enumeration or '_'} = {name};"
        yield f'show("{name}", &{name});'
    for name in [*header.enumerations, *header.structures]:
        yield f'show("{name}", &(size_of::<{name}>(), align_of::<{name}>()));'
    for name, fields in header.structures.items():
        yield f"let whole = {name}::default();"
        # Without `..`, the pattern must name every field.
        yield f"let {name} {{ {', '.join(f'{one}: _' for one in fields)} }} = whole;"
        for one, kind in fields.items():
            yield f"let part: *mut {kind} = mutable(&whole.{one});"
            yield f'show("{name}.{one}", &(part as usize - mutable(&whole) as usize));'
        if next(iter(fields)) == "size":
            yield f'assert_eq!(whole.size, size_of::<{name}>(), "{name}::default()");'
    for name, signature in header.functions.items():
        # A constant that nothing uses is not linked, so no library is needed.
        yield f'const _: unsafe extern "C" fn{signature} = {name};'


def check(path, crate, folder):
    """Raises Mismatch unless the crate declares exactly what the header at `path` does."""
    header = read_header(path.read_text())
    sources = "".join(source.read_text() for source in crate.glob("src/*.rs"))
    declared = set(re.findall(r"\bpub (?:const|type|struct|fn|static) (\w+)", sources))
    if lone := declared ^ {name for names in vars(header).values() for name in names}:
        raise Mismatch(f"only one side declares {', '.join(sorted(lone))}")

    statements = "\n".join(rust_statements(header))
    (folder / "facts.rs").write_text(f"""use std::mem::{{align_of, size_of}};
use std::os::raw::*;
use vmafx_sys::*;
fn show(name: &str, value: &dyn std::fmt::Debug) {{ println!("{{name}}: {{value:?}}") }}
fn mutable<T>(place: &T) -> *mut T {{ place as *const T as *mut T }}
fn main() {{ {statements} }}
""")
    rustc = ["rustc", "--edition=2021", "--out-dir", folder]
    library = folder / "libvmafx_sys.rlib"
    if not library.exists():
        run(*rustc, "--crate-type=rlib", "--crate-name=vmafx_sys", crate / "src/lib.rs")
    run(*rustc, f"--extern=vmafx_sys={library}", folder / "facts.rs")
    ours, theirs = facts_of(folder / "facts"), measure(header, path, folder)
    if wrong := [name for name in theirs if ours[name] != theirs[name]]:
        raise Mismatch("; ".join(f"{n} is {theirs[n]} in C, {ours[n]} in Rust" for n in wrong))
