"""Which uses the step from CUDA 12.9 to 13.0 breaks, and how they are mended.

In the code, `!` stands before each break and `?` before each note. Python is also read as Cython.
"""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuda_bindgen_compat.api import snapshot
from cuda_bindgen_compat.examiner import Examiner
from cuda_bindgen_compat.findings import apply, edits_of
from cuda_bindgen_compat.upgrade.project import Project
from cuda_bindgen_compat.upgrade.releases import Upgrade

HEAD = "from cuda.bindings import driver, runtime as rt\n"
C_HEAD = "from cuda.bindings cimport cydriver, cyruntime\n"
MARK = re.compile(r"!(?!=)|\?")


def examine(upgrade, text, path="/a.py", others=()):
    return Examiner(Project(others), upgrade, wants_legacy_names=False).examine(Path(path), text)


def assert_marks(upgrade, marked, *where):
    shown = MARK.sub("", marked)
    for finding in reversed(examine(upgrade, shown, *where)):
        mark = {"break": "!", "note": "?"}.get(finding.level, f"<{finding.message}>")
        shown = shown[: finding.offset] + mark + shown[finding.offset :]
    assert shown == marked


NAMES = [
    "rt.!cudaThreadSynchronize()\nrt.cudaDeviceSynchronize()",
    "import cuda.bindings.runtime\ncuda.bindings.runtime.!cudaThreadExit",
    "import cuda.cudart as old\nold.!cudaThreadExit",
    "from cuda import cuda\ncuda.!cuDeviceGetUuid_v2(0)",
    "from cuda.cudart import cudaFree, !cudaThreadExit as leave\nleave()",
    "from cuda.bindings.runtime import *\n!cudaThreadExit()",
    "from cuda.bindings.runtime import *\ndef cudaThreadExit(): pass\ncudaThreadExit()",
    "api = rt\ndef f(): return f'{api.!cudaThreadExit()}'",
    "cuda = lazy_import('cuda.cuda')\ncuda.!cuCtxCreate_v3",
    "getattr(rt, 'cudaThreadExit', None)\n!getattr(rt, 'cudaThreadExit')",
    "rt.cudaDeviceAttr.!cudaDevAttrCooperativeMultiDeviceLaunch",
    "from cuda.cuda import CUjit_target as T\nT.!CU_TARGET_COMPUTE_101, T.CU_TARGET_COMPUTE_100",
    "def f(a: rt.!cudaLaunchParams): return a",
    "def f(rt): rt.?cudaThreadExit()\nother.?cudaThreadExit()",
    "'rt.cudaThreadExit()'  # cuCtxCreate",
    "if not hasattr(rt, 'cudaThreadExit'): rt.cudaThreadExit = rt.cudaDeviceReset",
    "patch.!object(rt, 'cudaThreadExit')\npatch.object(rt, 'cudaThreadExit', create=True)",
    "patch('app.rt.?cudaThreadExit')\nmonkeypatch.setattr(rt, '?cudaThreadExit', f)",
    "log('cuCtxCreate')\nclass A:\n def cudaThreadExit(self): self.cudaThreadExit()",
    "lib = ctypes.CDLL('libcuda.so.1')\nlib.?cuCtxCreate_v4(a)",
    "class A:\n def __init__(self): self.api = rt\n def f(self): self.api.!cudaThreadExit()",
]

