"""Loads a fake library, records its calls and lets Python answer them."""

import ctypes
import json
import os
from collections.abc import Callable
from pathlib import Path

from fakes.memory import Pointer, load, store
from support.system import file_name

_HOOK = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.POINTER(ctypes.c_void_p), ctypes.c_void_p)
_ERROR_UNKNOWN = 999  # In both the driver and the runtime.


def symbols_by_name(model: dict) -> dict[str, list[str]]:
    """The symbols that each name stands for. A suffixed symbol stands only for itself."""
    table = {}
    for declared, function in model["functions"].items():
        symbols = list(filter(None, [declared, function["per_thread"]]))
        table |= {symbol: [symbol] for symbol in symbols}
        for name in function["names"]:  # A macro may hide an older function of its name.
            table[name] = symbols + [name] * (name in model["functions"] and name not in symbols)
    return table


class Call(dict):
    """The arguments of one call, by their names in the header.

    Only a handler may look through a pointer: afterwards its memory may be gone.
    """

    name: str  # As C source writes it: cuMemcpyHtoD.
    symbol: str  # As it was called: cuMemcpyHtoD_v2_ptds.

    def __repr__(self) -> str:
        return f"{self.symbol}({', '.join(f'{name}={value!r}' for name, value in self.items())})"


class Fake:
    """A fake library, by path or soname. It records calls only inside a `with` block."""

    def __init__(self, path: Path | str):
        path = file_name(path) if path == Path(path).name else path
        self.library = ctypes.CDLL(str(path))
        soname = Path(path).name
        if ctypes.CDLL(soname)._handle != self.library._handle:
            raise RuntimeError(f"this process already has another {soname}: use a subprocess")
        self.model = json.loads(ctypes.c_char_p.in_dll(self.library, "fake_model").value)
        self.calls: list[Call] = []
        self._symbols = symbols_by_name(self.model)
        self._functions = {
            symbol: function
            for declared, function in self.model["functions"].items()
            for symbol in (declared, function["per_thread"])
        }
        self._handlers, self._failures, self._kept = {}, [], []
        self._hook = _HOOK(self._dispatch)
        self._slot = ctypes.c_void_p.in_dll(self.library, "fake_hook")

    def __enter__(self) -> "Fake":
        self.reset()
        self._slot.value = ctypes.cast(self._hook, ctypes.c_void_p).value
        return self

    def __exit__(self, *_) -> None:
        self._slot.value = None
        self.check()

    def reset(self) -> None:
        """Forgets all calls and handlers."""
        self.calls.clear()
        self._handlers.clear()

    def check(self) -> None:
        """Raises the first exception of a handler, which could not pass through the C caller."""
        failures, self._failures = self._failures, []
        if failures:
            raise failures[0]

    def on(self, name: str, handler: Callable | None = None, /, *, returns=None, **outputs) -> None:
        """Answers later calls of a function, or of one symbol.

        Each of `outputs` is written through the parameter of that name, and then `handler(call)`
        runs. The C result is what it returns, or else `returns`, or else success.
        """

        def answer(call: Call):
            for parameter, value in outputs.items():
                call[parameter].write(value)
            result = handler(call) if handler else None
            return returns if result is None else result

        self._handlers |= dict.fromkeys(self._symbols[name], answer)

    def calls_to(self, name: str) -> list[Call]:
        return [call for call in self.calls if call.symbol in self._symbols[name]]

    def function(self, name: str) -> dict:
        """The model's entry for a function or symbol."""
        return self._functions[self._symbols[name][0]]

    def allocate(self, data: bytes | int) -> Pointer:
        """Memory that is never freed, holding `data` and a NUL, or that many zeros."""
        self._kept.append(ctypes.create_string_buffer(data))
        return Pointer(ctypes.addressof(self._kept[-1]), self.model, self.model["types"]["char"])

    def call_from_thread(self, function: int, *arguments: int) -> int:
        """Calls a C function with up to four integers or pointers, on a non-Python thread."""
        words, result = (ctypes.c_size_t * 4)(*arguments), ctypes.c_size_t()
        callback = ctypes.c_void_p(function)
        if error := self.library.fake_call_from_thread(callback, words, ctypes.byref(result)):
            raise OSError(error, os.strerror(error))
        return result.value

    def _dispatch(self, symbol: bytes, addresses, result_address: int) -> None:
        call = Call()
        call.symbol = symbol.decode()
        function = self._functions[call.symbol]
        call.name = function["names"][0]
        try:
            for index, (name, ctype) in enumerate(function["parameters"]):
                address = addresses[index]
                if ctype["kind"] == "record":  # Passed by value, so it would die with the call.
                    address = self.allocate(ctypes.string_at(address, ctype["size"]))
                call[name] = load(self.model, ctype, address)
            self.calls.append(call)
            handler = self._handlers.get(call.symbol)
            if handler and (result := handler(call)) is not None:
                store(self.model, function["result"], result_address, result)
        except BaseException as failure:  # pytest's own failures are no Exceptions.
            self._failures.append(failure)
            if function["result"]["kind"] == "int":
                store(self.model, function["result"], result_address, _ERROR_UNKNOWN)
