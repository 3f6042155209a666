"""What Python itself can tell about every function and class: signatures, help and annotations."""

import ast
import importlib
import inspect
import pydoc
import re
import typing
from pathlib import Path

import pytest
from cuda.bindings import driver

DOXYGEN = re.compile(
    r"[\\@](brief|param|return|sa|ref|note\w*|code|endcode|deprecated|[abcep])\b"
    r"|(?<![\w>])::[cCn]|</?(b|em|tt|ul|li|table|tr|td)>"
)


@pytest.fixture(
    params=[
        "driver",
        "runtime",
        "nvrtc",
        "nvjitlink",
        "nvvm",
        "nvml",
        "cufile",
        "cudla",
        "checked.driver",
        "checked.runtime",
        "checked.nvrtc",
    ]
)
def module(request):
    return importlib.import_module(f"cuda.bindings.{request.param}")


def callables(module):
    found = {name: getattr(module, name) for name in module.__all__}
    return {name: value for name, value in found.items() if callable(value)}


def test_signatures_have_the_parameters_of_the_stubs(module):
    stub = ast.parse(
        Path(module.__file__).with_name(f"{module.__name__.rpartition('.')[2]}.pyi").read_text()
    )
    expected = {
        node.name: [argument.arg for argument in node.args.args]
        for node in stub.body
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")
    }
    signatures = {name: inspect.signature(value) for name, value in callables(module).items()}
    assert expected
    assert {name: list(signatures[name].parameters) for name in expected} == expected


def test_help_is_plain_text(module):
    marked_up = {}
    for name, value in callables(module).items():
        text = pydoc.render_doc(value, renderer=pydoc.plaintext)
        assert value.__doc__.strip().splitlines()[0].strip() in text, name
        if found := DOXYGEN.search(text):
            marked_up[name] = text[max(found.start() - 20, 0) : found.end() + 20]
    assert marked_up == {}


def test_classes_work_in_annotations():
    def annotated(old: typing.Optional[driver.CUstream], new: driver.CUstream | None):  # noqa: UP045
        pass

    hints = typing.get_type_hints(annotated)
    assert {typing.get_args(hint) for hint in hints.values()} == {(driver.CUstream, type(None))}
