"""Shows a plan's decisions as a short listing that a person can review."""

import textwrap

from support.plans import joined

_PARAMETER_DETAILS = (
    "size_function",
    "table",
    "key",
    "partner",
    "owner",
    "until",
    "takes",
    "gives",
    "value",
)
_PARAMETER_FLAGS = ("has_default", "optional", "never_null", "diagnostic", "accepts_address")


def _flags(item, names):
    return [name for name in names if item[name]]


def _details(item, names):
    return [f"{name}={item[name]}" for name in names if item[name]]


def _line(*parts, doc="", level=0):
    text = " ".join(str(part) for part in parts if part != "")
    quoted = "".join(f"\n  > {line}".rstrip() for line in doc.splitlines())
    return textwrap.indent(text + quoted, "  " * level)


def _types(plan):
    for constant in plan["constants"]:
        yield _line("constant", constant["name"], "=", constant["value"])
    for enum in plan["enums"]:
        yield _line("enum", enum["name"], *_flags(enum, ["is_signed"]), doc=enum["doc"])
        for member in enum["members"]:
            yield _line(member["name"], "=", member["value"], doc=member["doc"], level=1)
    for each in plan["classes"]:
        details = _details(each, ["base", "size", "alignment"])
        flags = _flags(each, ["is_function_pointer", "stream_protocol", "deprecated"])
        yield _line(each["kind"].lower(), each["name"], *details, *flags, doc=each["doc"])
        for field in each["fields"] if not each["base"] else []:
            head = f"+{field['offset']} {field['python_name']}: {field['role']}"
            details = _details(field, ["length", "count"])
            yield _line(head, *details, "->", field["returns"], doc=field["doc"], level=1)
        for initial in each["initial"] if not each["base"] else []:
            yield _line(f"+{initial['offset']} starts as {initial['value']}", level=1)
        for preset in each["presets"]:
            yield _line(f"+{preset['offset']} is passed as {preset['value']}", level=1)
    for each in plan["exceptions"] if len(plan["exceptions"]) > 1 else []:
        yield _line("exception", each["name"], *_details(each, ["base", "status"]))
    for table in plan["value_tables"]:
        yield _line("values of", table["enumeration"])
        for value in table["values"]:
            c = value["c"]
            details = _details(c, ["capacity", "count_key"]) + _flags(c, ["written"])
            kind = c["shape"], value["codec"]["returns"]
            yield _line(f"{c['enumerator']}:", *kind, *details, level=1)


def _function(function):
    if function["state"] == "skipped":
        yield _line("skipped", f"{function['name']}:", function["reason"])
        return
    names = [each["name"] for each in function["arguments"]]
    yield _line(
        f"def {function['python_name']}({', '.join(names)}) -> {function['annotation']}",
        f"symbol={function['symbol']}" if function["symbol"] != function["name"] else "",
        *_details(function, ["per_thread_symbol"]),
        *_flags(function, ["compiled_in", "keep_gil", "deprecated"]),
        *("releases" if kept["releases"] else "refreshes" for kept in function["kept"]),
        doc=f"{function['summary']}\n\n{function['details']}".strip("\n"),
    )
    for each in function["parameters"]:
        yield _line(
            f"{each['name']}: {each['role']}",
            f"[{' '.join(term['text'] for term in each['count'])}]" if each["count"] else "",
            f"lifetime={each['lifetime']['kind']}" if each["callback"] else "",
            *_details(each, _PARAMETER_DETAILS),
            *_flags(each, _PARAMETER_FLAGS),
            f"<- {each['accepts']}" if each["accepts"] else "",
            doc=each["doc"],
            level=1,
        )


def listing(plan):
    plan = joined(plan)
    lines = [*_types(plan), *(line for each in plan["functions"] for line in _function(each))]
    for finding in plan["undecided"]:
        where = f"undecided at line {finding['location']['line']}:"
        lines.append(_line(where, finding["subject"], doc=finding["problem"]))
    return "\n".join([*lines, ""])
