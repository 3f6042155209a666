"""Checks the fakes themselves, through ctypes alone."""

import ctypes
import threading

import pytest

from fakes.build import build_driver, environment
from support import run_python


def test_records_a_call_and_writes_its_output(fake_driver):
    fake_driver.on("cuMemAlloc", dptr=0x1000, returns=2)
    pointer = ctypes.c_uint64()
    status = fake_driver.library.cuMemAlloc_v2(ctypes.byref(pointer), ctypes.c_size_t(64))
    (call,) = fake_driver.calls
    assert (status, pointer.value) == (2, 0x1000)
    assert (call.name, call.symbol) == ("cuMemAlloc", "cuMemAlloc_v2")
    assert call == {"dptr": ctypes.addressof(pointer), "bytesize": 64}


def test_a_handler_reads_and_writes_structs(fake_driver):
    def handler(call):
        call["pArrayDescriptor"][0].Height = call["pArrayDescriptor"][0].Width + 1

    descriptor = (ctypes.c_size_t * 3)(7)
    fake_driver.on("cuArrayGetDescriptor", handler)
    assert fake_driver.library.cuArrayGetDescriptor_v2(descriptor, None) == 0
    assert list(descriptor) == [7, 8, 0]


def test_structs_pass_by_value_both_ways(fake_cudart):
    class Five(ctypes.Structure):
        _fields_ = [(name, ctypes.c_int) for name in "xyzwf"]

    class Handle(ctypes.Structure):
        _fields_ = [("reserved", ctypes.c_char * 64)]

    fake_cudart.on("cudaCreateChannelDesc", lambda call: dict(call))
    create = ctypes.CFUNCTYPE(Five)(("cudaCreateChannelDesc", fake_cudart.library))
    assert bytes(create(1, 2, 3, 4, 5)) == bytes(Five(1, 2, 3, 4, 5))
    fake_cudart.library.cudaIpcOpenEventHandle(None, Handle(b"x" * 64))
    assert fake_cudart.calls[-1]["handle"].reserved == b"x" * 64


def test_a_failure_in_a_handler_is_raised_later(fake_driver):
    fake_driver.on("cuInit", lambda call: 1 / call["Flags"])
    assert fake_driver.library.cuInit(0) == 999
    with pytest.raises(ZeroDivisionError):
        fake_driver.check()


@pytest.mark.parametrize(
    ("name", "version", "flags", "symbol"),
    [
        (b"cuMemAlloc", 3020, 0, "cuMemAlloc_v2"),
        (b"cuMemAlloc", 3020, 2, "cuMemAlloc_v2"),
        (b"cuMemcpyHtoD", 7000, 2, "cuMemcpyHtoD_v2_ptds"),
        (b"cuCtxGetDevice", 2000, 0, "cuCtxGetDevice"),
    ],
)
def test_serves_entry_points(fake_driver, name, version, flags, symbol):
    found, library = ctypes.c_void_p(), fake_driver.library
    library.cuGetProcAddress_v2(name, ctypes.byref(found), version, ctypes.c_uint64(flags), None)
    assert found.value == ctypes.cast(library[symbol], ctypes.c_void_p).value


def test_calls_back_from_another_thread(fake_driver):
    here = threading.get_ident()
    callback = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t)(
        lambda value: value + (threading.get_ident() != here)
    )
    assert fake_driver.call_from_thread(ctypes.cast(callback, ctypes.c_void_p).value, 41) == 42


def test_a_variant_lacks_symbols(toolkit):
    code = """
        from fakes import Fake

        library = Fake("libcuda.so.1").library
        print([hasattr(library, name) for name in ("cuInit", "cuMemcpy", "cuMemcpy_ptds")])
    """
    variant = build_driver(toolkit, without=["cuMemcpy"])
    assert run_python(code, env=environment(variant)) == "[True, False, False]\n"
