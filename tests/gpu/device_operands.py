"""Calls a library with the least tensors that the bindings accept, each before an unmapped page."""

import faulthandler
import itertools
import json
import re
import sys
from pathlib import Path

import numpy
from cuda.bindings.checked import LibraryError, SizeError, driver

from gpu import device
from gpu.host_outputs import NUMBERS, PATIENCE, SLICE, SLICES, Sweep

PAGE, BATCH = 2**26, 3
# These differ from m and n, so that a formula cannot take one for the other.
SIZES = {"k": 3, "nrhs": 2, "kl": 1, "ku": 2, "incx": 2, "incy": 3, "k1": 1, "k2": 3, "rank": 2}
SIZES |= {"nnz": 4, "nnzA": 4, "nnzB": 4, "batchCount": BATCH, "batchSize": BATCH}
SIZES |= {"workspaceSizeInBytes": SLICE, "p": 1, "niters": 1}
OPTIONS = {"econ": [0, 1]} | {job: list(b"ASN") for job in ("jobu", "jobvt", "jobv")}
OPTIONS |= {"range": [1001, 1002, 1003], "vl": [1], "vu": [40]}
# A library may use all the workspace that it wants, whatever size it is told.
OPTIONS |= {name: [1, SLICE] for name in ("lwork", "Lwork", "workspaceInBytesOnHost")}
OPTIONS |= {name: [1, PAGE] for name in ("lwork_bytes", "workspaceInBytesOnDevice")}
TWO_WAYS = ("cublasOperation_t", "cublasSideMode_t", "cublasFillMode_t", "cusolverEigMode_t")
TWO_WAYS += ("cusparseAction_t",)
TYPE_CODES = {0: "i", 1: "u", 2: "f", 5: "c"}


class Operand:
    def __init__(self, end: int, values: numpy.ndarray, missing: int, is_workspace: bool):
        address = end - values.nbytes + missing * values.itemsize
        if is_workspace:
            address -= address % 256
        elif len(values) > missing:
            driver.cuMemcpyHtoD(address, values, end - address)
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": values.shape,
            "typestr": values.dtype.str,
            "data": (address, False),
        }


def guarded_ends(count: int) -> list[int]:
    pinned = driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
    kind = driver.CUmemAllocationProp(type=pinned, location=device.first_device())
    access = driver.CUmemAccessDesc(location=device.first_device(), flags=3)
    start = int(driver.cuMemAddressReserve(2 * PAGE * count, 0, 0, 0))
    pages = range(start, start + 2 * PAGE * count, 2 * PAGE)
    for page in pages:
        driver.cuMemMap(page, PAGE, 0, driver.cuMemCreate(PAGE, kind, 0), 0)
        driver.cuMemSetAccess(page, PAGE, [access])
    return [page + PAGE for page in pages]


def type_of(parameter: dict) -> numpy.dtype:
    """Where another argument tells the type, the sweep has chosen float32."""
    shape = parameter["shape"]
    if shape["is_table"]:
        return numpy.dtype("u8")
    if shape["typed_by"]:
        return numpy.dtype("f4")
    return numpy.dtype(
        f"{TYPE_CODES.get(shape['element']['code'], 'u')}{shape['element']['bits'] // 8}"
    )


