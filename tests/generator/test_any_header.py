"""Ordinary C is read, nothing is guessed without evidence, and `init` writes rules that fit."""

import random
import sys

import pytest

from cuda_bindgen import cli, planner
from cuda_bindgen.errors import BindgenError
from generator.invented import STATUS, make_toolkit, plan_library, render_plans
from support import run_python
from support.cache import CACHE
from support.extensions import site_packages
from support.interpreters import run
from support.own_package import build
from support.wheels import environment_with

TYPES = """
#include <stddef.h>
#include <stdint.h>
typedef struct toyObject* toyHandle;
typedef enum { TOY_BYTE, TOY_FLOAT } toyDataType;
"""
ON_DEVICE = """/**
 * @param[in] pieces Array of num_pieces pointers, in device-accessible memory.
 * @param[out] piece_bytes Array of num_pieces sizes.
 */"""

# The role and the count of each pointer.
GUESSES = {
    "toyGetUuid(toyHandle h, unsigned char* uuid)": ["undecided"],
    "toyGetId(toyHandle h, unsigned char* id)": ["undecided"],
    "toyGetMask(toyHandle h, uint8_t* mask)": ["undecided"],
    "toyGetValue(toyHandle h, wchar_t* value)": ["undecided"],
    "toyGetShape(toyHandle h, int64_t* shape)": ["undecided"],
    "toyGetColor(toyHandle h, float* rgba)": ["undecided"],
    "toyGetSize(toyHandle h, int64_t* rows, int64_t* cols, int64_t* nnz)": ["result"] * 3,
    "toyGetSize(toyHandle h, int64_t* rows, int64_t* strides)": ["undecided"] * 2,
    "toyRead(toyHandle h, void* buf, size_t sizeInBytes)": ["address sizeInBytes"],
    "toySum(void* target, size_t count, toyDataType datatype)": ["address"],
    "toyUnpack(const void* const* pieces, size_t num_pieces)": ["undecided"],
    "toyGetSizes(void** pieces, size_t* piece_bytes, size_t num_pieces)": ["undecided"] * 2,
}


def functions(plan):
    return {each["name"]: each for each in plan["api"]["functions"]}


@pytest.mark.parametrize(("prototype", "expected"), GUESSES.items())
def test_a_guess_needs_evidence(prototype, expected, tmp_path):
    comment = ON_DEVICE * ("pieces" in prototype)
    plan = plan_library(tmp_path, f"{STATUS}{TYPES}{comment}\ntoyResult {prototype};")
    (function,) = plan["api"]["functions"]
    assert [
        " ".join([each["role"], *(term["text"] for term in each["count"])])
        for each in function["parameters"]
        if each["c_type"].endswith("*")
    ] == expected


def test_the_report_has_guessed_counts_and_all_that_was_left_out(tmp_path):
    header = """
        toyResult toyRead(void* data, size_t size);
        toyResult toyJoin(const toyHandle* handles, int count);
        static inline toyResult toyReadNothing(void) { return toyRead(0, 0); }
        #define TOY_NAME "toy"
        #define TOY_TWICE(x) (2 * (x))
        #ifdef __cplusplus
        toyResult toyForCpp(int& x);
        #endif
    """
    report = render_plans(plan_library(tmp_path, STATUS + TYPES + header))["report.md"].decode()
    for words in (
        "`toyRead(data)` is `address`: size is its size in bytes",
        "`toyJoin(handles)` is `array`: count items on the host",
        "needs the library's 'toyRead'",
        "NAME (toy.h:11): it is a macro, and no constant number",
        "TWICE (toy.h:12): it is a macro with arguments",
        "toyForCpp (toy.h:14): it is declared only for C++",
    ):
        assert words in report


