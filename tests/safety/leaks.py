"""Repeats each role of the plans, and prints what grew: leaks.py FOLDER ROUNDS.

A round of a parameter role is a call that succeeds, one that the library fails, and one with a
wrong argument. A round of a field role sets the field, fails to set it, and reads it.
"""

import ctypes
import gc
import json
import sys
from collections.abc import Callable, Iterator
from random import Random

from safety.library import Function, Library, load

WARM_UP = 200
_MALLINFO = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"


class _Mallinfo(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_size_t) for name in _MALLINFO.split())


def allocated_bytes() -> int:
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = _Mallinfo
    info = mallinfo()
    return info.uordblks + info.hblkhd


def parts(value) -> Iterator[object]:
    yield value
    yield type(value)
    if isinstance(value, list | tuple):
        for item in value:
            yield from parts(item)


def growth(one_round: Callable[[], object], given: object, rounds: int) -> dict[str, int]:
    watched = list(parts([given, one_round(), None]))

    def state_after(count: int) -> tuple[int, int, int]:
        for _ in range(count):
            one_round()
        gc.collect()
        # It keeps names that were made for a lookup, in places that hold None at first.
        getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
        return allocated_bytes(), sys.getallocatedblocks(), sum(map(sys.getrefcount, watched))

    before, after = state_after(WARM_UP), state_after(rounds)
    names = ("bytes", "objects", "references")
    return {name: late - early for name, early, late in zip(names, before, after, strict=True)}


def call_round(library: Library, function: Function) -> tuple[Callable[[], object], object]:
    call, status = getattr(library.module, function.name), library.status
    right = library.arguments(function, Random(0))
    # The last to be converted, so that the others are there to be freed.
    order = [function.c["parameters"][index]["name"] for index in function.c["order"]]
    *_, last = max(
        (bool(each["field"]), order.index(each["parameter"]), position)
        for position, each in enumerate(function.arguments)
        if function.role_of(each) != "user_data"
    )
    spoiled = [*right[last][:-1], object()] if isinstance(right[last], list) else object()
    if function.role_of(function.arguments[last]) == "option_values":
        spoiled = [object()] * len(right[last])
    wrong = [*right[:last], spoiled, *right[last + 1 :]]

    def one_round():
        status.value = 1
        try:  # noqa: SIM105
            call(*right)
        except library.exception:
            pass
        status.value = 0
        try:
            call(*wrong)
        except TypeError:
            return call(*right)
        raise AssertionError(f"{call.__name__} took a wrong argument")

    return one_round, [right, wrong]


def field_round(library: Library, struct: dict, field: dict) -> tuple[Callable[[], object], object]:
    cls, name = getattr(library.module, struct["name"]), field["python_name"]
    right = library.field_value(field)
    wrong = [*right[:-1], object()] if isinstance(right, list) else object()

    def one_round():
        record = cls()
        if field["role"] != "lent_list":
            setattr(record, name, right)
        try:
            setattr(record, name, wrong)
        except (TypeError, AttributeError):
            return getattr(record, name)
        raise AssertionError(f"{name} took a wrong value")

    return one_round, [cls, right, wrong]


def variant(parameter: dict) -> str:
    """The role, and for a callback its lifetime, since each of those frees it in another way."""
    lifetime = parameter["role"] == "callback" and parameter["lifetime"]["kind"]
    return f"{parameter['role']} ({lifetime})" if lifetime else parameter["role"]


def roles_of(library: Library, function: Function) -> set[str]:
    """Each style turns a role into steps of its own."""
    style = library.surface["style"]
    return {f"parameter {variant(each)} in {style}" for each in function.parameters.values()}


def main(folder: str, rounds: str) -> None:
    libraries, found = load(folder), {}
    # Those with the most roles come first, so that few are needed.
    functions = [(each, f) for each in libraries for f in each.functions if f.arguments]
    for library, function in sorted(functions, key=lambda pair: -len(roles_of(*pair))):
        if new := roles_of(library, function) - found.keys():
            found |= dict.fromkeys(new, growth(*call_round(library, function), int(rounds)))
    for library in libraries:
        for struct in library.structs:
            for field in struct["fields"]:
                if (role := f"field {field['role']} in {struct['kind']}") not in found:
                    found[role] = growth(*field_round(library, struct, field), int(rounds))
    kept, item = [], object()
    found["control"] = growth(lambda: kept.append((item, bytearray(1000))), item, WARM_UP)
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
