#!/usr/bin/env python3
"""Keeps kernels.ptx: the array kernels as PTX, so that CUDA runs them without NVRTC.

To remake it, put NVRTC 11.0 on the library path. Its PTX loads on every driver from CUDA 11.0 on
and every card from sm_35 on. conda-forge has it:

    micromamba create -p cuda11 -c conda-forge cudatoolkit=11.0
    LD_LIBRARY_PATH=cuda11/lib src/array/stored_ptx.py remake build/tools/dlgpu
"""

import argparse
import hashlib
import os
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
STORED = FOLDER / "kernels.ptx"
OLDEST = ".version 7.0\n.target sm_35\n"

# Each is a file with the options that the library gives it on a GPU.
MODULES = [
    *(f"sum.cl -DT={t} -DTOTAL=ulong -DPART=int" for t in ("char", "uchar", "short", "ushort")),
    *(f"sum.cl -DT={t} -DTOTAL=ulong -DPART=ulong" for t in ("int", "uint", "long", "ulong")),
    *(f"sum.cl -DT={t} -DTOTAL=double -DPART=double" for t in ("float", "double")),
    "axpy.cl -DT=float -DPACKED=float4",
    "axpy.cl -DT=double -DPACKED=double2",
    "gemm.cl -DT=float -DEACH=8",
    "gemm.cl -DT=float -DEACH=4",
    "gemm.cl -DT=double -DEACH=4 -DDOUBLES",
    "gemm.cl -DT=ushort -DEACH=4 -DSMALL_FLOATS",
]


def header(modules: str) -> str:
    """Its digest changes with the sources, the list of modules and the PTX itself."""
    sources = [path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.cl"))]
    digest = hashlib.sha256("\0".join([*sources, *MODULES, modules]).encode()).hexdigest()
    return f"// Made by stored_ptx.py. Do not edit.\n// {digest}\n"


def is_unused_variable(line: str, ptx: str) -> bool:
    """This NVRTC leaves constants behind, for which a driver would allocate memory."""
    return line.startswith(".global ") and ptx.count(line.split()[4].rstrip(";")) == 1


def compile_module(dlgpu: Path, module: str) -> str:
    command = [
        str(dlgpu.resolve()),
        "compile",
        *module.split(),
        "--target",
        "compute_35",
        "-o",
        "-",
    ]
    folders = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    env = os.environ | {
        "DLGPU_NVRTC_LIBRARY": "libnvrtc.so.11.0",
        "LD_LIBRARY_PATH": ":".join(str(Path(folder).resolve()) for folder in folders),
    }
    done = subprocess.run(command, cwd=FOLDER, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr}\n{__doc__}")
    lines = (" ".join(line.partition("//")[0].split()) for line in done.stdout.splitlines())
    kept = (line for line in lines if line and not is_unused_variable(line, done.stdout))
    return "".join(f"{line}\n" for line in (f"// dlgpu-{module}", *kept))


def remake(dlgpu: Path) -> None:
    modules = "".join(compile_module(dlgpu, module) for module in MODULES)
    STORED.write_text(header(modules) + modules, encoding="ascii")


def check() -> None:
    stored = STORED.read_text(encoding="ascii")
    modules = stored.split("\n", 2)[2]
    if stored != header(modules) + modules:
        sys.exit(f"{STORED.name} is stale.\n\n{__doc__}")
    if modules.count(OLDEST) != len(MODULES):
        sys.exit(f"{STORED.name} would not load on the oldest drivers.\n\n{__doc__}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("remake", help="compile it anew").add_argument("dlgpu", type=Path)
    actions.add_parser("check", help="fail if it is stale; needs no NVRTC")
    args = parser.parse_args()
    if args.action == "remake":
        remake(args.dlgpu)
    else:
        check()


if __name__ == "__main__":
    main()
