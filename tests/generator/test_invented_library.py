"""Builds bindings of libraries that are not CUDA, with odd names and text, and calls them."""

import ast
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.output import locked, write_tree
from generator.invented import GOLDEN, plan_files, plan_library, render_plans
from support import run_python
from support.cache import CACHE
from support.interpreters import run

ODD = Path(__file__).parent / "odd"
QUOTES = '''"""q" \'\'\' )" C:\\x\\u12 \\N{z} {{ 7 }} {% raw %} {# ??/ ??= %s ${HOME} `t` é 漢'''
COMMENT = QUOTES.encode() + b' nul\0esc\x1b \xff\xc3 end\\"\\'
COMMENT_AS_TEXT = QUOTES + ' nul esc  \ufffd\ufffd end"\\'
RULE_TEXT = QUOTES + " */ // | <b> [a](b)\n#error \\"
RULES = """\
title = {0}
install = {0}
[[function]]
name = "toySkipped"
skip = {0}
[[parameter]]
function = ["toyGetStore", "toyGetSum"]
name = ["store", "sum"]
role = "result"
[[parameter]]
function = "toyGetFirst"
name = "box"
role = "reference"
[[style]]
name = "terse"
names = "snake_case"
errors = "raise_subclass"
handles = "int"
counts = "hidden"
structs = "records"
[[surface]]
module = "kind.odd"
style = "terse"
prefix = "toy"
exception = "OddError"
""".format(json.dumps(RULE_TEXT, ensure_ascii=False))


def plan_odd(folder):
    header = (ODD / "odd.h").read_bytes().replace(b"HOSTILE", COMMENT + b" .")
    return plan_library(folder, header, RULES, "odd")


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    return render_plans(plan_odd(tmp_path_factory.mktemp("odd")))


@pytest.fixture(scope="module")
def evaluate():
    """Evaluates an expression beside the built modules. The build is kept, and only updated."""
    home = CACHE / f"invented {sys.implementation.cache_tag}"
    headers, source, objects, site = (home / name for name in ("include", "src", "obj", "site"))
    headers.mkdir(parents=True, exist_ok=True)
    with locked(home):
        shutil.copytree(ODD / "ordinary", headers / "ordinary", dirs_exist_ok=True)
        plans = [
            plan_odd(headers),
            plan_files(headers, GOLDEN / "roles.h"),
            plan_files(headers, ODD / "fields.h"),
            plan_files(headers, ODD / "ordinary.h"),
        ]
        # `generate` adds the record of the interface, which only `diff` reads.
        files = {**render_plans(*plans), "api.json": b"{}"}
        write_tree(files, source)
        settings = [f"-DCUDA_INCLUDE_DIRS={headers}", f"-DPython_EXECUTABLE={sys.executable}"]
        settings += ["-DCMAKE_CXX_FLAGS=-trigraphs", "-GNinja"]
        run("cmake", "-S", source, "-B", objects, *settings)
        run("cmake", "--build", objects, "--parallel", len(os.sched_getaffinity(0)))
        run("cmake", "--install", objects, "--prefix", site)
        for name in ("odd", "fields", "ordinary"):
            run("cc", "-shared", "-fPIC", ODD / f"{name}.c", "-o", home / f"lib{name}.so")

    def evaluate(code, library=True):
        program = "from cuda.bindings import cyodd, odd, roles\n" + code
        environment = {"PYTHONPATH": str(site), "LD_LIBRARY_PATH": str(home) if library else None}
        return ast.literal_eval(run_python(program, env=environment))

    return evaluate


def test_calls_reach_the_library(evaluate):
    assert evaluate("""
shape = odd.lambda_(from_=1, in_=[0, 20], cls_=300, getPtr_=4000, print=True)
_, box = odd.toyCreate(shape)
print([
    odd.toyGetSum(box, [50000, 600000], 2)[1],
    odd.yield_(def_=1, complex=2, _entry=3, args=4)[1],
    odd.table(odd.toyWord.mro_)[0].name,
    odd.table(odd.toyWord.name)[0].name,
])
""") == [654322, 1234, "TOY_OK", "TOY_FAILED"]


def test_rules_alone_add_a_style_and_a_second_surface(evaluate):
    assert evaluate("""
from cuda.bindings.kind import odd as kind
box = kind.create(kind.lambda_(from_=1))
try:
    kind.table(1000)
except kind.OddError as error:
    print([kind.get_sum(box, [20, 300]), odd.toyGetSum(box, [20], 1)[1], type(error).__name__])
""") == [321, 21, "FailedError"]


