"""Bundles from the command line. The reader and writer here follow docs/bundle-format.md alone."""

import hashlib
import io
import json
import os
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

STORED = Path(__file__).resolve().parents[1] / "suite/bundles"
MAGIC = bytes.fromhex("89444C4750550D0A")
KERNEL = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }\n"
SOURCE, PTX, CUBIN = 1, 2, 3
OPENCL, CUDA = 1, 2


def encode(field):
    """A number, data, a list, or a tuple of fields."""
    if isinstance(field, int):
        return struct.pack("<I", field)
    if isinstance(field, bytes):
        return encode(len(field)) + field + b"\0"
    items = b"".join(map(encode, field))
    return encode(len(field)) + items if isinstance(field, list) else items


def decode(stream, shape):
    if shape is int:
        return struct.unpack("<I", stream.read(4))[0]
    if shape is bytes:
        return stream.read(decode(stream, int) + 1)[:-1]
    if isinstance(shape, list):
        return [decode(stream, shape[0]) for _ in range(decode(stream, int))]
    return tuple(decode(stream, field) for field in shape)


def seal(*parts, version=1):
    body = b"".join(encode((kind, len(encode(part)))) + encode(part) for kind, part in parts)
    head = MAGIC + encode((version, 16 + len(body) + 32)) + body
    return head + hashlib.sha256(head).digest()


def parts_of(data):
    kernel = (bytes, bytes, int, int, int, [(bytes, bytes, int, int, int)])
    code = (int, int, int, int, [kernel], [(bytes, bytes)], bytes, bytes)
    source = (int, [bytes], [bytes], [(bytes, bytes, int)], [(int, int, int, bytes)])
    stream = io.BytesIO(data[16:-32])
    while stream.tell() < len(data) - 48:
        kind, _ = decode(stream, (int, int))
        yield kind, decode(stream, source if kind == SOURCE else code)


@pytest.fixture
def pack(dlgpu):
    """Needs no NVRTC, and is quick for it."""
    Path("twice.cl").write_text(KERNEL)
    return lambda *args, **options: dlgpu(
        "compile", *args, DLGPU_NVRTC_LIBRARY="/nowhere", **options
    )


@pytest.fixture
def inspect(dlgpu):
    def inspect_bytes(data, status=0):
        Path("given").write_bytes(data)
        done = dlgpu("inspect", "--json", "given", status=status)
        return done.stderr if status else json.loads(done.stdout)

    return inspect_bytes


@pytest.fixture
def nvrtc(dlgpu):
    Path("trial.cl").write_text(KERNEL)
    if dlgpu("compile", "trial.cl", "--target", "compute_80", "-o", "-", status=None).returncode:
        pytest.skip("OpenCL C cannot be compiled for CUDA here")


@pytest.mark.parametrize(
    ("name", "digest"), [("portable", "fb01680057c4633c"), ("native", "f6da345abeb164e6")]
)
def test_the_stored_files_are_unchanged_and_as_documented(name, digest):
    data = (STORED / f"{name}-v1.dlgpu").read_bytes()
    assert hashlib.sha256(data).hexdigest().startswith(digest)
    assert seal(*parts_of(data)) == data


def test_inspect_lists_parts_and_signatures(dlgpu, inspect):
    report = inspect((STORED / "portable-v1.dlgpu").read_bytes())
    source, ptx, cubin = report["parts"]
    assert report["format_version"] == 1
    assert (source["files"], source["options"]) == (
        ["portable.cl", "parts/place.h"],
        ["-DBIAS=100"],
    )
    assert (ptx["target"], ptx["driver_version"]) == ("compute_50", "11.8")
    assert (cubin["target"], cubin["driver_version"]) == ("sm_90", "11.0")
    reverse = next(kernel for kernel in cubin["kernels"] if kernel["name"] == "reverse")
    assert reverse["required_block"] == [4, 1, 1]
    assert [param["kind"] for param in reverse["params"]] == ["pointer", "local", "local"]
    text = dlgpu("inspect", STORED / "native-v1.dlgpu").stdout
    assert "add_table<7>(pointer) as _Z9add_tableILi7EEvPi" in text


def test_inspect_refuses_what_is_no_bundle(dlgpu):
    for path in ("/dev/zero", "/dev/null", STORED / "native.cu"):
        assert "not a bundle" in dlgpu("inspect", path, status=1).stderr
    assert "cannot read" in dlgpu("inspect", ".", status=1).stderr
    assert "name the bundle" in dlgpu("inspect", status=2).stderr


