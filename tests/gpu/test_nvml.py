"""NVML's getters on a real GPU. Only functions that read are called.

NVML_PLAN may name the output of `python -m gpu.test_nvml` from a machine that has the generator,
and NVIDIA_PYTHONPATH a folder with NVIDIA's package, for a GPU machine that can fetch nothing.
"""

import ctypes
import json
import os
import re
import sys
from pathlib import Path

import pytest
from cuda.bindings import nvml

from parity import unmet
from parity.raising import plain
from support import nvidia_python, run_python
from support.interpreters import run

pytestmark = pytest.mark.gpu

HERE = Path(__file__).parent
# Whether there are samples of a process depends on what else runs on the GPU.
SAMPLED = re.compile("process.*utiliz")
# What changes from one moment to the next, or is a handle. Only its kind is compared.
LIVE = re.compile(
    r"temperature|thermal|power_usage|energy|utilization|clock|throughput|samples|memory_info|"
    r"field_values|performance_state|power_state|pstates_info|violation|uptime|topology_|bbx|"
    r"running_process"
)
BROKEN_IN_NVIDIA_S = {"device_get_gsp_firmware_version"}  # It overruns its stack.
_MAIN = "import json; from gpu.nvml_getters import main; print(json.dumps(main()))"


def guarding_source(plan: dict) -> str:
    """Each function guards as much as the plan says that the bindings make for it."""
    lines = []
    for function in plan["api"]["functions"]:
        parameters = {each["name"]: each for each in function["parameters"]}
        sizes = {
            name: f"{each['element_size'] if each['role'] != 'result' or not each['count'] else 1}"
            f" * ({_count(each, parameters)})"
            for name, each in parameters.items()
            if "*" in each["c_type"] and each["role"] not in ("text", "struct_pointer")
        }
        declared = ", ".join(f"size_t {name}" for name in parameters)
        passed = ", ".join(f"(size_t){n}_.copy" if n in sizes else n for n in parameters)
        lines += [
            f"size_t {function['symbol']}({declared}) {{",
            *(f"  Guarded {name}_ = Guard((void*){name}, {size});" for name, size in sizes.items()),
            f'  size_t (*real)() = Real("{function["symbol"]}");',
            f"  size_t returned_ = real ? real({passed}) : 13;",  # 13: it is missing.
            *(f"  CopyBack({name}_);" for name in sizes),
            "  return returned_;\n}",
        ]
    return "\n".join(lines)


def _count(parameter: dict, parameters: dict) -> str:
    def word(term):
        if term["kind"] != "parameter":
            return term["text"]
        is_pointer = "*" in parameters[term["text"]]["c_type"]
        return f"*(unsigned*){term['text']}" if is_pointer else f"(unsigned){term['text']}"

    return " ".join(map(word, parameter["count"])) or "1"


def nvml_plan() -> dict:
    if file := os.environ.get("NVML_PLAN"):
        return json.loads(Path(file).read_text())
    from cuda_bindgen.libraries import plan_toolkit

    return next(each for each in plan_toolkit(None).plans if each["library"]["name"] == "nvml")


def getters(**options) -> dict:
    return json.loads(run_python(_MAIN, timeout=500, **options))


def guarded_environment(folder: Path, source: str) -> dict:
    ctypes.CDLL("libnvidia-ml.so.1")
    real = re.search(r"/\S*libnvidia-ml\.so\S*", Path("/proc/self/maps").read_text())[0]
    flags = ["-std=gnu11", "-shared", "-fPIC", "-w", "-Wl,-soname,libnvidia-ml.so.1"]
    flags += ["-include", HERE / "guard_pages.c", "-o", folder / "libnvidia-ml.so.1"]
    run("cc", *flags, "-xc", "-", "-ldl", input=source)
    search = os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))
    return {
        "LD_LIBRARY_PATH": search,
        "REAL_LIBRARY": real,
        "PYTHONPATH": os.environ.get("PYTHONPATH"),
    }


