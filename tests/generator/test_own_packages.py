"""A rule file with a [package] gives a wheel of its own, which needs no other bindings."""

import sys
import zipfile

import pytest

from cuda_bindgen import cli
from fakes.build import build_driver, environment
from generator.invented import make_toolkit
from support import nvidia_python, own_package, run_python
from support.cache import CACHE, ROOT
from support.extensions import build_extension, site_packages
from support.interpreters import run
from support.wheels import NEWEST_RELEASE, pip, toolkit_of

EXAMPLES = ROOT / "examples" / "libraries"


@pytest.fixture(scope="module")
def python():
    return own_package.bare_python()


def install(work, python):
    (wheel,) = (work / "dist").glob("my_*-1.0-*.whl")
    pip(python, "install", "--force-reinstall", "--no-deps", wheel)
    return wheel


@pytest.fixture(scope="module")
def curand(python):
    return install(own_package.built(), python)


def test_the_wheel_holds_only_its_own_package(curand):
    names = zipfile.ZipFile(curand).namelist()
    assert {name.split("/")[0] for name in names} == {"my_curand", "my_curand-1.0.dist-info"}
    assert {"my_curand/curand.pyi", "my_curand/cycurand.pxd", "my_curand/py.typed"} <= set(names)


def test_its_wheel_tells_which_uses_break(curand, tmp_path, capsys):
    api = zipfile.ZipFile(curand).read("my_curand/_internal/api.json").decode()
    (later := tmp_path / "api.json").write_text(api.replace('"set_stream"', '"use_stream"'))
    (program := tmp_path / "a.py").write_text(
        "from my_curand import curand\ncurand.set_stream(g, s)"
    )
    assert cli.main(["diff", str(curand), str(later), "--check", "--uses", str(program)]) == 1
    assert (
        capsys.readouterr().out == f"{program}:2:8: break: set_stream is now use_stream [migrate]\n"
    )


@pytest.mark.usefixtures("curand")
def test_its_exceptions_are_at_its_top(python):
    code = """
        import pickle
        from my_curand import LibraryError, SizeError
        print(*pickle.loads(pickle.dumps([LibraryError, SizeError])))
    """
    printed = run_python(code, python=python)
    assert printed == "<class 'my_curand.LibraryError'> <class 'my_curand.SizeError'>\n"


@pytest.mark.usefixtures("curand")
def test_it_has_a_trace_of_its_own(python):
    code = """
        from my_curand import curand, trace
        with trace.Trace(only="curand*") as seen:
            curand.create_generator_host(curand.RngType.PSEUDO_DEFAULT)
        print(*seen.leaks())
    """
    line = run_python(code, python=python)
    assert "curandCreateGeneratorHost(rng_type=CURAND_RNG_PSEUDO_DEFAULT) -> CURAND_STAT" in line


@pytest.mark.usefixtures("curand")
def test_it_works_alone_with_the_library_of_a_wheel(python):
    code = """
        import importlib.util, numpy
        from my_curand import curand
        numbers = numpy.empty(100_000, "f4")
        generator = curand.create_generator_host(curand.RngType.PSEUDO_DEFAULT)
        curand.generate_normal(generator, numbers, len(numbers), 5.0, 2.0)
        print(f"mean {numbers.mean():.1f}, deviation {numbers.std():.1f}")
        print(importlib.util.find_spec("cuda.bindings"))
        print("site-packages/nvidia/cu13/lib/libcurand" in open("/proc/self/maps").read())
    """
    assert run_python(code, python=python) == "mean 5.0, deviation 2.0\nNone\nTrue\n"


@pytest.mark.usefixtures("curand")
@pytest.mark.parametrize("bindings", ["ours", "NVIDIA's"])
def test_it_takes_the_streams_of_either_bindings(python, bindings):
    code = """
        import sys
        sys.path.append(sys.argv[1])
        from cuda.bindings import driver, runtime
        from my_curand import curand
        generator = curand.create_generator_host(curand.RngType.PSEUDO_DEFAULT)
        streams = driver.CUstream(0), runtime.cudaStream_t(0)
        print([curand.set_stream(generator, stream) for stream in streams])
    """
    beside = sys.executable if bindings == "ours" else nvidia_python("13.5.1")
    assert run_python(code, site_packages(python), python=beside) == "[None, None]\n"