def source_part(language=OPENCL, options=(), files=((b"a.cl", b"", 0),), includes=()):
    return SOURCE, (language, list(options), [], list(files), list(includes))


def ptx_part(params=((5, 4, 0),), declared=b".param .f32 a", entry=b"k", block=(0, 0, 0), **other):
    code = b".version 7.0\n.visible .entry k(%s) { ret; }\n" % declared
    kernel = (b"k", entry, *block, [(b"", b"", *param) for param in params])
    fields = {"language": CUDA, "arch": 75, "suffix": 0, "compiler": 1100, "kernels": [kernel]}
    fields |= {"instances": [], "plain": code, "ranged": b""} | other
    return PTX, tuple(fields.values())


def test_later_additions_are_passed_over(inspect):
    grown = (SOURCE, (*source_part()[1], b"a later field"))
    report = inspect(seal((77, (b"a later kind",)), grown, ptx_part()))
    assert [part["kind"] for part in report["parts"]] == ["source", "ptx"]
    assert "newer dlgpu" in inspect(seal(source_part(), version=2), status=1)


HOSTILE = {
    "no language": [source_part(language=0)],
    "no files": [source_part(files=[])],
    "a zero in a name": [source_part(files=[(b"a\0b", b"", 0)])],
    "an include of no file": [source_part(includes=[(0, 1, 0, b"b.h")])],
    "a folder": [source_part(options=[b"-I/etc"])],
    "a long list": [(SOURCE, (OPENCL, 2**32 - 1))],
    "a long string": [(SOURCE, (OPENCL, 1, 2**30))],
    "too many parts": [source_part()] * 65,
    "no such kind": [ptx_part(params=[(8, 4, 0)])],
    "a wide float": [ptx_part(params=[(5, 64, 0)], declared=b".param .b8 a[64]")],
    "a wide pointer": [ptx_part(params=[(1, 64, 0)], declared=b".param .b8 a[64]")],
    "local memory in CUDA": [ptx_part(params=[(2, 0, 0)])],
    "an odd alignment": [ptx_part(params=[(5, 4, 3)])],
    "half a block": [ptx_part(block=(0, 4, 1))],
    "too few parameters": [ptx_part(params=[])],
    "another size": [ptx_part(params=[(5, 8, 0)])],
    "no such symbol": [ptx_part(entry=b"absent")],
    "no code": [ptx_part(plain=b"")],
    "cut code": [ptx_part(plain=b".version 7.0\n.entry k(.param .f32 a) {")],
    "no range": [ptx_part(language=OPENCL, ranged=ptx_part()[1][6])],
    "text as a cubin": [(CUBIN, ptx_part()[1])],
    "a cut cubin": [(CUBIN, ptx_part(plain=b"\x7fELF")[1])],
}


@pytest.mark.parametrize("case", HOSTILE)
def test_a_wrong_field_under_a_right_checksum_is_refused(inspect, case):
    assert "the bundle is damaged" in inspect(seal(*HOSTILE[case]), status=1)


def test_names_in_a_bundle_stay_text(dlgpu, inspect):
    name = '\x1b[2J"\\\n'
    report = inspect(seal(source_part(files=[(name.encode(), b"", 0)])))
    assert report["parts"][0]["files"] == [name]
    assert "\x1b" not in dlgpu("inspect", "given").stdout


def test_source_alone_may_be_asked_for(dlgpu):
    Path("twice.cl").write_text(KERNEL)
    assert not dlgpu("compile", "twice.cl", "--target", "bundle:source", "-o", "out").stderr
    assert Path("out").read_bytes() == seal(source_part(files=[(b"twice.cl", KERNEL.encode(), 0)]))


def test_without_nvrtc_it_holds_source_and_warns(pack):
    assert "source only" in pack("twice.cl", "--target", "bundle:sm_90", "-o", "out").stderr
    assert Path("out").read_bytes() == seal(source_part(files=[(b"twice.cl", KERNEL.encode(), 0)]))


