"""Prints, as JSON, the calls in a microsecond of one thread and of eight, each with its own stream.

It runs on whichever cuda.bindings and driver it finds. Only a free-threaded Python can gain.
"""

import json
import threading
import time

from cuda.bindings import driver

CALLS = 200_000
ROUNDS = 5


def query(barrier, handle):
    stream = driver.CUstream(handle)
    barrier.wait()
    for _ in range(CALLS // 2):
        driver.cuStreamQuery(stream)
        driver.cuMemAllocAsync(256, stream)


def rate(count):
    barrier = threading.Barrier(count + 1)
    threads = [threading.Thread(target=query, args=(barrier, 1000 + n)) for n in range(count)]
    for thread in threads:
        thread.start()
    start = time.perf_counter()
    barrier.wait()
    for thread in threads:
        thread.join()
    return count * CALLS / (time.perf_counter() - start) / 1e6


if __name__ == "__main__":
    print(json.dumps({count: max(rate(count) for _ in range(ROUNDS)) for count in (1, 8)}))