@pytest.fixture(scope="module")
def ours():
    return getters(env={"PYTHONPATH": os.environ.get("PYTHONPATH")})


def outcome(report: dict) -> str:
    return next(
        (f"{key} {report[key]}" for key in ("crashed", "raised", "left out") if key in report), "ok"
    )


@pytest.fixture(scope="module")
def theirs():
    folder = os.environ.get("NVIDIA_PYTHONPATH")
    options = {"env": {"PYTHONPATH": folder}} if folder else {"python": nvidia_python("13.5.1")}
    assert (
        run_python("import cuda.bindings as b; print(hasattr(b, '__generator__'))", **options)
        == "False\n"
    )
    return getters(**options)


def test_getters_agree_with_nvidia_s(ours, theirs):
    problems = []
    for name, report in theirs.items():
        if name in BROKEN_IN_NVIDIA_S or SAMPLED.search(name):
            continue
        if LIVE.search(name):
            report = {
                fact: value for fact, value in report.items() if fact in ("raised", "result is")
            }
        if report.get("raised") == "FunctionNotFoundError ":  # Ours is an NvmlError too.
            report = {"raised": f"FunctionNotFoundError {nvml.Return.ERROR_FUNCTION_NOT_FOUND:d}"}
        problems += [f"{name} {line}" for line in unmet(report, ours[name])[:3]]
    print(json.dumps({name: outcome(report) for name, report in ours.items()}))
    assert sum(outcome(report) == "ok" for report in ours.values()) > 90
    assert not problems, "\n".join(problems)


def older_versions() -> set[str]:
    """The C names in lower case, with no underscores. pynvml has only the newest versions."""
    hidden = (each["name"] for each in nvml_plan()["api"]["functions"] if each["is_hidden"])
    return {plain(name).removeprefix("nvml") for name in hidden}


def test_the_other_getters_agree_with_pynvml(ours, theirs):
    older = older_versions()
    others = [name for name in ours.keys() - theirs.keys() if plain(name) not in older]
    others = [name for name in others if outcome(ours[name]) == "ok"]
    code = """
        import json, sys
        from gpu.nvml_getters import beside_pynvml
        print(json.dumps({name: beside_pynvml(name) for name in sys.argv[1:]}))
    """
    env = {"PYTHONPATH": os.environ.get("PYTHONPATH")}
    pairs = json.loads(run_python(code, *others, env=env))
    print(json.dumps(pairs))
    assert pairs
    for name, facts in pairs.items():
        slack = {"rel": 0.1} if LIVE.search(name) else {"abs": 0}
        assert facts, name
        for fact, (our_value, their_value) in facts.items():
            assert our_value == pytest.approx(their_value, **slack), f"{name} {fact}"


def test_no_getter_writes_beyond_its_outputs(ours, tmp_path):
    guarded = getters(env=guarded_environment(tmp_path, guarding_source(nvml_plan())))
    steady = {name: each for name, each in ours.items() if not SAMPLED.search(name)}
    succeeded = [name for name, report in steady.items() if outcome(report) == "ok"]
    assert [name for name, report in guarded.items() if "crashed" in report] == []
    assert [name for name in succeeded if outcome(guarded[name]) != "ok"] == []


def test_the_guard_pages_catch_too_little_room(tmp_path):
    source = guarding_source(nvml_plan())
    short = re.sub(r"(nvmlDeviceGetGspFirmwareVersion\(.*\n.*version, )[^;]*", r"\g<1>1)", source)
    code = """
        from gpu.nvml_getters import call, in_child
        print(in_child(lambda: call("device_get_gsp_firmware_version")))
    """
    assert run_python(code, env=guarded_environment(tmp_path, short)) == "None\n"


if __name__ == "__main__":
    json.dump({"api": nvml_plan()["api"]}, sys.stdout)