CALLS = [
    "driver.!cuCtxCreate(0, d)\ndriver.cuCtxCreate(None, 0, d)",
    "check(driver.!cuCtxCreate(flags=0, dev=d))",
    "from cuda.cuda import cuCtxCreate as make\n!make(0, d)",
    "make = driver.cuCtxCreate\ndef f(): !make(0, d)",
    "driver.?cuCtxCreate(*a)\ncall(driver.?cuCtxCreate, 0, d)\ncall(driver.cuGraphGetEdges, g)",
    "rt.!cudaMemPrefetchAsync(p, n, 0, s)\nrt.cudaMemPrefetchAsync(p, n, at, 0, s)",
    "rt.!cudaMemAdvise(p, n, a, -1)\nrt.!cudaMemAdvise(p, n, a, self.device_id)",
    "_, d = driver.cuDeviceGet(0)\ndriver.!cuMemAdvise(p, n, a, d)",
    "at = rt.cudaMemLocation()\nrt.cudaMemAdvise(p, n, a, at)\nrt.?cudaMemAdvise(p, n, a, x)",
    "rt.?cudaMemAdvise(p, n, a, device_loc)\nrt.?cudaMemAdvise(p, n, a, to_loc(device))",
    "def f(make=driver.?cuCtxCreate): pass\ntable = {1: driver.?cuCtxCreate}, [driver.cuInit]",
    "def f(api): api.?cuCtxCreate(0, d), api.cuCtxCreate(byref(c), 0, d)",
    "from other import proxy\nproxy.?cuCtxCreate(0, d)",
    "rt.cudaGraphKernelNodeCopyAttributes(a, b)",
    "rt.!cudaGraphKernelNodeCopyAttributes(hSrc=a, hDst=b)",
]

RESULTS = [
    "!e, a, b, n = driver.cuGraphGetEdges(g)\ne, a, b, data, n = driver.cuGraphGetEdges(g)",
    "!a, b, n = check(driver.cuGraphGetEdges(g))\na, b, data, n = check(driver.cuGraphGetEdges(g))",
    "r = driver.cuGraphGetEdges(g)\n!e, a, b, n = r\nr[0], r[-1], !r[3]",
    "!a, b, n = driver.cuGraphGetEdges(g)[1:]\ne, *rest = driver.cuGraphGetEdges(g)",
    "r = driver.cuGraphGetEdges(g)\nr = other()\ne, a, b, n = r",
    "e, a, b, !n, *_ = driver.cuGraphGetEdges(g)\ne, *_, n = driver.cuGraphGetEdges(g)",
    "e, *r = driver.cuGraphGetEdges(g)\n!a, b, n = r\na, b, data, n = r",
    "a, b, n = call(driver.?cuGraphGetEdges, g)",
    "def edges(): return driver.cuGraphGetEdges(g)\n!e, a, b, n = edges()",
    "def log(r):\n print(r)\n return r\n!e, a, b, n = log(driver.cuGraphGetEdges(g))",
    "!e, index = driver.cuMemcpyBatchAsync(a, b, c, d, e, f, g, h)",
]

FIELDS = [
    "e, p = rt.cudaGetDeviceProperties(0)\np.!clockRate, p.major, e.?clockRate, q.?clockRate",
    "check(rt.cudaGetDeviceProperties(0)).!computeMode",
    "rt.cudaGetDeviceProperties(0)[1].!clockRate",
    "(p,) = check(rt.cudaGetDeviceProperties(0))\np.!clockRate",
    "p = rt.cudaDeviceProp()\np.!clockRate = 1\np = other()\np.clockRate",
    "def f(p: Optional[rt.cudaDeviceProp], q: 'rt.cudaDeviceProp'): p.!clockRate, q.!clockRate",
    "def get():\n _, p = rt.cudaGetDeviceProperties(0)\n return p\nget().!clockRate",
    "class A:\n @property\n def p(self): return check(rt.cudaGetDeviceProperties(0))\n"
    "A().p.!clockRate",
    "class A:\n def __init__(self): _, self.p = rt.cudaGetDeviceProperties(0)\n"
    " def f(self): return self.p.!clockRate, self.?clockRate",
    "gpus = [rt.cudaGetDeviceProperties(n)[1] for n in a]\nfor gpu in gpus: gpu.?clockRate",
    "def show(gpu): gpu.?clockRate, gpu.major, attrgetter('?computeMode')(gpu)",
    "class A:\n def __init__(self): self.p = rt.cudaDeviceProp()\n"
    "class B(A):\n def f(self): self.p.?clockRate",
    "class A:\n def f(self):\n  self.clockRate = 1\n  return self.clockRate",
    "def f(): return f()\na = b = a\nf().?clockRate, a.?clockRate",
]

