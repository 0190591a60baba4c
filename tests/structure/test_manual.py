"""The manual, held against the headers and the tree."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_reference_is_what_the_headers_say():
    made = subprocess.run([ROOT / "scripts/reference"], capture_output=True, text=True, check=True)
    assert made.stdout == (ROOT / "docs/api.md").read_text(), "run scripts/reference >docs/api.md"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_calls_that_are_named_exist(page):
    places = [*ROOT.glob("include/**/*.h"), *ROOT.glob("packaging/**/*"), *ROOT.glob("src/**/*.cl")]
    known = "".join(path.read_text() for path in places if path.is_file())
    named = set(re.findall(r"\b(dlgpu_\w+)\(", page.read_text()))
    assert not [name for name in named if not re.search(rf"\b{name}\b", known)]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert not [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme]
