#!/usr/bin/env python3
"""Writes text files, one after another, as a C array that ends in NUL.

An array, because C promises string literals of only 4095 characters.
"""

import argparse
from pathlib import Path

BYTES_PER_LINE = 24


def initializer(cells: list[str]) -> str:
    lines = [",".join(cells[i : i + BYTES_PER_LINE]) for i in range(0, len(cells), BYTES_PER_LINE)]
    return "{\n" + ",\n".join(lines) + "}"


def as_array(name: str, data: bytes) -> str:
    cells = [str(byte) if byte < 128 else f"'\\x{byte:x}'" for byte in data + b"\0"]
    return f"const char {name}[] = {initializer(cells)};\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="of the array")
    parser.add_argument("output", type=Path)
    parser.add_argument("inputs", type=Path, nargs="+")
    parser.add_argument("--binary", action="store_true", help="keep line ends; define NAME_size")
    args = parser.parse_args()

    data = b"".join(path.read_bytes() for path in args.inputs)
    if not args.binary:
        data = data.replace(b"\r\n", b"\n")
    code = as_array(args.name, data)
    size = f"const unsigned {args.name}_size = {len(data)};\n" if args.binary else ""
    args.output.write_text(code + size, encoding="ascii")


if __name__ == "__main__":
    main()
