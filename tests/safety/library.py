"""A library on its stand-in, and right values for whatever its plan asks for."""

import ctypes
import gc
import importlib
import json
import os
import pkgutil
from pathlib import Path

COUNT = 3
LENGTH = 4  # Of lists. No array of a fixed length needs more.
BUFFER_SIZE = 64


class Function:
    """A Python function, with the C function that it calls."""

    def __init__(self, wrapper: dict, c: dict):
        self.name, self.c = wrapper["python_name"], c
        self.arguments, self.results = wrapper["arguments"], wrapper["results"]
        self.parameters = {each["name"]: each for each in c["parameters"]}

    def role_of(self, argument: dict) -> str:
        return "field" if argument["field"] else self.parameters[argument["parameter"]]["role"]


def surfaces_of(plan: dict) -> list[dict]:
    """The main module, and those that share its classes."""
    return [plan["surfaces"][0], *plan["surfaces"][0]["guests"]]


class Library:
    def __init__(self, folder: Path, plan: dict, surface: dict):
        self.name, self.surface = plan["library"]["name"], surface
        # Where counts follow from lists, those must agree.
        self.length = COUNT if surface["checks_arguments"] else LENGTH
        self.fake = ctypes.CDLL(str(folder / f"{self.name}.so"))
        self.status = ctypes.c_int.in_dll(self.fake, "fake_status")
        self.module = importlib.import_module(f"cuda.bindings.{surface['module']}")
        self.exception = tuple(
            pkgutil.resolve_name(f"cuda.bindings.{name}")
            if "." in name
            else getattr(self.module, name)
            for name in [each["name"] for each in surface["exceptions"][:1]]
        )
        wrappers = {each["name"]: each for each in surface["functions"]}
        self.functions = [
            Function(wrappers[c["name"]], c)
            for c in plan["api"]["functions"]
            if c["state"] != "skipped"
        ]
        self.enums = plan["surfaces"][0]["enums"]
        self.structs = [each for each in plan["surfaces"][0]["classes"] if each["fields"]]
        self.tables = {
            table["name"]: [each["c"] | each for each in table["values"]]
            for table in surface["value_tables"]
        }

    def field_of(self, argument: dict) -> dict:
        (owner,) = (each for each in self.structs if each["name"] == argument["owner"])
        return next(each for each in owner["fields"] if each["name"] == argument["field"])

    def value(self, codec: dict):
        match codec["kind"]:
            case "Struct" | "Record":
                return getattr(self.module, codec["name"])()
            case "Cell":
                return getattr(self.module, codec["name"], int)(COUNT)
            case "Address":
                return bytearray(BUFFER_SIZE)
            case "Text" | "Bytes" | "Str":
                return "some text"
            case "Float":
                return 1.5
        return COUNT

    def values(self, codec: dict, length: int = LENGTH) -> list:
        return [self.value(codec) for _ in range(length)]

    def typed_value(self, entry: dict):
        match entry["shape"]:
            case "List":
                return self.values(entry["codec"])
            case "Text":
                return "some text"
            case "Buffer":
                return bytearray(BUFFER_SIZE)
        return self.value(entry["codec"])

    def kernel_arguments(self) -> tuple:
        record = getattr(self.module, self.structs[0]["name"])()
        return [2**40, 2.5, record], [ctypes.c_void_p, ctypes.c_float, None]

    def arguments(self, function: Function, random) -> list:
        """Right arguments for a function. `random` picks the attributes and the options."""
        entries = {
            selector["key"]: random.choices(self.tables[selector["table"]], k=self.length)
            for parameter in function.parameters.values()
            if "key" in (selector := parameter["shape"])
        }
        return [
            self.field_value(self.field_of(each))
            if each["field"]
            else self._argument(function.parameters[each["parameter"]], each["codec"], entries)
            for each in function.arguments
        ]

    def _argument(self, parameter: dict, codec: dict, entries: dict):
        role = parameter["role"]
        if chosen := entries.get(parameter["name"]):
            return [entry["key"] for entry in chosen] if role == "array" else chosen[0]["key"]
        match role:
            case "address" if parameter["place"] == "device" and self.surface["checks_arguments"]:
                return COUNT
            case "address" | "undecided" | "output_buffer":
                return bytearray(BUFFER_SIZE)
            case "user_data":
                return [parameter["name"]]
            case "handle" | "by_value" if codec["kind"] == "Address":
                return COUNT
            case "text":
                return "some text"
            case "callback":
                return lambda *_: 0
            case "array" | "batch":
                return self.values(codec, self._length_for(parameter))
            case "kernel_arguments":
                return self.kernel_arguments()
            case "typed_value":
                return self.typed_value(entries[parameter["shape"]["key"]][0])
            case "option_values":
                return [self.typed_value(entry) for entry in entries[parameter["shape"]["key"]]]
        value = self.value(codec)
        # Where the module has no class for the handle, an int would be taken for its address.
        return None if role == "reference" and isinstance(value, int) else value

    def _length_for(self, parameter: dict) -> int:
        terms = [term["text"] for term in parameter["count"]]
        if self.length == LENGTH or terms[0].isdecimal():
            return LENGTH
        return COUNT - int(terms[2]) if terms[1:2] == ["-"] else COUNT

    def field_value(self, field: dict):
        has_records = "Record" in self.surface["stub_bases"]
        match field["role"]:
            case "filled_list" if field["returns"] == "bytes":
                return b"x" * (LENGTH - 1)
            case "value" if field["codec"]["kind"] == "Address":
                return COUNT
            case "text" | "text_pointer" if has_records:
                return b"x" * ((field["length"] or LENGTH) - 1)
            case "array" if field["counter"]:  # Its count may have only one byte.
                return self.values(field["codec"], min(field["length"], LENGTH))
            case "bytes" | "hex_bytes" | "text":
                return b"x" * field["length"]
            case "array" | "list" | "filled_list":
                return self.values(field["codec"], field["length"] or LENGTH)
            case "kernel_arguments":
                return self.kernel_arguments()
        return self.value(field["codec"])


def load(folder: str) -> list[Library]:
    """All libraries, or those that $LIBRARIES names."""
    plans = json.loads(Path(folder, "plans.json").read_text())
    if chosen := os.environ.get("LIBRARIES", "").split():
        plans = [plan for plan in plans if plan["library"]["name"] in chosen]
    gc.freeze()  # Or each collection would walk the plans.
    return [Library(Path(folder), plan, each) for plan in plans for each in surfaces_of(plan)]