def test_every_standard_and_posix_header_is_read(tmp_path):
    names = """
        aio arpa/inet assert complex ctype dirent dlfcn errno fcntl fenv float glob inttypes limits
        locale math netdb netinet/in poll pthread pwd regex sched semaphore setjmp signal stdalign
        stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string strings sys/epoll
        sys/mman sys/resource sys/select sys/socket sys/stat sys/time sys/types sys/uio sys/wait
        termios threads time uchar unistd wchar wctype
    """.split()  # noqa: SIM905
    random.Random(0).shuffle(names)
    header = "".join(f"#include <{name}.h>\n" for name in names) + STATUS
    header += (
        "#define TOY_LONGEST PATH_MAX\ntoyResult toyWait(const struct timeval* limit, mode_t m);"
    )
    plan = plan_library(tmp_path, header)
    assert (list(functions(plan)), plan["unbound"], plan["undecided"]) == (["toyWait"], [], [])
    assert plan["surfaces"][0]["constants"] == [{"name": "TOY_LONGEST", "value": "4096"}]


@pytest.mark.parametrize(
    "headers",
    ['{ file = "toy.h" }, { file = "toy/more.h" }', '{ file = "toy.h", binds = "toy/*" }'],
)
def test_a_header_in_a_subfolder_is_bound(headers, tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/more.h").write_text("#pragma once\ntoyResult toyMore(void);")
    plan = plan_library(tmp_path, STATUS + "#include <toy/more.h>", f"headers = [{headers}]")
    assert list(functions(plan)) == ["toyMore"]


@pytest.mark.parametrize(
    "status",
    [
        "typedef enum { TOY_FAILED, TOY_OK } toyResult;",
        "typedef enum { TOY_NOT_OK, TOY_OK_BUT_SLOW = 2, TOY_OK = 1, TOY_FAILED = 3 } toyResult;",
        "typedef int toyResult;\n#define TOY_FAILED 0\n#define TOY_OK 1",
    ],
)
def test_a_zero_that_is_no_success_needs_a_rule(status, tmp_path):
    header = f"{status}\ntoyResult toyStart(void);"
    with pytest.raises(BindgenError, match='success = "TOY_OK"'):
        plan_library(tmp_path, header)
    assert plan_library(tmp_path, header, 'success = "TOY_OK"')["api"]["successes"] == [1]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('role = "tensor"\ncount = "span(n, n)"', "is no formula"),
        ('role = "tensor"\ncount = "m"', "there is no parameter 'm'"),
        ('role = "tensor"\ncount = "toyAsk(n)"', "there is no function or note 'toyAsk'"),
        ('role = "tensor"\nelement = "float3"', "did you mean 'float32'"),
        ('role = "tensor"\ntyped_by = "kind"', r"no \[\[element\]\] rule"),
        ('role = "scalar"', "nothing tells its type"),
    ],
)
def test_a_wrong_rule_for_an_operand_names_its_cause(rule, message, tmp_path):
    header = STATUS + TYPES + "toyResult toyFill(void* x, int n, toyDataType kind);"
    with pytest.raises(BindgenError, match=rf"toy\.toml:\d+: .*{message}"):
        plan_library(tmp_path, header, f'[[parameter]]\nfunction = "toyFill"\nname = "x"\n{rule}')


@pytest.fixture
def init(tmp_path, monkeypatch):
    (tmp_path / "opt/include/toy").mkdir(parents=True)
    (tmp_path / "opt/lib").mkdir()
    for name in ("libtoy.so.3", "libtoy.so.3.1.4"):
        (tmp_path / "opt/lib" / name).touch()
    (tmp_path / "opt/include/toy/types.h").write_text(
        "typedef enum { TOY_BAD, TOY_SUCCESS } toyStatus;\nconst char* toyErrorString(toyStatus s);"
    )
    (tmp_path / "opt/include/toy.h").write_text(
        '#include "toy/types.h"\n#if TOY_LEVEL == 2\ntoyStatus toyStart(int flags);\n#endif'
    )
    monkeypatch.chdir(tmp_path)
    kit = str(make_toolkit(tmp_path / "kit"))
    return lambda *words: cli.main(["init", "--toolkit", kit, *words])


