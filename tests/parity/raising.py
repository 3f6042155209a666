"""Calls every function of a library that raises, on a fake that is typed from its header.

Nothing here reads a plan. An argument is a sample that fits the C parameter or field of its name,
and each sample is unlike all others, so the fake can tell where it arrived. The fake then fills
whatever the call points at. A report holds the facts that were `found`, and those `wanted`.
"""

import importlib
import inspect
import itertools
import re

from fakes import Call, Fake, Pointer, Record
from parity.calls import run_cases

ITEMS = 3  # In each list.
SIZE = 40  # Of each buffer and text.
_TOO_SMALL, _NOT_SUPPORTED = 7, 3
_FIRST_SAMPLE, _FIRST_OUTPUT = 0x51_0000, 0x62_0000
_COUNT = re.compile(r"(?i)count$|^num|size(ret)?$|^length$|^total")
# Arrays that no call is without, so that NULL does not give them away.
_ARRAYS = {"cpuSet", "nodeSet", "pstates", "gpuInstances", "computeInstances"}
_ARRAYS |= {"addresses", "clocksMHz", "devices", "hwbcEntries", "placements", "timestamps"}
_ARRAYS |= {"vgpuPciId", "vgpuTypeClass"}
# Lists in a struct that the caller gives, with their counts.
_GIVEN_LISTS = {"counters", "numCounters", "telemetrySamples", "telemetryCount"}
# Python's parameters that are named after no C parameter or field, with those that they are.
_KEYWORDS = {
    "eventset": "set",
    "buffersize": "datasize",
    "clocktype": "type",
    "threshold": "lowpwrthreshold",
    "handle": "handleindirect",
}


def plain(name: str) -> str:
    return name.replace("_", "").lower()


def prepare(module_name: str, library: str) -> tuple[object, Fake, dict]:
    """The module, its fake, and its functions by their plain names."""
    module = importlib.import_module(f"cuda.bindings.{module_name}")
    fake = Fake(library)
    # Once here is quicker than in each child.
    importlib.import_module("numpy")
    importlib.import_module(f"cuda.bindings._internal.{module_name}")._inspect_function_pointers()
    functions = {plain(name): getattr(module, name) for name in dir(module) if name.islower()}
    return module, fake, functions


def main(module_name: str, library: str) -> dict:
    """The reports by C function and case."""
    module, fake, functions = prepare(module_name, library)
    reports = {}
    for symbol in fake.model["functions"]:
        function = functions.get(plain(symbol).removeprefix(module_name))
        if function:
            labels = ("plain", "keywords", "empty lists", "failure")
            reports[symbol] = run_cases(
                [Case(module, fake, symbol, function, each) for each in labels]
            )
    return reports


def leaves(path: str, value):
    """The plain values in a result, each with the way to it."""
    if hasattr(value, "from_ptr"):
        yield f"{path} is", re.sub(r"_py_anon.*|anon_.*", "unnamed", type(value).__name__)
        items = list(value) if hasattr(value, "__len__") else [value]
        yield f"{path} has", len(items)
        for index, item in enumerate(items[: ITEMS + 1]):
            for field in dir(item):
                if not field.startswith(("_", "from_")) and field != "ptr":
                    yield from leaves(f"{path}[{index}].{field}", getattr(item, field))
    elif getattr(getattr(value, "dtype", None), "names", None):
        for field in value.dtype.names:
            yield from leaves(f"{path}.{field}", value[field])
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from leaves(f"{path}({index})", item)
    elif value is None or isinstance(value, int | float | str | bytes):
        yield path, repr(value)
    else:
        yield path, repr(value if isinstance(value, list) else memoryview(value).tolist())