@pytest.mark.usefixtures("nvrtc")
@pytest.mark.parametrize(
    ("name", "kernel"),
    [
        ("k.cl", "kernel void k(global char *p) { *p = sizeof __FILE__ + A + B; }"),
        ("k.cu", "namespace { __global__ void k(int *p) { assert(p); *p = A + B; } }"),
    ],
)
def test_the_bytes_do_not_depend_on_the_folder(dlgpu, inspect, monkeypatch, name, kernel):
    Path("one/headers").mkdir(parents=True)
    Path("one/headers/a.h").write_text("#define A 1\n")
    Path("one/b.h").write_text("#define B 2\n")
    Path("one", name).write_text(f'#include <a.h>\n#define H "b.h"\n#include H\n{kernel}\n')
    shutil.copytree("one", "the other")
    Path("the other/b.h").write_bytes("#define B 2\r\n".encode("utf-16"))
    far = Path("the other").resolve()
    target = ("--target", "bundle:sm_90,sm_80,sm_90")
    dlgpu("compile", far / name, "-I", far / "headers", *target, "-o", "far")
    monkeypatch.chdir("one")
    dlgpu("compile", name, "-Iheaders", *target, "-o", "near")
    data = Path("near").read_bytes()
    assert data == Path("../far").read_bytes()
    assert [part["target"] for part in inspect(data)["parts"][1:]] == [
        "sm_90",
        "sm_80",
        "compute_80",
    ]


@pytest.mark.usefixtures("nvrtc")
@pytest.mark.parametrize("test", ['"there.h"', "<there.h>"])
def test_has_include_gives_the_same_answer_in_a_bundle(dlgpu, test):
    Path("src").mkdir()
    Path("src/there.h").write_text("__global__ void found() {}\n")
    Path("src/k.cu").write_text(f"#if __has_include({test})\n#include {test}\n#endif\n")
    dlgpu("compile", "src/k.cu", "-Isrc", "--target", "bundle", "-o", "out")
    assert "found()" in dlgpu("inspect", "out").stdout


@pytest.mark.usefixtures("nvrtc")
def test_a_mistake_is_told_with_its_path(dlgpu):
    Path("src").mkdir()
    Path("src/k.cu").write_text("\n__global__ void k() { oops; }\n")
    assert "src/k.cu(2)" in dlgpu("compile", "src/k.cu", "-o", "k.h", status=1).stderr
    assert not Path("k.h").exists()


@pytest.mark.parametrize(
    ("args", "name"),
    [
        ("-o box-blur.cl.h", "box_blur_cl"),
        ("-o 3d.c", "bundle_3d"),
        ("-o template.h", "bundle_template"),
        ("-o out.c --name kernels", "kernels"),
    ],
)
@pytest.mark.parametrize("language", ["c", "c++"])
def test_an_embedded_bundle_compiles_to_the_same_bytes(pack, args, name, language):
    pack("twice.cl", *args.split())
    pack("twice.cl", "--target", "bundle", "-o", "raw")
    output = args.split()[1]
    declared = f"extern const unsigned char {name}[]; extern const size_t {name}_size;\n"
    is_header = output.endswith(".h")
    Path("main.c").write_text(
        "#include <stdio.h>\n"
        + (f'#include "{output}"\n' * 2 if is_header else declared)
        + f"int main(void) {{ return !fwrite({name}, {name}_size, 1, stdout); }}\n"
    )
    strict = ["cc", "-Wall", "-Wextra", "-pedantic", "-Werror", "-x", language]
    subprocess.run(
        [*strict, "main.c", *([] if is_header else ["-x", language, output])], check=True
    )
    assert subprocess.check_output("./a.out") == Path("raw").read_bytes()


def is_rebuilt(tool, output):
    """Whether the tool finds the output out of date, by the rule in k.d."""
    Path("Makefile").write_text("%::\n\t$(if $?,echo rebuilt)\ninclude k.d\n")
    in_ninja = re.sub(r"([$ :])", r"$\1", output)
    Path("build.ninja").write_text(
        f"rule r\n  command = echo rebuilt\n  depfile = k.d\n  generator = 1\nbuild {in_ninja}: r\n"
    )
    # Make would take that argument for an assignment. Without one, it builds the depfile's target.
    goal = [] if "=" in output else [output]
    return b"rebuilt" in subprocess.check_output([tool, "-n", *goal], stderr=subprocess.DEVNULL)


def check_depfile(pack, tool, source, header, output, *args):
    if not shutil.which(tool):
        pytest.skip(f"there is no {tool}")
    Path(header).touch()
    Path(source).write_text(f'#include "{header}"\n{KERNEL}')
    pack(source, "--target", "opencl", "-o", output, "--depfile", "k.d", *args)
    for changed in (source, header):
        for path, seconds in ((source, 1000), (header, 1000), (output, 2000)):
            os.utime(path, (seconds, seconds))
        assert not is_rebuilt(tool, output)
        os.utime(changed, (3000, 3000))
        assert is_rebuilt(tool, output)


