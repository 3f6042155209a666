"""Each checked function makes the C call that the plain one makes, and returns what C wrote."""

import inspect
import sys

import pytest

from fakes.build import build_cudart, build_driver, build_library, environment
from parity import run_script
from parity.reports import function_names, surprises
from support import run_python
from support.shared_cudart import shared_cudart_environment
from support.toolkit import find_header, toolkit_version


@pytest.mark.parametrize(("module", "build"), [("driver", build_driver), ("runtime", build_cudart)])
def test_the_driver_and_the_runtime(toolkit, module, build):
    """The samples are those that the plain modules' own tests expect to arrive."""
    library = build(toolkit)
    # The driver tells whether a buffer will do as device memory.
    env = environment(library, build_driver(toolkit))
    env |= shared_cudart_environment() if module == "runtime" else {}
    reports = run_script("checked", module, library, python=sys.executable, env=env)
    assert set(function_names(library)) - reports.keys() <= {"cuGraphInstantiateWithFlags"}
    problems = [f"{name} {line}" for name, cases in reports.items() for line in surprises(cases)]
    assert not problems, "\n".join(problems[:40])


def compare_nvrtc(library):
    import inspect

    from cuda.bindings import nvrtc as plain
    from cuda.bindings.checked import nvrtc as checked

    from fakes import Fake, Pointer

    fake, seen = Fake(library), []
    values = {"headers": [b"h1", b"h2"], "includeNames": [b"n1", b"n2"], "options": [b"-a", b"-b"]}
    values |= {"numHeaders": 2, "numOptions": 2, "prog": plain.nvrtcProgram(77), "callback": 88}

    def shown(value):
        target = value.target if isinstance(value, Pointer) else {"kind": "opaque"}
        if target.get("name") == "char" and target.get("const"):
            return value.string()
        if target["kind"] == "pointer" and target.get("const"):
            return [each.string() for each in value[:2]]
        if target["kind"] == "pointer":
            return int(value[0])
        return int(value) if target["kind"] in ("opaque", "function", "void") else "an output"

    def note(call):
        seen.append((call.symbol, [shown(value) for value in call.values()]))
        if call.name.startswith("nvrtcGet") and call.name.endswith("Size"):
            list(call.values())[-1].write(1)

    def sample(name, ctype):
        target = ctype.get("to", {})
        if target.get("name") == "char":
            return name.encode() if target.get("const") else bytearray(8)
        return len(name)

    with fake:
        for symbol in fake.model["functions"]:
            fake.on(symbol, note)
        for symbol, entry in fake.model["functions"].items():
            given = {name: sample(name, ctype) for name, ctype in entry["parameters"]} | values
            made = []
            for function in (getattr(plain, symbol), getattr(checked, symbol)):
                function(*map(given.get, inspect.signature(function).parameters))
                made.append(seen.copy())
                seen.clear()
            assert made[0] == made[1] and made[0][-1][0] == symbol, made
    print(len(fake.model["functions"]))


def test_nvrtc(toolkit):
    soname = f"libnvrtc.so.{toolkit_version(toolkit)[0]}"
    library = build_library(soname, find_header(toolkit, "nvrtc.h"))
    code = f"{inspect.getsource(compare_nvrtc)}\ncompare_nvrtc({str(library)!r})"
    assert int(run_python(code)) == len(function_names(library)) > 15
