"""What a struct points at: how long it lives, and that the library stays within it."""

import ctypes
import pickle
import weakref

import numpy as np
import pytest
from cuda.bindings import driver, runtime

HOST = driver.CUmemorytype.CU_MEMORYTYPE_HOST
NODE = driver.CUgraphNodeType


def test_a_moved_pointer_keeps_its_buffer_until_it_leaves_it():
    buffer = np.zeros(64, "u1")
    copy, alive = driver.CUDA_MEMCPY2D(srcHost=buffer), weakref.ref(buffer)
    del buffer
    copy.srcHost += 16
    assert alive() is not None
    copy.srcHost += 4096
    assert alive() is None


def test_a_view_takes_its_lists_out_of_the_user_s_memory():
    memory = ctypes.create_string_buffer(driver.sizeof(driver.CUlaunchConfig))
    view = driver.CUlaunchConfig(_ptr=ctypes.addressof(memory))
    view.attrs = [driver.CUlaunchAttribute()]
    assert any(memory.raw)
    del view
    assert not any(memory.raw)


@pytest.mark.parametrize("is_preserved", [True, False])
def test_a_preserved_image_lives_until_its_library_is_unloaded(fake_driver, is_preserved):
    fake_driver.on("cuLibraryLoadData", library=9)
    image = np.zeros(64, "u1")
    alive = weakref.ref(image)
    options = [driver.CUlibraryOption.CU_LIBRARY_BINARY_IS_PRESERVED] * is_preserved
    _, library = driver.cuLibraryLoadData(
        image, [], [], 0, options, [1] * is_preserved, len(options)
    )
    del image
    assert (alive() is not None) == is_preserved
    driver.cuLibraryUnload(library)
    assert alive() is None


@pytest.mark.parametrize(("size", "fits"), [(2 * 32 + 4 + 8, True), (2 * 32 + 4 + 7, False)])
def test_a_2d_copy_stays_within_its_buffer(fake_driver, size, fits):
    copy = driver.CUDA_MEMCPY2D(
        srcMemoryType=HOST,
        srcHost=bytearray(size),
        srcPitch=32,
        srcY=1,
        srcXInBytes=4,
        WidthInBytes=8,
        Height=2,
    )
    if not fits:
        with pytest.raises(ValueError, match="reaches 76 bytes into srcHost, which has 75"):
            driver.cuMemcpy2D(copy)
        assert fake_driver.calls == []
        copy.srcMemoryType = driver.CUmemorytype.CU_MEMORYTYPE_DEVICE  # Now it is not read.
    assert driver.cuMemcpy2D(copy) == (0,)


def test_a_3d_copy_in_a_node_is_checked_too(fake_driver):
    node = driver.CUgraphNodeParams(type=NODE.CU_GRAPH_NODE_TYPE_MEMCPY)
    node.memcpy.copyParams = driver.CUDA_MEMCPY3D(
        dstMemoryType=HOST,
        dstHost=bytearray(63),
        dstPitch=8,
        dstHeight=4,
        WidthInBytes=8,
        Height=4,
        Depth=2,
    )
    with pytest.raises(ValueError, match="reaches 64 bytes into dstHost"):
        driver.cuGraphNodeSetParams(1, node)


def test_a_pitch_or_a_height_of_zero_is_a_tight_one(fake_driver):
    copy = driver.CUDA_MEMCPY3D(
        dstMemoryType=HOST, dstHost=bytearray(16), WidthInBytes=16, Height=2, Depth=3
    )
    with pytest.raises(ValueError, match="reaches 96 bytes into dstHost"):
        driver.cuMemcpy3D(copy)


def test_a_batch_copy_stays_within_its_buffers(fake_driver):
    with pytest.raises(ValueError, match="expected at least 9 bytes, got 8"):
        runtime.cudaMemcpyBatchAsync([1], [bytearray(8)], [9], 1, [], [], 0, 0)


def test_a_fill_in_a_node_stays_within_its_buffer():
    fill = {"dst": bytearray(23), "elementSize": 4, "width": 2, "pitch": 16, "height": 2}
    with pytest.raises(ValueError, match="reaches 24 bytes into dst, which has 23"):
        runtime.cudaGraphAddMemsetNode(1, [], 0, runtime.cudaMemsetParams(**fill))
    node = runtime.cudaGraphNodeParams(type=runtime.cudaGraphNodeType.cudaGraphNodeTypeMemset)
    node.memset = runtime.cudaMemsetParamsV2(**fill)
    with pytest.raises(ValueError, match="reaches 24 bytes into dst"):
        runtime.cudaGraphNodeSetParams(1, node)


