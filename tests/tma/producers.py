"""Stand-ins for a framework's tensors, one for each way of handing a tensor over."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from ctypes import c_void_p as pointer

CPU, CUDA, CUDA_HOST, ROCM, CUDA_MANAGED = 1, 2, 3, 10, 13

# DLPack's code, bits and lanes, and the data type that the map should get.
TYPES = {
    "int8": (0, 8, 1, "UINT8"),
    "int16": (0, 16, 1, "UINT16"),
    "int32": (0, 32, 1, "INT32"),
    "int64": (0, 64, 1, "INT64"),
    "uint8": (1, 8, 1, "UINT8"),
    "uint16": (1, 16, 1, "UINT16"),
    "uint32": (1, 32, 1, "UINT32"),
    "uint64": (1, 64, 1, "UINT64"),
    "float16": (2, 16, 1, "FLOAT16"),
    "float32": (2, 32, 1, "FLOAT32"),
    "float64": (2, 64, 1, "FLOAT64"),
    "bfloat16": (4, 16, 1, "BFLOAT16"),
    "bool": (6, 8, 1, "UINT8"),
    **{f"float8_{code}": (code, 8, 1, "UINT8") for code in range(7, 15)},
}
ODD_TYPES = {"float4x2": (17, 4, 2), "float4": (17, 4, 1), "complex64": (5, 64, 1)}


def item_size(dtype):
    return TYPES[dtype][1] // 8


def struct(**fields):
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


Deleter = ctypes.CFUNCTYPE(None, pointer)
Exporter = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, POINTER(pointer))
DLTensor = struct(
    data=pointer,
    device=c_int32 * 2,
    ndim=c_int32,
    code=c_uint8,
    bits=c_uint8,
    lanes=c_uint16,
    shape=POINTER(c_int64),
    strides=POINTER(c_int64),
    byte_offset=c_uint64,
)
Legacy = struct(tensor=DLTensor, context=pointer, deleter=Deleter)
Current = struct(
    version=c_uint32 * 2, context=pointer, deleter=Deleter, flags=c_uint64, tensor=DLTensor
)
Viewer = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, POINTER(DLTensor))
StreamGetter = ctypes.PYFUNCTYPE(ctypes.c_int, c_int32, c_int32, POINTER(pointer))
Table = struct(
    version=c_uint32 * 2,
    previous=pointer,
    allocator=pointer,
    export=Exporter,
    importer=pointer,
    view=Viewer,
    current_stream=StreamGetter,
)

new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, pointer, c_char_p, pointer)(
    ("PyCapsule_New", ctypes.pythonapi)
)
capsule_name = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)

_exports = {}  # By address. Entries stay, so that a second release is counted and harms nothing.


@Deleter
def _release(address, exports=_exports):
    exports[address][1].append(address)


# A consumer may hold an export while the interpreter shuts down, so these must outlive the module.
ctypes.pythonapi.Py_IncRef(ctypes.py_object((_release, _exports)))


class Producer:
    """Strides count elements. `exported` and `released` list the addresses of its exports."""

    def __init__(self, shape, strides=None, dtype="float32", address=0x10000, **details):
        self.shape, self.strides, self.dtype, self.address = shape, strides, dtype, address
        self.device, self.byte_offset, self.flags, self.major = CUDA, 0, 0, 1
        self.exported, self.released, self.capsules, self.requests = [], [], [], []
        vars(self).update(details)

    def export(self, versioned):
        array = c_int64 * len(self.shape)
        tensor = DLTensor(
            self.address - self.byte_offset,
            (self.device, 0),
            len(self.shape),
            *(TYPES | ODD_TYPES)[self.dtype][:3],
            array(*self.shape),
            array(*self.strides) if self.strides else None,
            self.byte_offset,
        )
        if versioned:
            managed = Current((self.major, 0), None, _release, self.flags, tensor)
        else:
            managed = Legacy(tensor, None, _release)
        _exports[ctypes.addressof(managed)] = managed, self.released
        self.exported.append(ctypes.addressof(managed))
        return self.exported[-1]


class Unversioned(Producer):
    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, stream=None):
        self.requests.append({"stream": stream})
        self.capsules.append(new_capsule(self.export(versioned=False), b"dltensor", None))
        return self.capsules[-1]


class Versioned(Unversioned):
    def __dlpack__(self, **request):
        self.requests.append(request)
        self.capsules.append(new_capsule(self.export(versioned=True), b"dltensor_versioned", None))
        return self.capsules[-1]


@Exporter
def _export(tensor, result):
    result[0] = tensor.export(versioned=True)
    return 0


@Viewer
def _view(tensor, result):
    result[0] = Current.from_address(tensor.export(versioned=True)).tensor
    tensor.exported.pop()  # Nothing is to release it.
    return 0


@StreamGetter
def _current_stream(_device_type, _device, result):
    result[0] = Exchanged.current_stream
    return 0


class Exchanged(Versioned):
    """Its newest table is of a version to come, and leads back to version 1."""

    current_stream = 0
    table = Table((1, 3), None, None, _export, None, _view, _current_stream)
    newest = Table((2, 0), ctypes.addressof(table))
    name = b"dlpack_exchange_api"  # A capsule only borrows its name.
    __dlpack_c_exchange_api__ = new_capsule(ctypes.addressof(newest), name, None)


class ArrayInterface(Producer):
    entries = None

    @property
    def __cuda_array_interface__(self):
        code, size = TYPES[self.dtype][0], item_size(self.dtype)
        return {
            "shape": tuple(self.shape),
            "strides": self.strides and tuple(stride * size for stride in self.strides),
            "typestr": f"<{ {0: 'i', 1: 'u', 2: 'f', 6: 'b'}.get(code, 'V') }{size}",
            "data": (self.address, False),
            "version": 3,
            **(self.entries or {}),
        }


DLPACK_PRODUCERS = [Unversioned, Versioned, Exchanged]
