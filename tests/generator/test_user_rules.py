"""--rules extends a library or adds one, and a mistake in a rule file is named with its line."""

import re
import textwrap

import pytest

from cuda_bindgen import cli, libraries, planner
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST, WINDOWS
from generator.invented import render_plans
from support.cache import ROOT

LIBRARY = """\
format = 1
[library]
name = "toy"
title = "Toy"
soname = "libtoy.so.1"
status = "toyResult"
sentinel = "TOY_MISSING"
headers = [{ file = "toy.h" }]
"""
EXTENSION = """\
format = 1
extends = "toy"

[[parameter]]
function = "toyPoke"
name = "level"
role = "in_out"
"""
TYPES = """
#include <stddef.h>
typedef enum { TOY_SUCCESS, TOY_MISSING } toyResult;
typedef struct toyJob_st { int size; } toyJob;
"""


@pytest.fixture
def folder(tmp_path):
    """A toolkit that has nothing but the toy library, with its rule file."""
    (tmp_path / "include").mkdir()
    (tmp_path / "include/cuda.h").write_text("#define CUDA_VERSION 13000\n")
    (tmp_path / "include/toy.h").write_text(TYPES + "toyResult toyPoke(int *level);\n")
    (tmp_path / "toy.toml").write_text(LIBRARY)
    return tmp_path


@pytest.fixture(autouse=True)
def _only_one_shipped_library(monkeypatch):
    """The toy toolkit's cuda.h is no driver header."""
    nvvm = [each for each in planner.shipped_libraries() if each.name == "nvvm"]
    monkeypatch.setattr(libraries, "shipped_libraries", lambda: nvvm)


def parameters(folder, own=None):
    files = [folder / "toy.toml"]
    if own is not None:
        files.insert(0, folder / "own.toml")
        files[0].write_bytes(own if isinstance(own, bytes) else own.encode())
    (plan,) = libraries.plan_toolkit(str(folder), files).plans
    return {each["name"]: each for each in plan["api"]["functions"][0]["parameters"]}


def wrappers(plan):
    return render_plans(plan)["src/toy/functions.cpp"].decode()


def test_the_reported_rule_settles_what_strict_refuses(folder, capsys):
    command = ["generate", "--strict", f"--toolkit={folder}", f"--out={folder / 'out'}"]
    command += [f"--rules={folder / 'toy.toml'}"]
    assert cli.main(command) == 2
    errors = capsys.readouterr().err
    assert "leaving out nvvm: the toolkit has no nvvm.h" in errors
    rule = errors[errors.index("[[parameter]]") :]
    (folder / "own.toml").write_text(f'format = 1\nextends = "toy"\n{rule}')
    assert cli.main([*command, f"--rules={folder / 'own.toml'}"]) == 0
    assert "def toyPoke(" in (folder / "out/cuda/bindings/toy.pyi").read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_saved_on_windows_read_the_same(folder, encoding, newline):
    def saved(text):
        return text.replace("\n", newline).encode(encoding)

    assert parameters(folder, saved(EXTENSION))["level"]["role"] == "in_out"
    with pytest.raises(BindgenError, match=r"own\.toml:2: .*did you mean 'toy'"):
        parameters(folder, saved(EXTENSION.replace('"toy"', '"tyo"')))


