"""The plans, and a way to run this folder's programs on their stand-ins."""

import json
import os
import sys

import pytest

from safety.stand_ins import build_stand_ins
from support import run_python
from support.shared_cudart import shared_cudart_environment
from support.toolkit import toolkit_version


@pytest.fixture(scope="session")
def plans() -> list[dict]:
    from cuda_bindgen.libraries import plan_toolkit  # It does not run under Wine.

    return plan_toolkit(None).plans


@pytest.fixture(scope="session")
def stand_ins(plans, toolkit):
    return build_stand_ins(plans, toolkit_version(toolkit)[0])


@pytest.fixture(scope="session")
def run_program(stand_ins):
    def run(name, argument, python=sys.executable, env=None, traced=False):
        code = f"import sys; from safety.{name} import main; main(*sys.argv[1:])"
        env = env or shared_cudart_environment()
        if traced:
            env = env | {"CUDA_BINDINGS_TRACE": "sync", "CUDA_BINDINGS_TRACE_FILE": os.devnull}
        report = run_python(code, stand_ins, argument, python=python, env=env, timeout=1800)
        print(report)
        return json.loads(report)

    return run