GUARDS = [
    "if hasattr(rt, 'cudaThreadExit'): rt.?cudaThreadExit()",
    "HAS = hasattr(rt, 'cudaThreadExit')\nHAS and rt.?cudaThreadExit()",
    "if hasattr(driver, 'cuCtxCreate'): driver.!cuCtxCreate(0, d)",
    "if hasattr(self, 'stream'): rt.!cudaThreadExit()",
    "if driver.CUDA_VERSION < 13000: driver.?cuCtxCreate(0, d)",
    "if driver.CUDA_VERSION >= 13000: pass\nelse: driver.?cuCtxCreate(0, d)",
    "v = check(driver.cuDriverGetVersion())\nif v >= 11040: driver.!cuDeviceGetUuid_v2(0)",
    "major, _ = get_version()\nrt.?cudaThreadExit() if major == 12 else rt.!cudaThreadExit()",
    "if parse(cuda.bindings.__version__) < parse('13.0'): rt.?cudaThreadExit()",
    "def f():\n if version >= (13, 0): return\n rt.?cudaThreadExit()",
    "if IS_CUDA_12 or is_old_version(): rt.?cudaThreadExit()",
    "if needs_conversion(a) and sm_version >= 90: rt.!cudaThreadExit()",
    "if cuda_version < 1300: rt.?cudaThreadExit()",
    "if getattr(rt, 'cudaThreadExit', None) is not None: rt.?cudaThreadExit()",
    "if CUDA_MAJOR in (11, 12): rt.?cudaThreadExit()",
    *(
        f"if {test}: raise E\nrt.!cudaThreadExit()"
        for test in (
            "sys.version_info < MINIMUM",
            "numpy.__version__ >= required",
            "pyarrow.__version__ >= '12.0'",
            "header.format_version != expected",
            "sm_version != 12",
            "is_new_version(a)",
            "driver_version < MINIMUM",
            "LEAST > cuda_version",
        )
    ),
    "version = pyarrow.__version__\nif version < '12': rt.!cudaThreadExit()",
    "if driver_version >= FIRST_UNSUPPORTED: raise E\nrt.?cudaThreadExit()",
    "if a: pass\nelif torch.version.cuda >= '13': pass\nelif b: rt.?cudaThreadExit()",
    "if sys.version_info < (3, 12): rt.!cudaThreadExit()",
    "e, v = driver.cuDriverGetVersion()\nif e != SUCCESS: raise E\nrt.!cudaThreadExit()",
    "e, v = driver.cuDriverGetVersion()\nif e: raise E\nrt.!cudaThreadExit()",
    "e, v = rt.cudaRuntimeGetVersion()\nif e > 0: raise E\nrt.!cudaThreadExit()",
    "e, v = driver.cuDriverGetVersion()\nif v < 13000: rt.?cudaThreadExit()",
    "major, minor = checked.nvrtc.nvrtcVersion()\nif major < 13: rt.?cudaThreadExit()",
    "e, n = ask(rt.cudaDeviceAttr.cudaDevAttrComputeCapabilityMajor)\n"
    "if n != 9: raise E\nrt.!cudaThreadExit()",
    "try: driver.?cuCtxCreate(0, d)\nexcept TypeError: pass",
    "try: driver.cuCtxCreate(None, 0, d)\nexcept TypeError: driver.?cuCtxCreate(0, d)",
    "try:\n from cuda.cudart import ?cudaThreadExit\n rt.!cudaThreadExit\nexcept ImportError: pass",
    "try: rt.!cudaThreadExit()\nexcept Exception: log()",
    "if 'cuCtxCreate_v4' in dir(driver): driver.?cuCtxCreate_v4(p, 0, d)",
    "with suppress(AttributeError): rt.?cudaThreadExit(), driver.!cuCtxCreate(0, d)",
    "if version < 13000: make = driver.cuCtxCreate\nelse: make = other\n?make(0, d)",
    "if version < 13000: make = other\nelse: make = driver.cuCtxCreate\n!make(0, d)",
    "r = driver.cuGraphGetEdges(g) if a else b\n!e, a, b, n = r",
    "if version < 13000: r = driver.cuGraphGetEdges(g)\nelse: r = other()\n?e, a, b, n = r",
    "try: r = driver.cuGraphGetEdges(g)\nexcept ValueError: pass\n!e, a, b, n = r",
    "@pytest.mark.skipif(version >= 13000, reason='')\ndef test(): rt.?cudaThreadExit()",
]

