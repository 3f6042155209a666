"""Makes the calls of `parity.calls` through cuda.bindings.checked, and expects the same of C."""

import importlib
import inspect

from fakes import Call, Fake
from parity import calls
from parity.crashes import in_child
from parity.values import to_python

_ROOM_FOR_TEXT = 256
# The functions that tell another how many results it has.
_COUNTERS = {"numFunctions": "cuModuleGetFunctionCount", "numKernels": "{}LibraryGetKernelCount"}
_OWN_STATUS = ("cudaGetLastError", "cudaPeekAtLastError")


def main(module_name: str, library: str) -> dict:
    module = importlib.import_module(f"cuda.bindings.{module_name}")
    fake = Fake(library)
    importlib.import_module(f"cuda.bindings._internal.{module_name}")._inspect_function_pointers()
    importlib.import_module(f"cuda.bindings.checked.{module_name}")
    # The first call also starts to listen to the driver's log.
    importlib.import_module("cuda.bindings.checked.driver").cuDriverGetVersion()
    names = [name for function in fake.model["functions"].values() for name in function["names"]]
    choices = [(), ("failure",), ("ints as handles",), ("one-item lists",), ("buffers",)]

    def run(name):
        cases = (Case(module, fake, name, each) for each in choices)
        return in_child(lambda: {case.label: case.run() for case in cases})

    crash = {"plain": {"found": {"raised": "the process crashed"}, "wanted": {"raised": None}}}
    return {name: run(name) or crash for name in names if hasattr(module, name)}


class Case(calls.Case):
    def _call(self) -> None:
        from cuda.bindings import checked

        leaf = self.module.__name__.rpartition(".")[2]
        function = getattr(getattr(checked, leaf), self.name)
        wanted = inspect.signature(function).parameters
        self.hidden = {name for keyword, name in self.passed.items() if keyword not in wanted}
        self._adapt(leaf)
        values = [
            to_python(
                self.module, self.fake.model, self.parameters[name], self.arguments[name].sent
            )
            for name in map(self.passed.get, wanted)
        ]
        try:
            result = function(*values)
        except checked.CudaError as error:
            self._note("the error", (self.status, self.name), (int(error.status), error.function))
            for name in calls.DIAGNOSTICS & self.outputs.keys():
                self._note_python(f"explained by {name}", self.outputs[name], error.results[name])
            return
        if self.name in _OWN_STATUS or self.name.endswith(("StreamQuery", "EventQuery")):
            self._note("the answer", self.status if self.name in _OWN_STATUS else 1, int(result))
            return
        outputs = {name: each for name, each in self.outputs.items() if name not in self.hidden}
        results = result if len(outputs) > 1 else [result] * (result is not None or len(outputs))
        self._note("the status and results", (0, len(outputs)), (self.status, len(results)))
        for (name, sample), value in zip(outputs.items(), results, strict=False):
            if isinstance(sample, bytes) and name != "luid":
                self._note(f"returned {name}", sample.partition(b"\0")[0].decode(), value)
            else:
                self._note_python(f"returned {name}", sample, value)

    def _adapt(self, leaf: str) -> None:
        """What the bindings supply in place of the caller."""
        if "len" in self.hidden and "device_arr" not in self.parameters:
            self.arguments["len"].sent = _ROOM_FOR_TEXT
        for name in self.hidden & _COUNTERS.keys():
            counter = _COUNTERS[name].format("cu" if leaf == "driver" else "cuda")
            self.fake.on(counter, count=self.arguments[name].sent)

    def _answer(self, call: Call):
        if self.name == "cuGetErrorString" and self.found["C calls"]:  # For the error's message.
            return self.c_result
        for name in self.hidden:
            is_question = self.parameters[name]["kind"] == "pointer" and call[name][0] == 0
            if is_question:
                call[name][0] = self.arguments[name].sent.sample
                return 0
        return super()._answer(call)