def test_init_finds_the_status_the_soname_and_the_other_headers(init, tmp_path):
    assert init("opt/include/toy.h", "-DTOY_LEVEL=2") == 0
    library = planner.read_library(tmp_path / "toy.toml")
    plan = planner.make_plan(library, "13.0", library.folders)
    assert list(functions(plan)) == ["toyErrorString", "toyStart"]
    assert (plan["library"]["soname"], plan["api"]["successes"]) == ("libtoy.so.3", [1])
    assert plan["surfaces"][0]["style"] == "checked"


@pytest.mark.parametrize(
    ("status", "successes"),
    [
        ("typedef enum { TOY_NOT_OK = -1, TOY_OK } toyStatus;", [0]),
        ("typedef enum { TOY_OK_LATER = -1, TOY_ERROR_NONE, TOY_BAD } toyStatus;", [0]),
        ("typedef int toyStatus;\n#define TOY_SUCCESS 1", [1]),
    ],
)
def test_init_takes_no_failure_for_the_success(init, status, successes, tmp_path):
    (tmp_path / "opt/include/toy/types.h").write_text(status)
    assert init("opt/include/toy.h", "-DTOY_LEVEL=2") == 0
    library = planner.read_library(tmp_path / "toy.toml")
    assert planner.make_plan(library, "13.0", library.folders)["api"]["successes"] == successes


@pytest.mark.parametrize(
    ("header", "soname"),
    [("big_toy.h", "libbig_toy.so.2"), ("libtoy.h", "libtoy.so.1"), ("_toy.h", "lib_toy.so")],
)
def test_init_finds_the_library_beside_a_header_in_any_folder(init, header, soname, tmp_path):
    (folder := tmp_path / 'a "b" 😀').mkdir()
    (folder / header).write_text("int toyStart(void);")
    (folder / soname).touch()
    assert init(str(folder / header), "--name", "mine") == 0
    library = planner.read_library(tmp_path / "mine.toml")
    assert planner.make_plan(library, "13.0", library.folders)["library"]["soname"] == soname


def test_init_overwrites_nothing_and_names_what_is_wrong(init, tmp_path, capsys):
    (tmp_path / "toy.toml").write_text("mine")
    for words, message in {
        "opt/include/toy.h": "toy.toml exists already",
        "absent.h": "absent.h: no such file",
        "opt/include/toy.h --name 1st": "'1st' cannot be a module's name",
        "opt/include/toy.h --name class": "'class' cannot be a module's name",
        "opt/include/toy.h --name driver": "'driver' cannot be a module's name",
        "opt/include/toy.h --name mine -DF(x)=x": "'F(x)' is no name of a macro",
    }.items():
        assert init(*words.split()) == 2
        assert message in capsys.readouterr().err
    assert (tmp_path / "toy.toml").read_text() == "mine"


# The wheel, its header, and a call that needs no GPU.
REAL = {
    "cutensor": ("cutensor-cu13", "cutensor.h", "cutensorGetVersion()"),
    "cudss": ("nvidia-cudss-cu13", "cudss.h", "cudssGetProperty(1) + 1"),
    "nvcomp": ("nvidia-libnvcomp-cu13", "nvcomp.h", "nvcompGetProperties().version"),
    "cudnn": ("nvidia-cudnn-cu13", "cudnn_graph.h", "cudnnGetVersion()"),
    "cupti": ("nvidia-cuda-cupti==13.0.*", "cupti.h", "cuptiGetVersion()"),
}


@pytest.mark.large
@pytest.mark.parametrize("name", REAL)
def test_after_init_a_real_library_builds_and_answers(name):
    wheel, header, call = REAL[name]
    python, work = environment_with(wheel, "cuda-pathfinder"), CACHE / f"init-{name}"
    (path,) = site_packages(python).glob(f"**/include/{header}")
    work.mkdir(exist_ok=True)
    (rules := work / "rules.toml").unlink(missing_ok=True)
    run(sys.executable, "-m", "cuda_bindgen", "init", path, "--toolkit", "13.0", "--out", rules)
    build(work, "--toolkit", "13.0", "--rules", rules)
    code = f"from my_{name} import {name}, cy{name}; print({name}.{call} > 0)"
    assert run_python(code, python=python, env={"PYTHONPATH": str(work / "site")}) == "True\n"
