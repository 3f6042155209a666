"""Extensions that cimport the package: built as C, as C++, and against NVIDIA's .pxd files."""

import ast
import functools
import os
import sys
from pathlib import Path

import pytest
from cuda.bindings import driver, nvjitlink, nvrtc, nvvm, runtime
from cuda.bindings.trace import Trace

from fakes.build import build_cudart, build_driver, environment
from support import find_toolkit, nvidia_python, run_python
from support.cache import ROOT
from support.extensions import build_extension
from support.interpreters import run
from support.shared_cudart import shared_cudart_environment
from support.toolkit import own_header, toolkit_version

OUR_BUILDS = ["c", "c++"]
VERSION = toolkit_version(find_toolkit())

pytestmark = pytest.mark.skipif(VERSION < (12, 8), reason="the clients use CUDA 12.8's functions")
only_ours = pytest.mark.parametrize("build", OUR_BUILDS)


@functools.cache
def extension(name, build):
    text = Path(__file__).with_name(f"{name}.pyx").read_text()
    if build in OUR_BUILDS:
        return build_extension(name, text, build)
    if VERSION != (13, 0):
        pytest.skip("NVIDIA's 13.0.3 needs the headers of CUDA 13.0")
    return build_extension(name, text, "c++", nvidia_python("13.0.3"))


@pytest.fixture(params=[*OUR_BUILDS, "nvidia"])
def build(request):
    return request.param


@pytest.fixture
def client(build):
    return extension("qualified", build).load()


def run_client(build, code, *arguments, env):
    paths = [extension("qualified", build).environment["PYTHONPATH"], env.get("PYTHONPATH")]
    env = {**env, "PYTHONPATH": os.pathsep.join(filter(None, paths))}
    return run_python(code, *arguments, env=env).strip()


@only_ours
@pytest.mark.parametrize("name", ["qualified", "bare", "handles", "aliases"])
def test_builds_and_loads_without_a_warning(name, build):
    built = extension(name, build)
    assert built.log == ""
    run(sys.executable, "-W", "error", "-c", f"import {name}", cwd=built.path.parent)


def test_call_passes_arguments_and_status(client, fake_driver):
    fake_driver.on("cuMemAlloc", returns=2, dptr=0x1000)
    assert client.allocate(48) == (2, 0x1000)
    assert fake_driver.calls[0]["bytesize"] == 48


def test_the_trace_sees_its_calls(client, fake_driver):
    with Trace() as trace:
        client.allocate(48)
    assert [(call.arguments, call.file) for call in trace.calls] == [({"bytesize": 48}, __file__)]


def test_the_fake_gpu_answers_its_calls(build):
    code = """
        import qualified
        from cuda.bindings import runtime
        from cuda.bindings.testing import FakeGPU

        with FakeGPU(memory=50):
            runtime.cudaSetDevice(0)
            print([qualified.allocate(48)[0] for _ in range(2)])
    """
    assert run_client(build, code, env={}) == "[0, 2]"


def test_sentinel_from_the_library_is_an_ordinary_status(client, fake_driver):
    fake_driver.on("cuMemAlloc", returns=500)
    assert client.allocate(1) == (500, 0)


def test_enumerators(client):
    assert client.enumerators() == {
        "bare": 2,
        "by typedef": 500,
        "by tag": (600, 600),
        "runtime": (1, 2),
        "nvrtc": 6,
        "nvjitlink": 3,
        "nvvm": 9,
    }


def test_macros(client):
    assert client.macros() == {
        "versions": (VERSION[0] * 1000 + VERSION[1] * 10,) * 2,
        "array length": 64,
        "negative": -1,
        "flag": 1,
        "streams": (1, 2),
    }


def test_fields_reach_the_driver(client, fake_driver):
    seen = []
    fake_driver.on("cuMemSetAccess", lambda call: seen.append(call["desc"][0].location.id))
    fake_driver.on(
        "cuSurfObjectCreate", lambda call: seen.append(call["pResDesc"][0].res.linear.sizeInBytes)
    )
    fake_driver.on(
        "cuGraphNodeSetParams", lambda call: seen.append(call["nodeParams"][0].memset.value)
    )
    assert (client.set_access(3), client.create_surface(512), client.set_memset_node(7)) == (0,) * 3
    assert seen == [3, 512, 7]


