"""What `migrate` rewrites in Python, what it leaves alone, and what it reports."""

import pytest

RUNTIME = "cuda.cudart is now cuda.bindings.runtime"
DRIVER = "cuda.cuda is now cuda.bindings.driver"
VERSION = "cuda.__version__ is now cuda.bindings.__version__"
KEPT = f"note: kept until its other uses are settled: {RUNTIME}"

IMPORTS = {
    "from cuda import cuda, cudart, nvrtc": (
        "from cuda.bindings import driver as cuda, runtime as cudart, nvrtc"
    ),
    "from cuda import cuda  as  cu": "from cuda.bindings import driver  as  cu",
    "from cuda import cuda as driver": "from cuda.bindings import driver",
    "from cuda import nvrtc as nvrtc": "from cuda.bindings import nvrtc as nvrtc",
    "from cuda import __version__ as v": "from cuda.bindings import __version__ as v",
    "lazy from cuda import cudart": "lazy from cuda.bindings import runtime as cudart",
    "lazy import cuda.cudart as rt": "lazy import cuda.bindings.runtime as rt",
    "import_module('cuda.cuda')": "import_module('cuda.bindings.driver')",
    "rt, ok = optional_import('cuda.cudart')": "rt, ok = optional_import('cuda.bindings.runtime')",
    "from cuda.cuda import *": "from cuda.bindings.driver import *",
    "from cuda . cudart import a, b as c": "from cuda . bindings.runtime import a, b as c",
    "import os, cuda.nvrtc as n, sys": "import os, cuda.bindings.nvrtc as n, sys",
    "from cuda import (  # all\n\tcuda,  # one\n\tnvrtc,\n)": (
        "from cuda.bindings import (  # all\n\tdriver as cuda,  # one\n\tnvrtc,\n)"
    ),
    "from cuda \\\n  import cudart": "from cuda.bindings \\\n  import runtime as cudart",
    "class A:\n  def f(self):\n    from cuda import nvrtc": (
        "class A:\n  def f(self):\n    from cuda.bindings import nvrtc"
    ),
    "from cython.cimports.cuda import ccuda": (
        "from cython.cimports.cuda.bindings import cydriver as ccuda"
    ),
    "from cython.cimports.cuda.ccudart import a": (
        "from cython.cimports.cuda.bindings.cyruntime import a"
    ),
    "type A[T] = list[T]\nfrom cuda import nvrtc": (
        "type A[T] = list[T]\nfrom cuda.bindings import nvrtc"
    ),
}

MIXED_LISTS = {
    "from cuda import core, nvrtc": "from cuda import core\nfrom cuda.bindings import nvrtc",
    "from cuda import nvrtc, core  # why\n": (
        "from cuda import core  # why\nfrom cuda.bindings import nvrtc\n"
    ),
    "if a:\r\n\tfrom cuda import core, nvrtc  # noqa\r\n": (
        "if a:\r\n\tfrom cuda import core  # noqa\r\n\tfrom cuda.bindings import nvrtc  # noqa\r\n"
    ),
    "from cuda import\\\n nvrtc, core": (
        "from cuda import\\\n core\nfrom cuda.bindings import\\\n nvrtc"
    ),
    "if a: from cuda import core, nvrtc; f()": (
        "if a: from cuda import core; from cuda.bindings import nvrtc; f()"
    ),
    "from cuda import (\n    cuda,  # old\n    core,  # new\n    nvrtc,\n)\n": (
        "from cuda import (\n    core,  # new\n)\n"
        "from cuda.bindings import (\n    driver as cuda,  # old\n    nvrtc,\n)\n"
    ),
    "from cuda import (  # all\n  # one\n  nvrtc,\n  # two\n  core,\n  # end\n)": (
        "from cuda import (  # all\n  # two\n  core,\n  # end\n)\n"
        "from cuda.bindings import (\n  # one\n  nvrtc,\n)"
    ),
    "from cuda import (nvrtc,  # one\n  core)": (
        "from cuda import (core)\nfrom cuda.bindings import (nvrtc  # one\n)"
    ),
    "from cuda import (  # noqa\n  core,\n  nvrtc,\n)": (
        "from cuda import (  # noqa\n  core,\n)\nfrom cuda.bindings import (  # noqa\n  nvrtc,\n)"
    ),
    "from cuda import (nvrtc, core \\\n)": (
        "from cuda import (core \\\n)\nfrom cuda.bindings import (nvrtc)"
    ),
    "lazy from cuda import core, nvrtc": (
        "lazy from cuda import core\nlazy from cuda.bindings import nvrtc"
    ),
    "from cuda import core, \\\n    nvrtc\n": (
        "from cuda import core\nfrom cuda.bindings import nvrtc\n"
    ),
}

