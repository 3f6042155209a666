"""Calls every function of the driver or the runtime on its fake, in each way that it can be.

A case is named after the choices that set it apart from the plain call. Its report holds the facts
that were `found`, in C and in Python, and those that the samples let one expect, as `wanted`.
"""

import ctypes
import importlib
import inspect
import re

from fakes import Call, Fake
from parity.arguments import plan
from parity.crashes import in_child
from parity.sampler import Argument, Sampler
from parity.values import Form, facts_in_c, facts_in_python, facts_of, to_python, write

# Parameters that Python renames, with their names in C.
_KEYWORDS = {
    "from_": "from",
    "input_": "input",
    "typename": "type",
    "length": "len",
    "pformat": "format",
    "numbytes": "bytes",
}
# Names that the runtime's header gives by macro, so that the model cannot know them.
_MACRO_CLASSES = {
    "cudaStreamSetAttribute": "cudaStreamAttrValue",
    "cudaGraphKernelNodeSetAttribute": "cudaKernelNodeAttrValue",
}
# Outputs that explain a failure, and so outlast it.
DIAGNOSTICS = {"resultInfo", "errorIndex", "failIdx"}
_CALLBACKS = {
    "hostfn": (1, 0),
    "streamcallback": (3, 2),
    "asynccallback": (3, 1),
    "logscallback": (4, 0),
}
_CALLBACK = ctypes.CFUNCTYPE(None, *[ctypes.c_size_t] * 4)
# Ours asks whether a stream is capturing before it queues a callback. The answer is no.
_CAPTURE_QUERIES = {
    "driver": ("cuStreamIsCapturing", "cuStreamGetCaptureInfo"),
    "runtime": ("cudaStreamIsCapturing", "cudaStreamGetCaptureInfo"),
}
_INVALID_VALUE = 1


def main(module_name: str, library: str, extent: str = "all") -> dict:
    """The reports by function and case. If `extent` is "plain", only that case is run."""
    module = importlib.import_module(f"cuda.bindings.{module_name}")
    fake = Fake(library)
    # The first call looks up the symbols, which is better done once, and unrecorded.
    getattr(module, "cuCtxSynchronize" if module_name == "driver" else "cudaDeviceSynchronize")()
    names = [name for function in fake.model["functions"].values() for name in function["names"]]
    return {
        name: _run_function(module, fake, name, extent) for name in names if hasattr(module, name)
    }


def _run_function(module, fake: Fake, name: str, extent: str) -> dict:
    try:
        cases, seen = [Case(module, fake, name, ())], set()
        for case in cases if extent == "all" else []:  # It grows, as cases offer more choices.
            fresh = [choice for choice in case.sampler.offered if choice not in seen]
            seen.update(fresh)
            cases += [Case(module, fake, name, (*case.sampler.choices, new)) for new in fresh]
    except Exception as error:
        return {"plain": _mishap(f"no arguments fit the signature: {error!r}")}
    return run_cases(cases)


def run_cases(cases: list) -> dict:
    """Their reports by label. They share a process, unless that crashes."""

    def run(*cases: Case) -> dict | None:
        return in_child(lambda: {case.label: case.run() for case in cases})

    if reports := run(*cases):
        return reports
    crash = _mishap("the process crashed")
    return {case.label: (run(case) or {case.label: crash})[case.label] for case in cases}


def _mishap(text: str) -> dict:
    return {"found": {"raised": text}, "wanted": {"raised": None}}


def _callback_shape(ctype: dict) -> tuple[int, int] | None:
    """How many parameters a callback with user data has, and which is the data."""
    return _CALLBACKS.get(re.sub("^(cuda|cu)|_t$", "", (ctype.get("name") or "").lower()))


