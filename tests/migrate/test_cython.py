"""What `migrate` does to each form of cimport, and to the names that they bind."""

import pytest

REWRITES = {
    "cimport cuda.ccuda as c": "cimport cuda.bindings.cydriver as c",
    "cimport numpy, cuda.cnvrtc": "cimport numpy, cuda.bindings.cynvrtc",
    "from cuda cimport ccuda, ccudart as rt": (
        "from cuda.bindings cimport cydriver as ccuda, cyruntime as rt"
    ),
    "from cuda cimport cuda": "from cuda.bindings cimport driver as cuda",
    "from cuda cimport (core, cnvrtc)\n": (
        "from cuda cimport (core)\nfrom cuda.bindings cimport (cynvrtc as cnvrtc)\n"
    ),
    "from cuda.ccudart cimport *": "from cuda.bindings.cyruntime cimport *",
    "from cuda.ccuda cimport (\n  A,\n  B as C,\n)": (
        "from cuda.bindings.cydriver cimport (\n  A,\n  B as C,\n)"
    ),
    "from cuda import cudart": "from cuda.bindings import runtime as cudart",
    "cimport cuda.ccuda\ncdef cuda.ccuda.A* f(cuda.ccuda.B b) nogil:\n  return <cuda.ccuda.A*>b": (
        "cimport cuda.bindings.cydriver\n"
        "cdef cuda.bindings.cydriver.A* f(cuda.bindings.cydriver.B b) nogil:\n"
        "  return <cuda.bindings.cydriver.A*>b"
    ),
    "cimport cuda\ncdef cuda.ccuda.A a": (
        "cimport cuda.bindings.cydriver\ncdef cuda.bindings.cydriver.A a"
    ),
    "cimport cuda.ccuda\nimport cuda\nf'{cuda.__version__}'": (
        "cimport cuda.bindings.cydriver\nimport cuda.bindings\nf'{cuda.bindings.__version__}'"
    ),
    "import cuda.nvrtc\ndef f():\n  if cuda: a = cuda.nvrtc": (
        "import cuda.bindings.nvrtc\ndef f():\n  if cuda: a = cuda.bindings.nvrtc"
    ),
    # The cimport is in the module's .pxd.
    "cdef cuda.ccuda.A a": "cdef cuda.bindings.cydriver.A a",
    "cimport cuda.ccuda\ncdef class A:\n  cdef int cuda\n  def f(self): cuda.ccuda.g()": (
        "cimport cuda.bindings.cydriver\n"
        "cdef class A:\n  cdef int cuda\n  def f(self): cuda.bindings.cydriver.g()"
    ),
}


@pytest.mark.parametrize("name", ["a.pyx", "a.pxd", "a.pxi"])
@pytest.mark.parametrize(("before", "after"), REWRITES.items())
def test_rewrites(rewrite, name, before, after):
    assert rewrite(name, before) == (after, [])


@pytest.mark.parametrize(
    "code",
    [
        "cdef f(object cuda):\n  return cuda.ccuda",
        "def f(cuda): return cuda.ccuda",
        "a = [cuda.ccuda for cuda in b]\nf = lambda cuda: cuda.ccuda",
        "def f():\n  cdef Thing cuda\n  return cuda.ccuda",
        "def f():\n  cdef:\n    Thing cuda\n  return cuda.ccuda",
        "def f():\n  a, cuda = g()\n  return cuda.ccuda",
        "def f():\n  for cuda in a:\n    cuda.ccuda",
        "def f():\n  with a as cuda:\n    cuda.ccuda",
        "def f():\n  from numba import cuda\n  cuda.ccuda",
        "from . cimport ccuda\nfrom .cuda cimport ccuda  # cimport cuda.ccuda",
        'cdef extern from *:\n  """ // it\'s cuda.ccuda ( """\nfor i from 0 <= i < 2: c = c"("',
    ],
)
def test_other_names_stay(rewrite, code):
    after = f"cimport cuda.bindings.cydriver\n{code}"
    assert rewrite("a.pyx", f"cimport cuda.ccuda\n{code}") == (after, [])


@pytest.mark.parametrize(
    ("code", "note"),
    [
        ("f(", "error: does not parse, left as it is: '(' was never closed"),
        ("f(]", "error: does not parse, left as it is: unmatched ']'"),
        ("a\xa0= 1", "error: does not parse, left as it is: invalid character U+00A0"),
        ("'a", "error: does not parse, left as it is: unterminated string"),
        ("from cuda cimport", "error: does not parse, left as it is: incomplete import"),
    ],
)
def test_broken_file_stays(rewrite, code, note):
    text = f"cimport cuda.ccuda\n{code}\n"
    assert rewrite("a.pyx", text) == (text, [f"2: {note}"])


def test_removed_package_is_reported(rewrite):
    text = "cimport cuda._lib.utils as utils"
    note = "1: note: cuda._lib was private and is gone: use the public modules of cuda.bindings"
    assert rewrite("a.pxd", text) == (text, [note])
