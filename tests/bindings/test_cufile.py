"""What cuFile does that the comparison with NVIDIA's package does not show."""

import ctypes
import errno
import pickle

import pytest
from cuda.bindings import cufile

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
