"""Real releases generate under --strict, with the signatures that are on record.

After a deliberate change, rewrite the listings with UPDATE_SIGNATURES=1 and read their diff.
"""

import argparse
import difflib
import functools
import os
import re
from pathlib import Path

import pytest

from cuda_bindgen import cli, libraries
from support.toolkit import pinned_headers

LISTINGS = Path(__file__).with_name("signatures")
RELEASES = sorted(file.stem for file in LISTINGS.glob("*.wheels"))
FLAGS = ("optional", "never_null", "diagnostic", "accepts_address")


@functools.cache
def plans_of(release):
    toolkit = str(pinned_headers(release))
    return libraries.plan_toolkit(toolkit, argparse.Namespace(rules=[]))[2]


def describe(parameter):
    text = f"{parameter['c_type']} {parameter['python_name']}"
    if parameter["role"] in ("number", "enum", "handle"):
        return text
    count = "".join(term["text"] for term in parameter["count"]) or parameter["size_function"]
    role = parameter["role"] + (f"[{count}]" if count else "")
    return " ".join([f"{text}:", role, *(flag for flag in FLAGS if parameter[flag])])


def listing(plans):
    return sorted(
        f"{plan['library']['name']}.{function['python_name']}"
        f"({', '.join(map(describe, function['parameters']))}) -> {function['annotation']}\n"
        for plan in plans
        for function in plan["functions"]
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
    assert set(re.findall(r"(\d+) (?:undecided|skipped)", summary)) == {"0"}


def test_every_shipped_rule_serves_some_release():
    unused = {}  # By file, the lines that no plan so far has used.
    for plan in (plan for release in RELEASES for plan in plans_of(release)):
        here = {(Path(rule["file"]).name, rule["line"]) for rule in plan["unused_rules"]}
        name = plan["library"]["name"]
        shared = ["driver_and_runtime.toml"] if name in ("driver", "runtime") else []
        for file in {f"{name}.toml", *shared}:
            lines = {line for other, line in here if other == file}
            unused[file] = unused.get(file, lines) & lines
    assert {file: lines for file, lines in unused.items() if lines} == {}
