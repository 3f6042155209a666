"""First calls from many threads, fork, and the end of the interpreter."""

import textwrap

import pytest

from fakes.build import build_driver
from support import run_python

# `start` has a thread that Python has never seen run a callback.
PREAMBLE = """
import atexit, ctypes, os, sys, threading, time
from cuda.bindings import driver
from fakes import Fake
from support.system import call_after_python, start_foreign_thread

fake = Fake(sys.argv[1])

def register(callback):
    with fake:
        driver.cuLaunchHostFunc(0, callback, None)
    return [ctypes.c_void_p(fake.calls[-1][name]) for name in ("fn", "userData")]

def start(callback):
    start_foreign_thread(*register(callback))
"""


@pytest.fixture
def run(toolkit):
    return lambda code: run_python(PREAMBLE + textwrap.dedent(code), build_driver(toolkit))


def test_many_threads_make_the_first_calls_of_the_real_libraries():
    run_python("""
        import sys, threading
        from concurrent.futures import ThreadPoolExecutor
        from cuda.bindings import nvjitlink, nvrtc, nvvm

        sys.setswitchinterval(1e-6)
        gate = threading.Barrier(24)
        with ThreadPoolExecutor(24) as pool:
            for call in (nvrtc.nvrtcVersion, nvjitlink.version, nvvm.version):
                answers = set(pool.map(lambda _: (gate.wait(), call())[1], range(24)))
                assert answers == {call()}
    """)


def test_a_forked_child_compiles_whether_or_not_its_parent_has():
    run_python("""
        import os
        from cuda.bindings import nvrtc

        def compile_():
            _, program = nvrtc.nvrtcCreateProgram(b"__device__ int x;", b"x.cu", 0, [], [])
            return nvrtc.nvrtcCompileProgram(program, 0, [])[0]

        for _ in range(2):
            if os.fork() == 0:
                os._exit(compile_())
            assert (os.wait()[1], compile_()) == (0, 0)
    """)


def test_a_forked_child_does_not_wait_for_its_parents_callback(run):
    run("""
        import signal
        entered, leave = threading.Event(), threading.Event()
        start(lambda _: (entered.set(), leave.wait()))
        entered.wait()
        if os.fork() == 0:
            signal.alarm(4)  # Less than the patience with a callback that does not end.
            sys.exit()
        status = os.wait()[1]
        leave.set()
        assert status == 0, status
    """)


def test_shutdown_waits_for_a_running_callback(run):
    printed = run("""
        entered = threading.Event()
        start(lambda _: (entered.set(), time.sleep(0.3), print("finished")))
        entered.wait()
    """)
    assert printed == "finished\n"


def test_a_callback_runs_for_an_atexit_handler_and_is_dropped_after_the_interpreter(run):
    printed = run("""
        atexit.register(lambda: fake.call_from_thread(*(each.value for each in early)))
        early = register(lambda _: print("early"))
        call_after_python(*register(lambda _: print("late")))
    """)
    assert printed == "early\n"


def test_a_daemon_thread_cannot_let_callbacks_in_again(run):
    printed = run("""
        def keep_launching():
            while True:
                driver.cuUserObjectCreate(None, print, 1, 1)
                time.sleep(0.01)

        entered = threading.Event()
        start(lambda _: (entered.set(), time.sleep(0.2)))
        call_after_python(*register(lambda _: print("late")))
        entered.wait()
        threading.Thread(target=keep_launching, daemon=True).start()
    """)
    assert printed == ""


def test_daemon_threads_may_be_anywhere_in_a_call_at_exit(run):
    printed = run("""
        class Slow:
            def __index__(self):
                time.sleep(0.001)
                return 1

        def repeat(function, *arguments):
            while True:
                function(*arguments)

        for work in [
            (driver.cuMemcpyHtoD, 0, bytearray(8), 8),
            (driver.cuMemcpyHtoDAsync, 0, bytearray(8), 8, Slow()),
            (driver.cuGraphAddEmptyNode, 0, [Slow()] * 3, 3),
            (driver.cuLaunchHostFunc, 0, print, None),
        ] * 2:
            threading.Thread(target=repeat, args=work, daemon=True).start()
        time.sleep(0.1)
        print("done")
    """)
    assert printed == "done\n"


@pytest.mark.large
@pytest.mark.parametrize("attempt", range(20))
def test_callbacks_arrive_and_the_process_ends_beside_daemon_threads(run, attempt):
    printed = run(f"""
        from cuda.bindings import checked, nvrtc

        def repeat(function, *arguments):
            while True:
                function(*arguments)

        def arrive(_):
            threads.add(threading.get_native_id())
            gate.wait()

        threads, gate = set(), threading.Barrier(9, timeout=60)
        arrivals = [register(arrive) for _ in range(8)]
        stragglers = [register(lambda _: time.sleep(0.01)) for _ in range(4)]
        for work in [
            (driver.cuMemcpyHtoDAsync, 0, bytearray(8), 8, 0),
            (driver.cuLaunchHostFunc, 0, print, None),
            (checked.driver.cuCtxSynchronize,),
            (nvrtc.nvrtcVersion,),
        ]:
            threading.Thread(target=repeat, args=work, daemon=True).start()
        for callback in arrivals:
            start_foreign_thread(*callback)
        gate.wait()
        print(len(threads))
        for callback in stragglers:
            start_foreign_thread(*callback)
        time.sleep({attempt} / 1000)
    """)
    assert printed == "8\n"


def test_callbacks_outlast_the_clearing_of_exit_handlers(run):
    printed = run("""
        callback = register(lambda _: print("ran"))
        atexit._clear()
        fake.call_from_thread(*(each.value for each in callback))
    """)
    assert printed == "ran\n"


def test_an_interrupt_in_a_callback_on_the_caller_s_thread_reaches_the_program():
    printed = run_python("""
        from cuda.bindings import nvrtc

        def interrupt_once(*_, pending=[KeyboardInterrupt]):
            if pending:
                raise pending.pop()
            return 0

        _, program = nvrtc.nvrtcCreateProgram(b"__global__ void k() {}", b"k.cu", 0, [], [])
        nvrtc.nvrtcSetFlowCallback(program, interrupt_once, None)
        try:
            nvrtc.nvrtcCompileProgram(program, 0, [])
            print("swallowed")
        except KeyboardInterrupt:
            print("interrupted")
    """)
    assert printed == "interrupted\n"