@pytest.mark.parametrize(
    ("right", "wrong", "line", "message"),
    [
        ("role =", "rolle =", 7, "unknown key 'rolle'; did you mean 'role'?"),
        ("in_out", "inout", 7, "unknown role 'inout'; did you mean 'in_out'?"),
        ("[[parameter]]", "[[parameters]]", 4, "did you mean 'parameter'?"),
        ("[[parameter]]", "[parameter]", 4, "write each 'parameter' as [[parameter]]"),
        ("toyPoke", "toyPok", 4, "no function 'toyPok'; did you mean 'toyPoke'?"),
        ("level", "levl", 4, "no parameter 'levl'; did you mean 'level'?"),
        ("in_out", "struct_pointer", 4, "it does not point at a struct"),
        ('"in_out"', '"array"\ncount = "2 +"', 4, "is not arithmetic"),
        ('"in_out"', '"array"\ncount = "toySize(...)"', 4, "of a tensor or a scalar can call"),
        ('"in_out"', '"in_out"\ncount = 2', 8, "the role 'in_out' takes no 'count'"),
        ('"in_out"', '"array_result"\ndiagnostic = true', 8, "takes no 'diagnostic'"),
        ('"in_out"', '"array_result"\nsize_function = "toyPok"', 4, "did you mean 'toyPoke'?"),
        ('"in_out"', '"in_out"\ninitial = 2', 4, "only the count of a result takes an 'initial'"),
        ('"in_out"', '"in_out"\ninitial = "TOY_ROOM"', 4, "its 'initial' is no positive integer"),
        ('"in_out"', '"in_out', 7, "string"),
        ('role = "in_out"', "", 4, "the key 'role' is missing"),
        ("format = 1", "format = 2", 1, "reads 'format = 1', not 2"),
        ("format = 1", "", 1, "starts with 'format = 1'"),
        ("extends =", "extend =", 2, "did you mean 'extends'?"),
        ('extends = "toy"', "", 1, "needs a [library], or a line such as extends"),
        ('"toy"', '"toy"\ninclude = "own.toml"', 3, "include each other"),
    ],
)
def test_a_mistake_is_named_with_its_line(folder, right, wrong, line, message):
    with pytest.raises(BindgenError, match=rf"own\.toml:{line}: .*{re.escape(message)}"):
        parameters(folder, EXTENSION.replace(right, wrong))


KEPT = '[[parameter]]\nfunction = "toyKeep"\nname = "data"\nrole = "address"\n'


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (KEPT + 'lifetime = "once"', "only a callback has the lifetime 'once'"),
        (KEPT + 'lifetime = "stream"\nowner = "box"', "only a callback has the lifetime 'stream'"),
        (KEPT + "is_copied = true", "the key 'count' is missing"),
        (KEPT + 'owner = "box"', "the key 'until' is missing"),
        (KEPT + 'until = "toyKeep"', "the key 'owner' is missing"),
        (KEPT + 'lifetime = "call"\nowner = "box"\nuntil = "toyKeep"', "takes no 'until'"),
        ('[[memory]]\nfunction = "toyKeep"\nuse = "queued"\nowners = "bx"', "did you mean 'box'"),
        (
            '[[parameter]]\nfunction = "toyKeep"\nname = "job"\nrole = "request"\n'
            'takes = ["size", "sice"]',
            "has no field 'sice'",
        ),
        ('version_function = "toyKep"', "did you mean 'toyKeep'"),
    ],
)
def test_a_rule_that_would_silently_do_less_than_it_says_is_refused(folder, rule, message):
    header = "typedef struct B* toyBox;\ntoyResult toyKeep(toyBox box, void* data, toyJob* job);"
    (folder / "include/toy.h").write_text(TYPES + header)
    (folder / "toy.toml").write_text(LIBRARY + rule)
    with pytest.raises(BindgenError, match=rf"toy\.toml:\d+: .*{message}"):
        parameters(folder)


@pytest.mark.parametrize(
    ("name", "size", "on_windows"),
    [("unsigned char", 1, 1), ("short", 2, 2), ("unsigned", 4, 4), ("unsigned long", 8, 4)],
)
def test_a_rule_names_the_numbers_of_c(folder, name, size, on_windows):
    (folder / "include/toy.h").write_text(TYPES + "toyResult toyPoke(void* level);")
    rule = f'[[parameter]]\nname = "level"\nrole = "result"\nelement = "{name}"'
    (folder / "toy.toml").write_text(LIBRARY + rule)
    library = planner.read_library(folder / "toy.toml")
    for machine, expected in {HOST: size, WINDOWS: on_windows}.items():
        plan = planner.make_plan(library, "13.0", [folder / "include"], machine=machine)
        assert re.search(rf"Result<{name}> level_\(Codec\S+, {expected}}}", wrappers(plan))


def test_only_rules_for_many_releases_may_match_nothing(folder):
    rule = '[[function]]\nname = "toyLater"\nkeep_gil = true\n'
    (folder / "toy.toml").write_text(LIBRARY + rule)
    with pytest.raises(BindgenError, match=r"toy\.toml:9: there is no function 'toyLater'"):
        parameters(folder)
    (folder / "toy.toml").write_text("many_releases = true\n" + LIBRARY + rule)
    assert list(parameters(folder)) == ["level"]


