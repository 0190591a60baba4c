#!/usr/bin/env python3
"""Checks of the built library and our declarations that need a compiler or binutils.

Usage: check_build.py needs LIBRARY | exports LIBRARY | (cuda | opencl) COMPILER...
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SKIPPED = 77
CODE_LIST = "src/base/vendor_code_list.h"


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(SKIPPED)


def run(*command, text=None):
    if not shutil.which(command[0]):
        skip(f"{command[0]} is not installed")
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{done.stderr}failed: {' '.join(map(str, command))}")
    return done.stdout


def check_needs(library):
    """The library needs libc alone."""
    if re.search(r"__[a-z]+san_", run("nm", "-D", "--undefined-only", library)):
        skip("a sanitizer brings its own library")
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "-d", library))
    # Before glibc 2.34, two parts of libc were files of their own.
    others = [name for name in needed if not re.match(r"lib(c|dl|pthread)\.so", name)]
    assert needed and not others, f"it needs {needed}"


def public_headers():
    return sorted((ROOT / "include").rglob("*.h"))


def check_exports(library):
    """The library exports what the public headers declare, and nothing else."""
    symbols = [line.split() for line in run("nm", "-D", "--defined-only", library).splitlines()]
    exported = {name.split("@")[0] for _, kind, name in symbols if kind != "A"}
    text = "".join(header.read_text() for header in public_headers())
    declared = set(re.findall(r"^DLGPU_(?:API|INLINE) [^(]*\b(dlgpu_\w+)\(", text, re.MULTILINE))
    assert declared and exported == declared, f"they differ in {sorted(exported ^ declared)}"


def toolkit_headers():
    for prefix in (os.getenv("CUDA_HOME"), os.getenv("CUDA_PATH"), "/usr/local/cuda", "/usr"):
        needed = [
            Path(f"{prefix}/include", name) for name in ("cuda.h", "cudaTypedefs.h", "nvrtc.h")
        ]
        if prefix and all(header.exists() for header in needed):
            return [*needed, *needed[0].parent.glob("cudaProfiler.h")]
    return skip("the CUDA Toolkit's headers were not found")


def without_comments(path):
    return re.sub(r"/\*.*?\*/", "", (ROOT / path).read_text(), flags=re.DOTALL)


def same_type(a, b):
    return f"__builtin_types_compatible_p({a}, {b})"


def claims_about_types(text):
    """What must hold between each name in a types.h, prefixed with our_, and NVIDIA's own."""
    for name in re.findall(r"\b([A-Z]\w+) = ", text):
        yield f"(long)our_{name} == (long){name}"
    for name in re.findall(r"^typedef [^{(]*?(\w+);", text, re.MULTILINE):
        yield same_type(f"our_{name}", name)
    for name in re.findall(r"^typedef [^{(]*\(\*(\w+)\)", text, re.MULTILINE):
        yield same_type(f"our_{name}", name)
    flat = re.sub(r"^  union \{.*?^  \}", "", text, flags=re.DOTALL | re.MULTILINE)
    for kind, body, name in re.findall(r"typedef (struct|enum) \{(.*?)\} (\w+);", flat, re.DOTALL):
        yield f"sizeof(our_{name}) == sizeof({name})"
        for member in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body) if kind == "struct" else []:
            yield f"offsetof(our_{name}, {member}) == offsetof({name}, {member})"
            yield f"sizeof ((our_{name} *)0)->{member} == sizeof (({name} *)0)->{member}"


def functions(path):
    return re.findall(r"^(REQUIRED|OPTIONAL)\((\w+), (.*)\)", without_comments(path), re.MULTILINE)


def claims_about_functions(headers):
    """Each prototype is that of its exported name, and a required one was so in CUDA 11.0."""
    declared = "".join(header.read_text() for header in headers)
    for need, name, parameters in functions("src/cuda/symbols.h"):
        ours = f"CUresult (*)({parameters})"
        if need == "OPTIONAL" and name not in declared:
            print(f"{name} is not in this toolkit")
            continue
        yield same_type(ours, f"__typeof__(&{name})")
        if need == "REQUIRED":
            stem = f"PFN_{name.removesuffix('_v2')}_v"
            versions = map(int, re.findall(rf"\b{stem}(\d+)\)", declared))
            yield same_type(ours, f"{stem}{max(v for v in versions if v <= 11000)}")
    for _, name, parameters in functions("src/nvrtc/symbols.h"):
        yield same_type(f"nvrtcResult (*)({parameters})", f"__typeof__(&{name})")


def listed_codes(*libraries):
    rows = re.findall(r"CODE\((\w+), (-?\d+), (\w+), (\w+)\)", without_comments(CODE_LIST))
    return [row[1:] for row in rows if row[0] in libraries]


def claims_about_codes(headers):
    """Each code has its name, and one after which cuda.h demands a restart is a lost device."""
    declared = "".join(header.read_text() for header in headers)
    codes = listed_codes("CUDA", "NVRTC")
    yield from (
        f"{name} == {code}" for code, _, name in codes if re.search(rf"{name} +=", declared)
    )
    lost = {name for _, status, name in codes if status == "ERR_DEVICE_LOST"}
    for comment, name in re.findall(
        r"/\*\*((?:(?!\*/).)*)\*/\s*(CUDA_ERROR_\w+) +=", declared, re.S
    ):
        if re.search(r"terminated[\s*]+and[\s*]+relaunched", comment):
            assert name in lost, f"{name} should mean a lost device"


def check_opencl(*compiler):
    """Our names of OpenCL's codes agree with Khronos's headers."""
    lines = ["#define CL_TARGET_OPENCL_VERSION 300", "#include <CL/cl_ext.h>"]
    for code, _, name in listed_codes("OPENCL"):
        lines += [f"#ifdef {name}", f'_Static_assert({name} == {code}, "{name}");', "#endif"]
    assert len(lines) > 2
    run(*compiler, "-xc", "-fsyntax-only", "-", text="\n".join(lines))


def check_cuda(*compiler):
    """Our declarations of the CUDA driver and NVRTC agree with NVIDIA's."""
    headers = toolkit_headers()
    folder = headers[0].parent
    types = without_comments("src/cuda/types.h") + without_comments("src/nvrtc/types.h")
    claims = [
        *claims_about_types(types),
        *claims_about_functions(headers),
        *claims_about_codes(headers),
    ]
    # With this macro, cuda.h declares each exported name instead of renaming it to the newest.
    lines = ["#define __CUDA_API_VERSION_INTERNAL"]
    lines += [f"#include <{header.name}>" for header in headers]
    lines.append(re.sub(r"(?<!struct )\b(?=CU|NVRTC_|nvrtc)", "our_", types))
    lines += [f'_Static_assert({claim}, "{claim}");' for claim in claims]
    run(*compiler, "-xc", "-fsyntax-only", "-isystem", folder, "-", text="\n".join(lines))
    print(f"{len(claims)} claims hold against {folder}")


if __name__ == "__main__":
    CHECKS = {
        "needs": check_needs,
        "exports": check_exports,
        "cuda": check_cuda,
        "opencl": check_opencl,
    }
    if len(sys.argv) < 3 or sys.argv[1] not in CHECKS:
        sys.exit(__doc__)
    CHECKS[sys.argv[1]](*sys.argv[2:])
