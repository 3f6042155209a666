"""Random programs give the same values after `migrate`, with the legacy names gone."""

import json
from pathlib import Path
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from cuda_bindgen_compat.examiner import Examiner
from cuda_bindgen_compat.findings import apply, edits_of
from cuda_bindgen_compat.legacy.names import PYTHON_MODULES
from cuda_bindgen_compat.upgrade.project import Project

MODULES = {rename.old: rename.new for rename in PYTHON_MODULES}
LEAVES = ["cuda", "cudart", "nvrtc", "__version__", "core", "pathfinder"]
quick = settings(max_examples=150, derandomize=True, database=None, deadline=None)


def examine(text, suffix=".py"):
    return Examiner(Project([]), None, wants_legacy_names=True).examine(Path(f"/a{suffix}"), text)


def execute(text, has_legacy_names):
    """The program's variables, against a package whose modules exist only once imported."""
    aliases = MODULES if has_legacy_names else {}
    known = {"cuda.bindings", "cuda.core", "cuda.pathfinder", *MODULES.values()}
    modules = {"cuda": SimpleNamespace(name="cuda")}
    if has_legacy_names:
        modules["cuda"].__version__ = "1.2"

    def load(name):
        if name not in modules:
            assert name in known or name in aliases
            module = load(aliases[name]) if name in aliases else SimpleNamespace(name=name)
            module.__version__ = "1.2"
            parent, _, leaf = name.rpartition(".")
            setattr(load(parent), leaf, module)
            modules[name] = module
        return modules[name]

    def import_(name, _globals, _locals, listed, _level):
        module = load(name)
        for leaf in set(listed or ()) - {"__version__"}:
            load(f"{name}.{leaf}")
        return module if listed else modules["cuda"]

    variables = {}
    exec(text, {"__builtins__": {"__import__": import_}}, variables)
    return {name: getattr(value, "name", value) for name, value in variables.items()}


@st.composite
def from_imports(draw):
    leaves = draw(st.lists(st.sampled_from(LEAVES), min_size=1, max_size=4, unique=True))
    entries = [leaf + draw(st.sampled_from(["", f" as my_{leaf}"])) for leaf in leaves]
    bracketed = draw(st.booleans())
    gaps = ["", " ", "\t", " \\\n  ", *(["\n", "\n    ", "  # é, (\n  "] if bracketed else [])]
    gap = st.sampled_from(gaps)
    listed = ",".join(draw(gap) + entry + draw(st.just("") | gap) for entry in entries).rstrip(" ")
    if bracketed:
        return f"from cuda import ({listed}{draw(st.sampled_from(['', ',', ', ']))}{draw(gap)})"
    return "from cuda import " + listed.removesuffix("\\\n")


dotted_uses = st.sampled_from(
    [f"import {old}; a = {old}" for old in MODULES]
    + [f"import {old} as b" for old in MODULES]
    + ["import cuda; c = f'{cuda.__version__}'", "import cuda.core; d = cuda.__version__"]
)


@st.composite
def programs(draw):
    statements = draw(st.lists(draw(st.sampled_from([from_imports(), dotted_uses])), max_size=3))
    frames = st.sampled_from(["@", "@  # noqa", "@; e = 1", "if 1: @", "if 0: @", "if 1:\n\t@"])
    text = "\n".join(draw(frames).replace("@", statement) for statement in statements)
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@quick
@given(programs())
def test_meaning_stays(before):
    findings = examine(before)
    after = apply(before, findings)
    assert all(finding.edits for finding in findings)
    assert execute(after, has_legacy_names=False) == execute(before, has_legacy_names=True)
    assert after.count("é") == before.count("é")
    assert examine(after) == []
    assert apply(before, examine(before, ".pyx")) == after


PIECES = ["from ", "import ", "cimport ", "cuda", ".cudart", " as ", "def ", "f'", "\n ", "\\"]


@quick
@given(st.lists(st.sampled_from([*PIECES, *"\n\0'\"(){},.:;=#*"])).map("".join))
def test_any_text_is_migrated_or_reported(text):
    for suffix in (".py", ".pyi", ".pyx"):
        after = apply(text, examine(text, suffix))
        assert edits_of(examine(after, suffix)) == []


CELL_PIECES = ["import cuda.cuda", "%time ", "%%time", "!", ">>> ", "  ", "cd ", "a = ", "\r\n"]


@quick
@given(st.lists(st.sampled_from([*CELL_PIECES, *"\n\n\\#?()'"])).map("".join))
def test_in_any_cell_only_the_legacy_name_changes(cell):
    def notebook(*sources):
        return json.dumps({"cells": [{"cell_type": "code", "source": each} for each in sources]})

    before = notebook(cell, "import cuda.nvrtc")
    after = apply(before, examine(before, ".ipynb")).replace("bindings.driver", "cuda")
    assert after == notebook(cell, "import cuda.bindings.nvrtc")