def test_the_status_for_an_invalid_argument_must_exist(folder):
    (folder / "toy.toml").write_text(LIBRARY + 'invalid = "TOY_WRONG"')
    with pytest.raises(BindgenError, match="toyResult has no member 'TOY_WRONG'"):
        parameters(folder)


@pytest.mark.parametrize(
    ("own", "message"),
    [
        (LIBRARY.replace('"toy"', '"nvvm"'), 'write extends = "nvvm"'),
        ('format = 1\nextends = "nvvm"', "is for nvvm, but .* has no nvvm.h"),
        ('extends = "toy"\n' + LIBRARY, r"have no \[library\] of their own"),
        (LIBRARY.replace('"toy"', '"tma"'), "has a module 'tma' of its own"),
        (LIBRARY + 'wheels.new = "toy"', "'new' is no release"),
    ],
)
def test_rules_that_cannot_apply_are_refused(folder, own, message):
    with pytest.raises(BindgenError, match=message):
        parameters(folder, own)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('[[class]]\nname = "toyBox"\nbase = "driver.CUbox"', "has no class 'driver.CUbox'"),
        ('[[class]]\nname = "toyBox"\nbase = "toy.toyBox"', "must be of another library's"),
        ('[[constant]]\nname = "TOY_NONE"\ntypes.TOY_NONE = "int"', "'int' is no unsigned integer"),
        ('[[constant]]\nname = "TOY_HALF"\ntypes.TOY_HALF = "size_t"', "'TOY_HALF' is no integer"),
    ],
)
def test_a_base_or_a_type_that_cannot_serve_is_refused(folder, rule, message):
    header = "typedef struct toyBox_st* toyBox;\n#define TOY_NONE -1\n#define TOY_HALF 0.5\n"
    (folder / "include/toy.h").write_text(TYPES + header)
    with pytest.raises(BindgenError, match=rf"own\.toml:3: .*{message}"):
        parameters(folder, f'format = 1\nextends = "toy"\n{rule}')


@pytest.mark.parametrize(
    ("prototype", "doc", "role"),
    [
        ("toyRunAsync(toyJob *it)", "The job", "struct_pointer"),
        ("toyRunAsync(int count, int flags, toyJob *it)", "The job", "undecided"),
        ("toyRun(toyJob *it)", "The job", "undecided"),
        ("toySplit(int flags, toyJob *it)", "The rest is placed in here", "result"),
        ("toyGetJobs(toyJob *it, size_t size)", "Array to store the jobs", "undecided"),
        ("toyGetJobs(toyJob *it, size_t *count)", "Array to store the jobs", "array_result"),
    ],
)
def test_a_shape_decides_only_what_is_evident(folder, prototype, doc, role):
    header = (
        f"{TYPES}/**\n * \\brief Does it.\n * \\param it - {doc}\n */\ntoyResult {prototype};\n"
    )
    (folder / "include/toy.h").write_text(header)
    assert parameters(folder)["it"]["role"] == role


def test_a_result_that_explains_a_failure_outlasts_it(folder):
    header = """
        /**
         * \\param [out] size - The size
         * \\param [out] log - Says what went wrong, on failure
         */
        toyResult toyMeasure(int *size, const char **log);
    """
    (folder / "include/toy.h").write_text(TYPES + textwrap.dedent(header))
    assert [bool(each["shape"].get("diagnostic")) for each in parameters(folder).values()] == [
        False,
        True,
    ]


def test_the_manual_names_every_role_and_key():
    source = ROOT / "generator/src/rules"
    roles = re.findall(r'"(\w+)"', (source / "role.hpp").read_text())
    keys = re.findall(
        r"(?:\.(?:strings?|flag|integer|literal|choice|tables?)\("
        r'|(?:read_patterns|read_choice)\(table, |add\()"(\w+)"',
        "".join(file.read_text() for file in source.glob("r*.cpp")),
    )
    named = re.findall(r"`\[*(\w+)", (ROOT / "docs/rules.md").read_text())
    assert len(roles) > 30 and len(keys) > 40
    assert sorted({*roles, *keys} - set(named)) == []
