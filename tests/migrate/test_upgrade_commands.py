"""`diff --uses` and `migrate --from --to`: their output and exit codes, and their rules."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from cuda_bindgen import cli
from cuda_bindgen.errors import BindgenError
from cuda_bindgen_compat.api import snapshot
from cuda_bindgen_compat.upgrade import rules as upgrade_rules

PROGRAM = """\
from cuda import cuda, core
_, context = cuda.cuCtxCreate(0, device)
_, a, b, count = cuda.cuGraphGetEdges(graph)
if hasattr(cuda, "cuCtxCreate_v3"):
    cuda.cuCtxCreate_v3
"""
CREATE = "cuCtxCreate takes (ctxCreateParams, flags, dev), not (flags, dev)"
EDGES = (
    "cuGraphGetEdges returns (CUresult, list[CUgraphNode], list[CUgraphNode], "
    "list[CUgraphEdgeData], int), not (CUresult, list[CUgraphNode], list[CUgraphNode], int): "
    "unpack 5 values, not 4"
)
GUARDED = (
    "guarded by a test of the version or the API: cuCtxCreate_v3 is gone: "
    "call cuCtxCreate, with the affinities in a CUctxCreateParams"
)


@pytest.fixture
def uses(sides, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.py").write_text(PROGRAM)

    def run(*arguments, new=sides[1]):
        status = cli.main(["diff", sides[0], new, "--uses", ".", *arguments])
        return status, *capsys.readouterr()

    return run


def test_each_use_has_a_line(uses):
    status, output, summary = uses("--check")
    assert output.splitlines() == [
        f"a.py:2:19: break: {CREATE}: pass None for ctxCreateParams [migrate]",
        f"a.py:3:1: break: {EDGES}",
        f"a.py:5:10: note: {GUARDED}",
    ]
    assert (status, summary) == (1, "checked 1 file, 2 breaks, 1 note, 0 errors\n")
    assert uses("--check", "--exclude", "a.py")[:2] == (0, "")
    assert Path("a.py").read_text() == PROGRAM


def test_json_of_format_1(uses):
    Path("a.py").write_text("from cuda.cuda import cuCtxCreate_v4")
    status, output, _ = uses("--json")
    use = {"file": "a.py", "line": 1, "column": 23, "level": "break", "migrate_mends": True}
    use |= {"name": "driver.cuCtxCreate_v4", "message": "cuCtxCreate_v4 is now cuCtxCreate"}
    assert (status, json.loads(output)) == (
        0,
        {"format": 1, "old": "12.9", "new": "13.0", "uses": [use]},
    )


def test_a_file_that_does_not_parse_fails_the_check(uses):
    Path("a.py").write_text("driver.cuCtxCreate(0,, 1)")
    status, output, _ = uses()
    assert status == 2
    assert output.startswith("a.py:1:22: error: does not parse")


def test_legacy_names_break_where_the_new_release_drops_them(uses, upgrade):
    Path("new.json").write_bytes(snapshot.encode(replace(upgrade.new, toolkit="13.1")))
    first = uses(new="new.json")[1].splitlines()[0]
    assert first == "a.py:1:18: break: cuda.cuda is now cuda.bindings.driver [migrate]"


@pytest.mark.parametrize("importer", ["optional_import", "find_spec"])
def test_so_does_one_that_is_imported_by_a_string(uses, upgrade, importer):
    Path("new.json").write_bytes(snapshot.encode(replace(upgrade.new, toolkit="13.1")))
    Path("a.py").write_text(f"{importer}('cuda.cudart')")
    status, output, _ = uses("--check", new="new.json")
    assert (status, output.split(": ")[1:3]) == (1, ["break", "imported at run time"])


def test_migrate_mends_what_is_certain_and_reports_the_rest(migrate, sides):
    (path := Path("a.py")).write_text(PROGRAM)
    options = ["--from", sides[0], "--to", sides[1], "."]
    left = [f"a.py:4: break: {EDGES}", f"a.py:6: note: {GUARDED}"]
    summary = "of 1 file, 1 break, 1 note, 0 errors"
    assert migrate(*options) == (0, b"", ["a.py: changed", *left, f"changed 1 {summary}"])
    assert path.read_text().splitlines()[:3] == [
        "from cuda import core",
        "from cuda.bindings import driver as cuda",
        "_, context = cuda.cuCtxCreate(None, 0, device)",
    ]
    assert migrate("--check", *options) == (1, b"", [*left, f"would change 0 {summary}"])


@pytest.mark.parametrize("option", ["--from", "--to", "--rules"])
def test_half_an_upgrade_is_refused(migrate, option):
    with pytest.raises(BindgenError, match="--from and --to"):
        migrate(option, "13.0", ".")


def test_the_rules_state_each_call_whose_parameters_changed(upgrade):
    actual = {}
    for module in (name for name, each in upgrade.old.libraries.items() if not each.host):
        api = upgrade.modules[f"cuda.bindings.{module}"]
        for name in api.old.c_names.keys() & api.new.c_names.keys():
            was, now = ([each.name for each in form.parameters] for form in api.forms(name))
            if set(was) != set(now):
                actual[f"{module}.{name}"] = was, now
    rules = upgrade_rules.load()
    stated = {
        name: found for name in rules.calls if (found := rules.changes(name, (12, 9), (13, 0)))
    }
    assert stated.keys() == actual.keys()
    for name, [rule] in stated.items():
        was, now = actual[name]
        assert was == (list(rule.earlier_parameters) or [n for n in now if n != rule.new_parameter])


def test_advice_is_about_names_that_broke_and_points_to_names_that_exist(upgrade):
    new = snapshot.encode(upgrade.new).decode()
    for name, advice in upgrade_rules.load().advice.items():
        assert name.rpartition(".")[2] in upgrade.words
        for word in advice.replace(",", "").split():
            assert word.lower() == word or f'"{word}"' in new
