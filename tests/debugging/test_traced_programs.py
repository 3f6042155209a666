"""CUDA_BINDINGS_TRACE, in programs that crash, fork and exit."""

import os
import re
import subprocess
import sys
import textwrap

import pytest

from fakes.build import build_driver, environment
from support.system import file_name


@pytest.fixture
def run(toolkit, tmp_path):
    def run(code, setting="1", **others):
        (tmp_path / "app.py").write_text(f"\n{textwrap.dedent(code)}")
        variables = {f"CUDA_BINDINGS_TRACE_{name.upper()}": str(v) for name, v in others.items()}
        variables |= environment(build_driver(toolkit))
        variables = os.environ | variables | {"CUDA_BINDINGS_TRACE": setting}
        command = [sys.executable, tmp_path / "app.py"]
        return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)

    return run


START = "import os, threading; from cuda.bindings import driver, nvrtc"


def test_lines_survive_a_crash_and_show_the_search(run):
    done = run(f"{START}\ndriver.cuInit(0); nvrtc.nvrtcVersion(); os.kill(os.getpid(), 9)")
    assert abs(done.returncode) == 9
    loads = [line for line in done.stderr.splitlines() if " load(" in line]
    calls = [line for line in done.stderr.splitlines() if line not in loads]
    assert re.fullmatch(r"app.py:3  cuInit\(Flags=0\) -> CUDA_SUCCESS  \d+ [µm]s", calls[0])
    driver = file_name("libcuda.so.1")
    assert re.search(rf'library="{driver}", sought=\[.*\]\) -> path=".+{driver}', loads[0])
    assert "nvrtcVersion() -> NVRTC_SUCCESS, major=" in calls[1] and "nvrtc" in loads[1]


def test_off_it_loads_nothing(run):
    done = run(f"{START}\ndriver.cuInit(0); import sys; print(*sys.modules)", "0")
    assert done.stderr == "" and "driver" in done.stdout and "_thunks" not in done.stdout


def test_a_file_and_a_choice_of_functions(run, tmp_path):
    calls = "driver.cuInit(0), driver.cuMemAlloc(1), driver.cuCtxSynchronize()"
    code = f"{START}\n{calls}; print(os.getpid())"
    done = run(code, only="cuMem*, cuInit", file=tmp_path / "é {pid}.log")
    lines = (tmp_path / f"é {done.stdout.strip()}.log").read_text().splitlines()
    assert (done.stderr, [line.split()[1] for line in lines]) == (
        "",
        ["cuInit(Flags=0)", "cuMemAlloc(bytesize=1)"],
    )


def test_leaks_are_listed_at_exit(run):
    make = "nvrtc.nvrtcCreateProgram('', '{}', 0, [], [])[1]"
    code = f"{START}\nnvrtc.nvrtcDestroyProgram({make.format('a')})\n{make.format('b')}"
    (line,) = run(code, "leaks").stderr.splitlines()
    assert line.startswith('never destroyed: app.py:4  nvrtcCreateProgram(src="", name="b"')


def test_a_wrong_setting_says_what_is_right(run):
    assert "'cumemalloc'. Set it to 1" in run(START, "cuMemAlloc").stderr


@pytest.mark.parametrize("output", ["/dev/full", "closed"])
def test_an_output_that_fails_changes_nothing(run, output):
    code = f"{START}\nos.close(2); print(driver.cuInit(0)[0].name)"
    done = run(code) if output == "closed" else run(code, file=output)
    assert (done.returncode, done.stdout) == (0, "CUDA_SUCCESS\n")


def test_fork_and_exit_beside_calling_threads(run, tmp_path):
    code = f"""
        {START}
        import warnings; warnings.simplefilter("ignore")
        driver.cuInit(0)
        def work():
            while True:
                driver.cuCtxGetCurrent()
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        for number in range(20):
            if (child := os.fork()) == 0:
                os._exit(driver.cuDeviceGet(number)[0])
            assert os.waitpid(child, 0)[1] == 0
        class Late:
            def __del__(self, free=driver.cuMemFree):
                free(16)
        late = Late()
    """
    done = run(code, file=tmp_path / "log")
    assert (done.returncode, done.stderr) == (0, "")
    lines = (tmp_path / "log").read_text().splitlines()
    assert all(re.fullmatch(r"(\[thread \d+\] )?(\S+  )?\w+\(.*\) -> .*", line) for line in lines)
    assert sum("cuDeviceGet(" in line for line in lines) == 20