class OperandSweep(Sweep):
    def __init__(self, name: str, rows: int, columns: int, missing: int):
        super().__init__(name)
        shape = {"m": rows, "n": columns, "rows": rows, "cols": columns}
        self.longer, self.host = max(rows, columns), numpy.zeros(SLICE + 2**16, "u1")
        self.sizes, self.missing, self.ends = NUMBERS | SIZES | shape, missing, guarded_ends(10)

    def choices(self, function: dict, index: int) -> list:
        parameter = function["parameters"][index]
        name = parameter["name"]
        if name == "param":  # Of a modified rotation.
            return [[-1] * 5]
        if parameter["role"] == "tensor" and parameter["count"] and name != "workspace":
            return [parameter]
        if parameter["c_type"] in TWO_WAYS or name in OPTIONS:
            return OPTIONS.get(name, [0, 1])
        if name.startswith("ld") or "stride" in name.lower():
            return [(self.longer if name.startswith("ld") else 2**13) + index]
        return [self.sizes[name]] if name in self.sizes else super().choices(function, index)

    def values(self, parameter: dict, count: int, given: dict) -> numpy.ndarray:
        """Valid pivots and indices, and matrices that can be factorised."""
        dtype, name, indices = type_of(parameter), parameter["name"], numpy.arange(count)
        if parameter["shape"]["is_table"]:
            return (self.memory + 2**18 * indices).astype(dtype)
        if dtype.kind in "iu":
            is_pivot = "piv" in name.lower() or (name == "P" and "nnz" not in given)
            return (numpy.ones(count) if is_pivot else indices.clip(0, SIZES["nnz"])).astype(dtype)
        leading = sum(given.get(term["text"], 0) for term in parameter["shape"]["stride"])
        return (1 / (2 + indices % 5) + 9 * (indices % (leading + 1) == 0)).astype(dtype)

    def call_with_least(self, call, given: dict) -> None:
        """Each tensor grows to what the bindings' own error asks for."""
        tensors = {name: each for name, each in given.items() if isinstance(each, dict)}
        operands = dict.fromkeys(tensors)
        ends = dict(zip(tensors, self.ends, strict=False))

        def resize(name, count):
            if [term["text"] for term in tensors[name]["shape"]["on_device"]] == ["0"]:
                operands[name] = self.host[SLICE - count : SLICE]
                return
            is_workspace = bool(re.search("(?i)work|buffer", name))
            values = (
                numpy.empty(count, type_of(tensors[name]))
                if is_workspace
                else self.values(tensors[name], count, given)
            )
            operands[name] = Operand(ends[name], values, self.missing, is_workspace)

        for name in tensors:
            resize(name, 0)
        for _ in range(len(tensors) + 1):
            try:
                return call(*(given | operands).values())
            except SizeError as error:
                name, count, unit = re.search(r"'(\w+)'.* least (\d+) (\w)", str(error)).groups()
                resize(name, int(count) // (type_of(tensors[name]).itemsize if unit == "b" else 1))
        raise AssertionError("a tensor of the size that was asked for is refused")

    def call(self, function: dict, wrapper: dict) -> int:
        names = [each["name"] for each in function["parameters"]]
        taken = [each["parameter"] for each in wrapper["arguments"]]
        successes = 0
        for chosen in itertools.product(*(self.choices(function, names.index(n)) for n in taken)):
            driver.cuMemsetD32(self.memory, 0, SLICE * SLICES // 4)
            given = dict(zip(taken, chosen, strict=True))
            try:
                self.call_with_least(getattr(self.module, wrapper["python_name"]), given)
                successes += 1
            except (LibraryError, RuntimeError, TypeError, ValueError) as error:
                print(f"{function['name']}: {error}", file=sys.stderr)
            driver.cuCtxSynchronize()
            assert not self.host[SLICE:].any(), "it wrote beyond its memory on the host"
        return successes


def is_swept(function: dict) -> bool:
    """A descriptor's tensors have their own test, and a query of a size reads none."""
    types = " ".join(each["c_type"] for each in function["parameters"])
    is_sized = any(each["role"] == "tensor" and each["count"] for each in function["parameters"])
    return is_sized and not re.search(
        r"(Sp|Dn)(Mat|Vec)Descr|ufferSize|Grouped", types + function["name"]
    )


def main(file: str, name: str, shape: str, after: str = "", missing: str = "0") -> None:
    """Prints each name before its call, so that the last line tells which one faulted."""
    plan = json.loads(Path(file).read_text())[name]
    sweep = OperandSweep(name, *map(int, shape.split("x")), int(missing))
    wrappers = {each["name"]: each for each in plan["wrappers"]}
    for function in plan["functions"]:
        if "Create" in function["name"] and len(function["parameters"]) == 1:
            sweep.keep(
                function["parameters"][0],
                getattr(sweep.module, wrappers[function["name"]]["python_name"])(),
            )
    swept = list(filter(is_swept, plan["functions"]))
    names = [each["name"] for each in swept]
    for function in swept[names.index(after) + 1 if after else 0 :]:
        print(function["name"], end=" ", flush=True)
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        print(sweep.call(function, wrappers[function["name"]]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
