"""Calls every function and sets every field with wrong values: hostile.py FOLDER SEED."""

import contextlib
import ctypes
import json
import sys
from collections import Counter
from random import Random

from safety.library import BUFFER_SIZE, LENGTH, Function, Library, load

REFUSALS = (TypeError, ValueError, OverflowError, IndexError, BufferError)
MIXED_CALLS = 30
# To these an int is an address, and a wrong address is the one thing that may crash.
TAKES_ADDRESS = {
    "address",
    "undecided",
    "output_buffer",
    "reference",
    "callback",
    "kernel_arguments",
}

tally = Counter()


class Index:
    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value


class OwnError(IndexError):
    """What the caller's own code raises is passed on as it is."""


class Liar:
    """A sequence with fewer items than it claims."""

    def __init__(self, length):
        self.length = length

    def __len__(self):
        return self.length

    def __getitem__(self, index):
        raise OwnError


class Saboteur:
    """An item that empties its list when it is converted."""

    def __init__(self, items):
        self.items = items

    def __index__(self):
        self.items.clear()
        return 1


def sabotaged() -> list:
    items = []
    items += [Saboteur(items) for _ in range(2 * LENGTH)]
    return items


EDGES = [
    sign * 2**bits + step for bits in (7, 8, 31, 32, 63, 64) for sign in (1, -1) for step in (-1, 0)
]
NUMBERS = [0, 1, 2, 5, -1, True, BUFFER_SIZE + 1, *EDGES, 10**5000, 2.5, Index(4), Index(2**64)]


def wrong_values(library: Library, takes_address: bool) -> list:
    """New ones each time, since a call may fill them."""
    released = memoryview(b"gone")
    released.release()
    values = [None, object(), object, ..., 1j, float("nan"), float("inf"), Index("1"), {}, {1}]
    values += [
        "",
        "text",
        "a\0b",
        "\ud800",
        b"",
        b" ",
        b"a\0b",
        bytearray(),
        bytearray(1),
        released,
    ]
    values += [
        memoryview(bytearray(BUFFER_SIZE))[::2],
        ctypes.c_int(1),
        Liar(5),
        Liar(2**40),
        iter([]),
    ]
    values += [
        [],
        [None] * 5,
        [[]] * 5,
        ["a\0b"] * 5,
        [object()] * 5,
        [-1] * 5,
        ([1], []),
        ([1], [int]),
    ]
    values += [getattr(library.module, each["name"])() for each in library.structs[:2]]
    if not takes_address:
        values += [*NUMBERS, [1], [2**64] * 5, [1] * 300, range(2**40), sabotaged()]
    return values


def takes_address(library: Library, function: Function, argument: dict) -> bool:
    role = function.role_of(argument)
    if role == "field":
        return library.field_of(argument)["role"] in ("list", "filled_list")
    if role == "struct_pointer":
        return argument["codec"]["kind"] == "Record"
    return role in TAKES_ADDRESS or argument["accepts_address"]


def refusal(library: Library, function: Function, values: list) -> Exception | None:
    """Makes a call, and checks the shape of its result or that its error names the function."""
    tally["calls"] += 1
    name = function.name
    try:
        result = getattr(library.module, name)(*values)
    except REFUSALS as error:
        tally["refused calls"] += 1
        assert type(error) is OwnError or str(error).startswith(f"{name}()"), f"{name}: {error!r}"
        return error
    if function.c["returns"] == "status" and not library.exception:
        outputs = len({each["parameter"] for each in function.results} - {""})
        assert (result[0], len(result)) == (0, 1 + outputs), f"{name}: {result}"
    return None


def suspects(function: Function, argument: dict) -> set[str]:
    """Those whose name an error about `argument` may give: it, and those that depend on it."""
    names = {argument["parameter"]}
    for index in function.c["order"]:
        other = function.c["parameters"][index]
        needs = {*other["needs"], other["shape"].get("user_data")}
        needs |= {term["text"] for term in other["count"]}
        if needs & names:
            names.add(other["name"])
    return {each["name"] for each in function.arguments if each["parameter"] in names}


def must_refuse(function: Function, argument: dict, value) -> bool:
    role, codec = function.role_of(argument), argument["codec"]
    parameter = function.parameters[argument["parameter"]]
    if type(value) is object:
        return role != "user_data"
    if role == "text" and value is None:
        return not parameter["optional"]
    if role == "array" and type(value) is list and not value and not parameter["optional"]:
        return True
    if role == "address" and parameter["count"] and value == bytearray(1):
        # A count behind a pointer is zero here.
        counters = (function.parameters.get(term["text"]) for term in parameter["count"])
        return not any(each and each["role"] == "address" for each in counters)
    return role in ("number", "enum", "handle", "bits") and is_out_of_range(codec, value, role)


