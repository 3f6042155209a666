"""`cuda-bindgen build`: failures, interruptions, other Pythons and equal bytes."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cuda_bindgen.machines import HOST, MACHINES
from generator.invented import STATUS, make_toolkit, plan_library
from support import run_python
from support.cache import ROOT
from support.interpreters import run

BUILD = [sys.executable, "-m", "cuda_bindgen", "build"]
VERSIONS = ["3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15", "3.15t"]


@pytest.fixture
def start_with_compiler(tmp_path):
    """Starts a build whose compiler is a shell script, with all that it writes under tmp_path."""

    def start(script, **variables):
        compiler = tmp_path / "compiler"
        compiler.write_text(f"#!/bin/sh\n{script}\n")
        compiler.chmod(0o755)
        (tmp_path / "tmp").mkdir()
        env = {**os.environ, "CXX": str(compiler), "TMPDIR": str(tmp_path / "tmp"), **variables}
        env.pop("CMAKE_CXX_COMPILER_LAUNCHER", None)
        command = [*BUILD, "--no-build-isolation", "--out", tmp_path / "out"]
        return subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True)

    return start


def assert_nothing_is_left(folder):
    assert not (folder / "out").exists()
    assert not list((folder / "tmp").iterdir())


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_a_failed_build_says_why_and_leaves_nothing(start_with_compiler, tmp_path):
    # The pin of an earlier wheel, as docs/wheels.md advises it, must not stop the build sooner.
    (pins := tmp_path / "constraints.txt").write_text("cuda-bindings==12.0.0")
    recipe = dict.fromkeys(["PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT"], str(pins))
    build = start_with_compiler("echo 'out of coffee' >&2; exit 1", **recipe)
    error = build.communicate(timeout=300)[1]
    assert build.returncode == 2
    assert "the wheel did not build" in error and "out of coffee" in error
    assert "Traceback" not in error
    assert_nothing_is_left(tmp_path)


@pytest.mark.parametrize("first", ["", '[ "$1" = -xc ] && exit'], ids=["asking", "compiling"])
def test_a_terminated_build_stops_its_compilers_and_leaves_nothing(
    start_with_compiler, tmp_path, first
):
    note = tmp_path / "pid"
    hang = f"echo $$ > '{note}.new'; mv '{note}.new' '{note}'; exec sleep 300"
    build = start_with_compiler(f"{first}\n{hang}")
    while not note.exists():
        assert build.poll() is None
        time.sleep(0.05)
    build.send_signal(signal.SIGTERM)
    error = build.communicate(timeout=60)[1]
    assert (build.returncode, error.splitlines()[-1]) == (143, "cuda-bindgen: interrupted")
    assert not is_running(int(note.read_text()))
    assert_nothing_is_left(tmp_path)


@pytest.mark.parametrize("python", ["no-such-python", "true"])
def test_what_is_no_python_is_refused(python):
    done = subprocess.run([*BUILD, "--python", python], capture_output=True, text=True)
    assert done.returncode == 2
    assert "--python" in done.stderr and python in done.stderr


def refusal(*options, **variables):
    command = [*BUILD, *map(str, options)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr


def test_a_python_with_no_headers_is_refused_before_any_build(tmp_path):
    (python := tmp_path / "python").write_text("#!/bin/sh\necho cpython-312-x /no headers")
    python.chmod(0o755)
    error = refusal("--python", sys.executable, "--python", python)
    assert f"{python} has no Python.h in /no headers" in error


@pytest.fixture
def toy_options(tmp_path):
    kit = make_toolkit(tmp_path / "kit; [13")
    package = '[package]\n name = "toy"\n version = "1.0"\n import = "my_toy"'
    plan_library(kit / "include", f"{STATUS}toyResult toyInit(void);", package)
    return ["--toolkit", kit, "--rules", kit / "include/toy.toml", "--no-build-isolation"]


def test_cmake_finds_sources_and_headers_in_folders_with_odd_names(toy_options, tmp_path):
    command = [*BUILD, *toy_options, "--work-dir", tmp_path / "project [old]"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as build:
        while build.poll() is None and not list(tmp_path.glob("project*/*/build.ninja")):
            time.sleep(0.05)
        build.terminate()  # It is configured, which is far enough.
        assert "did not build" not in build.communicate()[1]
    (listing,) = tmp_path.glob("project*/*/compile_commands.json")
    commands = {Path(each["file"]): each["command"] for each in json.loads(listing.read_text())}
    assert any("CMakeFiles/support.dir" in command for command in commands.values())
    loader = shlex.split(commands[listing.parents[1] / "source/src/toy/loader.cpp"])
    assert any(Path(word[2:], "toy.h").is_file() for word in loader if word.startswith("-I"))


@pytest.mark.parametrize("name", ["a;b", "a["])
def test_a_work_folder_that_cmake_cannot_take_is_refused(toy_options, tmp_path, name):
    error = refusal(*toy_options, "--work-dir", tmp_path / name, "--out", tmp_path)
    assert "give another --work-dir" in error


def test_what_a_cross_build_lacks_is_named(tmp_path):
    other = next(each for each in MACHINES if each != HOST)
    assert "needs --target-python" in refusal("--target", other)
    assert "is for a --target" in refusal("--target-python", tmp_path)
    options = ["--target", other, "--target-python"]
    assert f"there is no {tmp_path}/include/python3." in refusal(*options, tmp_path)
    assert f"no compiler c++ for {other}" in refusal(*options, sys.base_prefix, CXX="c++")


def build_wheel(folder, *options, **variables):
    env = {**os.environ, "CCACHE_DISABLE": "1", **variables}
    run(*BUILD, "--work-dir", folder / "work", "--out", folder / "out", *options, env=env)
    [wheel] = (folder / "out").iterdir()
    return wheel


@pytest.mark.large
def test_two_builds_give_the_same_bytes(tmp_path):
    """The isolated one is given the versions of the tools that the other uses."""
    constraints = tmp_path / "constraints.txt"
    installed = run(sys.executable, "-m", "pip", "list", "--format=freeze").splitlines()
    constraints.write_text("\n".join(x for x in installed if x.lower().startswith(("cyt", "sci"))))
    first = build_wheel(tmp_path / "a", "--no-build-isolation")
    second = build_wheel(tmp_path / "with spaces", PIP_BUILD_CONSTRAINT=str(constraints))
    assert first.read_bytes() == second.read_bytes()


def python_of(version):
    found = shutil.which(f"python{version}")
    works = found and subprocess.run([found, "-V"], capture_output=True).returncode == 0
    return found if works else None


@pytest.mark.large
def test_one_command_builds_a_wheel_for_each_python(tmp_path):
    versions = list(filter(python_of, VERSIONS))[:2]
    if len(versions) < 2:
        pytest.skip("there are no two python3.X on PATH")
    pythons = [f"--python=python{version}" for version in [*versions, versions[0]]]
    rules = ROOT / "examples" / "libraries" / "nvptxcompiler.toml"
    output = run(*BUILD, "--toolkit", "latest", "--rules", rules, *pythons, "--out", tmp_path)
    assert output.count("Built ") == 2
    abis = sorted(wheel.name.split("-")[3] for wheel in tmp_path.glob("*-manylinux*.whl"))
    assert abis == [f"cp{version.replace('.', '')}" for version in versions]


@pytest.mark.large
@pytest.mark.parametrize("version", VERSIONS)
def test_each_python_builds_and_runs(version, tmp_path):
    if (base := python_of(version)) is None:
        pytest.skip(f"there is no python{version} on PATH")
    python = tmp_path / "venv" / "bin" / "python"
    run(base, "-m", "venv", "--without-pip", tmp_path / "venv")
    wheel = build_wheel(tmp_path, "--python", python)
    run(sys.executable, "-m", "pip", "--python", python, "install", f"{wheel}[all]")
    assert "compiled a kernel" in run(python, ROOT / "examples/compile_without_gpu.py")
    code = """
        import sys
        from cuda.bindings import cydriver, driver, runtime

        print(driver.CUuuid(bytes=b"\\xff" * 16).bytes.hex())
        print(getattr(sys, "_is_gil_enabled", lambda: True)())
    """
    assert run_python(code, python=python).split() == ["ff" * 16, str(not version.endswith("t"))]