DOTTED_USES = {
    "import cuda.cudart\ndef f(a: cuda.cudart.T): return f'{cuda.cudart.g()!r:{cuda.cudart.w}}'": (
        "import cuda.bindings.runtime\ndef f(a: cuda.bindings.runtime.T): "
        "return f'{cuda.bindings.runtime.g()!r:{cuda.bindings.runtime.w}}'"
    ),
    "import cuda\ncuda.__version__": "import cuda.bindings\ncuda.bindings.__version__",
    "import cuda.core\ncuda.__version__": (
        "import cuda.core, cuda.bindings\ncuda.bindings.__version__"
    ),
    "import cuda as c\nc.__version__": "import cuda as c, cuda.bindings\nc.bindings.__version__",
    "import cuda.cuda\ncuda.__version__": "import cuda.bindings.driver\ncuda.bindings.__version__",
    "import cuda\nif a: import cuda.cuda\ncuda.__version__": (
        "import cuda.bindings\nif a: import cuda.bindings.driver\ncuda.bindings.__version__"
    ),
    "import cuda\ncuda.nvrtc.f()": "import cuda.bindings.nvrtc\ncuda.bindings.nvrtc.f()",
    "try: import cuda.nvrtc\nexcept ImportError: cuda = None\nif cuda: cuda.nvrtc.f()": (
        "try: import cuda.bindings.nvrtc\nexcept ImportError: cuda = None\n"
        "if cuda: cuda.bindings.nvrtc.f()"
    ),
    "def f():\n global cuda\n import cuda.nvrtc\ndef g(): cuda.nvrtc": (
        "def f():\n global cuda\n import cuda.bindings.nvrtc\ndef g(): cuda.bindings.nvrtc"
    ),
    "import cuda.nvrtc\nf'{d['a']} {{cuda.nvrtc}} {cuda.nvrtc}'": (
        "import cuda.bindings.nvrtc\nf'{d['a']} {{cuda.nvrtc}} {cuda.bindings.nvrtc}'"
    ),
}


@pytest.mark.parametrize(("before", "after"), (IMPORTS | MIXED_LISTS | DOTTED_USES).items())
def test_rewrites(rewrite, before, after):
    assert rewrite("a.py", before) == (after, [])


@pytest.mark.parametrize(
    "code",
    [
        "def f(cuda): return cuda.cudart",
        "def f(cuda=None): return cuda.cudart",
        "def f():\n    from numba import cuda\n    return cuda.cudart",
        "def f():\n    cuda = None\n    return cuda.cudart",
        "f = lambda cuda: cuda.cudart",
        "[cuda.cudart for cuda in a]",
        "torch.cuda.cudart()",
        "f(cuda=1)",
    ],
)
def test_shadowed_names_stay(rewrite, code):
    after = f"import cuda.bindings.runtime\n{code}"
    assert rewrite("a.py", f"import cuda.cudart\n{code}") == (after, [])


@pytest.mark.parametrize(
    "text",
    [
        "from numba import cuda\ncuda.cudart\ncuda.__version__",
        "import torch.cuda as cuda\ncuda.cudart()",
        "from . import cuda\nfrom .cuda import cudart\nfrom ..cuda.cuda import a\ncuda.cuda",
        "from my.cuda import cudart\nimport cuda.cudart_extras, cuda.core",
        "# from cuda import cuda\n'See cuda.cudart for more'\nto('cuda')\nopen('cuda.cu')",
        "from cuda.bindings import driver as cuda\ncuda.__version__",
        "cimport = cuda = 1",
        "",
    ],
)
def test_leaves_alone(rewrite, text):
    assert rewrite("a.py", text) == (text, [])


