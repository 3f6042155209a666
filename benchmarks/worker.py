"""Times statements on whichever cuda.bindings it imports. It answers one JSON line with another.

An empty job has no answer: it starts a thread that only waits.
"""

import ctypes
import functools
import importlib
import json
import sys
import tempfile
import textwrap
import threading
import time

from cases import LAUNCH_SIZES
from cuda.bindings import driver, nvrtc

UNROLL = 10
MODULES = {
    **{name: f"cuda.bindings.{name}" for name in ("driver", "runtime", "nvml")},
    "checked": "cuda.bindings.checked.driver",
    "pynvml": "pynvml",
}


def result(answer):
    status, *values = answer
    if status:
        raise RuntimeError(status)
    return values[0] if values else None


def kernel_arguments(count, address):
    kinds = [
        (ctypes.c_void_p, address),
        (ctypes.c_int, 7),
        (ctypes.c_float, 1.5),
        (ctypes.c_size_t, 9),
    ]
    types, values = zip(*(kinds * (count // len(kinds))), strict=True)
    return values, types


def compile_kernels(device):
    kinds = ("void*", "int", "float", "size_t")
    source = "".join(
        f'extern "C" __global__ void kernel{count}({", ".join(kinds * (count // 4))}) {{}}\n'
        for count in LAUNCH_SIZES
    )
    attribute = driver.CUdevice_attribute
    major, minor = (
        result(driver.cuDeviceGetAttribute(which, device))
        for which in (
            attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
        )
    )
    program = result(nvrtc.nvrtcCreateProgram(source.encode(), b"empty.cu", 0, [], []))
    result(nvrtc.nvrtcCompileProgram(program, 1, [b"-arch=sm_%d%d" % (major, minor)]))
    cubin = bytearray(result(nvrtc.nvrtcGetCUBINSize(program)))
    result(nvrtc.nvrtcGetCUBIN(program, cubin))
    module = result(driver.cuModuleLoadData(cubin))
    return [result(driver.cuModuleGetFunction(module, b"kernel%d" % n)) for n in LAUNCH_SIZES]


def real_handles():
    result(driver.cuInit(0))
    device = result(driver.cuDeviceGet(0))
    result(driver.cuCtxSetCurrent(result(driver.cuDevicePrimaryCtxRetain(device))))
    # Otherwise the pool gives its memory back after each sample, and the next pays to regain it.
    threshold = driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
    pool = result(driver.cuDeviceGetDefaultMemPool(device))
    result(driver.cuMemPoolSetAttribute(pool, threshold, driver.cuuint64_t(1 << 30)))
    stream, event = result(driver.cuStreamCreate(1)), result(driver.cuEventCreate(2))
    return device, stream, event, result(driver.cuMemAlloc(1 << 20)), compile_kernels(device)


def made_up_handles():
    address = 0x7F00_0000_0000  # As large as real ones, which matters to Python's ints.
    return (
        driver.CUdevice(0),
        driver.CUstream(address),
        driver.CUevent(address),
        driver.CUdeviceptr(address),
        [driver.CUfunction(address) for _ in LAUNCH_SIZES],
    )


def make_names(on_gpu):
    """The variables that the cases use."""
    device, stream, event, memory, kernels = real_handles() if on_gpu else made_up_handles()
    config = driver.CUlaunchConfig()
    config.hStream = stream
    for axis in "XYZ":
        setattr(config, f"gridDim{axis}", 1)
        setattr(config, f"blockDim{axis}", 1)
    wide, narrow = driver.cuuint64_t, driver.cuuint32_t
    names = {
        "device": device,
        "stream": stream,
        "stream_int": int(stream),
        "event": event,
        "memory": memory,
        "address": int(memory),
        "buffer": bytearray(256),
        "config": config,
        "CUresult": driver.CUresult,
        "shape": [wide(256), wide(256)],
        "strides": [wide(1024)],
        "box": [narrow(32), narrow(32)],
        "steps": [narrow(1), narrow(1)],
        "WARP_SIZE": driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_WARP_SIZE,
        "MEMORY_TYPE": driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        "FLOAT32": driver.CUtensorMapDataType.CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
        "NO_INTERLEAVE": driver.CUtensorMapInterleave(0),
        "NO_SWIZZLE": driver.CUtensorMapSwizzle(0),
        "NO_PROMOTION": driver.CUtensorMapL2promotion(0),
        "NO_FILL": driver.CUtensorMapFloatOOBfill(0),
    }
    for count, kernel in zip(LAUNCH_SIZES, kernels, strict=True):
        names[f"kernel{count}"] = kernel
        names[f"arguments{count}"] = kernel_arguments(count, int(memory))
    return names


@functools.cache
def nvml_names():
    import pynvml
    from cuda.bindings import nvml

    pynvml.nvmlInit()
    nvml.init_v2()
    return {
        "handle": pynvml.nvmlDeviceGetHandleByIndex(0),
        "gpu": nvml.device_get_handle_by_index_v2(0),
    }


class Worker:
    def __init__(self, on_gpu):
        self.on_gpu = on_gpu
        self.names = make_names(on_gpu)

    def look_up(self, name):
        if name in ("gpu", "handle"):
            return nvml_names()[name]
        if name in ("nothing", "release_gil"):
            return getattr(__import__("floor"), name)
        return self.names.get(name)

    @functools.cache  # noqa: B019 (there is one worker, for the life of the process)
    def loop(self, statement):
        """A function that repeats the statement, with modules as globals and values as locals."""
        used = compile(statement, "<case>", "exec").co_names
        values = {name: value for name in used if (value := self.look_up(name)) is not None}
        scope = {name: importlib.import_module(MODULES[name]) for name in used if name in MODULES}
        if " = " not in statement and "\n" not in statement:
            answer = eval(statement, scope | values)
            if isinstance(answer, tuple) and answer[0] not in (0, 600):  # Success, or not ready.
                raise RuntimeError(f"{statement} gave {answer}")
        body = textwrap.indent(f"{statement}\n", " " * 8) * UNROLL
        exec(f"def loop(rounds, {', '.join(values)}):\n    for _ in range(rounds):\n{body}", scope)
        return lambda count: scope["loop"](count // UNROLL, **values)

    def c_loop(self, name):
        import floor
        from cuda.bindings._internal import driver as driver_loader
        from cuda.bindings._internal import runtime as runtime_loader

        if name in ("cydriver", "pointer"):
            return getattr(__import__("through_cython"), f"through_{name}")
        loader = runtime_loader if name.startswith("runtime") else driver_loader
        size = name.removeprefix("launch")
        count = int(size) if size.isdigit() else 16
        handles = [self.names[each] for each in ("stream", "event", "memory", f"kernel{count}")]
        loop = "launch" if size.isdigit() else name
        arguments = (loop, loader._inspect_function_pointers(), *map(int, handles))
        return lambda count: floor.repeat(count, *arguments)

    def nanoseconds(self, kind, subject, count):
        if kind == "traced":
            from cuda.bindings.trace import Trace

            with tempfile.TemporaryFile() as file, Trace(file=file):
                return self.nanoseconds("python", subject, count)
        loop = self.loop(subject) if kind == "python" else self.c_loop(subject)
        start = time.perf_counter_ns()
        loop(count)
        elapsed = time.perf_counter_ns() - start
        if self.on_gpu:
            result(driver.cuStreamSynchronize(self.names["stream"]))
        return elapsed / count


def main():
    worker = Worker(on_gpu=sys.argv[1] == "gpu")
    for line in sys.stdin:
        if job := json.loads(line):
            print(json.dumps(worker.nanoseconds(*job)), flush=True)
        else:
            threading.Thread(target=threading.Event().wait, daemon=True).start()


if __name__ == "__main__":
    main()
