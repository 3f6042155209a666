"""The shipped rules of NCCL and cuFFT on fakes, and NVTX as it is."""

import weakref

import pytest
from cuda.bindings.testing import FakeGPU, NotModelledError

from tma.producers import Versioned

COMMUNICATOR, STREAM, FLOAT32, SUM = 0x10, 0x30, 7, 0


@pytest.fixture
def nccl(load, fake_driver):
    module, fake = load("checked.nccl", "libnccl.so.2", "nccl.h")
    with fake:
        fake.on("ncclCommCount", count=3)
        fake.on("ncclCommUserRank", rank=1)
        yield module, fake


def test_counts_are_in_elements_and_follow_the_ranks(nccl):
    nccl, fake = nccl
    part, whole = Versioned((4,)), Versioned((12,))
    nccl.ncclAllGather(part, whole, 4, FLOAT32, COMMUNICATOR, STREAM)
    nccl.ncclReduce(part, None, 4, FLOAT32, SUM, 0, COMMUNICATOR, STREAM)
    with pytest.raises(ValueError, match=r"recvbuff.* at least 12 elements .*, got 4"):
        nccl.ncclAllGather(part, part, 4, FLOAT32, COMMUNICATOR, STREAM)
    with pytest.raises(ValueError, match="recvbuff"):
        nccl.ncclReduce(part, None, 4, FLOAT32, SUM, 1, COMMUNICATOR, STREAM)
    with pytest.raises(TypeError, match="of float64"):
        nccl.ncclAllReduce(part, part, 4, nccl.ncclDataType_t.ncclDouble, SUM, COMMUNICATOR, STREAM)
    assert len(fake.calls_to("ncclAllGather") + fake.calls_to("ncclReduce")) == 2


def test_a_group_holds_its_tensors_until_its_work_is_done(nccl, catch_up):
    nccl, _ = nccl
    nccl.ncclGroupStart()
    nccl.ncclSend(tensor := Versioned((4,)), 4, FLOAT32, 2, COMMUNICATOR, STREAM)
    alive = weakref.ref(tensor)
    del tensor
    catch_up()
    assert alive()
    nccl.ncclGroupEnd()
    catch_up()
    assert not alive()


def test_a_struct_starts_as_its_initializer_and_a_second_success_is_none_to_raise(nccl):
    nccl, fake = nccl
    config = nccl.ncclConfig_t(blocking=0)
    assert (config.size, config.splitShare) == (nccl.sizeof(nccl.ncclConfig_t), -(2**31))
    fake.on("ncclCommInitRankConfig", comm=COMMUNICATOR, returns=nccl.ncclResult_t.ncclInProgress)
    assert int(nccl.ncclCommInitRankConfig(1, nccl.ncclUniqueId(), 0, config)) == COMMUNICATOR


def test_the_fake_gpu_names_the_getter_that_a_call_needs(load):
    nccl, _ = load("checked.nccl")
    with FakeGPU() as gpu:
        gpu.on("ncclAllGather", lambda *_: None)
        with pytest.raises(NotModelledError, match=r'gpu.on\("ncclCommCount"'):
            nccl.ncclAllGather(0, 0, 4, FLOAT32, COMMUNICATOR, STREAM)
        gpu.on("ncclCommCount", lambda _: 2)
        nccl.ncclAllGather(0, 0, 4, FLOAT32, COMMUNICATOR, STREAM)
    assert [call.function for call in gpu.calls if not call.failed] == ["ncclAllGather"]


def test_the_fake_gpu_plants_no_success_as_a_failure(load):
    nccl, _ = load("checked.nccl")
    with FakeGPU() as gpu, pytest.raises(ValueError, match="is no failure"):
        gpu.fail("ncclGroupEnd", nccl.ncclResult_t.ncclInProgress)


def test_a_plan_remembers_its_size_and_its_stream(load, fake_driver):
    cufft, fake = load("checked.cufft", "libcufft.so.12", "cufft.h")
    with fake:
        fake.on("cufftPlan2d", plan=5)
        plan = cufft.cufftPlan2d(3, 8, cufft.cufftType.CUFFT_R2C)
        cufft.cufftSetStream(plan, STREAM)
        cufft.cufftExecR2C(plan, Versioned((3, 8)), Versioned((3, 5), dtype="complex64"))
        assert fake_driver.calls_to("cuEventRecord")[-1]["hStream"] == STREAM
        with pytest.raises(ValueError, match=r"odata.* at least 15 elements .*, got 12"):
            cufft.cufftExecR2C(plan, Versioned((3, 8)), Versioned((3, 4), dtype="complex64"))
        cufft.cufftDestroy(plan)


def test_a_library_with_no_status_and_no_file_is_called_and_traced(load):
    (nvtx, _), (trace, _) = load("checked.nvtx"), load("trace")
    event = nvtx.nvtxEventAttributes_t()
    event.message.ascii = "step"
    with trace.Trace(only="nvtx*") as seen:
        assert nvtx.nvtxMarkW("wide é") is None
        assert nvtx.nvtxRangePushEx(event) == nvtx.NVTX_NO_PUSH_POP_TRACKING
    assert [(call.function, call.failed) for call in seen.calls] == [
        ("nvtxMarkW", False),
        ("nvtxRangePushEx", False),
    ]
    assert seen.calls[1].arguments["eventAttrib"]["size"] == nvtx.NVTX_EVENT_ATTRIB_STRUCT_SIZE