@pytest.mark.usefixtures("curand")
def test_the_fake_gpu_answers_for_it(python):
    code = """
        import sys
        sys.path.append(sys.argv[1])
        from cuda.bindings.testing import FakeGPU
        from my_curand import curand
        with FakeGPU() as gpu:
            gpu.on("curandCreateGenerator", lambda kind: kind)
            print(curand.create_generator(curand.RngType.PSEUDO_DEFAULT))
    """
    assert run_python(code, site_packages(python)) == "100\n"


@pytest.mark.usefixtures("curand")
def test_cython_can_cimport_it(python):
    source = """
from my_curand cimport cycurand
cdef int version = 0
cycurand.curandGetVersion(&version)
print(version // 1000)
"""
    folders = [toolkit_of(NEWEST_RELEASE) / "nvidia/cu13", site_packages(python) / "nvidia/cu13"]
    built = build_extension("own", source, "c++", python, folders)
    assert run_python("import own", python=python, env=built.environment) == "10\n"


@pytest.mark.usefixtures("curand")
def test_a_checked_module_reaches_the_driver_through_a_loader_of_its_own(python, toolkit):
    code = """
        import numpy
        from fakes import Fake
        from my_curand import algebra

        with Fake("libcuda.so.1") as fake:
            fake.on("cuPointerGetAttribute", returns=1)
            try:
                algebra.toyCreateVector(4, numpy.zeros(4, "f4"))
            except ValueError as error:
                print(error)
    """
    output = run_python(code, python=python, env=environment(build_driver(toolkit)))
    assert "pageable host memory" in output


def test_a_static_archive_is_linked_in(python):
    work, rules = CACHE / "own-nvptxcompiler", EXAMPLES / "nvptxcompiler.toml"
    summary = own_package.build(work, "--strict", "--toolkit", NEWEST_RELEASE, "--rules", rules)
    assert " 0 undecided, 0 skipped" in summary and "left out" not in summary
    install(work, python)
    assert run(python, EXAMPLES / "assemble.py") == "ELF file with the kernel: True\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"my-curand"', '"my curand"', "'my curand' is no name of a distribution"),
        ('"my-curand"', '"Cuda_Bindings"', "would replace the bindings"),
        ('"1.0"', '"1.0\\n"', "is no version"),
        ('"my_curand"', '"cuda.rand"', "cannot be imported as 'cuda.rand'"),
        ('"my_curand"', '"my.class"', "cannot be imported as 'my.class'"),
        ("", "", "more.toml is not for that"),
    ],
)
def test_a_wrong_package_is_refused(old, new, message, tmp_path, capsys):
    own, more = tmp_path / "own.toml", tmp_path / "more.toml"
    own.write_text(own_package.CURAND_RULES.read_text().replace(old, new))
    more.write_text(f'format = 1\nextends = "{"curand" if old else "driver"}"\n')
    command = ["generate", "--toolkit", make_toolkit(tmp_path / "kit"), "--out", tmp_path / "out"]
    assert cli.main(list(map(str, [*command, "--rules", own, "--rules", more]))) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("module", ["__init__", "class", "plain.import"])
def test_a_module_that_python_could_not_import_is_refused(module, tmp_path, capsys):
    rules = tmp_path / "rules.toml"
    rules.write_text(f'format = 1\nextends = "driver"\n[[surface]]\nmodule = "{module}"\n')
    command = ["generate", "--toolkit", make_toolkit(tmp_path / "kit"), "--out", tmp_path / "out"]
    assert cli.main(list(map(str, [*command, "--rules", rules]))) == 2
    assert f"'{module}' of driver has a name that Python reserves" in capsys.readouterr().err