CHECKED = [
    "driver.!cuCtxCreate(0, d), rt.!cudaThreadExit(), driver.cuCtxCreate(None, 0, d)",
    "rt.cudaGetDeviceProperties(0).!clockRate",
    "driver.CUjit_target.!CU_TARGET_COMPUTE_101",
    "!a, b = driver.cuGraphGetEdges(g)\na, b, data = driver.cuGraphGetEdges(g)",
    "for node in driver.!cuGraphNodeGetDependencies(n): pass",
    "nodes, data = driver.?cuGraphNodeGetDependencies(n)\ndriver.cuGraphNodeGetDependencies(n)",
]

CYTHON = [
    "cdef int f(int d) except -1 nogil:\n  cydriver.!cuCtxCreate(&c, 0, <cydriver.CUdevice>d)",
    "cydriver.cuCtxCreate(&c, NULL, 0, d)\ncydriver.!cuGraphGetEdges(g, NULL, NULL, &n)",
    "cdef cyruntime.cudaDeviceProp a, *b\ncdef int n = a.!clockRate + b.!clockRate",
    "cdef f(const cyruntime.cudaDeviceProp* p, q): return p.!clockRate, q.?clockRate",
    "cdef class A:\n  cdef:\n    cyruntime.cudaDeviceProp p\n  def f(self): self.p.!clockRate",
    "cdef cyruntime.cudaDeviceProp* p\np[i].!clockRate",
    "cdef cydriver.CUmemLocation at\ncydriver.cuMemAdvise(p, n, a, at)",
    "cdef cydriver.CUdevice at\ncydriver.!cuMemAdvise(p, n, a, at)",
    "from cuda.ccudart cimport *\nwith nogil: f(!cudaDevAttrCooperativeMultiDeviceLaunch)",
    "from cuda.ccudart cimport *\ncdef extern from *:\n  int cudaThreadExit()\ncudaThreadExit()",
    "IF CUDA_VERSION < 13000:\n  cyruntime.?cudaThreadExit()",
]


@pytest.mark.parametrize("path", ["/a.py", "/a.pyx"])
@pytest.mark.parametrize("code", NAMES + CALLS + RESULTS + FIELDS + GUARDS)
def test_python(upgrade, code, path):
    assert_marks(upgrade, HEAD + code, path)


@pytest.mark.parametrize("code", CHECKED)
def test_the_checked_modules(upgrade, code):
    assert_marks(upgrade, HEAD.replace("bindings", "bindings.checked") + code)


def test_a_snapshot_without_them_gives_notes_by_name(upgrade):
    hosts = {name: each for name, each in upgrade.new.libraries.items() if not each.host}
    stored = snapshot.Snapshot(upgrade.new.toolkit, hosts)
    code = "from cuda.bindings.checked import driver, runtime\nruntime.?cudaThreadExit()\n"
    assert_marks(Upgrade(upgrade.old, stored), f"{code}driver.?cuCtxCreate(0, d)")


def test_a_lazy_import_is_followed(upgrade):
    assert_marks(upgrade, f"lazy {HEAD}rt.!cudaThreadExit()")