class Case:
    def __init__(self, module, fake: Fake, symbol: str, function, label: str):
        self.module, self.fake, self.function, self.label = module, fake, function, label
        self.symbol = symbol
        self.parameters = dict(fake.function(symbol)["parameters"])
        self.samples, self.outputs = itertools.count(_FIRST_SAMPLE), itertools.count(_FIRST_OUTPUT)
        self.items = 0 if label == "empty lists" else ITEMS
        self.sent, self.whole, self.arrays = {}, set(), set(_ARRAYS)
        self.found, self.wanted, self.calls = {}, {}, 0
        self.written = []  # Numbers that the result must show.

    def run(self) -> dict:
        signature = inspect.signature(self.function).parameters
        names = [name for name, each in signature.items() if each.default is each.empty]
        keywords = {name: self._argument(name) for name in names}
        text = self.fake.allocate(b"the library's text")
        with self.fake:
            for symbol, entry in self.fake.model["functions"].items():
                is_text = entry["result"]["kind"] == "pointer"
                self.fake.on(symbol, None if is_text else self._answer, returns=text * is_text)
            self.found["raised"] = self.wanted["raised"] = None
            try:
                by_name = self.label == "keywords"
                result = self.function(**keywords) if by_name else self.function(*keywords.values())
            except Exception as error:
                self.found["raised"] = f"{type(error).__name__} {getattr(error, 'status', '')}"
                self.found["message"] = str(error)
            else:
                self.found.update(leaves("result", result))
                buffers = (each for each in keywords.values() if isinstance(each, bytearray))
                self.found["resulting buffers"] = repr(list(buffers))
                self._check_result()
        self.found["C calls"] = self.calls
        if self.label == "failure" and "enum" in self.fake.function(self.symbol)["result"]:
            self.found["status"] = (self.found["raised"] or "").rpartition(" ")[2]
            self.wanted = {"status": str(_NOT_SUPPORTED)}
        return {"found": self.found, "wanted": self.wanted}

    def _check_result(self) -> None:
        shown = " ".join(str(value) for fact, value in self.found.items() if "result" in fact)
        arrived = " ".join(str(value) for fact, value in self.found.items() if "call" in fact)
        self.wanted |= {"lost results": [], "lost arguments": []}
        self.found["lost results"] = [each for each in self.written if str(each) not in shown]
        lost = [name for name, sample in self.sent.items() if str(sample) not in arrived]
        self.found["lost arguments"] = lost if self.calls else []

    # Arguments.

    def _fields(self, ctype: dict) -> dict:
        record = self.fake.model["records"].get(ctype.get("record"), {"fields": {}})
        return {name: field["type"] for name, field in record["fields"].items()}

    def _c_type(self, name: str) -> tuple[str, dict]:
        inner = [self._fields(each.get("to", {})) for each in self.parameters.values()]
        for wanted in (plain(name), _KEYWORDS.get(plain(name))):
            for scope in (self.parameters, *inner):
                for c_name, ctype in scope.items():
                    if plain(c_name) == wanted:
                        return c_name, ctype
        raise LookupError(f"{self.symbol} has nothing named {name}")

    def _number(self, name: str, ctype: dict) -> int:
        number = next(self.samples)
        self.sent[name] = number if ctype["size"] >= 4 else number % 100 + 100
        return self.sent[name]

    def _argument(self, name: str):
        if (special := self._irregular(name)) is not None:
            return special
        c_name, ctype = self._c_type(name)
        target = ctype.get("to", {})
        if ctype["kind"] == "int" and _COUNT.search(c_name):
            return SIZE if c_name == "size" else ITEMS
        if ctype["kind"] == "int" or target["kind"] == "opaque":
            return self._number(name, ctype)
        if target["kind"] == "record":
            self.whole.add(c_name)
            return self._struct(target)
        if target["kind"] == "pointer" and target["to"].get("name") == "char":
            return [f"option {index}" for index in range(ITEMS)]
        is_sized = any(plain(each) == "size" for each in self.parameters)
        if (
            target.get("name") == "char"
            and target.get("const")
            and not (is_sized and name in ("buffer", "code"))
        ):
            self.sent[name] = f"text{next(self.samples)}"
            return self.sent[name]
        if target["kind"] == "void" or target.get("name") == "char":
            return bytearray(b"b" * (SIZE - 1) + b"\0")
        return self._number(name, target)  # Python passes the value that C takes by address.

    def _irregular(self, name: str):
        """Values of a form that the header does not show."""
        match name:
            case "values":
                return [5, (6, 7)]
            case "type" if "uuid" in self.parameters:
                return 1
            case "uuid" if self.parameters["uuid"]["to"]["kind"] == "record":
                return b"u" * 40
            case "hostname":
                return "host"
            case "nonce":
                return b"n" * 32
            case "in_data":
                return b"request"
            case "dram_encryption":
                return self._number(name, {"size": 4})
            case "counters":
                return self.module.PRMCounter_v1(ITEMS)
        return None

    def _struct(self, ctype: dict):
        memory = self.fake.allocate(ctype["size"])
        self._fill(Record(self.fake.model, ctype, memory), self.samples)
        stem = ctype["name"].removeprefix("nvml").removesuffix("_t")
        cls = getattr(self.module, stem, None) or getattr(self.module, f"{stem}_v1", None)
        return cls.from_ptr(memory) if cls else int(memory)

    # The fake's side.

    def _fill(self, record: Record, numbers) -> None:
        """Gives each field that is still zero a value of its own."""
        fields = {name: field["type"] for name, field in record._fields.items()}
        has_list = any(each["kind"] in ("array", "pointer") for each in fields.values())
        # As the library does, this stays within the size that a version states.
        stated = record.version % 2**24 if fields.get("version", {}).get("kind") == "int" else 0
        for name, ctype in fields.items():
            if 4 < stated <= record._fields[name]["offset"]:
                break
            value = getattr(record, name)
            if name == "version" or (name in _GIVEN_LISTS and ctype["kind"] == "int"):
                continue
            if ctype["kind"] == "int" and has_list and _COUNT.search(name):
                setattr(record, name, self.items)
            elif ctype["kind"] == "record":
                self._fill(value, numbers)
            elif ctype["kind"] == "array":
                self._fill_array(record, name, ctype, numbers)
            elif ctype["kind"] == "pointer" and ctype["to"]["kind"] != "opaque":
                self._fill_items(value, self.items if value else 0, numbers)
            elif not _FIRST_SAMPLE <= value < _FIRST_SAMPLE + 1000:
                setattr(record, name, next(numbers) % 2 ** (8 * ctype["size"] - 1))

    def _fill_array(self, record: Record, name: str, ctype: dict, numbers) -> None:
        address = record._address + record._fields[name]["offset"]
        if ctype["of"].get("name") == "char":
            setattr(record, name, (b"%d" % next(numbers))[-ctype["length"] + 1 :] + b"\0")
        else:
            first = Pointer(address, self.fake.model, ctype["of"])
            self._fill_items(first, min(ITEMS, ctype["length"]), numbers)

    def _fill_items(self, first: Pointer, count: int, numbers) -> None:
        if first.target["kind"] == "void":
            first = first.cast("unsigned char")
        for index in range(count):
            if first.target["kind"] == "record":
                first[index] = bytes(first.target["size"]) if self._is_new(first) else {}
                self._fill(first[index], numbers)
            else:
                first[index] = next(numbers) % 2 ** (8 * first.target["size"] - 1)

    def _is_new(self, first: Pointer) -> bool:
        """Whether the items are results alone, and so hold whatever the memory did."""
        return first.target["name"] not in ("nvmlFieldValue_t", "nvmlPRMCounter_v1_t")

    def _seen(self, path: str, value, is_whole: bool):
        """What the fake can be sure that the caller wrote. The rest may be any bytes."""
        if isinstance(value, Record):
            for name in value._fields:
                yield from self._seen(
                    f"{path}.{name}", getattr(value, name), is_whole or name == "version"
                )
        elif isinstance(value, bytes):
            given = re.match(rb"host|n{32}|u{40}|request", value)
            if given or is_whole:
                yield path, repr(given[0] if given else value)
        elif isinstance(value, int) and (is_whole or value in self.sent.values()):
            yield path, int(value)

    def _note(self, call: Call) -> None:
        has_list = any(name in self.arrays for name in call) or any(
            each.get("to", {}).get("name") == "char" for each in self.parameters.values()
        )
        for name, value in call.items():
            path, kind = (
                f"call {self.calls} {name}",
                getattr(value, "target", {"kind": "opaque"})["kind"],
            )
            if kind == "opaque" or not value:
                self.found[path] = int(value)
            elif value.target.get("name") == "char" and value.target.get("const"):
                self.found[path] = repr(value.string())
            elif kind == "pointer" and value.target["to"].get("name") == "char":
                self.found[path] = repr([each.string() for each in value[:ITEMS]])
            elif kind == "void":
                self.found[path] = repr(value.read(SIZE)) if value.target.get("const") else "memory"
            elif name == "values" and "valuesCount" in call:
                asked = value[: call["valuesCount"]]
                self.found[path] = repr(
                    [(each.fieldId, each.scopeId, each.nvmlReturn) for each in asked]
                )
            elif name not in self.arrays:
                is_room = has_list and kind == "int" and bool(_COUNT.search(name))
                self.found.update(self._seen(path, value[0], is_room or name in self.whole))
                self.found.update(self._lists_in(path, value[0]))

    def _lists_in(self, path: str, value):
        fields = value._fields if isinstance(value, Record) else {}
        for name, field in fields.items():
            target = field["type"].get("to", {"kind": "opaque"})
            if (
                target["kind"] != "opaque"
                and target.get("name") != "char"
                and name not in _GIVEN_LISTS
            ):
                yield f"{path}.{name} is NULL", not getattr(value, name)

    def _answer(self, call: Call) -> int:
        is_own = call.symbol == self.symbol
        pointers = {
            name: value
            for name, value in call.items()
            if isinstance(value, Pointer) and value.target["kind"] != "opaque"
        }
        self.arrays |= {name for name, value in pointers.items() if not value}
        if is_own:
            self.calls += 1
            self._note(call)
            self.written.clear()
        if self.label == "failure" and is_own:
            return _NOT_SUPPORTED
        is_short = not all(pointers.values())
        has_list = bool(self.arrays & pointers.keys())
        has_text = any(value.target.get("name") == "char" for value in pointers.values())
        for name, value in pointers.items():
            target = value.target
            if not value or target.get("const") or name in self.whole or name == "options":
                continue
            if (
                target["kind"] == "int"
                and _COUNT.search(name)
                and (has_list or has_text or not is_own or "size" in name.lower())
            ):
                value[0] = (
                    self.items
                    if has_list and not has_text
                    else SIZE
                    if self.items or not has_list
                    else 0
                )
            elif has_list and has_text and not self.items:
                continue  # Its length is told to be zero.
            elif target["kind"] == "void" or target.get("name") == "char":
                size = SIZE if "size" in pointers or not any(map(_COUNT.search, call)) else 0
                value.write((b"%d\0" % self._output()).ljust(size, b"\0"))
            elif name in self.arrays or "valuesCount" in call:
                count = call.get(
                    "valuesCount", ITEMS if name in ("cpuSet", "nodeSet") else self.items
                )
                self._fill_items(value, 16 if name == "pstates" else count, self.outputs)
            elif target["kind"] == "record":
                is_short |= any(is_null for _, is_null in self._lists_in("", value[0]))
                self._fill(value[0], self.outputs)
            elif value[0] not in self.sent.values():
                value[0] = self._output()
        return _TOO_SMALL if is_short and self.items and is_own and self.calls == 1 else 0

    def _output(self) -> int:
        self.written.append(next(self.outputs))
        return self.written[-1]
