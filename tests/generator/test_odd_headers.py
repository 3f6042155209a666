"""Headers that are broken, unusual or too large get an error that says where and why."""

import ast
import random
import re

import pytest

from cuda_bindgen.diff.describe import describe
from cuda_bindgen.errors import BindgenError
from generator.invented import GOLDEN, STATUS, plan_library, render_plans

PYTHONIC = 'prefix = "toy"\nexception = "toyError"\n'


def chain(first, link, length):
    return first + "".join(link.format(this=n + 1, last=n) for n in range(length))


REFUSED = {
    "unknown type": ("toyResult toyF(missing_t x);", "unknown type name 'missing_t'"),
    "missing include": ("#include <absent.h>", "'absent.h' file not found"),
    "includes itself": ("#include <toy.h>", "redefinition"),
    "open comment": ("/** text", "unterminated /* comment"),
    "open condition": ("#if 1", "unterminated conditional"),
    "open struct": ("struct toyS { int x;", "expected '}'"),
    "one name, two types": ("typedef struct { int x; } S; struct S { S s; };", "two different"),
    "C++ keyword": ("toyResult toyF(int new);", "'new' is a keyword of C++"),
    "C++ type as a field": ("struct toyS { int bool; };", "'bool' is a keyword of C++"),
    "clashing fields": ("struct toyS { int in, in_; };", "would both be named 'in_'"),
    "clashing members": ("enum toyE { mro, mro_ };", "would both be named 'mro_'"),
    "clashing parameters": ("toyResult toyF(int len, int length);", "both be named 'length'"),
}

LEFT_OUT = {
    "struct toyS { int n; int x[]; };": {"toyS.x": "an array of no length"},
    "struct toyS {}; toyResult toyF(struct toyS* s);": {"toyS": "no members", "toyF": "no members"},
    "toyResult toyF(int x, ...);": {"toyF": "variable number of arguments"},
    "typedef int (*toyP)(int, ...); toyResult toyF(toyP p);": {
        "toyP": "variable",
        "toyF": "'toyP'",
    },
    "toyResult toyF(__builtin_va_list x);": {"toyF": "uses the type"},
    "toyResult toyF(long double x);": {"toyF": "'long double'"},
    "typedef struct A { struct B* b; long double x; } A; struct B { A* a; };": {
        "A": "'x'",
        "B": "'x'",
    },
    "struct toyS { int a$b; };": {"toyS": "'a$b' has other characters"},
    "toyResult toy$F(void);": {"toy$F": "other characters"},
    "#define TOY$ 1": {"TOY$": "other characters"},
    "struct café { int x; };": {"café": "other characters"},
    "toyResult toyF(int é);": {"toyF": "'é'"},
    "extern int toyCounter;": {"toyCounter": "it is a variable"},
}

# Each makes a header of a given size, which is accepted up to the limit.
LIMITED = {
    "pointers": (99, lambda n: f"toyResult toyF(int {'*' * n}x);", "100 levels"),
    "typedefs": (
        100,
        lambda n: chain("typedef int T0;", "typedef T{last} T{this};", n - 1),
        "100 levels",
    ),
    "structs": (
        100,
        lambda n: chain("struct S0 { int x; };", "struct S{this} {{ struct S{last} x; }};", n - 1),
        "100 levels",
    ),
    "members": (4096, lambda n: chain("struct S {", "int m{this};", n) + "};", "4096 members"),
    "doubling structs": (
        10,
        lambda n: chain("struct S0 { char x; };", "struct S{this} {{ struct S{last} a, b; }};", n),
        "4096 members",
    ),
    "parameters": (127, lambda n: f"toyResult toyF({', '.join(['int'] * n)});", "127 parameters"),
    "macros": (100, lambda n: chain("#define M0 1\n", "#define M{this} (M{last})\n", n), "100 lev"),
    "doubling macros": (
        11,
        lambda n: chain("#define M0 1\n", "#define M{this} M{last} + M{last}\n", n),
        "10000 tokens",
    ),
}


def refusal(folder, header, rules=""):
    with pytest.raises(BindgenError) as caught:
        plan_library(folder, header, rules)
    return str(caught.value)


@pytest.mark.parametrize(("line", "reason"), REFUSED.values(), ids=REFUSED)
def test_the_error_names_file_line_and_cause(line, reason, tmp_path):
    message = refusal(tmp_path, STATUS + line + "\n")
    assert re.match(rf"{re.escape(str(tmp_path))}/toy\.h:[12]: ", message)
    assert ":2: " in message or reason == "redefinition"
    assert reason in message