def test_a_reference_is_the_handle_in_either_surface(evaluate):
    assert evaluate("""
from cuda.bindings.kind import odd as kind
_, box = odd.toyCreate(odd.lambda_(from_=7))
print([odd.toyGetFirst(box)[1], kind.get_first(int(box))])
""") == [7, 7]


@pytest.mark.parametrize(
    "module", ["from cuda.bindings.kind.odd import Bits", "Bits = odd.toyBits"]
)
def test_bit_fields_are_fields(evaluate, module):
    assert evaluate(f"""
{module}
bits, refused = Bits(low=7, middle=-256, high=2**50 - 1), 0
for name, value in ("low", 8), ("low", -1), ("middle", 256), ("high", 2**50):
    try:
        setattr(bits, name, value)
    except OverflowError:
        refused += 1
view = odd.toyBits(_ptr=bits.ptr if hasattr(bits, "ptr") else bits.getPtr())
print([bits.low, bits.middle, bits.high, refused, "-256" in repr(bits), odd.toyGetBits(view)[1]])
""") == [7, -256, 2**50 - 1, 4, True, 7 - 2560 + 2**50 - 1]


def test_a_const_variable_is_a_constant_and_a_pointer_is_a_result(evaluate):
    assert evaluate("""
import ctypes
_, store = odd.toyGetStore(odd.toyCreate(odd.lambda_(from_=7))[1])
print([odd.TOY_LIMIT, ctypes.c_int.from_address(store).value])
""") == [2**31, 7]


def test_reserved_names_gain_an_underscore(evaluate):
    members, constant, capsules = evaluate(
        "print([list(odd.toyWord.__members__), odd.include_, list(cyodd.__pyx_capi__)])"
    )
    assert members == ["None_", "mro_", "_sunder__", "__dunder___", "name", "cdef"]
    assert constant == 4
    assert {"yield_", "table", "toySkipped"} <= set(capsules)


def test_comments_reach_docstrings_as_text(evaluate):
    docs = evaluate("""
items = odd.toyWord, odd.toyWord.None_, odd.lambda_, odd.lambda_.from_, odd.yield_
print(ascii([item.__doc__ for item in items]))
""")
    assert [doc for doc in docs if COMMENT_AS_TEXT not in doc] == []


def test_rule_text_reaches_messages_as_text(evaluate):
    code = "try: odd.table(0)\nexcept RuntimeError as error: print(ascii(str(error)))"
    assert evaluate(code, library=False).count(RULE_TEXT) == 2


def test_comments_reach_stubs_as_text(tree):
    stub = compile(tree["cuda/bindings/odd.pyi"], "odd.pyi", "exec", ast.PyCF_ONLY_AST)
    compile(stub, "odd.pyi", "exec")  # This finds repeated arguments.
    texts = [node.value for node in ast.walk(stub) if isinstance(node, ast.Constant)]
    assert sum(COMMENT_AS_TEXT in str(text) for text in texts) == 5


def test_rule_text_is_one_line_of_plain_markdown(tree):
    [line] = [line for line in tree["report.md"].decode().splitlines() if "toySkipped" in line]
    assert line.endswith(r"\`t\` é 漢 \*/ // \| \<b\> \[a\](b) \#error " + "\\\\")


def test_every_file_is_clean_text(tree):
    for name, content in tree.items():
        assert not {"\0", "\x1b"} & set(content.decode()), name


@pytest.mark.parametrize("module", ["fields", "records.fields", "guest.fields"])
def test_every_field_rule_holds_in_every_style(evaluate, module):
    assert evaluate(f"""
import ctypes, cuda.bindings.{module} as toy

def refusal(job):
    try:
        toy.toy_run(job)
    except ValueError as error:
        return str(error).rpartition(": ")[2]

heard = []
job = toy.Job(version=0, listener=heard.append, userData="ran", label="a label", slots=[7, 8])
job.used, job.arguments = 2, ((5,), (ctypes.c_long,))
job.set_pairs([1, 2], [3, 4])
assert refusal(job) is None and job.version == 3 and job.label in ("a label", b"a label")
print([
    heard,
    list(map(int, [*job.slots, *job.values, job.pairs])),
    ctypes.POINTER(ctypes.c_long).from_address(job.arguments)[0],
    refusal(toy.Job(kind=0, payload=bytearray(5), width=2, height=3)),
    refusal(toy.Job(kind=1, payload=bytearray(5), width=2, height=3)),
    refusal(toy.Job(used=5)),
    refusal(toy.Job(used=-1)),
    refusal(toy.Job(pairs=1)),
])
""") == [
        ["ran"],
        [7, 8, 3, 4, 2],
        5,
        None,
        "the call reaches 6 bytes into payload, which has 5",
        "used is 5, but slots has a length of 4",
        "used is -1, but slots has a length of 4",
        "pairs is 1, but keys has a length of 0",
    ]