@pytest.mark.parametrize("tool", ["make", "ninja"])
@pytest.mark.parametrize("name", ["a", "a=b", "=a", "+=a", "a:=b", "odd #1 $x:y", "a= (b),{é}"])
def test_a_build_tool_understands_the_depfile(pack, tool, name):
    check_depfile(pack, tool, f"{name}%.cl", f"{name}%.h", f"{name}.out".replace("=", ""))


@pytest.mark.parametrize("output", ["a=b", "=a", "+=a", "100%"])
def test_the_depfile_names_an_output_that_make_would_take_for_syntax(pack, build, output):
    check_depfile(pack, "make", "k.cl", "k.h", output)
    command = f"'{build}/tools/dlgpu' compile k.cl --target opencl -o $out --depfile k.d"
    Path("build.ninja").write_text(
        f"rule r\n  command = {command}\n  depfile = k.d\n  deps = gcc\n"
        f"build {output.replace(':', '$:')}: r\n"
    )
    subprocess.run(["ninja"], check=True)
    assert b"no work" in subprocess.check_output(["ninja", "-n"])
    os.utime("k.h", (2**32, 2**32))
    assert b"compile" in subprocess.check_output(["ninja", "-n"])


@pytest.mark.parametrize("tool", ["make", "ninja"])
def test_a_depfile_for_one_tool_names_what_they_spell_differently(pack, tool):
    Path("ab.h").touch()  # which is what Make would take a[b].h for
    check_depfile(pack, tool, "k=1.cl", "a[b].h", "100%.out", "--depfile-for", tool)


def test_it_names_the_kernels_that_opencl_will_refuse(pack):
    good = "__global__ void good(int *x) { *x = 1; }\n"
    bad = '__global__ void bad() { asm("pmevent 1;"); }\n'
    for source, refused in ((good, 0), (good + bad, 1), ("\n" + bad, 1)):
        Path("k.cu").write_text(source)
        told = pack("k.cu", "-o", "k.h").stderr
        assert told.count("OpenCL will refuse") == refused
        assert told.count("the kernel bad: k.cu:2:") == refused


def test_it_says_when_cuda_will_refuse_the_source(pack):
    Path("k.cl").write_text("\nkernel void k(read_only image2d_array_t stack) {}\n")
    assert re.search(r"CUDA will refuse .* k\.cl:2", pack("k.cl", "-o", "k.h").stderr)
    assert "refuse" not in pack("twice.cl", "-o", "k.h").stderr


@pytest.mark.parametrize(
    ("args", "status", "named"),
    [
        ("--target bundle: -o out", 2, "not a target"),
        ("--target bundle:sm_90, -o out", 2, "not a target"),
        ("--target bundles -o out", 2, "not a target"),
        ("-o out.h --name a;b", 2, "identifier"),
        ("-o out.h --name class", 2, "identifier"),
        ("--target bundle -o out --name x", 2, ".h or .c"),
        ("--target bundle -o - --depfile d", 2, "needs an output file"),
        ("-o out.h --depfile out.h", 2, "is the output"),
        ("-o out.h --depfile ./k.cl", 2, "overwritten"),
        ("-o used.h", 2, "overwritten"),
        ("-o a;b.h --depfile d", 1, "cannot name"),
        ("--target bundle -o a(b) --depfile d", 1, "--depfile-for"),
        ("--target bundle:sm_75 -arch sm_90 -o out", 1, "cannot hold"),
        ("-o out.h --pre-include=used.h", 1, "cannot hold"),
    ],
)
def test_a_refusal_changes_no_file(pack, args, status, named):
    Path("used.h").write_text("/* mine */\n")
    Path("k.cl").write_text(f'#include "used.h"\n{KERNEL}')
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert named in pack("k.cl", *args.split(), status=status).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.usefixtures("device")
def test_the_example_runs_from_its_embedded_bundle(run):
    done = run("examples/bundled/bundled", DLGPU_NVRTC_LIBRARY="/nowhere")
    assert done.stdout.endswith("There are 78498 primes below 1000000\n")


def test_the_array_kernels_ptx_is_not_stale_and_a_change_would_show(project):
    shutil.copytree(project / "src/array", "array")
    check = [sys.executable, "array/stored_ptx.py", "check"]
    subprocess.run(check, check=True)
    Path("array/sum.cl").write_text(KERNEL)
    assert b"stale" in subprocess.run(check, stderr=subprocess.PIPE).stderr
