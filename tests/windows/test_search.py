"""Where DLLs are found, and where they are not."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from cuda.bindings._version import __version_tuple__

from fakes.headers import CC
from support.interpreters import run
from support.system import file_name

MAJOR = __version_tuple__[0]
NVRTC = file_name(f"libnvrtc.so.{MAJOR}")
WHEEL = f"nvidia/cu{MAJOR}/bin/x86_64"
SOURCE = """
int cudlaGetVersion(long long* version) {{ *version = {0}; return 0; }}
int cuDriverGetVersion(int* version) {{ *version = {0}; return 0; }}
int nvmlDeviceGetCount_v2(int* count) {{ *count = {0}; return 0; }}
int nvrtcVersion(int* major, int* minor) {{ *major = {0}; return 0; }}
"""
CUDLA = "cudla.get_version()"  # No wheel has its DLL.


@pytest.fixture
def root(tmp_path):
    (folder := tmp_path / "Program Fïles 名前").mkdir()
    return folder


@pytest.fixture
def make_dll(root):
    def make(name, answer=0, source=SOURCE, *needed):
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        run(CC, "-shared", "-xc", "-", "-xnone", *needed, "-o", path, input=source.format(answer))
        return path

    return make


@pytest.fixture
def evaluate(root):
    """In the folder `root`, and with the code page that Windows has by default."""

    def evaluate(expression, **variables):
        code = f"""
from cuda.bindings import cudla, driver, nvml, nvrtc
try:
    print(ascii({expression}))
except Exception as error:
    print(type(error).__name__, ascii(str(error)))
"""
        env = os.environ | {name: str(each) for name, each in variables.items()}
        return run(sys.executable, "-c", code, cwd=root, env=env | {"PYTHONUTF8": "0"}).strip()

    return evaluate


def test_the_order_of_the_places(make_dll, evaluate, root):
    places = [
        ("CUDA_PATH_V13_2", "release", "bin/x64"),
        ("CUDA_HOME", "home", "bin"),
        ("CUDA_PATH", "installed", "bin/x64"),
        ("PATH", "on path", ""),
        ("CONDA_PREFIX", "conda", "Library/bin"),
        ("PYTHONPATH", "site", WHEEL),
    ]
    variables = {}
    for number, (variable, prefix, folder) in enumerate(places):
        make_dll(f"{prefix}/{folder}/cudla.dll", number)
        variables[variable] = root / prefix
        assert evaluate(CUDLA, **variables) == str(number)


def test_the_installer_s_other_major_version_is_passed_over(make_dll, evaluate, root):
    make_dll("old/bin/cudla.dll", 12), make_dll("new/bin/x64/cudla.dll", 13)
    old, new = root / "old", root / "new"
    assert evaluate(CUDLA, CUDA_PATH=old, CUDA_PATH_V12_9=old, CUDA_PATH_V13_0=new) == "13"


def test_nothing_comes_from_the_working_folder(make_dll, evaluate):
    for name in ("cudla.dll", "bin/cudla.dll", "nvcuda.dll", "nvml.dll"):
        make_dll(name)
    for call in (CUDLA, "driver.cuDriverGetVersion()", "nvml.device_get_count_v2()"):
        assert "Cannot load" in evaluate(call, PATH=".;;bin;C:;C:bin")


def test_what_a_dll_needs_comes_from_beside_it(make_dll, evaluate, root):
    sibling = "int sibling() {{ return {0}; }}"
    make_dll("sibling.dll", 1, sibling)
    beside = make_dll("kit/bin/sibling.dll", 2, sibling)
    source = "int sibling(); int cudlaGetVersion(long long* v) {{ *v = sibling(); return 0; }}"
    make_dll("kit/bin/cudla.dll", 0, source, beside)
    assert evaluate(CUDLA, CUDA_PATH=root / "kit") == "2"
    beside.unlink()
    assert "cudla.dll needs a DLL that is missing" in evaluate(CUDLA, CUDA_PATH=root / "kit")


def test_the_real_nvrtc_takes_no_builtins_from_the_working_folder(make_dll, evaluate):
    (real,) = Path(sys.prefix).rglob("nvrtc-builtins*.dll")
    make_dll(real.name)
    program = "nvrtc.nvrtcCreateProgram(b'__global__ void k() {}', b'k.cu', 0, [], [])[1]"
    assert evaluate(f"int(nvrtc.nvrtcCompileProgram({program}, 0, [])[0])") == "0"


@pytest.mark.parametrize(
    ("name", "call"),
    [("nvcuda.dll", "driver.cuDriverGetVersion()[1]"), ("nvml.dll", "nvml.device_get_count_v2()")],
)
def test_the_driver_s_own_come_from_the_system_s_folder_alone(make_dll, evaluate, root, name, call):
    for folder in ("bin", "Library/bin", WHEEL):
        library = make_dll(f"kit/{folder}/{name}", 7)
    places = dict.fromkeys(["CUDA_PATH", "CONDA_PREFIX", "PYTHONPATH"], root / "kit")
    assert "Install the NVIDIA driver" in evaluate(call, PATH=library.parent, **places)
    installed = Path(shutil.copy(library, Path(os.environ["SYSTEMROOT"], "system32")))
    try:
        assert evaluate(call) == "7"
    finally:
        installed.unlink()


def test_a_copy_does_not_disguise_another_major(make_dll, evaluate, root):
    other = make_dll(f"site/{WHEEL}/nvrtc64_120_0.dll")
    other.rename(other.with_name(NVRTC))
    error = evaluate("nvrtc.nvrtcVersion()", PYTHONPATH=root / "site")
    assert "is really nvrtc64_120_0.dll" in error


@pytest.mark.parametrize("kept", [0, 40, 2000])
def test_a_broken_dll_is_named(make_dll, evaluate, root, kept):
    path = make_dll(f"site/{WHEEL}/{NVRTC}")
    path.write_bytes(path.read_bytes()[:kept])
    error = evaluate("nvrtc.nvrtcVersion()", PYTHONPATH=root / "site")
    assert error.startswith("DynamicLibNotFoundError") and ascii(str(path))[1:-1] in error


def test_the_report_says_where_each_library_is():
    lines = run(sys.executable, "-m", "cuda.bindings").splitlines()
    report = {label: fact.strip() for label, _, fact in (line.partition(":") for line in lines)}
    folder = Path(sys.prefix, "Lib", "site-packages", WHEEL)
    assert report["nvrtc"].startswith(str(folder / NVRTC))
    assert report["runtime"].startswith(str(folder / f"cudart64_{MAJOR}.dll"))
    assert "nvcuda.dll is not in the system's folder" in report["driver"]
