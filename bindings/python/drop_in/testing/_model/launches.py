"""Checks a launch as the driver does, and puts its stand-in on the stream."""

import ctypes
import functools
import math
from typing import Any

from ..._internal._reasons import exceeded, uneven
from ...driver import CUlaunchAttributeID, CUresult
from .._c_values import Pointer
from .._errors import INVALID_VALUE, Refusal, require
from .._machine import Machine
from .._stand_ins import Dimensions, Launch
from .code import Kernel, require_runnable
from .registry import models

_OUT_OF_RESOURCES = CUresult.CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
_BAD_CLUSTER = CUresult.CUDA_ERROR_INVALID_CLUSTER_SIZE
_BUFFER = 1  # In `extra`, it comes before the address of all arguments.


def _check(machine: Machine, kernel: Kernel, ordinal: int, launch: Launch) -> None:
    require_runnable(machine, kernel.module.cubin, ordinal)
    limit, allowed = functools.partial(machine.limit, ordinal), kernel.attributes(machine, ordinal)
    for reason in exceeded(launch.grid, launch.block, launch.shared, limit, allowed.__getitem__):
        bound = kernel.entry.launch_bound or limit("MAX_THREADS_PER_BLOCK")
        lacks_registers = allowed["MAX_THREADS_PER_BLOCK"] < math.prod(launch.block) <= bound
        raise Refusal(_OUT_OF_RESOURCES if lacks_registers else INVALID_VALUE, reason)


def _check_cluster(config: Any, grid: Dimensions) -> None:
    for each in (config.attrs[index] for index in range(config.numAttrs)):
        if each.id == CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
            value = each.value if hasattr(each, "value") else each.val  # The runtime's.
            cluster = _dimensions(value.clusterDim)
            require(all(cluster) or not any(cluster), "The cluster has a size of 0.", _BAD_CLUSTER)
            for reason in uneven(grid, cluster):
                raise Refusal(_BAD_CLUSTER, reason)


def _arguments(kernel: Kernel, pointers: Pointer, extra: Pointer | None) -> tuple[bytes, ...]:
    parameters = [each for _, each in sorted(kernel.entry.parameters.items())]
    require(not (pointers and extra), "The arguments are given in two ways.")
    require(pointers or extra or not parameters, "The kernel has parameters, and got no arguments.")
    if extra and parameters:
        start = extra[1 if extra[0] == _BUFFER else 3]
        return tuple(ctypes.string_at(start + offset, size) for offset, size in parameters)
    return tuple(ctypes.string_at(pointers[at], size) for at, (_, size) in enumerate(parameters))


def _launch(
    machine: Machine,
    handle: int,
    grid: Dimensions,
    block: Dimensions,
    shared: int,
    stream: int,
    pointers: Pointer,
    extra: Pointer | None = None,
) -> None:
    queue, kernel = machine.stream(stream), machine.find(handle, Kernel)
    launch = Launch(kernel.name, grid, block, shared, stream, _arguments(kernel, pointers, extra))
    _check(machine, kernel, queue.context.ordinal, launch)
    queue.add(
        machine.stand_ins.launch(launch, kernel.entry.symbol, kernel.parameters, queue.context)
    )


@models("cuLaunchKernel cuLaunchCooperativeKernel")
def launch(machine: Machine, handle: int, *inputs: Any) -> None:
    _launch(machine, handle, inputs[:3], inputs[3:6], *inputs[6:])


@models("cuLaunchKernelEx")
def launch_configured(machine: Machine, config: Any, handle: int, *arguments: Pointer) -> None:
    grid = config.gridDimX, config.gridDimY, config.gridDimZ
    block = config.blockDimX, config.blockDimY, config.blockDimZ
    _check_cluster(config, grid)
    _launch(machine, handle, grid, block, config.sharedMemBytes, config.hStream, *arguments)


@models("cudaLaunchKernel cudaLaunchCooperativeKernel")
def launch_by_runtime(
    machine: Machine,
    handle: int,
    grid: Any,
    block: Any,
    pointers: Pointer,
    shared: int,
    stream: int,
) -> None:
    _launch(machine, handle, _dimensions(grid), _dimensions(block), shared, stream, pointers)


@models("cudaLaunchKernelExC")
def launch_configured_by_runtime(
    machine: Machine, config: Any, handle: int, pointers: Pointer
) -> None:
    grid, block = _dimensions(config.gridDim), _dimensions(config.blockDim)
    _check_cluster(config, grid)
    _launch(machine, handle, grid, block, config.dynamicSmemBytes, config.stream, pointers)


@models("cuOccupancyMaxActiveBlocksPerMultiprocessor cudaOccupancyMaxActiveBlocksPerMultiprocessor")
@models("cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags")
@models("cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags")
def occupancy(machine: Machine, handle: int, threads: int, shared: int, _: int = 0) -> int:
    kernel, ordinal = machine.find(handle, Kernel), machine.context().ordinal
    limit = functools.partial(machine.limit, ordinal)
    require(threads > 0, "The block has no threads.")
    allowed = kernel.attributes(machine, ordinal)
    if (
        threads > limit("MAX_THREADS_PER_BLOCK")
        or shared > allowed["MAX_DYNAMIC_SHARED_SIZE_BYTES"]
    ):
        return 0
    warps = kernel.most_warps(limit("MAX_REGISTERS_PER_MULTIPROCESSOR"))
    warps = min(warps, limit("MAX_THREADS_PER_MULTIPROCESSOR") // 32)
    shared += kernel.entry.shared + limit("RESERVED_SHARED_MEMORY_PER_BLOCK")
    return min(
        limit("MAX_BLOCKS_PER_MULTIPROCESSOR"),
        warps // math.ceil(threads / 32),
        limit("MAX_SHARED_MEMORY_PER_MULTIPROCESSOR") // max(math.ceil(shared / 128) * 128, 1),
    )


def _dimensions(struct: Any) -> Dimensions:
    return struct.x, struct.y, struct.z
