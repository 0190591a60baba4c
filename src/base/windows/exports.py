#!/usr/bin/env python3
"""Lists the functions of the public headers as the exports of a DLL.

With such a list the headers need no dllexport or dllimport, so one set of objects makes both
libraries, and a program defines nothing to choose between them.
"""

import argparse
import re
from pathlib import Path

DECLARATION = re.compile(r"^DLGPU_(?:API|INLINE) [^(]*\b(dlgpu_\w+)\(", re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headers", type=Path, help="their folder")
    parser.add_argument("output", type=Path)
    args = parser.parse_args()

    text = "".join(header.read_text(encoding="utf-8") for header in args.headers.rglob("*.h"))
    names = sorted(set(DECLARATION.findall(text)))
    listing = "\n  ".join(["EXPORTS", *names]) + "\n"
    # This runs in every build, and a new date would link the DLL again.
    if not args.output.exists() or args.output.read_text(encoding="ascii") != listing:
        args.output.write_text(listing, encoding="ascii")


if __name__ == "__main__":
    main()