def test_runtime_stream_serves_the_driver(client, fake_driver):
    assert client.synchronize(0x70) == 0
    assert fake_driver.calls[0]["hStream"] == 0x70


def test_callback_runs_on_a_foreign_thread(client, fake_driver):
    def call_back(call):
        fake_driver.call_from_thread(call["fn"], call["userData"])

    fake_driver.on("cuLaunchHostFunc", call_back)
    assert client.launch_host_function() == 1


def test_tensor_maps(client, fake_driver):
    def check_layout(call):
        assert call["tensorMap"] % 64 == 0
        assert call["globalDim"][:3] == [64, 32, 8]
        assert call["globalStrides"][:2] == [256, 8192]
        assert call["elementStrides"][:3] == [1, 2, 1]
        assert (call["tensorRank"], call["globalAddress"], call["swizzle"]) == (3, 0x1000, 2)

    def tiled(call):
        check_layout(call)
        assert call["boxDim"][:3] == [16, 4, 2]

    def im2col(call):
        check_layout(call)
        assert (call["pixelBoxLowerCorner"][0], call["pixelBoxUpperCorner"][0]) == (-1, 2)

    fake_driver.on("cuTensorMapEncodeTiled", tiled)
    fake_driver.on("cuTensorMapEncodeIm2col", im2col)
    fake_driver.on("cuTensorMapEncodeIm2colWide", check_layout)
    fake_driver.on("cuTensorMapReplaceAddress", tensorMap=(77).to_bytes(8, sys.byteorder))
    assert client.tensor_maps() == 77
    _, _, wide, replace = fake_driver.calls
    assert (wide["pixelBoxLowerCornerWidth"], wide["mode"]) == (-1, 1)
    assert replace["globalAddress"] == 0x2000


def test_compiler_libraries_and_runtime(client):
    assert b".entry empty" in client.compile_to_ptx(b'extern "C" __global__ void empty() {}')
    assert client.versions() == (nvjitlink.version(), nvvm.version())
    assert client.error_name(2) == b"cudaErrorMemoryAllocation"


def test_runtime_call_reaches_cudart(build, toolkit):
    code = """
        import sys, qualified
        from fakes import Fake

        with Fake(sys.argv[1]) as cudart:
            cudart.on("cudaMalloc", returns=2, devPtr=0x3000)
            print(qualified.allocate_with_runtime(80), cudart.calls[0]["size"])
    """
    output = run_client(build, code, build_cudart(toolkit), env=shared_cudart_environment())
    assert output == f"(2, {0x3000}) 80"


def test_bare_names(build, fake_driver):
    client = extension("bare", build).load()
    fake_driver.on("cuStreamCreate", phStream=0x50)
    assert client.create_stream() == (True, 0x50)
    assert fake_driver.calls[0]["Flags"] == 1
    assert client.names() == (b"cudaErrorInvalidValue", b"NVRTC_ERROR_COMPILATION", 4, 2, 6)


@only_ours
def test_libnvvm_alias(build):
    assert extension("aliases", build).load().version() == (True, nvvm.version())


@only_ours
def test_handle_classes(build, fake_driver):
    client = extension("handles", build).load()
    handles = [
        driver.CUstream(1),
        runtime.cudaStream_t(2),
        runtime.cudaArray_t(3),
        nvrtc.nvrtcProgram(4),
    ]
    assert client.addresses(*handles) == (1, 2, 3, 4)
    with pytest.raises(TypeError, match="CUstream"):
        client.addresses(driver.CUevent(1), *handles[1:])
    fake_driver.on("cuEventCreate", phEvent=0x60)
    assert client.create_event() == driver.CUevent(0x60)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        ("nvidia", "binary incompatibility"),
        ("c", "this_extension_was_built_on_cuda_bindgen__rebuild_it"),
    ],
)
def test_handle_classes_of_the_other_package_are_refused_with_a_hint(build, message):
    """The source is portable, but the objects' layout is not, and that must not pass unseen."""
    code = """
        try:
            import handles
        except (AttributeError, ValueError) as error:
            print(error)
    """
    other = sys.executable if build == "nvidia" else nvidia_python("13.0.3")
    assert message in run_python(code, python=other, env=extension("handles", build).environment)


