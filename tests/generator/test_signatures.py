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
from cuda_bindgen.libraries import plan_toolkit
from cuda_bindgen.toolkit import find_toolkit
from generator.listing import argument_for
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
    headers = list(OWN_HEADERS[release].items())
    return plan_toolkit(str(pinned_headers(release)), headers=headers).plans


def describe(parameter, wrapper):
    parameter = parameter | parameter["shape"] | argument_for(parameter, wrapper)
    text = f"{parameter['c_type']} {parameter['name']}"
    if parameter["role"] in ("number", "enum", "handle"):
        return text
    count = "".join(term["text"] for term in parameter["count"])
    count = count or (parameter["size_query"] or {}).get("function")
    role = parameter["role"] + (f"[{count}]" if count else "")
    role += "".join(f" {key}({', '.join(parameter[key])})" for key in FIELDS if parameter.get(key))
    role += f" initial({parameter['initial']})" if parameter["initial"] else ""
    return " ".join([f"{text}:", role, *(flag for flag in FLAGS if parameter.get(flag))])


def signatures(plan):
    wrappers = {each["name"]: each for each in plan["surfaces"][0]["functions"]}
    for function in plan["api"]["functions"]:
        if function["state"] != "skipped":
            wrapper = wrappers[function["name"]]
            parameters = ", ".join(describe(each, wrapper) for each in function["parameters"])
            name = f"{plan['library']['name']}.{wrapper['python_name']}"
            yield f"{name}({parameters}) -> {wrapper['annotation']}\n"


def listing(plans):
    return sorted(line for plan in plans for line in signatures(plan))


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
    functions = (each for plan in plans_of(release) for each in plan["api"]["functions"])
    assert [f["name"] for f in functions if f["state"] == "skipped" and not f["is_hidden"]] == []


@pytest.mark.parametrize("release", RELEASES[1:])
def test_every_older_version_of_nvml_takes_what_its_newer_ones_take(release):
    (plan,) = (each for each in plans_of(release) if each["library"]["name"] == "nvml")
    functions = {each["name"]: each for each in plan["api"]["functions"]}
    header = next(pinned_headers(release).rglob("nvml.h")).read_text("latin-1")
    guarded = header.partition("#ifdef NVML_NO_UNVERSIONED_FUNC_DEFS")[2].partition("#endif")[0]
    older = re.findall(r"DECLDIR (\w+)", guarded)
    assert len(older) > 20
    for name in older:
        stem = re.sub(r"_v\d$", "", name)
        newer = next(
            f for n, f in functions.items() if n.startswith(f"{stem}_v") and n not in older
        )
        roles, wanted = ([p["role"] for p in f["parameters"]] for f in (functions[name], newer))
        assert roles == wanted[: len(roles)], name


@pytest.mark.parametrize("release", RELEASES)
def test_a_text_that_its_comment_lets_be_null_is_optional(release):
    found = {
        f"{function['name']} {each['name']}": each["optional"]
        for plan in plans_of(release)
        for function in plan["api"]["functions"]
        for each in function["parameters"]
        if each["role"] == "text" and re.search(r"(?i)\b(null\b(?!.term)|optional)", each["doc"])
    }
    assert len(found) >= 4
    assert [name for name, is_optional in found.items() if not is_optional] == []


def test_every_shipped_rule_serves_some_release():
    unused = {}  # By file, the lines that no plan so far has used.
    newest_nvml = [("nvml", str(next(pinned_headers("13.5").rglob("nvml.h"))))]
    plans = plan_toolkit(str(pinned_headers("12.9")), headers=newest_nvml).plans
    for plan in (*plans, *(plan for release in RELEASES for plan in plans_of(release))):
        for file in plan["rule_files"]:
            lines = {rule["line"] for rule in plan["unused_rules"] if rule["file"] == file}
            unused[file] = unused.get(file, lines) & lines
    assert {file: lines for file, lines in unused.items() if lines} == {}


@pytest.mark.parametrize("file", sorted(SAMPLES.glob("*.toml")), ids=lambda file: file.stem)
def test_a_rule_file_of_the_first_release_keeps_its_meaning(file):
    toolkit = find_toolkit(str(pinned_headers("13.0")), planner.shipped_libraries())
    plan = planner.make_plan(planner.read_library(file), toolkit.version, toolkit.include_folders)
    assert listing([plan]) == file.with_suffix(".txt").read_text().splitlines(True)
