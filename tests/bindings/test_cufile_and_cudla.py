"""What cuFile and cuDLA do that the comparison with NVIDIA's package does not show."""

import ctypes
import errno
import pickle

import pytest
from cuda.bindings import cudla, cufile

set_errno = ctypes.CDLL(None).__errno_location
set_errno.restype = ctypes.POINTER(ctypes.c_int)


@pytest.mark.parametrize("name", ["Read", "Write"])
def test_a_transfer_returns_its_count_or_raises(fake_cufile, name):
    transfer = getattr(cufile, name.lower())
    fake_cufile.on(f"cuFile{name}", returns=2**33)
    assert transfer(1, 2, 2**33, 0, 0) == 2**33
    fake_cufile.on(f"cuFile{name}", returns=-5027)
    with pytest.raises(cufile.cuFileError, match=r"HANDLE_NOT_REGISTERED \(5027\): \w"):
        transfer(1, 2, 3, 0, 0)
    fake_cufile.on(f"cuFile{name}", lambda _: set_errno().__setitem__(0, errno.EACCES), returns=-1)
    with pytest.raises(PermissionError):
        transfer(1, 2, 3, 0, 0)


def test_a_transfer_must_fit_its_buffer(fake_cufile):
    cufile.read(1, bytearray(8), 6, 100, 2)
    for size, offset in ((7, 2), (1, -1)):
        with pytest.raises(ValueError, match="buf_ptr_offset"):
            cufile.read(1, bytearray(8), size, 0, offset)
    with pytest.raises(ValueError, match="expected at least 3 items"):
        cufile.batch_io_submit(1, 3, cufile.IOParams(2), 0)
    assert len(fake_cufile.calls) == 1


def test_a_batch_may_be_waited_for_with_no_timeout(fake_cufile):
    count, events = ctypes.c_uint(1), cufile.IOEvents(1)
    cufile.batch_io_get_status(1, 1, count, events, None)
    with pytest.raises(ValueError, match=r"'timeout'.* 16 bytes"):
        cufile.batch_io_get_status(1, 1, count, events, bytearray(8))
    with pytest.raises(ValueError, match="'nr'"):
        cufile.batch_io_get_status(1, 1, None, events, None)
    assert [call["timeout"] for call in fake_cufile.calls] == [0]


def test_a_status_has_two_codes(fake_cufile):
    fake_cufile.on("cuFileDriverOpen", returns={"err": 5011, "cu_err": 2})
    with pytest.raises(cufile.cuFileError, match=r"CUDA_ERROR_OUT_OF_MEMORY \(2\)$") as caught:
        cufile.driver_open()
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.status, copy.cuda_error, str(copy)) == (5011, 2, str(caught.value))
    fake_cufile.on("cuFileDriverOpen", returns={"err": 5999, "cu_err": 2})
    with pytest.raises(cufile.cuFileError, match="UNLISTED_5999") as caught:
        cufile.driver_open()
    assert caught.value.cuda_error is None


def test_the_use_count_is_returned(fake_cufile):
    fake_cufile.on("cuFileUseCount", returns=3)
    assert cufile.use_count() == 3


def test_a_task_holds_its_lists(fake_cudla):
    def note(call):
        task = call["ptrToTasks"][0]
        seen.append(task.inputTensor[: task.numInputTensors])

    seen, task = [], cudla.Task(input_tensor=[5, 6])
    fake_cudla.on("cudlaSubmitTask", note)
    cudla.submit_task(1, task, 1, 0, 0)
    assert seen == [[5, 6]]
    task.num_input_tensors = 3
    with pytest.raises(ValueError, match="num_input_tensors is 3"):
        cudla.submit_task(1, task, 1, 0, 0)
    events = cudla.WaitEvents(pre_fences=[cudla.Fence(fence=7), cudla.Fence(fence=8)])
    assert [each.fence for each in events.pre_fences] == [7, 8]


@pytest.mark.parametrize("field", ["wait_events", "signal_events"])
def test_a_struct_that_a_task_points_at_is_checked_with_it(fake_cudla, field):
    events = cudla.WaitEvents(pre_fences=[cudla.Fence()])
    task = cudla.Task(**{field: events})
    cudla.submit_task(1, task, 1, 0, 0)
    events.num_events = 50
    with pytest.raises(ValueError, match="num_events is 50, but pre_fences has a length of 1"):
        cudla.submit_task(1, task, 1, 0, 0)
    assert len(fake_cudla.calls) == 1