@pytest.mark.large
@pytest.mark.parametrize("build", ["ours", "nvidia"])
def test_the_manuals_first_form_for_handles_runs_on_the_other_package(build, toolkit):
    page = (ROOT / "docs" / "cython.md").read_text().partition("## Handles from Python")[2]
    text = page.split("```")[1].removeprefix("cython")
    ours, theirs = sys.executable, nvidia_python("13.0.3")
    if VERSION != (13, 0):
        pytest.skip("NVIDIA's 13.0.3 needs the headers of CUDA 13.0")
    builder, runner = (theirs, ours) if build == "nvidia" else (ours, theirs)
    code = """
        import sys, portable
        from cuda.bindings import driver
        from fakes import Fake

        with Fake(sys.argv[1]) as fake:
            print(portable.synchronize(driver.CUstream(7)), fake.calls[-1]["hStream"])
    """
    env = build_extension("portable", text, "c++", builder).environment
    assert run_python(code, build_driver(toolkit), python=runner, env=env) == "0 0x7\n"


_FAILING_CALL = """
    import qualified

    try:
        qualified.allocate(1)
    except Exception as error:
        print(type(error).__name__, error)
"""


def test_missing_symbol_raises(build, toolkit):
    env = environment(build_driver(toolkit, without=["cuMemAlloc"]))
    output = run_client(build, _FAILING_CALL, env=env)
    assert output.startswith("FunctionNotFoundError")
    assert "cuMemAlloc" in output


def test_missing_library_raises(build, tmp_path):
    (tmp_path / "libcuda.so.1").write_text("The search ends at this file, which cannot be loaded.")
    output = run_client(build, _FAILING_CALL, env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert output.startswith("DynamicLibNotFoundError")
    assert "libcuda.so.1" in output


def test_each_library_has_its_sentinel(build, tmp_path):
    major = VERSION[0]
    sonames = ["libcuda.so.1", "libnvvm.so.4"]
    sonames += [f"lib{name}.so.{major}" for name in ("cudart", "nvrtc", "nvJitLink")]
    for soname in sonames:
        empty = ["-shared", "-x", "c", os.devnull, f"-Wl,-soname,{soname}"]
        run(os.environ.get("CC", "cc"), *empty, "-o", tmp_path / soname)
    code = """
        import ctypes, sys, qualified

        for path in sys.argv[1:]:
            ctypes.CDLL(path)
        print(qualified.failures())
    """
    output = run_client(build, code, *tmp_path.iterdir(), env=shared_cudart_environment())
    sentinels = [
        driver.CUresult.CUDA_ERROR_NOT_FOUND,
        runtime.cudaError_t.cudaErrorCallRequiresNewerDriver,
        nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_INPUT,
        -42,
        -42,
        0,
    ]
    assert ast.literal_eval(output) == [(each, "FunctionNotFoundError") for each in sentinels]


@only_ours
def test_structs_of_the_c_library_have_their_fields(build, monkeypatch):
    """Cython would set an unknown field in a temporary dict, and the timeout would be garbage."""
    pytest.importorskip("cuda.bindings.cycufile")
    monkeypatch.setenv("CPATH", str(own_header("cufile").parent))
    text = """from cuda.bindings cimport cycufile
cdef cycufile.timespec timeout
cdef cycufile.sockaddr_t address
timeout.tv_sec, timeout.tv_nsec, address.sa_family = 3, 4, 2
words = (<long*>&timeout)[0], (<long*>&timeout)[1], (<unsigned short*>&address)[0]
"""
    assert build_extension("libc_structs", text, build).load().words == (3, 4, 2)


@only_ours
def test_nvml(build, fake_nvml):
    fake_nvml.on("nvmlDeviceGetMemoryInfo", lambda call: setattr(call["memory"][0], "total", 2**40))
    assert extension("aliases", build).load().total_memory(8) == (True, 2**40)
    assert fake_nvml.calls[0]["device"] == 8
