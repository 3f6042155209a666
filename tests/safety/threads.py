"""Has many threads share functions, structs and callbacks: threads.py FOLDER ROUNDS.

The threads start together, so they also race to load each library and to make each class.
"""

import gc
import importlib
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random

from safety.library import load

THREADS = 8


def call_everything(libraries, _rounds: int, number: int) -> list:
    classes = []
    for library in libraries:
        for function in library.functions:
            getattr(library.module, function.name)(*library.arguments(function, Random(number)))
        named = [*library.enums, *library.structs]
        classes += [getattr(library.module, each["name"]) for each in named]
    return classes


def share_structs(shared, rounds: int, number: int) -> None:
    """The runtime's objects are freed by the driver's module, which was imported first."""
    for config, item, node, copy in shared:
        for round_ in range(rounds):
            config.attrs = [item(id=number)] * (1 + round_ % 4)
            assert len({each.id for each in config.attrs}) == 1
            node.memcpy.copyParams = copy
            assert node.memcpy.copyParams.getPtr() > node.getPtr()
            node.host.userData = bytearray(8)
            if round_ % 500 == number:
                gc.collect(0)


def share_records(nvml, shared, rounds: int, number: int) -> None:
    for round_ in range(rounds):
        shared.counters = nvml.PRMCounter_v1(1 + round_ % 4, counter_id=number)
        assert len({each.counter_id for each in shared.counters}) == 1
        assert len(nvml.device_get_compute_running_processes_v3(1)) > 0


def call_back(driver, rounds: int, number: int) -> None:
    received = []
    for round_ in range(rounds):
        driver.cuLaunchHostFunc(0, received.append, (number, round_))
        driver.cuLogsUnregisterCallback(driver.cuLogsRegisterCallback(lambda *_: None, None)[1])
    assert received == [(number, round_) for round_ in range(rounds)]


def share_a_list(driver, nodes: list, rounds: int, number: int) -> None:
    for round_ in range(rounds):
        nodes[:] = [driver.CUgraphNode(number) for _ in range(round_ % 9)]
        try:
            assert driver.cuGraphAddEmptyNode(0, nodes, 4)[0] == 0
        except (IndexError, ValueError) as error:
            assert "'dependencies'" in str(error)


def main(folder: str, rounds: str) -> None:
    sys.setswitchinterval(1e-5)
    libraries = load(folder)
    gate = threading.Barrier(THREADS)

    def together(work, *arguments) -> list:
        def run(number):
            gate.wait()
            return work(*arguments, int(rounds), number)

        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(run, range(THREADS)))

    first, *others = together(call_everything, libraries)
    assert all(classes == first for classes in others)

    from cuda.bindings import driver as d
    from cuda.bindings import runtime as r

    shared = [
        (d.CUlaunchConfig(), d.CUlaunchAttribute, d.CUgraphNodeParams(), d.CUDA_MEMCPY3D()),
        (
            r.cudaLaunchConfig_t(),
            r.cudaLaunchAttribute,
            r.cudaGraphNodeParams(),
            r.cudaMemcpy3DParms(),
        ),
    ]
    together(share_structs, shared)
    from cuda.bindings import nvml

    together(share_records, nvml, nvml.PRMCounterList_v1())
    together(call_back, d)
    together(share_a_list, d, [])
    for library in libraries:
        importlib.import_module(f"cuda.bindings.cy{library.name}")
    print(json.dumps({"gil": getattr(sys, "_is_gil_enabled", lambda: True)()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
