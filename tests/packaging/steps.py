"""What a user does with the starter project, whichever way it is built."""

import os
import re
import subprocess


def sh(*command, cwd=None, fails=False, **env):
    """Gives all that the command prints. Keywords in capitals are added to its environment."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in env.items()}},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert bool(done.returncode) == fails, f"{command}:\n{done.stdout}"
    return done.stdout


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def kernel_result(program, **env):
    output = sh(program, DLGPU_DEVICES="host", CC="absent", **env)
    assert output.startswith("Ran on "), output
    return output.splitlines()[-1]


def links_shared(program):
    return bool(re.search(r"NEEDED.*libdlgpu", sh("readelf", "-d", program)))


def has_a_private_copy(program):
    """To show anything, the program must be linked to export all that it can."""
    exported = sh("nm", "--dynamic", "--defined-only", program)
    return " main\n" in exported and "dlgpu_" not in exported and not links_shared(program)


def check_rebuilds(starter, *build, **env):
    """Only the depfile tells a build system that the kernel includes formula.h."""
    program = starter / "build/starter"
    sh(*build, cwd=starter)
    assert kernel_result(program, **env) == "4 7 10"
    built_at = program.stat().st_mtime_ns
    sh(*build, cwd=starter)
    assert program.stat().st_mtime_ns == built_at
    replace(starter / "formula.h", "+ 1", "+ 2")
    sh(*build, cwd=starter)
    assert kernel_result(program, **env) == "5 8 11"
