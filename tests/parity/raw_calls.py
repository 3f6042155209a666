"""Calls every function of a library whose arguments are numbers and raw addresses, on its fake.

Each argument is an int unlike all others. The fake writes through the pointers that are not
arguments, and a report has the form of those in `parity.raising`.
"""

import inspect
import itertools

from fakes import Call, Fake, Pointer
from parity import codes_of
from parity.calls import run_cases
from parity.raising import leaves, plain, prepare

ITEMS = 2
_FAILURES = {"cufile": 5022, "cudla": 3}
_DRIVER_ERROR = {"err": 5011, "cu_err": 2}
# Python's names that do not follow from the symbol.
_FUNCTIONS = {
    "cuFileDriverClose_v2": "driverclose",
    "cuFileDriverClose": "driverclosev1",
}
# The parameters that take an instance too, with its class.
_INSTANCES = {
    "descr": "Descr",
    "iov": "IOVec",
    "ptr_to_tasks": "Task",
    "stats": {"1": "StatsLevel1", "2": "StatsLevel2", "3": "StatsLevel3"},
    "iocbp": {"t": "IOParams", "s": "IOEvents"},
}


def main(module_name: str, library: str) -> dict:
    module, fake, functions = prepare(module_name, library)
    reports = {}
    for symbol, entry in fake.model["functions"].items():
        function = functions.get(_FUNCTIONS.get(symbol, plain(symbol).removeprefix(module_name)))
        labels = ["plain", "keywords", "instances", "failure"]
        labels += ["driver failure"] * (entry["result"]["kind"] == "record")
        labels += [f"attribute {key}" for key in range(6) if symbol.endswith("ModuleGetAttributes")]
        if function:
            reports[symbol] = run_cases(
                [Case(module, fake, symbol, function, each) for each in labels]
            )
    return reports


class Case:
    def __init__(self, module, fake: Fake, symbol: str, function, label: str):
        self.module, self.fake, self.symbol = module, fake, symbol
        self.function, self.label = function, label
        self.numbers = itertools.count(0x51_0000, 0x100)
        self.found, self.wanted, self.calls = {"raised": None}, {}, 0
        self.names = {}  # For the addresses of objects, which differ from run to run.
        self.kept = []

    def run(self) -> dict:
        self.given = {
            name: self._argument(name) for name in inspect.signature(self.function).parameters
        }
        with self.fake:
            self.fake.on(self.symbol, self._answer)
            try:
                if self.label == "keywords":
                    result = self.function(**self.given)
                else:
                    result = self.function(*self.given.values())
            except Exception as error:
                self.found["raised"] = f"{type(error).__name__}: {error} {codes_of(error)}"
            else:
                for index, item in enumerate(result if isinstance(result, list) else [result]):
                    self.found.update(leaves(f"result {index}", item))
        if "failure" not in self.label:
            self.wanted = {"raised": None, "was called": True}
        self.found |= {"was called": self.calls > 0, "C calls": self.calls}
        return {"found": self.found, "wanted": self.wanted}

    def _argument(self, name: str):
        if name in _INSTANCES and (self.label == "instances" or name == "iov"):
            cls = _INSTANCES[name]
            cls = getattr(self.module, cls if isinstance(cls, str) else cls[self.symbol[-1]])
            instance = cls(ITEMS) if name in ("iov", "iocbp") else cls()
            self.names[instance.ptr] = name
            return instance
        if name == "attr_type":
            return int(self.label[-1]) if self.label.startswith("attribute") else 0
        if name == "filename":
            return "topology.xml"
        if name == "p_module":
            return b"module" * 8
        if name in ("len", "module_size", "poll", "num_tasks", "nr", "param", "attrib"):
            return {"len": 16, "module_size": 48}.get(name, 1)
        return next(self.numbers)

    def _answer(self, call: Call):
        self.calls += 1
        passed = set(map(plain, self.given))
        for name, value in call.items():
            if name in ("pModule", "filename"):
                self.found[f"call {self.calls} {name}"] = repr(value.read(12))
            elif plain(name) in passed or not isinstance(value, Pointer):
                self.found[f"call {self.calls} {name}"] = self.names.get(value, int(value))
            else:
                self._write(call, value)
        return self._result(self.fake.function(self.symbol)["result"])

    def _write(self, call: Call, output: Pointer) -> None:
        if "attrType" in call and call["attrType"] in (2, 3, 5):
            items = output[0].inputTensorDesc
            items.write(bytes(ITEMS * items.target["size"]))
            for item in items[:ITEMS]:
                item.name, item.size = b"tensor", next(self.numbers)
        elif output.target["kind"] == "record":
            output.write(ITEMS.to_bytes(4, "little"))
        elif output.target.get("name") == "char":
            output.write(b"text\0")
        else:
            output[0] = next(self.numbers) if output.target["size"] > 1 else 1

    def _result(self, ctype: dict):
        failure = _FAILURES[self.module.__name__.rpartition(".")[2]] * (self.label == "failure")
        if ctype["kind"] == "record":
            return _DRIVER_ERROR if self.label == "driver failure" else {"err": failure}
        if ctype["kind"] == "void":
            return None
        return failure if "enum" in ctype else -failure or next(self.numbers)