def test_a_name_that_is_bound_very_often_is_not_rewritten_on_part_of_the_evidence(upgrade):
    code = "make = other\n" + "if a: make = driver.cuCtxCreate\n" * 100 + "make(0, d)"
    [finding] = examine(upgrade, HEAD + code)
    assert (finding.level, finding.edits) == ("break", ())


def test_a_case_of_another_release_guards(upgrade):
    cases = " case 11 | 12: rt.?cudaThreadExit()\n case 13: rt.!cudaThreadExit()\n"
    assert_marks(upgrade, f"{HEAD}match cuda_major:\n{cases} case _: rt.!cudaThreadExit()")
    assert_marks(upgrade, f"{HEAD}match count:\n case 12: rt.!cudaThreadExit()")


@pytest.mark.parametrize("code", CYTHON)
def test_cython(upgrade, code):
    assert_marks(upgrade, C_HEAD + code, "/a.pyx")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("src/app/a.py", "from ._cuda import driver\ndriver.!cuCtxCreate(0, d)"),
        ("src/app/a.py", "from . import _cuda\n_cuda.properties().!clockRate"),
        ("src/app/a.py", "from app._cuda import *\nrt.!cudaThreadExit()"),
        ("tests/a.py", "import app\napp.driver.!cuCtxCreate(0, d)"),
        ("tests/a.py", "from elsewhere import rt\nrt.?cudaThreadExit()"),
        ("src/app/fast.pyx", "cyruntime.!cudaThreadExit()"),
    ],
)
def test_names_are_followed_through_the_project(upgrade, tmp_path, name, code):
    project = {
        "__init__.py": "from ._cuda import *",
        "_cuda.py": f"{HEAD}from app import *\ndef properties(): return rt.cudaDeviceProp()",
        "fast.pxd": C_HEAD,
    }
    (folder := tmp_path / "src" / "app").mkdir(parents=True)
    for file, text in project.items():
        (folder / file).write_text(text)
    assert_marks(upgrade, code, tmp_path / name, list(folder.iterdir()))


def test_a_module_that_is_too_deep_does_not_stop_its_importer(upgrade, tmp_path):
    (deep := tmp_path / "deep.pyx").write_text("(" * 5000 + ")" * 5000)
    code = f"{HEAD}from deep import *\nrt.!cudaThreadExit(cudaThreadSynchronize)"
    assert_marks(upgrade, code, tmp_path / "a.py", [deep])


REWRITES = {
    "driver.cuCtxCreate(0, d)": "driver.cuCtxCreate(None, 0, d)",
    "driver.cuCtxCreate(  # (,\n  (a or b), d)": "driver.cuCtxCreate(  # (,\n  None, (a or b), d)",
    "driver.cuCtxCreate(dev=d, flags=0)": (
        "driver.cuCtxCreate(ctxCreateParams=None, dev=d, flags=0)"
    ),
    "driver.cuCtxCreate(0, dev=d)": "driver.cuCtxCreate(None, 0, dev=d)",
    "rt.cudaGraphAddNode(g, (a,), len([a, ',']), p)": (
        "rt.cudaGraphAddNode(g, (a,), None, len([a, ',']), p)"
    ),
    "rt.cudaGraphAddDependencies(g, a, b, numDependencies=1)": (
        "rt.cudaGraphAddDependencies(g, a, b, edgeData=None, numDependencies=1)"
    ),
    "patch.object(driver, 'cuDeviceGetUuid_v2')": "patch.object(driver, 'cuDeviceGetUuid')",
    "from cuda.bindings.checked import driver\ndriver.cuCtxCreate(0, d)": (
        "from cuda.bindings.checked import driver\ndriver.cuCtxCreate(None, 0, d)"
    ),
    "driver.cuCtxCreate_v4(p, 0, d)": "driver.cuCtxCreate(p, 0, d)",
    "rt.cudaMemAdvise_v2(p, n, a, location)": "rt.cudaMemAdvise(p, n, a, location)",
    "from cuda.cuda import cuCtxCreate_v4\ncuCtxCreate_v4(p, 0, d)": (
        "from cuda.cuda import cuCtxCreate as cuCtxCreate_v4\ncuCtxCreate_v4(p, 0, d)"
    ),
    "from cuda.cuda import *\ncuDeviceGetUuid_v2(0)": "from cuda.cuda import *\ncuDeviceGetUuid(0)",
    "rt.cudaDeviceAttr.cudaDevAttrMaxTimelineSemaphoreInteropSupported": (
        "rt.cudaDeviceAttr.cudaDevAttrTimelineSemaphoreInteropSupported"
    ),
    f"{C_HEAD}cydriver.cuCtxCreate(&c, 0, d)": f"{C_HEAD}cydriver.cuCtxCreate(&c, NULL, 0, d)",
}


