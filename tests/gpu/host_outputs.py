"""Calls each function of a library that writes on the host, with made-up arguments."""

import ctypes
import faulthandler
import importlib
import itertools
import json
import os
import sys
from array import array
from pathlib import Path

from cuda.bindings.checked import LibraryError, driver

from gpu import device

SLICE, SLICES, WORKSPACE, MOST_TRIES, PATIENCE = 2**20, 24, 2**26, 300, 30
# Any other number is 4, and any other enum 0.
NUMBERS = {"incx": 1, "incy": 1, "il": 1, "iu": 2, "vl": 0, "ndev": 1, "nranks": 1, "key": 0}
NUMBERS |= {"jobu": ord("N"), "jobvt": ord("N"), "jobv": ord("N"), "ellBlockSize": 2, "econ": 0}
NUMBERS |= {"k": 2, "p": 1, "rank": 1, "algoId": 0, "size": 4096, "winFlags": 0, "percentage": 50}
NUMBERS |= {"lwork": SLICE, "lwork_bytes": WORKSPACE, "workspaceInBytesOnDevice": WORKSPACE}
NUMBERS |= dict.fromkeys(["strideA", "strideS", "strideU", "strideV"], 64)
NUMBERS |= dict.fromkeys(["workspaceInBytesOnHost", "chunk_fraction", "algo"], 0)
ENUMS = {"cublasComputeType_t": 68, "cusparseIndexType_t": 2, "cusparseOrder_t": 1}
ENUMS |= {"cufftType": 0x29, "curandRngType_t": 100, "cusolverEigRange_t": 1001}
ENUMS |= {"cusolverEigType_t": 1, "cufftProperty": 1, "ncclScalarResidence_t": 1}
ENUMS |= {"cusparseCsr2CscAlg_t": 1}
WORKSPACES = ("work", "d_work", "dWorkspace", "bufferOnDevice", "workspace")
# Each of these waits for other ranks, or reads code.
LEFT_OUT = ("ncclCommInitRank", "ncclCommShrink", "cusparseSpMMOp")


def host_outputs(function: dict) -> list[dict]:
    return [
        each
        for each in function["parameters"]
        if each["direction"] != "in" and each["c_type"].endswith("*")
    ]


def _kind(c_type: str) -> str:
    return c_type.replace("const ", "").replace("Const", "").rstrip("*")


class Sweep:
    def __init__(self, name: str):
        device.make_current()
        self.module = importlib.import_module(f"cuda.bindings.checked.{name}")
        self.memory = int(driver.cuMemAlloc(SLICE * SLICES))
        self.workspace = int(driver.cuMemAlloc(WORKSPACE))
        self.made = {"cudaStream_t": [0]}

    def table_into(self, memory: int) -> int:
        table = driver.cuMemAlloc(32)
        driver.cuMemcpyHtoD(table, array("Q", range(memory, memory + SLICE, SLICE // 4)), 32)
        return int(table)

    def choices(self, function: dict, index: int) -> list:
        parameter = function["parameters"][index]
        name, kind = parameter["name"], _kind(parameter["c_type"])
        match parameter["role"]:
            case "tensor" if name in WORKSPACES:
                return [self.workspace]
            case "tensor":
                memory = self.memory + SLICE * (index % SLICES)
                return [self.table_into(memory) if parameter["shape"]["is_table"] else memory]
            case "handle" if function["name"].startswith("cufftMakePlan"):
                return [self.module.cufftCreate()]
            case "scalar":
                return [None if parameter["optional"] and parameter["is_written"] else 1]
            case "enum" if any(each["shape"].get("key") == name for each in function["parameters"]):
                return list(getattr(self.module, kind))
            case "enum":
                return [101, 103] if "VectorSet" in kind else [ENUMS.get(kind, 0)]
            case "number" | "in_out":
                return [NUMBERS.get(name, 4)]
            case "array":
                return [[4] if name == "n" else None]
            case "struct" if kind not in self.made:
                return [getattr(self.module, kind)()]
        return self.made.get(kind, [NUMBERS.get(name, 4) if "int" in kind else None])

    def call(self, function: dict, wrapper: dict) -> int:
        """How many calls succeeded. An attribute is asked for by each of its members."""
        names = [each["name"] for each in function["parameters"]]
        given = [self.choices(function, names.index(a["parameter"])) for a in wrapper["arguments"]]
        successes = 0
        for arguments in itertools.islice(itertools.product(*given), MOST_TRIES):
            driver.cuMemsetD8(self.memory, 0, SLICE * SLICES)
            try:
                results = getattr(self.module, wrapper["python_name"])(*arguments)
            except (LibraryError, RuntimeError, TypeError, ValueError) as error:
                print(
                    f"{function['name']}: {error}".replace(f"{function['name']} failed with ", ""),
                    file=sys.stderr,
                )
                continue
            successes += 1
            self.keep(host_outputs(function)[0], results)
            if not any(each["role"] == "typed_result" for each in function["parameters"]):
                break
        return successes

    def keep(self, output: dict, result) -> None:
        result = result[0] if isinstance(result, list) and result else result
        result = getattr(result, "algo", result)
        if not isinstance(result, int | float | complex | tuple | list):
            kind = _kind(output["c_type"]).replace("HeuristicResult", "Algo")
            self.made.setdefault(kind, []).append(result)


def main(file: str, name: str, *left_out: str) -> None:
    """Prints each name before its call, so that the last line tells which one crashed."""
    ctypes.CDLL(os.environ["GUARDS"])
    plan = json.loads(Path(file).read_text())[name]
    sweep, wrappers = Sweep(name), {each["name"]: each for each in plan["wrappers"]}
    # cuSPARSE's header has some getters before the functions that make their descriptors.
    makers_first = sorted(plan["functions"], key=lambda each: "cusparseCreate" not in each["name"])
    for function in filter(host_outputs, makers_first):
        if function["name"] in left_out or function["name"].startswith(LEFT_OUT):
            continue
        print(function["name"], end=" ", flush=True)
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        print(sweep.call(function, wrappers[function["name"]]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
