#!/usr/bin/env python3
"""Checks that the sweeps leave nothing out.

Usage: check_reach.py api | libc ARCHIVE WRAPPED-NAME...
"""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The functions of libc that allocate, start a thread or work on files.
CAN_FAIL = re.compile(
    r"(__)?([mc]alloc|realloc(array)?|aligned_alloc|posix_memalign|strn?dup|v?asprintf|mmap"
    r"|pthread_create|f?open(at|dir)?|dlopen|[fp]?(read|write)|readdir|readlink|realpath|glob"
    r"|[fl]?stat(at|x)?|mkdir|mko?stemp|rename|unlink|remove|fflush|fseek|fsync|access)(64)?"
)


def check_api():
    """Some scenario calls each function of the public headers."""
    headers = "".join(path.read_text() for path in (HERE.parents[1] / "include").rglob("*.h"))
    declared = set(re.findall(r"^DLGPU_(?:API|INLINE) [^(]*\b(dlgpu_\w+)\(", headers, re.MULTILINE))
    code = "".join(path.read_text() for path in HERE.glob("*.c"))
    called = set(re.findall(r"\b(dlgpu_\w+)\(", re.sub(r"/\*.*?\*/", "", code, flags=re.DOTALL)))
    assert declared and declared <= called, f"no scenario calls {sorted(declared - called)}"


def check_libc(archive, *wrapped):
    """Each such function that the library calls can be made to fail."""
    used = subprocess.check_output(["nm", "--undefined-only", archive], text=True).split()
    fallible = set(filter(CAN_FAIL.fullmatch, used))
    assert fallible and fallible <= set(wrapped), f"{sorted(fallible - set(wrapped))} never fail"


if __name__ == "__main__":
    CHECKS = {"api": check_api, "libc": check_libc}
    if len(sys.argv) < 2 or sys.argv[1] not in CHECKS:
        sys.exit(__doc__)
    CHECKS[sys.argv[1]](*sys.argv[2:])
