"""Real releases generate under --strict, with the signatures that are on record.

After a deliberate change, rewrite the listings with UPDATE_SIGNATURES=1 and read their diff.
"""

import difflib
import functools
import os
import re
from pathlib import Path

import pytest

from cuda_bindgen import cli, planner
from cuda_bindgen.toolkit import find_toolkit
from support.plans import joined, joined_plans
from support.toolkit import pinned_headers

LISTINGS = Path(__file__).with_name("signatures")
SAMPLES = Path(__file__).with_name("rules_format_1")
RELEASES = sorted(file.stem for file in LISTINGS.glob("*.wheels"))
FLAGS = ("optional", "never_null", "diagnostic", "accepts_address")
FIELDS = ("takes", "gives")


# Their wheels have numbers of their own, or are for another machine.
OWN_HEADERS = {
    "12.0": {},
    "12.9": {"nvml": "toolkit", "cufile": "1.14.1.1"},
    "13.0": {"nvml": "toolkit", "cufile": "1.15.1.6", "cudla": "13.5.76"},
    "13.5": {"nvml": "toolkit", "cufile": "1.20.1.14", "cudla": "13.5.76"},
}


@functools.cache
def plans_of(release):
    """With no header at its newest, so that the listing stays as it is."""
    return joined_plans(str(pinned_headers(release)), headers=list(OWN_HEADERS[release].items()))


def describe(parameter):
    text = f"{parameter['c_type']} {parameter['python_name']}"
    if parameter["role"] in ("number", "enum", "handle"):
        return text
    count = "".join(term["text"] for term in parameter["count"]) or parameter["size_function"]
    role = parameter["role"] + (f"[{count}]" if count else "")
    role += "".join(f" {key}({', '.join(parameter[key])})" for key in FIELDS if parameter[key])
    return " ".join([f"{text}:", role, *(flag for flag in FLAGS if parameter[flag])])


def listing(plans):
    return sorted(
        f"{plan['library']['name']}.{function['python_name']}"
        f"({', '.join(map(describe, function['parameters']))}) -> {function['annotation']}\n"
        for plan in plans
        for function in plan["functions"]
        if function["state"] != "skipped"
    )


@pytest.mark.parametrize("release", RELEASES)
def test_the_signatures_are_those_on_record(release):
    file, found = LISTINGS / f"{release}.txt", listing(plans_of(release))
    if os.environ.get("UPDATE_SIGNATURES"):
        file.write_text("".join(found))
    changes = "".join(difflib.unified_diff(file.read_text().splitlines(True), found, n=0))
    assert not changes, changes


@pytest.mark.parametrize("release", RELEASES)
def test_the_release_generates_under_strict(release, tmp_path, capsys):
    toolkit = str(pinned_headers(release))
    assert cli.main(["generate", "--strict", "--toolkit", toolkit, "--out", str(tmp_path)]) == 0
    summary = capsys.readouterr().out
    assert summary.startswith(f"CUDA {release} from")
    assert set(re.findall(r"(\d+) undecided", summary)) == {"0"}
    functions = (each for plan in plans_of(release) for each in plan["functions"])
    assert [f["name"] for f in functions if f["state"] == "skipped" and not f["is_hidden"]] == []


def test_every_shipped_rule_serves_some_release():
    unused = {}  # By file, the lines that no plan so far has used.
    newest_nvml = [("nvml", str(next(pinned_headers("13.5").rglob("nvml.h"))))]
    plans = joined_plans(str(pinned_headers("12.9")), headers=newest_nvml)
    for plan in (*plans, *(plan for release in RELEASES for plan in plans_of(release))):
        for file in plan["rule_files"]:
            lines = {rule["line"] for rule in plan["unused_rules"] if rule["file"] == file}
            unused[file] = unused.get(file, lines) & lines
    assert {file: lines for file, lines in unused.items() if lines} == {}


@pytest.mark.parametrize("file", sorted(SAMPLES.glob("*.toml")), ids=lambda file: file.stem)
def test_a_rule_file_of_the_first_release_keeps_its_meaning(file):
    toolkit = find_toolkit(str(pinned_headers("13.0")), planner.shipped_libraries())
    plan = planner.make_plan(planner.read_library(file), toolkit.version, toolkit.include_folders)
    on_record = (LISTINGS / "13.0.txt").read_text().splitlines(True)
    assert listing([joined(plan)]) == [
        each for each in on_record if each.startswith(f"{file.stem}.")
    ]