REPORTS = {
    "load('cuda.cuda')": [f"1: note: in a string: {DRIVER}"],
    "__import__('cuda.cuda')": [f"1: note: imported at run time: {DRIVER}"],
    "find_spec('cuda.cuda')": [f"1: note: imported at run time: {DRIVER}"],
    "try_import('cuda.bindings.driver') or try_import('cuda.cuda')": [
        f"1: note: kept as a fallback for old releases: {DRIVER}"
    ],
    "\npatch('cuda.cudart.cudaFree')": [f"2: note: in a string: {RUNTIME}"],
    "'''\n>>> from cuda import core, cudart\n'''": [f"2: note: in a string: {RUNTIME}"],
    "import_module('.cudart', 'cuda')": [f"1: note: imported at run time: {RUNTIME}"],
    "import_module(f'cuda.{name}')\n__version__ = 1": [
        "1: note: imported at run time: the legacy names of cuda are now in cuda.bindings"
    ],
    "from cuda import *": [
        "1: note: cannot tell what * binds: the legacy names are now in cuda.bindings"
    ],
    "from cuda._lib.utils import a, b\nfrom cuda import _cuda": [
        "1: note: cuda._lib was private and is gone: use the public modules of cuda.bindings",
        "2: note: cuda._cuda was private and is gone: "
        "use cuda.bindings.cydriver or cuda.bindings.cynvrtc",
    ],
    "import cuda\ngetattr(cuda, '__version__', 0)": [f"2: note: looked up at run time: {VERSION}"],
    "from a import *\ncuda.cudart": [f"2: note: cannot tell where 'cuda' is imported: {RUNTIME}"],
    "import cuda.cudart\nif a: from numba import cuda\ncuda.cudart": [
        f"1: {KEPT}",
        f"3: note: 'cuda' has more than one meaning here: {RUNTIME}",
    ],
    "import cuda.cudart\nclass A:\n cuda = cuda.cudart": [
        f"1: {KEPT}",
        f"3: note: 'cuda' has more than one meaning here: {RUNTIME}",
    ],
    "import cuda.cudart\ncuda.cudart\nf(cuda)": [
        f"1: {KEPT}",
        f"3: note: cannot follow 'cuda' from here: {RUNTIME}",
    ],
    "import cuda as c\nfrom numba import cuda\nc.__version__": [
        f"3: note: cannot import cuda.bindings without rebinding 'cuda': {VERSION}"
    ],
    "try:\n from cuda.bindings import driver\nexcept ImportError:\n from cuda import cuda": [
        f"4: note: kept as a fallback for old releases: {DRIVER}"
    ],
    "try:\n from cuda import cuda\nexcept ImportError:\n from cuda.bindings import driver": [
        f"2: note: kept as a fallback for old releases: {DRIVER}"
    ],
    "if old:\n from cuda import cuda\nelse:\n import cuda.bindings.driver as cuda": [
        f"2: note: kept as a fallback for old releases: {DRIVER}"
    ],
    "match a:\n case 1: from cuda import cuda\n case _: import cuda.bindings.driver as cuda": [
        f"2: note: kept as a fallback for old releases: {DRIVER}"
    ],
    "try: cuda = import_module('cuda.bindings.driver')\nexcept: from cuda import cuda": [
        f"2: note: kept as a fallback for old releases: {DRIVER}"
    ],
    "try: from cuda.bindings import __version__ as v\nexcept: import cuda; v = cuda.__version__": [
        f"2: note: kept as a fallback for old releases: {VERSION}"
    ],
}


@pytest.mark.parametrize(("text", "notes"), REPORTS.items())
def test_reports(rewrite, text, notes):
    assert rewrite("a.py", text) == (text, notes)


def test_a_handler_that_imports_another_module_makes_no_fallback(rewrite):
    rest = "\nexcept ImportError: from cuda.bindings import nvvm"
    after = f"try: from cuda.bindings import nvrtc{rest}"
    assert rewrite("a.py", f"try: from cuda import nvrtc{rest}") == (after, [])


def test_notes_give_the_line_in_the_new_file(rewrite):
    _, notes = rewrite("a.py", "from cuda import core, nvrtc\nf('cuda.cuda')\n")
    assert notes == [f"3: note: in a string: {DRIVER}"]


def test_stub_that_reexports(rewrite):
    assert rewrite("a.pyi", "from cuda import cuda as cuda, nvrtc as nvrtc") == (
        "from cuda.bindings import driver as cuda, nvrtc as nvrtc",
        [f"1: note: add 'cuda' to __all__ to go on exporting it: {DRIVER}"],
    )
