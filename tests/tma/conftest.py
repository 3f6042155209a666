"""A fake GPU that notes what reaches the encoders, and refuses on demand."""

import pytest
from cuda.bindings import driver

# How many items fewer than the rank each array has.
ARRAYS = {
    "globalDim": 0,
    "globalStrides": 1,
    "boxDim": 0,
    "elementStrides": 0,
    "pixelBoxLowerCorner": 2,
    "pixelBoxUpperCorner": 2,
}


class Device:
    def __init__(self, fake):
        self.status, self.major, self.encoded = 0, 10, []
        for kind in ("Tiled", "Im2col", "Im2colWide"):
            if hasattr(driver, f"cuTensorMapEncode{kind}"):
                fake.on(f"cuTensorMapEncode{kind}", self._encode)
        fake.on("cuTensorMapReplaceAddress", self._replace)
        fake.on("cuDeviceGetAttribute", self._attribute)
        fake.on("cuPointerGetAttribute", self._locate)
        self.memory_type = driver.CUmemorytype.CU_MEMORYTYPE_DEVICE

    def _encode(self, call):
        assert call["tensorMap"] % 64 == 0
        assert all(call[name] for name in ARRAYS.keys() & call.keys())
        arrays = {
            name: call[name][: call["tensorRank"] - ARRAYS[name]] for name in ARRAYS.keys() & call
        }
        self.encoded.append({**call, **arrays, "function": call.name})
        call["tensorMap"].write(call["globalAddress"].to_bytes(8, "little") + bytes(range(120)))
        return self.status

    def _replace(self, call):
        call["tensorMap"].write(call["globalAddress"].to_bytes(8, "little"))
        return self.status

    def _attribute(self, call):
        name = driver.CUdevice_attribute(call["attrib"]).name.removeprefix("CU_DEVICE_ATTRIBUTE_")
        call["pi"][0] = {
            "COMPUTE_CAPABILITY_MAJOR": self.major,
            "COMPUTE_CAPABILITY_MINOR": 0,
            "MAX_SHARED_MEMORY_PER_MULTIPROCESSOR": 228 * 1024,
        }[name]

    def _locate(self, call):
        """The device sees pinned memory 0x100 bytes further on."""
        data = call["data"]
        if self.memory_type is None:
            return driver.CUresult.CUDA_ERROR_INVALID_VALUE
        if call["attribute"] == driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            data.cast("int")[0] = self.memory_type
        else:
            data.cast("CUdeviceptr")[0] = call["ptr"] + 0x100
        return 0


@pytest.fixture
def device(fake_driver):
    return Device(fake_driver)