class Case:
    """One call of one function."""

    def __init__(self, module, fake: Fake, name: str, choices: tuple[str, ...]):
        self.module, self.fake, self.name = module, fake, name
        self.label = ", ".join(choices) or "plain"
        self.sampler = Sampler(module, fake.model, choices)
        self.found, self.wanted = {}, {}

        self.parameters = dict(fake.function(name)["parameters"])
        if name in _MACRO_CLASSES:
            value = self.parameters["value"]
            self.parameters["value"] = value | {"to": value["to"] | {"name": _MACRO_CLASSES[name]}}
        signature = inspect.signature(getattr(module, name))
        self.passed = {
            keyword: c_name
            for keyword in signature.parameters
            for c_name in (keyword, _KEYWORDS.get(keyword))
            if c_name in self.parameters
        }
        self.arguments = plan(self.sampler, self.parameters, set(self.passed.values()))
        self.received = []  # The arguments of each call to the callback.
        self.callback = self._plan_callback()

        self.outputs = {n: a.returned for n, a in self.arguments.items() if a.returned is not None}
        result = fake.function(name)["result"]
        if "enum" in result:
            fails = self.sampler.choose("success", "failure") == "failure"
            self.c_result = self.status = _INVALID_VALUE if fails else 0
        else:  # Python invents a status.
            is_text = result["kind"] == "pointer"
            sample = b"text" if is_text else self.sampler.value(result, output=True)
            self.c_result = fake.allocate(sample) if is_text else sample
            self.status, self.outputs["value"] = 0, sample
        self.by_keyword = self.passed and self.sampler.choose("positions", "keywords") == "keywords"

    def run(self) -> dict:
        self.wanted |= {"raised": None, "C calls": 1}
        self.found |= {"raised": None, "C calls": 0}
        try:
            with self.fake:
                for query in _CAPTURE_QUERIES[self.module.__name__.rpartition(".")[2]]:
                    self.fake.on(query, lambda call: list(call.values())[1].write(0))
                self.fake.on(self.name, self._answer)
                self._call()
        except Exception as error:
            self.found["raised"] = f"{type(error).__name__}: {error}"
        return {"found": self.found, "wanted": self.wanted}

    def _call(self) -> None:
        objects = {
            name: to_python(self.module, self.fake.model, ctype, self.arguments[name].sent)
            for name, ctype in self.parameters.items()
            if name in self.passed.values()
        }
        keywords = {keyword: objects[name] for keyword, name in self.passed.items()}
        function = getattr(self.module, self.name)
        result = function(**keywords) if self.by_keyword else function(*keywords.values())

        self._note("the result", (tuple, 1 + len(self.outputs)), (type(result), len(result)))
        self._note_python("the status", self.status, result[0])
        for (name, sample), value in zip(self.outputs.items(), result[1:], strict=False):
            if isinstance(sample, Form) or (self.status and name not in DIAGNOSTICS):
                self._note(f"returned {name}", None, value)
            else:
                self._note_python(f"returned {name}", sample, value)
        for name, value in objects.items():
            self._note_python(f"afterwards {name}", self.arguments[name].afterwards, value)

    def _answer(self, call: Call):
        self.found["C calls"] += 1
        self.found["C symbol"] = call.symbol
        for name, argument in self.arguments.items():
            if name not in self.callback:
                self.wanted.update(facts_of(name, argument.sent))
                self.found.update(facts_in_c(name, argument.sent, call[name]))
        if self.callback and not self.status:
            self._call_back(call)
        for name, argument in self.arguments.items():
            if argument.written:
                write(self.fake, call[name], argument.written)
        return self.c_result

    def _plan_callback(self) -> tuple[str, ...]:
        """The names of a callback and its data. A package may swap both for a shim's."""
        for name, ctype in self.parameters.items():
            if _callback_shape(ctype):
                data = "userData" if "userData" in self.parameters else "ptr"
                function = _CALLBACK(lambda *words: self.received.append(words))
                self.sampler.keep(function)
                self.arguments[name] = Argument(ctypes.cast(function, ctypes.c_void_p).value)
                self.arguments[data] = Argument(self.sampler.number(self.parameters[data]))
                return name, data
        return ()

    def _call_back(self, call: Call) -> None:
        function, data = self.callback
        count, position = _callback_shape(self.parameters[function])
        words = [self.fake.allocate(64), 1, self.fake.allocate(64), 0][:count]
        words[position] = call[data]
        self.fake.call_from_thread(call[function], *words)
        words[position] = self.arguments[data].sent
        forwarded = [list(received[:count]) == words for received in self.received]
        self._note("callback got its arguments", [True], forwarded)

    def _note(self, fact: str, wanted: object, found: object) -> None:
        self.wanted[fact], self.found[fact] = repr(wanted), repr(found)

    def _note_python(self, path: str, sample, value) -> None:
        self.wanted.update(facts_of(path, sample))
        self.found.update(facts_in_python(path, sample, value))