@pytest.mark.parametrize("side", ["src", "dst"])
def test_a_decompression_stays_within_its_buffers(fake_driver, side):
    task = driver.CUmemDecompressParams(**{side: bytearray(8), f"{side}NumBytes": 9})
    with pytest.raises(ValueError, match=f"reaches 9 bytes into {side}, which has 8"):
        driver.cuMemBatchDecompressAsync(task, 1, 0, 0)


def test_only_the_union_member_in_use_has_its_count_checked(fake_driver):
    node = driver.CUgraphNodeParams(type=NODE.CU_GRAPH_NODE_TYPE_EMPTY)
    node.memOp.count = 3
    assert driver.cuGraphNodeSetParams(1, node) == (0,)
    node.type = NODE.CU_GRAPH_NODE_TYPE_BATCH_MEM_OP
    with pytest.raises(ValueError, match="count is 3, but paramArray has a length of 0"):
        driver.cuGraphNodeSetParams(1, node)


def test_a_later_argument_cannot_outdate_a_check(fake_driver):
    config = driver.CUlaunchConfig(attrs=[driver.CUlaunchAttribute()], numAttrs=1)

    class Function:
        def __index__(self):
            config.numAttrs = 1000
            return 1

    with pytest.raises(ValueError, match="numAttrs is 1000"):
        driver.cuLaunchKernelEx(config, Function(), None, 0)


def test_linked_text_ends_at_its_size(fake_driver):
    seen = []
    fake_driver.on("cuLinkAddData", lambda call: seen.append(call["data"].cast("char").string()))
    driver.cuLinkAddData(1, 1, memoryview(b"wanted and more")[:6], 6, "a.ptx", 0, [], [])
    assert seen == [b"wanted"]


def test_a_numpy_integer_stands_for_its_storage_only_as_a_copy_s_source(fake_driver):
    seen = []
    fake_driver.on("cuMemcpyHtoD", lambda call: seen.append(call["srcHost"].read(4)))
    driver.cuMemcpyHtoD(1, np.int32(7), 4)
    assert seen == [(7).to_bytes(4, "little")]
    driver.cuMemHostRegister(np.int64(4096), 8, 0)
    assert fake_driver.calls[-1]["p"] == 4096


def test_a_sized_object_is_no_address():
    tensor = type("Tensor", (), {"__len__": lambda _: 1, "__index__": lambda _: 1234})()
    with pytest.raises(TypeError, match="srcHost"):
        driver.CUDA_MEMCPY2D(srcHost=tensor)


def test_a_size_is_not_taken_for_a_struct_s_address():
    with pytest.raises(ValueError, match="_ptr is 256, where there is no memory"):
        runtime.dim3(256)
    with pytest.raises(ValueError, match="_ptr is 256"):
        driver.CUstream(_ptr=256)


def test_the_vdpau_function_is_passed_as_its_address(fake_driver):
    driver.cuVDPAUGetDevice(1, driver.VdpGetProcAddress(0x1234))
    assert fake_driver.calls[-1]["vdpGetProcAddress"] == 0x1234


@pytest.mark.parametrize(
    "cls",
    [
        driver.CUipcMemHandle,
        driver.CUipcEventHandle,
        driver.CUmemFabricHandle,
        runtime.cudaIpcMemHandle_t,
    ],
)
def test_a_handle_for_another_process_pickles(cls):
    handle, content = cls(), bytes(range(64))
    ctypes.memmove(handle.getPtr(), content, 64)
    twin = pickle.loads(pickle.dumps(handle))
    assert (type(twin), ctypes.string_at(twin.getPtr(), 64)) == (cls, content)


def test_a_struct_with_pointers_does_not_pickle():
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(driver.CUDA_MEMCPY2D())


def test_an_exported_fabric_handle_can_be_imported(fake_driver):
    seen, fabric = [], driver.CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_FABRIC
    fake_driver.on(
        "cuMemImportFromShareableHandle", lambda call: seen.append(call["osHandle"].read(64))
    )
    driver.cuMemImportFromShareableHandle(driver.CUmemFabricHandle(data=b"h" * 64), fabric)
    assert seen == [b"h" * 64]


def test_a_list_that_the_driver_will_fill_starts_as_null_handles():
    assert driver.CUDA_CONDITIONAL_NODE_PARAMS(size=2).phGraph_out == [driver.CUgraph(0)] * 2