def is_out_of_range(codec: dict, value, role: str) -> bool:
    if type(value) is not int or codec["kind"] not in ("Signed", "Unsigned", "Enum", "Cell"):
        return False
    half, kind = (
        2 ** (codec["size"] * 8 - 1),
        codec["kind"] if role not in ("bits", "enum") else "either",
    )
    return (
        not (0 if kind == "Unsigned" else -half) <= value < (half if kind == "Signed" else 2 * half)
    )


def attack_function(library: Library, function: Function, random: Random) -> None:
    def wrong_for(argument: dict) -> list:
        return wrong_values(library, takes_address(library, function, argument))

    name = function.name
    right = library.arguments(function, random)
    assert (error := refusal(library, function, right)) is None, error
    assert refusal(library, function, [*right, None]), f"{name} took an extra argument"
    for position, argument in enumerate(function.arguments):
        names = suspects(function, argument)
        for value in wrong_for(argument):
            error = refusal(library, function, [*right[:position], value, *right[position + 1 :]])
            if error is None:
                is_counted = (
                    library.surface["checks_arguments"] and type(value) is list and not value
                )
                assert is_counted or not must_refuse(function, argument, value), (
                    f"{name} took {type(value)} for {names}"
                )
            elif type(error) is not OwnError:
                text = str(error).removeprefix(name)
                assert any(
                    form in text for n in names for form in (f"'{n}'", f": {n} ", f"len({n})")
                ), f"{error!r} lacks {names}"
    for _ in range(MIXED_CALLS if right else 0):
        values = library.arguments(function, random)
        for position in random.choices(range(len(values)), k=2):
            wrong = wrong_for(function.arguments[position])
            if isinstance(values[position], list) and random.random() < 0.5:
                values[position][-1:] = random.sample(wrong, random.randrange(2))
            else:
                values[position] = random.choice(wrong)
        refusal(library, function, values)
    library.status.value = 1
    with contextlib.suppress(library.exception):
        result = getattr(library.module, name)(*right)
        status = result[0] if isinstance(result, tuple) else result  # Or it is the answer.
        assert function.c["returns"] != "status" or status == 1, f"{name}: {result}"
    library.status.value = 0
    tally["functions"] += 1


def follows_pointer(struct: dict, field: dict) -> bool:
    in_record = struct["dtype"] and field["role"] in ("filled_list", "text_pointer")
    return bool(in_record) or field["role"] == "lent_list"


def attack_struct(library: Library, struct: dict, random: Random) -> None:
    record = getattr(library.module, struct["name"])()

    address = record.ptr if struct["dtype"] else record.getPtr()

    def contents():
        return ctypes.string_at(address, struct["size"])

    # One instance takes all fields in turn, so that the members of a union meet each other's bytes.
    for field in random.sample(struct["fields"], len(struct["fields"])):
        name = field["python_name"]
        if field["role"] == "lent_list":
            continue
        right = library.field_value(field)
        lengths = [right[1:], right * 2] if isinstance(right, list | bytes) else []
        for value in [*wrong_values(library, takes_address=False), *lengths, right]:
            tally["assignments"] += 1
            before = contents()
            try:
                setattr(record, name, value)
            except REFUSALS as error:
                tally["refused assignments"] += 1
                assert value is not right, error
                place = f"{struct['name']}.{name}: "
                assert type(error) is OwnError or str(error).startswith(place), f"{name}: {error!r}"
                assert contents() == before, f"{error} changed the struct"
            else:
                is_wrong = type(value) is object or (
                    field["role"] not in ("list", "filled_list")
                    and is_out_of_range(field["codec"], value, "")
                )
                assert not is_wrong, f"{struct['name']}.{name} took {type(value)}"
                with contextlib.suppress(ValueError if isinstance(value, int) else ()):
                    getattr(record, name)  # An int may have become a wrong address.
        tally["fields"] += 1
    ctypes.memmove(address, random.randbytes(struct["size"]), struct["size"])
    assert struct["fields"][0]["python_name"] in repr(record)
    for field in struct["fields"]:
        with contextlib.suppress(ValueError if follows_pointer(struct, field) else ()):
            getattr(record, field["python_name"])


def main(folder: str, seed: str) -> None:
    random = Random(seed)
    # Some wrong values are callable, and fail when the stand-in calls them back.
    sys.unraisablehook = lambda _: None
    for library in load(folder):
        for function in library.functions:
            attack_function(library, function, random)
        for struct in library.structs:
            attack_struct(library, struct, random)
    print(json.dumps(tally))


if __name__ == "__main__":
    main(*sys.argv[1:])