@pytest.mark.parametrize(("before", "after"), REWRITES.items())
def test_what_is_certain_is_mended_once(upgrade, before, after):
    for path in ["/a.pyx"] if "cimport" in before else ["/a.py", "/a.pyx"]:
        assert apply(HEAD + before, examine(upgrade, HEAD + before, path)) == HEAD + after
        left = examine(upgrade, HEAD + after, path)
        assert [each for each in left if each.level != "note" or each.edits] == []


@pytest.mark.parametrize(
    "code",
    [
        "if a: driver = other\ndriver.cuCtxCreate(0, d)",
        "if a: driver = other\ndriver.cuDeviceGetUuid_v2(0)",
        "if version < 13000: driver.cuCtxCreate(0, d)",
        "from cuda.cuda import *\ndef cuDeviceGetUuid(d): cuDeviceGetUuid_v2(d)",
        "make = driver.cuCtxCreate\nwhile a:\n make(0, d)\n make = other",
        "make = driver.cuCtxCreate\nfor a in b:\n make(0, d)\n make = other",
        "make = getattr(driver, 'cuCtxCreate', other)\nmake(0, d)",
        "driver.cuCtxCreate = spy\ndriver.cuCtxCreate(0, d)",
        "driver.cuDeviceGetUuid_v2 = spy\ndriver.cuDeviceGetUuid_v2(0)",
        "driver.cuCtxCreate_v4(0, d)",
        "driver.cuMemPrefetchAsync(p, n, d, s)",
        f"{C_HEAD}cydriver.cuGraphGetEdges(g, NULL, NULL, &n)",
    ],
)
def test_what_is_not_certain_is_only_reported(upgrade, code):
    for path in ["/a.pyx"] if "cimport" in code else ["/a.py", "/a.pyx"]:
        findings = examine(upgrade, HEAD + code, path)
        assert (len(findings), edits_of(findings)) == (1, [])


@pytest.mark.parametrize(
    "code",
    [
        "from own import *\n{}(0)",
        "import own\nown.{}(0)",
        "from own import {} as uuid",
    ],
)
@pytest.mark.parametrize(
    ("own", "written"),
    [("", "cuDeviceGetUuid"), ("def cuDeviceGetUuid(): pass", "cuDeviceGetUuid_v2")],
)
def test_a_name_that_a_star_passes_on_is_renamed_unless_the_heir_is_taken(
    upgrade, tmp_path, code, own, written
):
    (module := tmp_path / "own.py").write_text(f"from cuda.bindings.driver import *\n{own}")
    before = code.format("cuDeviceGetUuid_v2")
    [finding] = examine(upgrade, before, tmp_path / "a.py", [module])
    assert (finding.level, apply(before, [finding])) == ("break", code.format(written))


