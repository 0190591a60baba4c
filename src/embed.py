#!/usr/bin/env python3
"""Writes text files, one after another, as a C array that ends in NUL.

An array, because C promises string literals of only 4095 characters.
"""

import argparse
from pathlib import Path

BYTES_PER_LINE = 24


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="of the array")
    parser.add_argument("output", type=Path)
    parser.add_argument("inputs", type=Path, nargs="+")
    parser.add_argument("--binary", action="store_true", help="keep line ends; define NAME_size")
    args = parser.parse_args()

    data = b"".join(path.read_bytes() for path in args.inputs)
    text = (data if args.binary else data.replace(b"\r\n", b"\n")) + b"\0"
    cells = [str(byte) if byte < 128 else f"'\\x{byte:x}'" for byte in text]
    lines = [",".join(cells[i : i + BYTES_PER_LINE]) for i in range(0, len(cells), BYTES_PER_LINE)]
    body = ",\n".join(lines)
    size = f"const unsigned {args.name}_size = {len(data)};\n" if args.binary else ""
    args.output.write_text(f"const char {args.name}[] = {{\n{body}}};\n{size}", encoding="ascii")


if __name__ == "__main__":
    main()
