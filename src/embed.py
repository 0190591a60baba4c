#!/usr/bin/env python3
"""Writes text files, one after another, as a C array that ends in NUL.

An array, because C promises string literals of only 4095 characters.
"""

import argparse
import re
from pathlib import Path

BYTES_PER_LINE = 24

FUNCTION = "const char *{name}(void);\nconst char *{name}(void) {{\n{body}\n}}\n"
UNPACK = """static const unsigned char PACKED[] = {cells};
static char text[{length} + 1];
static atomic_bool is_unpacked;
return dlg_unpack_once(PACKED, text, {length}, &is_unpacked);"""


def initializer(cells: list[str]) -> str:
    lines = [",".join(cells[i : i + BYTES_PER_LINE]) for i in range(0, len(cells), BYTES_PER_LINE)]
    return "{\n" + ",\n".join(lines) + "}"


def as_array(name: str, data: bytes, linkage: str = "") -> str:
    cells = [str(byte) if byte < 128 else f"'\\x{byte:x}'" for byte in data + b"\0"]
    return f"{linkage}const char {name}[] = {initializer(cells)};\n"


def without_comments(code: bytes) -> bytes:
    """Each line keeps its number, for a compiler's messages."""
    return re.sub(rb"(?s)/\*.*?\*/", lambda comment: b"\n" * comment[0].count(b"\n"), code)


def as_function(name: str, data: bytes) -> str:
    """A Python that was built without lzma only makes the library larger."""
    try:
        import lzma
    except ImportError:
        return as_array("TEXT", data, "static ") + FUNCTION.format(name=name, body="return TEXT;")
    settings = {"id": lzma.FILTER_LZMA1, "dict_size": 1 << 20, "lc": 0, "lp": 0, "pb": 0}
    packed = lzma.compress(data, lzma.FORMAT_RAW, filters=[settings | {"nice_len": 128}])
    body = UNPACK.format(cells=initializer([str(byte) for byte in packed]), length=len(data))
    return '#include "base/packed.h"\n' + FUNCTION.format(name=name, body=body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="of the array")
    parser.add_argument("output", type=Path)
    parser.add_argument("inputs", type=Path, nargs="+")
    parser.add_argument("--binary", action="store_true", help="keep line ends; define NAME_size")
    parser.add_argument("--packed", action="store_true", help="NAME() yields it, less comments")
    parser.add_argument("--only", metavar="REGEX", help="keep its matches, with NULs between them")
    args = parser.parse_args()

    data = b"".join(path.read_bytes() for path in args.inputs)
    if not args.binary:
        data = data.replace(b"\r\n", b"\n")
    if args.only:
        data = b"\0".join(re.findall(args.only.encode(), data, re.MULTILINE))
    if args.packed:
        data = without_comments(data)
    code = as_function(args.name, data) if args.packed else as_array(args.name, data)
    size = f"const unsigned {args.name}_size = {len(data)};\n" if args.binary else ""
    args.output.write_text(code + size, encoding="ascii")


if __name__ == "__main__":
    main()
