"""A program for CUDA 12.9, and what `migrate` makes of it for 13.0, make equivalent C calls.

Each runs on the wheel of its release, against fakes that are typed from that release's headers.
"""

import ast
import re
import sys
from pathlib import Path

import pytest

from fakes.build import build_cudart, build_driver, environment
from support.cache import CACHE
from support.interpreters import run, run_python
from support.wheels import pip, toolkit_of

pytestmark = pytest.mark.large

RECORDER = """
    import ctypes, sys
    from fakes import Fake, Pointer, Record

    def plain(value):
        if isinstance(value, Record):
            return bytes(value)
        if isinstance(value, Pointer) and value and "size" in value.target:
            return [plain(value[0])]
        return int(value) if isinstance(value, int) else value

    calls = []
    with Fake(sys.argv[2]) as driver, Fake(sys.argv[3]) as runtime:
        for fake in (driver, runtime):
            for name in (n for each in fake.model["functions"].values() for n in each["names"]):
                fake.on(name, lambda call: calls.append(
                    (call.symbol, {key: plain(value) for key, value in call.items()})
                ))
        exec(open(sys.argv[1]).read(), {})
    print(calls)
"""

PRELUDE = """\
from cuda.bindings import driver, runtime
def located(location):
    location.id = 3
    return location
"""


def argument(module, api, parameter, position):
    """Each differs from the others, so that a swap shows."""
    kind = re.match(r"(Sequence\[)?(\w+)", parameter.type)
    name, library = kind[2], api.old.library
    if name in library.enums:
        value = f"list({module}.{name})[1]"
    elif api.old.fields(name):
        value = (
            f"located({module}.{name}())" if "id" in api.old.fields(name) else f"{module}.{name}()"
        )
    else:
        value = (
            "1"
            if parameter.name.lower().removeprefix("p").startswith("num")
            else str(16 + position)
        )
    return f"[{value}]" if kind[1] else value


def program_lines(upgrade):
    """One for each change that `migrate` rewrites, with the parameters that it adds."""
    for module in (name for name, each in upgrade.old.libraries.items() if not each.host):
        api = upgrade.modules[f"cuda.bindings.{module}"]
        for name in api.old.c_names:
            fate, added = api.fate("", name), upgrade.none_keeps_meaning(api, name)
            if added or (fate and fate.heir):
                parameters = enumerate(api.old.function(name).parameters)
                listed = ", ".join(argument(module, api, each, at) for at, each in parameters)
                yield f"{module}.{name}({listed})", added
        for enum, members in api.old.library.enums.items():
            for member in members:
                if (fate := api.fate(enum, member)) and fate.heir:
                    yield f"{module}.cudaDeviceGetAttribute({module}.{enum}.{member}, 0)", []


def c_calls(release, program):
    work, toolkit = CACHE / f"wheel-{release}-shared", toolkit_of(release)
    command = ["build", "--no-build-isolation", "--cudart", "shared", "--toolkit", release]
    run(sys.executable, "-m", "cuda_bindgen", *command, "--work-dir", work, "--out", work / "dist")
    [wheel] = (work / "dist").glob("*.whl")
    pip(sys.executable, "install", "--no-deps", "--target", site := Path(release).resolve(), wheel)
    fakes = [build(toolkit / "nvidia") for build in (build_driver, build_cudart)]
    env = {"PYTHONPATH": str(site), **environment(*fakes)}
    version = run_python("import cuda.bindings as b; print(b.__version__)", env=env)
    assert version.startswith(f"{release}.")
    return ast.literal_eval(run_python(RECORDER, program, *fakes, env=env))


def test_each_rewrite_keeps_its_c_call(upgrade, sides, migrate):
    lines = list(program_lines(upgrade))
    old, new = Path("old.py"), Path("new.py")
    for path in (old, new):
        path.write_text(PRELUDE + "\n".join(line for line, _ in lines))
    summary = migrate("--from", sides[0], "--to", sides[1], new.name).messages[-1]
    assert summary == "changed 1 of 1 file, 0 breaks, 0 notes, 0 errors"
    assert not {line for line, _ in lines} & set(new.read_text().splitlines())

    before, after = c_calls("12.9", old), c_calls("13.0", new)
    assert len(lines) == 34
    for (line, added), (was, given), (now, got) in zip(lines, before, after, strict=True):
        assert [got.pop(name) for name in added] == [0] * len(added), line
        assert given == got, line
        # The driver keeps its symbols for ever. Only the call with one more parameter moves on.
        is_same_symbol = line.startswith("driver.") and not added
        assert was == now if is_same_symbol else was.split("_v")[0] == now.split("_v")[0], line
