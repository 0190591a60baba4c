#!/usr/bin/env python3
"""Usage: seeds.py FOLDER TARGET...

Fills FOLDER/TARGET/ with seeds cut from this project's own kernels and tests, and writes
FOLDER/TARGET.dict, the words that the target's parser knows.
"""

import hashlib
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LITERAL = r'"((?:[^"\\\n]|\\.)*)"'
# Comments and characters are matched only so that a quote in them opens no string.
STRINGS = re.compile(rf"/\*.*?\*/|'(?:[^'\\]|\\.)+'|((?:{LITERAL}[\s\\]*)+)", re.DOTALL)
WITH_ALL_PARTS = (
    '#include "h.h"\n#include NAME\n#if N > 1\nint n = F(N);\n#endif\n'
    '\f#pragma once\n#define F(x) (x)\n\f-DN=2\n-DNAME="h.h"\n-UM\n--fast-math'
)


def files(*patterns):
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern))


def strings(*patterns):
    """The string literals of C files, with neighbours joined as the compiler joins them."""
    for path in files(*patterns):
        for run, _ in STRINGS.findall(path.read_text()):
            escaped = "".join(re.findall(LITERAL, run))
            yield escaped.replace("\\?", "?").encode().decode("unicode_escape", "ignore")


def pieces(*patterns):
    """Each file, and each of its paragraphs: small inputs run faster."""
    for path in files(*patterns):
        yield path.read_text()
        yield from path.read_text().split("\n\n")


def selectors():
    yield from strings("tests/drivers/test_selectors.c")


def preprocessor():
    yield WITH_ALL_PARTS
    yield from strings("tests/lang/test_[pl]*.c", "tests/suite/test_source_files.c")
    yield from pieces("tests/lang/macros.txt", "src/lang/opencl/*.cl", "bench/*.c[lu]")


def opencl():
    yield WITH_ALL_PARTS
    for text in strings("tests/lang/*.c", "tests/suite/*.c"):
        if ";" in text or "{" in text:
            yield text if "kernel" in text else f"kernel void k(global int *p) {{ {text} }}"
    yield from pieces("tests/suite/*.cl", "src/array/*.cl", "examples/**/*.cl", "bench/*.cl")


def cuda():
    yield WITH_ALL_PARTS
    yield "template <class T, int N> __global__ void k(T *p) { *p = N; }\f\f\fk<float, 2>"
    for text in strings("tests/lang/*.c", "tests/translated/*.c", "tests/suite/*cuda*.c"):
        if "__global__" in text or "__device__" in text:
            yield text
        elif text.endswith(";"):
            yield f"__global__ void k(int *p) {{ {text} }}"
    yield from pieces("tests/**/*.cu", "examples/**/*.cu", "bench/*.cu")


def bundles():
    for path in files("tests/suite/bundles/*.dlgpu"):
        yield path.read_bytes().decode("latin-1")


# For each target: its seeds in text, and the files whose words make its dictionary.
TARGETS = {
    "selector": (selectors, ["src/core/select/selector.c"]),
    "preprocessor": (preprocessor, ["src/lang/pp/*.c", "src/core/source/scan.c"]),
    "opencl": (opencl, ["src/lang/opencl/*.c"]),
    "cuda": (cuda, ["src/lang/cuda/**/*.c"]),
    "bundle": (bundles, ["src/core/source/scan.c"]),
    "ptx": (list, ["src/nvrtc/ptx.c"]),
}


def main(folder, *names):
    for name in names:
        seeds, parser = TARGETS.get(name, (list, []))
        Path(folder, name).mkdir(parents=True, exist_ok=True)
        for seed in {text.encode("latin-1", "replace") for text in seeds()}:
            Path(folder, name, hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed)
        words = {word for text in strings(*parser) for word in text.split()} | {"\\x00" * 8}
        usable = sorted(word for word in words if re.fullmatch(r"[!#-\[\]-~]{1,40}|(\\x00)+", word))
        Path(folder, f"{name}.dict").write_text("".join(f'"{word}"\n' for word in usable))


if __name__ == "__main__":
    main(*sys.argv[1:])
