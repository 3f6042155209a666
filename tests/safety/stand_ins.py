"""Makes a fake of every library from its plan. They run no Python, so they are quick.

Each function touches all the memory that its counts promise, runs its callback, and returns the
library's `fake_status`.
"""

import json
from pathlib import Path

from fakes.headers import CC
from support.cache import cached
from support.interpreters import run

_PREAMBLE = """
#include <stdint.h>
#include <string.h>

int fake_status;
enum { kOutputSize = 40 };

static int64_t load(uint64_t address, size_t size) {
  int64_t value = 0;
  memcpy(&value, (void*)address, size);
  return value;
}

static void look(uint64_t address, int64_t count, size_t size) {
  char item[4096];
  if (address && count > 0) {
    for (size_t i = 0; i < count * size; i += sizeof item) {
      memcpy(item, (char*)address + i,
             count * size - i < sizeof item ? count * size - i : sizeof item);
    }
  }
}

static void fill(uint64_t address, int64_t count, size_t size) {
  if (address && count > 0) memset((void*)address, 0, count * size);
}
"""


def _count(parameter: dict, by_name: dict) -> str:
    def word(term: dict) -> str:
        if term["kind"] != "parameter":
            return term["text"]
        counter = by_name[term["text"]]
        name, size = f"{counter['name']}_", counter["element_size"]
        return f"load({name}, {size})" if "*" in counter["c_type"] else f"(int{size * 8}_t){name}"

    return "kOutputSize" if parameter["size_query"] else " ".join(map(word, parameter["count"]))


def _statement(parameter: dict, by_name: dict) -> str:
    name, role, size = f"{parameter['name']}_", parameter["role"], parameter["element_size"]
    if role == "callback":
        callback = parameter["shape"]
        forms = [argument["form"] for argument in callback["arguments"]]
        values = [f"{callback['user_data']}_" if form == "UserData" else "0L" for form in forms]
        return f"if ({name}) ((void (*)()){name})({', '.join(values)});"
    if role in ("struct_pointer", "reference", "by_value", "result", "request"):
        return f"look({name}, 1, {size});"
    if role == "text":
        guard = f"if ({name}) " if parameter["optional"] else ""
        return f"{guard}look({name}, strlen((char*){name}) + 1, 1);"
    # A real library first refuses a pitch below the width, or a divisor of zero.
    count = _count(parameter, by_name)
    is_on_device = role == "handle" or parameter["place"] == "device"
    if not count or is_on_device or len(parameter["count"]) > 3 or "/" in count:
        return ""
    verb = (
        "fill"
        if role in ("array_result", "text_result", "typed_result", "output_buffer")
        else "look"
    )
    return f"{verb}({name}, {count}, {size if role.startswith(('array', 'batch')) else 1});"


def _definition(function: dict, wrapper: dict, tells_a_size: bool) -> str:
    parameters = function["parameters"]
    if any(parameter["role"] == "struct" for parameter in parameters):
        parameters = []  # Without the header, nothing says where the others arrive.
    by_name = {parameter["name"]: parameter for parameter in parameters}
    declared = [
        f"{'double' if p['c_type'] in ('float', 'double') else 'uint64_t'} {p['name']}_"
        for p in parameters
    ]
    body = [_statement(parameter, by_name) for parameter in parameters]
    # A count that Python does not pass is a question.
    passed = {argument["parameter"] for argument in wrapper["arguments"]}
    asked = [p for p in parameters if p["role"] == "in_out" and p["name"] not in passed]
    body += [f"if (!*(int*){p['name']}_) *(int*){p['name']}_ = kOutputSize;" for p in asked]
    if tells_a_size:
        body.append(f"*(int*){parameters[-1]['name']}_ = kOutputSize;")
    head = f"{function['symbol']}({', '.join(declared)})"
    if function["returns"] == "count":
        failure = "if (fake_status) return -1 - fake_status;"
        return f"long {head} {{ {failure} {' '.join(body)} return 0; }}"
    if function["returns"] == "status":
        return f"long {head} {{ if (fake_status) return fake_status; {' '.join(body)} return 0; }}"
    size = function["result_size"] or 8
    result = f"struct {function['name']}_result"
    return f"{result} {{ char bytes[{size}]; }} {head} {{ return ({result}){{0}}; }}"


def _source(plan: dict) -> str:
    wrappers = {each["name"]: each for each in plan["surfaces"][0]["functions"]}
    functions = [
        f for f in plan["api"]["functions"] if f["name"] in wrappers and not f["compiled_in"]
    ]
    sizers = {
        p["size_query"]["function"] for f in functions for p in f["parameters"] if p["size_query"]
    }
    definitions = {
        f["symbol"]: _definition(f, wrappers[f["name"]], f["name"] in sizers) for f in functions
    }
    return "\n".join([_PREAMBLE, *definitions.values()])


def build_stand_ins(plans: list[dict], major: int) -> Path:
    """A folder with plans.json, and for each plan a fake named <library>.so."""

    def make(folder: Path) -> None:
        (folder / "plans.json").write_text(json.dumps(plans))
        for plan in plans:
            library = plan["library"]
            soname = library["soname"].replace("{major}", str(major))
            flags = [
                "-std=gnu11",
                "-shared",
                "-fPIC",
                "-fno-builtin",
                f"-Wl,-Bsymbolic,-soname,{soname}",
            ]
            run(CC, *flags, "-xc", "-", "-o", folder / f"{library['name']}.so", input=_source(plan))

    return cached("stand-ins", [CC, major, plans, Path(__file__).read_text()], make)
