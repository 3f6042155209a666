"""The folders of `bindings` are layers, and what is not portable stands in one of them."""

import re

import pytest

from support.cache import ROOT

LAYERS = ["os", "python", "values", "structs", "loader", "hook", "roles", "calls", "cuda"]
BINDINGS = ROOT / "bindings"
SOURCES = sorted(BINDINGS.rglob("*.[ch]pp"))


def layer_of(file):
    parts = file.relative_to(BINDINGS).parts
    return parts[parts[0] == "runtime"]


def test_a_folder_includes_only_those_before_it():
    included = {
        (layer_of(file), folder, file.name)
        for file in SOURCES
        for folder in re.findall(r'#include "(\w+)/', file.read_text())
    }
    assert {own for own, _, _ in included} == set(LAYERS)
    # The driver's function table is generated, and stands just before `cuda`.
    order = [*LAYERS[:-1], "driver", "cuda"]
    assert [each for each in included if order.index(each[1]) > order.index(each[0])] == []


@pytest.mark.parametrize(
    ("home", "pattern"),
    [
        (
            "os",
            r"#include <(?!Python|structmember|frameobject|internal/py|cxxabi)[\w/]+\.h>"
            r"|\b(dl(open|sym)|get[pt]id)\(",
        ),
        ("python", r"\b_Py[A-Z_]|PyUnstable_|PY_VERSION_HEX|_ctypes\.|_member_map_|->tp_methods"),
    ],
)
def test_what_is_not_portable_stands_in_one_folder(home, pattern):
    assert {layer_of(file) for file in SOURCES if re.search(pattern, file.read_text())} == {home}