SAMPLES = NAMES + CALLS + RESULTS + FIELDS + GUARDS + CYTHON + list(REWRITES)


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(SAMPLES), min_size=1, max_size=3), st.randoms())
def test_any_mix_with_a_token_lost_is_mended_once_or_reported(upgrade, samples, random):
    tokens = re.findall(r"\w+|\W", MARK.sub("", "\n".join(samples)))
    del tokens[random.randrange(len(tokens))]
    for path, head in (("/a.py", HEAD), ("/a.pyx", HEAD + C_HEAD)):
        findings = examine(upgrade, text := head + "".join(tokens), path)
        if edits_of(findings):
            again = examine(upgrade, apply(text, findings), path)
            assert [each for each in again if each.edits or each.level == "error"] == []


def test_a_step_back_gets_no_advice_for_the_step_forward(upgrade):
    [finding] = examine(
        Upgrade(upgrade.new, upgrade.old), f"{HEAD}rt.cudaMemAdvise(p, n, a, location)"
    )
    assert finding.message == (
        "cudaMemAdvise takes (devPtr, count, advice, device), not (devPtr, count, advice, location)"
    )


def test_a_notebook_is_one_program(upgrade):
    def notebook(call):
        sources = [HEAD, "%matplotlib inline", f"a = 1\n%time {call}"]
        return json.dumps({"cells": [{"cell_type": "code", "source": each} for each in sources]})

    before = notebook("driver.cuCtxCreate(0, d)")
    [finding] = examine(upgrade, before, "/a.ipynb")
    assert finding.message.startswith("cell 3, line 2: cuCtxCreate takes")
    assert apply(before, [finding]) == notebook("driver.cuCtxCreate(None, 0, d)")


@pytest.mark.parametrize(
    ("magic", "level"), [("%%timeit a = ", "break"), ("%memit ", "note"), ("%%px\n", "note")]
)
def test_a_call_in_a_magic_is_told_of(upgrade, magic, level):
    sources = [HEAD, f"{magic}driver.cuCtxCreate(0, d)\npass"]
    text = json.dumps({"cells": [{"cell_type": "code", "source": each} for each in sources]})
    [finding] = examine(upgrade, text, "/a.ipynb")
    assert (finding.level, finding.name) == (level, "driver.cuCtxCreate")
    assert finding.offset == text.index("cuCtxCreate")


def test_changes_that_cuda_13_does_not_show():
    stored = Path(__file__).parents[1] / "generator" / "test_diff_format_1.json"
    edited = stored.read_text().replace('"rows"', '"lines"').replace('HEAT": "int', 'HEAT": "str')
    edited = edited.replace(
        '"offset": 4, "c_type": "int", "reads": "int"',
        '"offset": 4, "c_type": "int", "reads": "str"',
    )
    old, new = (snapshot.decode(each.encode(), "") for each in (stored.read_text(), edited))
    code = "from cuda.bindings import oven\nt = oven.ovenTray()\nt.columns = t.rows\nt.columns"
    findings = examine(Upgrade(old, new), code)
    assert [each.message for each in findings] == [
        "ovenTray.rows is now lines",
        "ovenTray.columns gives str, not int",
    ]
    assert apply(code, findings) == code.replace("rows", "lines")
    [finding] = examine(Upgrade(old, replace(new, libraries={})), code)
    assert (finding.message, finding.offset) == ("oven is gone", code.index("oven"))


def test_a_field_that_the_new_class_of_a_result_lacks(upgrade):
    new = snapshot.decode(snapshot.encode(upgrade.old), "")
    functions = new.libraries["nvml"].functions
    was = functions["nvmlDeviceGetPlatformInfo"]
    now = replace(was, python=replace(was.python, returns="PlatformInfo_v2"))
    functions["nvmlDeviceGetPlatformInfo"] = now
    code = "from cuda.bindings import nvml\ninfo = nvml.device_get_platform_info(d)\n"
    uses = "info.ib_guid, info.!rack_guid, nvml.PlatformInfo_v1().rack_guid"
    assert_marks(Upgrade(upgrade.old, new), code + uses)
