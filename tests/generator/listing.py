"""Shows a plan's decisions as a short listing that a person can review."""

import textwrap

_PARAMETER_FLAGS = ("optional", "never_null", "diagnostic", "accepts_address")
_PARTNERS = ("user_data", "callback", "size_of", "sizes", "told_by")


def argument_for(parameter, wrapper):
    """The Python argument that is the whole of a C parameter, if there is one."""
    whole = {each["parameter"]: each for each in wrapper["arguments"] if not each["field"]}
    return whole.get(parameter["name"], {})


def _flags(item, names):
    return [name for name in names if item.get(name)]


def _details(item, names):
    return [f"{name}={item[name]}" for name in names if item and item.get(name)]


def _line(*parts, doc="", level=0):
    text = " ".join(str(part) for part in parts if part != "")
    quoted = "".join(f"\n  > {line}".rstrip() for line in doc.splitlines())
    return textwrap.indent(text + quoted, "  " * level)


def _types(surface):
    for constant in surface["constants"]:
        yield _line("constant", constant["name"], "=", constant["value"])
    for enum in surface["enums"]:
        yield _line("enum", enum["name"], *_flags(enum, ["is_signed"]), doc=enum["doc"])
        for member in enum["members"]:
            yield _line(member["name"], "=", member["value"], doc=member["doc"], level=1)
    for each in surface["classes"]:
        details = _details(each, ["base", "size", "alignment"])
        flags = _flags(each, ["is_function_pointer", "stream_protocol", "deprecated"])
        yield _line(each["kind"].lower(), each["name"], *details, *flags, doc=each["doc"])
        for field in each["fields"] if not each["base"] else []:
            head = f"+{field['offset']} {field['python_name']}: {field['role']}"
            details = _details(field, ["length"])
            details += [f"count={field['counter']['name']}"] if field["counter"] else []
            yield _line(head, *details, "->", field["returns"], doc=field["doc"], level=1)
        for initial in each["initial"] if not each["base"] else []:
            yield _line(f"+{initial['offset']} starts as {initial['value']}", level=1)
        for preset in each["presets"]:
            yield _line(f"+{preset['offset']} is passed as {preset['value']}", level=1)
    for each in surface["exceptions"] if len(surface["exceptions"]) > 1 else []:
        yield _line("exception", each["name"], *_details(each, ["base", "status"]))
    for table in surface["value_tables"]:
        yield _line("values of", table["enumeration"])
        for value in table["values"]:
            c = value["c"]
            details = _details(c, ["capacity", "count_key"]) + _flags(c, ["written"])
            kind = c["shape"], value["codec"]["returns"]
            yield _line(f"{c['enumerator']}:", *kind, *details, level=1)


def _parameter(parameter, argument):
    parameter = {**argument, **parameter["shape"], **parameter}
    size_query = parameter["size_query"]
    partner = next(filter(None, map(parameter.get, _PARTNERS)), "")
    count = " ".join(term["text"] for term in parameter["count"])
    return _line(
        f"{parameter['name']}: {parameter['role']}",
        f"[{count}]" if count else "",
        f"lifetime={parameter['lifetime']['kind']}" if parameter["role"] == "callback" else "",
        f"size_function={size_query['function']}" if size_query else "",
        *_details(parameter, ["table", "key"]),
        f"partner={partner}" if partner else "",
        *_details(parameter["lifetime"], ["owner", "until"]),
        *_details(parameter, ["takes", "gives", "value", "initial"]),
        "has_default" if argument.get("default_value") else "",
        *_flags(parameter, _PARAMETER_FLAGS),
        f"<- {argument['accepts']}" if argument else "",
        doc=parameter["doc"],
        level=1,
    )


def _function(function, wrapper):
    if function["state"] == "skipped":
        yield _line("skipped", f"{function['name']}:", function["reason"])
        return
    names = [each["name"] for each in wrapper["arguments"]]
    yield _line(
        f"def {wrapper['python_name']}({', '.join(names)}) -> {wrapper['annotation']}",
        f"symbol={function['symbol']}" if function["symbol"] != function["name"] else "",
        *_details(function, ["per_thread_symbol"]),
        *_flags(wrapper | function, ["compiled_in", "keep_gil", "deprecated"]),
        *("releases" if kept["releases"] else "refreshes" for kept in function["kept"]),
        *_details(wrapper, ["group"]),
        doc=f"{wrapper['summary']}\n\n{wrapper['details']}".strip("\n"),
    )
    for each in function["parameters"]:
        yield _parameter(each, argument_for(each, wrapper))


def listing(plan):
    surface = plan["surfaces"][0]
    wrappers = {each["name"]: each for each in surface["functions"]}
    lines = list(_types(surface))
    for function in plan["api"]["functions"]:
        lines += _function(function, wrappers.get(function["name"]))
    for finding in plan["undecided"]:
        where = f"undecided at line {finding['location']['line']}:"
        lines.append(_line(where, finding["subject"], doc=finding["problem"]))
    return "\n".join([*lines, ""])
