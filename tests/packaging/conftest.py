"""Each form in which dlgpu is handed out, made once from the working tree.

Every path has a space in it, because that is where build files go wrong.
"""

import os
import shutil
from pathlib import Path

import pytest
from steps import sh

PROJECT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session", autouse=True)
def scratch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside") / "the checkout"
    folder.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("DLGPU_", "GIT_")):
                patch.delenv(name)
        patch.setenv("DLGPU_CACHE_DIR", str(folder / "cache"))
        if "POCL_CACHE_DIR" not in os.environ:
            patch.setenv("POCL_CACHE_DIR", str(folder.parent / "pocl-cache"))
        patch.setenv("GIT_CONFIG_GLOBAL", str(folder / "gitconfig"))
        sh("git", "config", "--global", "user.name", "dlgpu tests")
        sh("git", "config", "--global", "user.email", "tests@dlgpu.invalid")
        sh("git", "config", "--global", "safe.directory", PROJECT)
        yield folder


@pytest.fixture(scope="session")
def repository(scratch):
    """One commit of the files as they are now, so the checkout may be shallow or detached."""
    if not (PROJECT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = scratch / "repository"
    sh("git", "init", "--initial-branch=main", folder)
    listed = sh("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=PROJECT)
    for name in listed.split("\0"):
        if (PROJECT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, folder / name)
    sh("git", "add", "--all", cwd=folder)
    sh("git", "commit", "--message", "Take the working tree", cwd=folder)
    return folder


@pytest.fixture(scope="session")
def release(scratch, repository):
    """What `meson dist` makes, unpacked."""
    sh("meson", "setup", "build", "-Dextras=false", cwd=repository)
    sh("meson", "dist", "-C", "build", "--no-tests", "--formats=gztar", cwd=repository)
    (archive,) = repository.glob("build/meson-dist/*.tar.gz")
    sh("tar", "--extract", "--file", archive, cwd=scratch)
    return scratch / archive.name.removesuffix(".tar.gz")


@pytest.fixture(scope="session")
def prefix(scratch, release):
    folder = scratch / "prefix"
    options = ["-Dextras=false", "--buildtype=plain", "--libdir=lib", f"--prefix={folder}"]
    sh("meson", "setup", scratch / "build", release, *options)
    sh("meson", "install", "-C", scratch / "build")
    shutil.rmtree(scratch / "build")
    return folder


@pytest.fixture(scope="session")
def debian_root(scratch, release):
    """The files of the Debian packages."""
    if not shutil.which("dh"):
        pytest.skip("there is no debhelper")
    sh(release / "packaging/make-deb", scratch / "packages", DEB_BUILD_OPTIONS="noopt")
    packages = sorted((scratch / "packages").iterdir())
    assert [each.name.split("_")[0] for each in packages] == ["dlgpu", "libdlgpu-dev", "libdlgpu0"]
    for package in packages:
        sh("dpkg-deb", "--extract", package, scratch / "debian")
    return scratch / "debian"


@pytest.fixture
def starter(tmp_path):
    return shutil.copytree(PROJECT / "packaging/starter", tmp_path / "my project")
