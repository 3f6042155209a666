"""Every public name, field, enum value, parameter and capsule of NVIDIA's package is in ours."""

import re

import pytest

from parity import run_script, unmet
from parity.differences import RELEASE_SURFACE_DIFFERENCES, SURFACE_DIFFERENCES, line_of
from support import run_python

LIBRARIES = ["driver", "runtime", "nvrtc", "nvjitlink", "nvvm", "nvfatbin"]


def test_each_interpreter_has_the_intended_package(our_python, their_python):
    code = "import cuda.bindings; print(hasattr(cuda.bindings, '__generator__'))"
    assert run_python(code, python=our_python) == "True\n"
    assert run_python(code, python=their_python) == "False\n"


@pytest.mark.parametrize("module", [*LIBRARIES, *(f"cy{name}" for name in LIBRARIES), "utils"])
def test_ours_has_all_that_nvidia_has(module, our_python, their_python, their_release):
    exists = f"import importlib.util as u; print(bool(u.find_spec('cuda.bindings.{module}')))"
    if run_python(exists, python=their_python) == "False\n":
        pytest.skip(f"NVIDIA's {their_release} has no {module}")
    listed = SURFACE_DIFFERENCES | RELEASE_SURFACE_DIFFERENCES.get(line_of(their_release), {})
    theirs = run_script("surface", module, python=their_python)
    theirs = {
        fact: value
        for fact, value in theirs.items()
        if not any(re.match(pattern, fact) for pattern in listed)
    }
    assert theirs
    problems = unmet(theirs, run_script("surface", module, python=our_python))
    assert not problems, "\n".join([f"{len(problems)} of {len(theirs)} facts differ:", *problems])