def test_ordinary_c_compiles_links_and_answers(evaluate):
    assert evaluate("""
from cuda.bindings import cyordinary, ordinary as toy
answers = toy.toyIsExact(toy.TOY_EXACT), toy.toyRenamed(), toy.toyCompare("", True)
answers += (toy.toyMatch(toy.toyKind.TOY_DOUBLE, 0),)
print([
    [toy.TOY_LAST, toy.TOY_MASK, toy.TOY_BUSY, int(toy.TOY_EXACT)],
    [int(status) for (status,) in answers],
    [toy.toyTwice(21)[-1], toy.toyLength("é漢😀")[-1], hasattr(toy, "toyAnswerWell")],
    [toy.toyOptions().size, toy.toyOptions().ratio, toy.toyOptions(spare=3).spare],
])
""") == [[1, 2**40, -16, 0x1234], [1, 1, 1, 0], [42, 3, False], [16, 0.5, 3]]


def test_an_integer_status_whose_success_is_not_zero(evaluate):
    assert evaluate("""
from cuda.bindings import ordinary, trace
from cuda.bindings.raising import ordinary as toy

def outcome(code):
    try:
        return toy.toy_answer(code)
    except toy.ToyError as error:
        return error.status

with trace.Trace(only="toyAnswer") as seen:
    outcomes = [outcome(code) for code in (1, 0, -16, 2)]
print([outcomes, [call.failed for call in seen.calls], int(*ordinary.toyAnswer(0))])
""") == [[None, 0, -16, 2], [False, True, True, True], 0]


def test_a_fake_and_a_stale_handle_know_which_status_is_success(evaluate):
    assert evaluate("""
from cuda.bindings import ordinary as toy, trace
from cuda.bindings._internal import _thunks

with trace.Trace():
    _thunks.fake(lambda *_: True, [])
    (answered,) = toy.toyAnswer(0)
    _thunks.fake(None, [])
    _thunks.stale(0x1000, 0x2000)
    (stale,) = toy.toyIsExact(toy.TOY_EXACT)
print([int(answered), int(stale)])
""") == [1, -16]


def test_a_callback_with_no_user_data_lasts_until_it_is_replaced(evaluate):
    assert evaluate("""
from cuda.bindings import ordinary as toy
first, second = [], []
for logger, code in (first.append, 5), (lambda level: second.append(level), 6), (None, 7):
    toy.toySetLogger(logger)
    del logger
    toy.toyAnswer(code)
print([first, second])
""") == [[5], [6]]


def test_a_module_that_shares_classes_has_exceptions_of_its_own(evaluate):
    assert evaluate("""
from cuda.bindings import fields as host
from cuda.bindings.guest import fields as guest
print([guest.Job is host.Job, guest.GuestError.__module__, str(guest.GuestError(1))])
""") == [True, "cuda.bindings.guest.fields", "FAILED (1)"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('name = "payload"\ncount = "used"', "role 'address', which takes no 'count'"),
        ('name = "keys"\nrole = "list"\ncount = "used"\nroom = "pairs"', "takes no 'room'"),
        ('name = "slots"\ncount = "used"\nsetter = "fill"', "takes no 'setter'"),
        ('name = "payload"\nrole = "hidden"\nsize = "width"', "takes no 'size'"),
        ('name = "whole"\ninitial = 1', "toyEither.whole, which is in a union"),
    ],
)
def test_a_field_rule_that_cannot_apply_is_an_error(tmp_path, rule, message):
    header = (ODD / "fields.h").read_text() + "union toyEither { int whole; float part; };"
    with pytest.raises(BindgenError, match=message):
        plan_library(tmp_path, header, f"[[field]]\n{rule}")
