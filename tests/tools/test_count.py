"""scripts/count-tests, whose line ends every test run."""

import json
from pathlib import Path

import pytest

CMOCKA = """[ RUN      ] a
[       OK ] a
[ RUN      ] b
[  SKIPPED ] b
[ RUN      ] c
[       OK ] c
"""


@pytest.mark.parametrize(
    ("result", "output", "expected"),
    [
        ("OK", "", (1, 0, 0)),
        ("SKIP", "", (0, 0, 1)),
        ("TIMEOUT", "", (0, 1, 0)),
        ("OK", CMOCKA + "[  SKIPPED ] 1 test(s), listed below:\n[  SKIPPED ] b\n", (2, 0, 1)),
        ("FAIL", CMOCKA + "[ RUN      ] d\n[  FAILED  ] d\n[ RUN      ] crash\n", (2, 2, 1)),
        ("FAIL", CMOCKA, (2, 1, 1)),
        ("SKIP", "no device\n0 passed, 0 failed, 40 skipped\n", (0, 0, 40)),
        ("FAIL", "..F\n1 failed, 2 passed in 0.12s\n", (2, 1, 0)),
    ],
    ids=["plain", "skip", "timeout", "cmocka", "crash", "leak", "suite", "pytest"],
)
def test_cases_are_summed_over_programs(run, project, result, output, expected):
    Path("log").write_text((json.dumps({"result": result, "stdout": output}) + "\n") * 2)
    line = "{} passed, {} failed, {} skipped\n".format(*(2 * count for count in expected))
    assert run(project / "scripts/count-tests", "log").stdout == line