def test_functions_that_snake_case_would_merge_are_refused_unless_one_is_skipped(tmp_path):
    header = STATUS + "toyResult toyGetIR(void);\ntoyResult toyGetIr(void);\n"
    message = refusal(tmp_path, header, PYTHONIC)
    assert message.endswith("toy.h:3: 'toyGetIR' and 'toyGetIr' would both be named 'get_ir'")
    plan = plan_library(tmp_path, header, PYTHONIC + '[[function]]\nname = "toyGetIr"\nskip = "x"')
    assert [function["state"] for function in plan["api"]["functions"]] == ["bound", "skipped"]


def test_an_error_in_the_per_thread_branch_is_not_passed_over(tmp_path):
    header = STATUS + "#ifdef TOY_PT\n#error broken\n#endif\n"
    assert refusal(tmp_path, header, 'per_thread_macro = "TOY_PT"').endswith("toy.h:3: broken")


@pytest.mark.parametrize("members", ["int a : 3; int b;", "int b; int a[];"])
def test_a_struct_that_cython_holds_without_fields_has_them_in_the_snapshot(members, tmp_path):
    (tmp_path / "other.h").write_text(f"typedef struct {{ {members} }} toyS;")
    plan = plan_library(tmp_path, STATUS + '#include "other.h"\ntoyResult toyF(const toyS* s);')
    assert b"_storage[" in render_plans(plan)["cuda/bindings/cytoy.pxd"]
    assert describe("1.2", [plan]).libraries["toy"].types["toyS"].fields["b"].c_type == "int"


def test_an_empty_header_lacks_the_status(tmp_path):
    assert "toy.h declares no enum 'toyResult'" in refusal(tmp_path, "")


@pytest.mark.parametrize(("limit", "make", "reason"), LIMITED.values(), ids=LIMITED)
def test_limits_are_where_the_docs_say(limit, make, reason, tmp_path):
    plan_library(tmp_path, STATUS + make(limit))
    for size in (limit + 1, limit * 10):
        message = refusal(tmp_path, STATUS + make(size))
        assert re.search(rf"toy\.h:\d+: .* more than {reason}", message)


def test_a_huge_header_is_refused_unread(tmp_path):
    assert refusal(tmp_path, bytes(64 * 2**20 + 1)).endswith("toy.h is larger than 64 MiB")
    (tmp_path / "toy.h").unlink()


def test_nesting_that_overruns_libclang_still_ends_in_a_message(tmp_path):
    assert "nested" in refusal(tmp_path, STATUS + f"enum {{ TOY_X = {'~' * 200_000}1 }};")


def damage(header, generator):
    start = generator.randrange(len(header))
    end = start + generator.randrange(1, 30)
    pieces = [
        b"",
        b"",
        header[start:end] * 2,
        generator.randbytes(3),
        *b'/** */ " \\ { ( * #'.split(),
    ]
    if generator.random() < 0.3:
        return header[:start]
    return header[:start] + generator.choice(pieces) + header[generator.choice([start, end]) :]


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.h")), ids=lambda path: path.stem)
def test_a_damaged_header_gives_a_plan_or_a_located_error(path, tmp_path):
    generator = random.Random(path.stem)
    rules = path.with_suffix(".toml").read_text() if path.with_suffix(".toml").exists() else ""
    plans = []
    for _ in range(12):
        header = damage(path.read_bytes(), generator)
        try:
            plans.append(plan_library(tmp_path, header, rules, path.stem))
        except BindgenError as error:
            assert re.search(rf"{path.stem}\.(h|toml)(:\d+)?: ", str(error)), header
    for plan in plans[:1]:
        ast.parse(render_plans(plan)[f"cuda/bindings/{path.stem}.pyi"])


def test_a_rule_declares_a_function_that_the_header_lacks(tmp_path):
    rules = '[[function]]\nname = "toyGetAge"\nparameters = "{}"\n'

    def c_types(header, parameters):
        plan = plan_library(tmp_path, STATUS + header, rules.format(parameters))
        return [each["c_type"] for each in plan["api"]["functions"]]

    assert c_types("", "int* age") == ["toyResult(int*)"]
    assert c_types("toyResult toyGetAge(float* age);", "int* age") == ["toyResult(float*)"]
    with pytest.raises(BindgenError, match=r"toy\.toml:\d+: .*unknown type name 'years'"):
        c_types("", "years* age")
    with pytest.raises(BindgenError, match="may hold only names"):
        c_types("", "int a); int f(")


@pytest.mark.parametrize(("line", "reasons"), LEFT_OUT.items())
def test_what_cannot_be_bound_is_listed_and_costs_nothing_else(line, reasons, tmp_path):
    plan = plan_library(tmp_path, f"{STATUS}{line}\ntoyResult toyFine(int x);\n")
    found = {each["name"]: each["reason"] for each in plan["unbound"]}
    assert found.keys() == reasons.keys()
    assert [name for name, reason in reasons.items() if reason not in found[name]] == []
    assert [function["name"] for function in plan["api"]["functions"]] == ["toyFine"]
    assert render_plans(plan)["report.md"].count(b"(toy.h:2)") == len(plan["unbound"])
