"""Each form that kernel arguments can take, with the bytes that the kernel should get."""

import ctypes

from parity.values import Form, Pointee

_SCALARS = {
    ctypes.c_bool: True,
    ctypes.c_byte: -3,
    ctypes.c_ubyte: 200,
    ctypes.c_short: -300,
    ctypes.c_ushort: 60_000,
    ctypes.c_int: -70_000,
    ctypes.c_uint: 2**31 + 1,
    ctypes.c_longlong: -(2**40),
    ctypes.c_size_t: 2**63 + 2,
    ctypes.c_float: 1.5,
    ctypes.c_double: 0.1,
    ctypes.c_void_p: 0x7B00_0000_0000,
}


class _Pair(ctypes.Structure):
    _fields_ = (("first", ctypes.c_int), ("second", ctypes.c_float))


def sample(sampler) -> Form:
    instances = tuple(ctype(value) for ctype, value in _SCALARS.items())
    stored = [bytes(instance) for instance in instances]
    array = (ctypes.c_void_p * len(instances))(*map(sampler.keep, instances))
    forms = {
        "numbers as kernel arguments": Form((tuple(_SCALARS.values()), tuple(_SCALARS)), stored),
        "ctypes as kernel arguments": Form((instances, tuple(_SCALARS)), stored),
        "objects as kernel arguments": _objects(sampler),
        "kernel arguments of the other sign": Form(((-1,), (ctypes.c_ubyte,)), [b"\xff"]),
        "kernel arguments at an address": Form(sampler.keep(array), stored),
        "kernel arguments in a buffer": Form(array, stored),
        "empty kernel arguments": Form(((), ()), []),
        "None as kernel arguments": Form(None, []),
    }
    return forms[sampler.choose(*forms)]


def _objects(sampler) -> Form:
    module = sampler.module
    is_driver = module.__name__.endswith("driver")
    handle = (module.CUstream if is_driver else module.cudaStream_t)(0x5150)
    member = (module.CUresult if is_driver else module.cudaError_t)(2)
    pair = _Pair(7, 2.5)
    sampler.kept += [handle, pair]
    return Form(
        ((handle, pair, member, handle), (None, None, None, ctypes.c_void_p)),
        [
            Pointee(0x5150, "size_t"),
            bytes(pair),
            Pointee(2, "int"),
            Pointee(Pointee(0x5150), "size_t*"),  # With c_void_p it is getPtr() that is passed.
        ],
    )
